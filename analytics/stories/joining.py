"""Joins the things that travel together into stories."""

from dataclasses import dataclass, replace

import numpy as np

from analytics.stories.bursts import distinct
from analytics.stories.record import STORY_KINDS
from analytics.stories.things import Posts, Thing

TOGETHER = 0.5  # a thing joins a story that has this share of its posts
SAME_EVENT = 0.3  # the same for terms, since people word one event in many ways
OWN_STORY = 0.2  # a wording that is less of a story than this stays apart, so that copied texts are never buried
MOST_OF_A_KIND = 300  # stories


@dataclass(frozen=True)
class Bundle:
    things: list[Thing]  # the leading one first
    rows: np.ndarray
    accounts: int


def bundles(posts: Posts, things: list[Thing]) -> list[Bundle]:
    """Most accounts first. Terms come after the other things, and only add what those don't explain."""
    exact, events = _Groups(len(posts)), _Groups(len(posts))
    for thing in sorted((each for each in things if not each.surprise), key=lambda each: -each.accounts):
        group, share, _ = exact.holder(thing.rows)
        joins = share >= TOGETHER
        if joins and thing.kind == "wording":
            joins = thing.accounts >= OWN_STORY * exact.groups[group][0].accounts
        exact.add(thing, group if joins else None)
    for thing in sorted((each for each in things if each.surprise), key=lambda each: -each.surprise):
        if exact.holder(thing.rows)[1] >= TOGETHER:
            continue
        group, share, told = events.holder(thing.rows)
        if (namesake := events.namesake(thing)) is not None:
            events.add(thing, namesake)
        elif share >= SAME_EVENT or told < TOGETHER:  # or else it is a scrap of several events
            events.add(thing, group if share >= SAME_EVENT else None)
    found = [_bundle(posts, group) for group in (*exact.groups, *events.groups)]
    found.sort(key=lambda bundle: (-bundle.accounts, -len(bundle.rows), bundle.rows[0]))
    kinds = np.array([bundle.things[0].kind for bundle in found], str)
    kept = np.concatenate([np.flatnonzero(kinds == kind)[:MOST_OF_A_KIND] for kind in STORY_KINDS])
    return [found[at] for at in np.sort(kept)]


class _Groups:
    """A post counts for the first group that took it."""

    def __init__(self, posts: int) -> None:
        self.groups: list[list[Thing]] = []
        self._group_of = np.full(posts, -1, np.int32)
        self._by_letters: dict[str, tuple[int, Thing]] = {}

    def holder(self, rows: np.ndarray) -> tuple[int, float, float]:
        """The group with most of these posts, its share of them, and the share of all groups."""
        groups = self._group_of[rows]
        counts = np.bincount(groups[groups >= 0], minlength=1)
        return int(counts.argmax()), counts.max() / len(rows), counts.sum() / len(rows)

    def namesake(self, thing: Thing) -> int | None:
        """The group that has #veteransday, for "veterans day" at the same time. Few posts have both."""
        group, other = self._by_letters.get(_letters(thing), (None, thing))
        return group if other.rows[0] <= np.median(thing.rows) <= other.rows[-1] else None

    def add(self, thing: Thing, group: int | None) -> None:
        if group is None:
            group = len(self.groups)
            self.groups.append([])
        self.groups[group].append(thing)
        self._group_of[thing.rows[self._group_of[thing.rows] < 0]] = group
        self._by_letters.setdefault(_letters(thing), (group, thing))


def _letters(thing: Thing) -> str:
    return thing.name.removeprefix("#").replace(" ", "")


def _bundle(posts: Posts, things: list[Thing]) -> Bundle:
    """It is led by the most exact of the things that have half as many accounts as its first."""
    large = [thing for thing in things if 2 * thing.accounts >= things[0].accounts]
    lead = min(large, key=lambda thing: STORY_KINDS.index(thing.kind))
    others = [thing for thing in things if thing is not lead]
    if lead.surprise:  # a vague companion, such as "the president", must not make an event begin earlier
        start = min(lead.rows[0], things[0].rows[0])
        later = ((thing, thing.rows[thing.rows >= start]) for thing in others)
        others = [replace(thing, rows=rows, accounts=posts.count_accounts(rows)) for thing, rows in later if len(rows)]
    rows = distinct(np.concatenate([thing.rows for thing in (lead, *others)]))
    return Bundle([lead, *others], rows, posts.count_accounts(rows))
