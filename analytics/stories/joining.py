"""Joins candidates that have many posts in common into stories."""

from dataclasses import dataclass, replace

import numpy as np

from analytics.stories.bursts import sorted_unique
from analytics.stories.candidates import Candidate, DatedPosts
from analytics.stories.record import STORY_KINDS

MIN_OVERLAP = 0.5  # a candidate joins a story that has this share of its posts
MIN_BURST_OVERLAP = 0.3  # lower for bursts, since people word one event in many ways
MIN_WORDING_SHARE = 0.2  # a wording with a smaller share of a story's accounts stays apart, so that it is not hidden
MIN_LEAD_SHARE = 0.5  # of the accounts of a story's first candidate, which its leading candidate must have
MAX_STORIES_PER_KIND = 300


@dataclass(frozen=True)
class Bundle:
    """The candidates that make one story."""

    candidates: list[Candidate]  # the leading one first
    rows: np.ndarray
    accounts: int


def bundles(posts: DatedPosts, candidates: list[Candidate]) -> list[Bundle]:
    """Most accounts first. Bursts are placed last, and are dropped where the other kinds already cover their posts."""
    shared, events = _Groups(len(posts)), _Groups(len(posts))
    for candidate in sorted((each for each in candidates if not each.surprise), key=lambda each: -each.accounts):
        group, share, _ = shared.best_overlap(candidate.rows)
        joins = share >= MIN_OVERLAP
        if joins and candidate.kind == "wording":
            joins = candidate.accounts >= MIN_WORDING_SHARE * shared.groups[group][0].accounts
        shared.add(candidate, group if joins else None)
    for candidate in sorted((each for each in candidates if each.surprise), key=lambda each: -each.surprise):
        if shared.best_overlap(candidate.rows)[1] >= MIN_OVERLAP:
            continue
        group, share, covered = events.best_overlap(candidate.rows)
        if (same_name := events.same_name(candidate)) is not None:
            events.add(candidate, same_name)
        elif share >= MIN_BURST_OVERLAP or covered < MIN_OVERLAP:  # otherwise it mixes several events
            events.add(candidate, group if share >= MIN_BURST_OVERLAP else None)
    found = [_bundle(posts, group) for group in (*shared.groups, *events.groups)]
    found.sort(key=lambda bundle: (-bundle.accounts, -len(bundle.rows), bundle.rows[0]))
    kinds = np.array([bundle.candidates[0].kind for bundle in found], str)
    kept = np.concatenate([np.flatnonzero(kinds == kind)[:MAX_STORIES_PER_KIND] for kind in STORY_KINDS])
    return [found[at] for at in np.sort(kept)]


class _Groups:
    """A post counts for the first group that took it."""

    def __init__(self, posts: int) -> None:
        self.groups: list[list[Candidate]] = []
        self._group_of = np.full(posts, -1, np.int32)
        self._by_letters: dict[str, tuple[int, Candidate]] = {}

    def best_overlap(self, rows: np.ndarray) -> tuple[int, float, float]:
        """The group with most of these posts, its share of them, and the share of all groups."""
        groups = self._group_of[rows]
        counts = np.bincount(groups[groups >= 0], minlength=1)
        return int(counts.argmax()), counts.max() / len(rows), counts.sum() / len(rows)

    def same_name(self, candidate: Candidate) -> int | None:
        """The group with the same letters at the same time: #veteransday for "veterans day". Few posts have both."""
        group, other = self._by_letters.get(_letters(candidate), (None, candidate))
        return group if other.rows[0] <= np.median(candidate.rows) <= other.rows[-1] else None

    def add(self, candidate: Candidate, group: int | None) -> None:
        if group is None:
            group = len(self.groups)
            self.groups.append([])
        self.groups[group].append(candidate)
        self._group_of[candidate.rows[self._group_of[candidate.rows] < 0]] = group
        self._by_letters.setdefault(_letters(candidate), (group, candidate))


def _letters(candidate: Candidate) -> str:
    return candidate.name.removeprefix("#").replace(" ", "")


def _bundle(posts: DatedPosts, candidates: list[Candidate]) -> Bundle:
    """A bundle is led by the most specific kind among its large candidates."""
    large = [each for each in candidates if each.accounts >= MIN_LEAD_SHARE * candidates[0].accounts]
    lead = min(large, key=lambda candidate: STORY_KINDS.index(candidate.kind))
    others = [candidate for candidate in candidates if candidate is not lead]
    if lead.surprise:  # a vague phrase, such as "the president", must not make an event begin earlier
        start = min(lead.rows[0], candidates[0].rows[0])
        later = ((each, each.rows[each.rows >= start]) for each in others)
        others = [replace(each, rows=rows, accounts=posts.count_accounts(rows)) for each, rows in later if len(rows)]
    rows = sorted_unique(np.concatenate([candidate.rows for candidate in (lead, *others)]))
    return Bundle([lead, *others], rows, posts.count_accounts(rows))
