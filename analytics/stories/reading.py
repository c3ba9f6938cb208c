"""Reads stored stories, and joins them with today's clusters, sides, rings and signs."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.clusters.membership import cluster_of
from analytics.coordination.record import Rings
from analytics.signs.record import Signs
from analytics.stories.describing import iso
from analytics.stories.record import STORY_KINDS, Post, Reached, Spread, Stories, Story
from cypher.errors import FlocklensError
from cypher.graph import Graph, accounts
from cypher.labels import tasks
from cypher.period import DAY, Period
from cypher.project import Project
from cypher.results import ledger

CLUSTERS = 8  # listed for a story
BARS = 48  # in a timeline, at most
_STEPS = (1, 10, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 86_400, 7 * 86_400)


def members_file(project: Project) -> Path:
    return project.path / "results" / "stories.parquet"


@dataclass(frozen=True)
class Choice:
    """Which stories to list. All but `kind` and `words` choose posts, and stories are then ranked by those."""

    kind: str | None = None
    words: str = ""
    period: Period = field(default_factory=Period)
    cluster: int | None = None
    side: str | None = None  # a class
    task: str | None = None  # whose class it is, if several tasks have it
    ring: int | None = None
    account: str | None = None

    def __post_init__(self) -> None:
        if self.kind not in (None, *STORY_KINDS):
            raise FlocklensError(f"There is no kind of story {self.kind!r}. There are: {', '.join(STORY_KINDS)}.")


class Reader:
    def __init__(self, graph: Graph, result: Stories) -> None:
        result.require_finished()
        self._graph, self._result = graph, result

    def story(self, id: str) -> Story:
        for story in self._result.stories:
            if story.id == id:
                return self.with_spread([story])[0]
        raise FlocklensError(f"There is no story {id!r} now. `analytics stories` lists them, with their ids.")

    def chosen(self, choice: Choice) -> list[Story]:
        words = choice.words.casefold().replace('"', " ").split()
        found = [
            story
            for story in self._result.stories
            if choice.kind in (None, story.kind) and all(word in _searched(story) for word in words)
        ]
        if replace(choice, kind=None, words="", task=None) == Choice():
            return found
        counts = self._matching(choice).groupby("rank")["account"].nunique().to_dict()
        found = [replace(story, matching_accounts=counts[story.rank]) for story in found if story.rank in counts]
        return sorted(found, key=lambda story: -counts[story.rank])

    def with_spread(self, stories: list[Story]) -> list[Story]:
        members = self._members([story.rank for story in stories])
        clusters = _reached(members, cluster_of(self._graph))
        sides = {task: _reached(members, self._sides(task)) for task in self._classes}
        rings, signs = self._share(members, Rings, "ring"), self._share(members, Signs, "signs")
        times = {rank: some.to_numpy() for rank, some in members.groupby("rank")["time"]}
        found = []
        for story in stories:
            rank, since_first = story.rank, times[story.rank] - times[story.rank][0]
            fitting = (each for each in _STEPS if each >= story.precision and since_first[-1] < each * BARS)
            step = next(fitting, (int(since_first[-1]) // (BARS * DAY) + 1) * DAY)
            spread = Spread(
                start=iso(times[rank][0]),
                timeline=np.bincount(since_first // step).tolist(),
                step=step,
                clusters=clusters.get(rank, [])[:CLUSTERS],
                sides={task: reached[rank] for task, reached in sides.items() if rank in reached},
                from_rings=rings.get(rank),
                from_signs=signs.get(rank),
            )
            found.append(replace(story, spread=spread))
        return found

    def posts(self, story: Story, limit: int | None = None, skip: int = 0) -> list[Post]:
        """Oldest first."""
        ids = self._members([story.rank])["post"].iloc[skip:].iloc[:limit].tolist()
        return [Post(post=row.pop("tweet"), **row) for row in accounts.posts(self._graph, ids)]

    def _members(self, ranks: list[int]) -> pd.DataFrame:
        return self._read([("rank", "in", [0, *ranks])])  # an empty list would have no type

    def _read(self, filters: list[tuple[str, str, object]]) -> pd.DataFrame:
        path = members_file(self._graph.project)
        found = pd.read_parquet(path, filters=filters or None) if path.exists() else None
        now = ledger.stored(self._graph.project, Stories)
        if found is None or not now or now.unfinished or now.sources != self._result.sources:
            raise FlocklensError("The stories' posts have changed or are missing. Run `analytics stories`.")
        return found

    def _matching(self, choice: Choice) -> pd.DataFrame:
        ends = ((">=", choice.period.since), ("<", choice.period.until))
        filters: list[tuple[str, str, object]] = [
            ("time", test, int(datetime.fromisoformat(time).timestamp())) for test, time in ends if time
        ]
        groups = [[choice.account]] if choice.account else []
        for key, number in (("cluster", choice.cluster), ("ring", choice.ring)):
            if number is not None:
                groups.append([id for id, value in self._graph.user_property(key).items() if value == number])
        if choice.side:
            groups.append([id for id, side in self._sides(self._task_of(choice)).items() if side == choice.side])
        return self._read(filters + [("account", "in", ["", *ids]) for ids in groups])

    @cached_property
    def _classes(self) -> dict[str, list[str]]:
        project = self._graph.project
        return {name: list(tasks.read(project, name).classes) for name in tasks.names(project)}

    def _task_of(self, choice: Choice) -> str:
        found = [
            task for task, classes in self._classes.items() if choice.side in classes and choice.task in (None, task)
        ]
        if len(found) > 1:
            raise FlocklensError(f"Several tasks have the class {choice.side!r}. Give --task: {', '.join(found)}.")
        if not found:
            known = "; ".join(f"{task} has {', '.join(classes)}" for task, classes in self._classes.items())
            raise FlocklensError(f"There is no side {choice.side!r}: {known or '`analytics sides` finds some'}.")
        return found[0]

    def _sides(self, task: str) -> dict[str, str]:
        """People's labels outrank predictions."""
        return self._graph.user_property(f"pred_{task}") | self._graph.user_property(f"label_{task}")

    def _share(self, members: pd.DataFrame, kind: type[Rings | Signs], key: str) -> dict[int, float]:
        result = ledger.stored(self._graph.project, kind)
        if not result or result.unfinished:
            return {}
        return members["account"].isin(list(self._graph.user_property(key))).groupby(members["rank"]).mean().to_dict()


def _searched(story: Story) -> str:
    return " ".join([story.title, story.first.text or "", *story.links, *story.terms]).casefold()


def _reached(members: pd.DataFrame, group_of: dict[str, int] | dict[str, str]) -> dict[int, list[Reached]]:
    """By a story's rank."""
    if not group_of:
        return {}
    joined = members.merge(pd.DataFrame({"account": list(group_of), "name": list(group_of.values())}))
    groups = joined.groupby(["rank", "name"]).agg(accounts=("account", "nunique"), first=("time", "min"))
    found: dict[int, list[Reached]] = {}
    for (rank, name), count, first in groups.sort_values(["accounts", "first"], ascending=[False, True]).itertuples():
        found.setdefault(rank, []).append(Reached(name, count, iso(first)))
    return found
