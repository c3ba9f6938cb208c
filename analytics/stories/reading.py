"""Reads stored stories, and joins them with today's clusters, sides, rings and signs."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.clusters.membership import cluster_of
from analytics.stories.record import STORY_KINDS, Reached, Spread, Stories, Story, StoryPost
from cypher.errors import FlocklensError, Option, Remedy
from cypher.graph import Graph, accounts
from cypher.labels import tasks
from cypher.period import DAY, HOUR, MINUTE, Period, iso
from cypher.project import Project
from cypher.query.expression import Words
from cypher.results import ledger
from cypher.results.records import Result, TaskResult
from cypher.serialise import from_json

MAX_CLUSTERS = 8  # listed for a story
MAX_BARS = 48  # in a timeline
_BAR_SECONDS = (1, 10, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, DAY, 7 * DAY)
_JOINED_PROPERTIES = {"cluster", "ring", "signs"}  # that a spread is worked out from, besides the tasks' classes


def members_file(project: Project) -> Path:
    return project.path / "results" / "stories.parquet"


@dataclass(frozen=True)
class StoryFilter:
    """Which stories to list. All but `kind` and `words` choose posts, and stories are then ranked by those."""

    kind: str | None = None
    words: str = ""  # a search, as on the Posts page
    period: Period = field(default_factory=Period)
    cluster: int | None = None
    side: str | None = None  # a class
    task: str | None = None  # whose class it is, if several tasks have it
    ring: int | None = None
    account: str | None = None

    def __post_init__(self) -> None:
        if self.kind not in (None, *STORY_KINDS):
            raise FlocklensError(f"There is no kind of story {self.kind!r}. There are: {', '.join(STORY_KINDS)}.")


class StoryReader:
    def __init__(self, graph: Graph, result: Stories) -> None:
        result.require_finished()
        self._graph, self._result = graph, result

    def story(self, id: str) -> Story:
        for story in self._result.stories:
            if story.id == id:
                return self.with_spread([story])[0]
        raise FlocklensError(f"There is no story {id!r}.", remedy=Remedy(Stories.COMMAND, "to list the stories' ids"))

    def chosen(self, filters: StoryFilter) -> list[Story]:
        found = [story for story in self._result.stories if filters.kind in (None, story.kind)]
        if filters.words.strip():
            words = Words(filters.words)
            found = [story for story in found if words.are_in(_searched_text(story))]
        if replace(filters, kind=None, words="", task=None) == StoryFilter():
            return found
        counts = self._matching(filters).groupby("rank")["account"].nunique().to_dict()
        found = [replace(story, matching_accounts=counts[story.rank]) for story in found if story.rank in counts]
        return sorted(found, key=lambda story: -counts[story.rank])

    def with_spread(self, stories: list[Story]) -> list[Story]:
        members = self._members([story.rank for story in stories])
        clusters = _reached(members, cluster_of(self._graph))
        sides = {task: _reached(members, self._sides(task)) for task in self._classes}
        joined = list(filter(_is_joined, ledger.in_graph(self._graph)))
        finished = {key for result in joined if not result.unfinished for key in result.properties}
        rings, signs = (self._share_with(members, key) if key in finished else {} for key in ("ring", "signs"))
        times = {rank: some.to_numpy() for rank, some in members.groupby("rank")["time"]}
        found = []
        for story in stories:
            rank, since_first = story.rank, times[story.rank] - times[story.rank][0]
            fitting = (each for each in _BAR_SECONDS if each >= story.precision and since_first[-1] < each * MAX_BARS)
            step = next(fitting, (int(since_first[-1]) // (MAX_BARS * DAY) + 1) * DAY)
            spread = Spread(
                start=iso(times[rank][0]),
                timeline=np.bincount(since_first // step).tolist(),
                step=step,
                clusters=clusters.get(rank, [])[:MAX_CLUSTERS],
                sides={task: reached[rank] for task, reached in sides.items() if rank in reached},
                from_rings=rings.get(rank),
                from_signs=signs.get(rank),
                out_of_date=[result.title for result in joined if result.out_of_date],
            )
            found.append(replace(story, spread=spread))
        return found

    def posts(self, story: Story, limit: int | None = None, skip: int = 0) -> list[StoryPost]:
        """Oldest first."""
        ids = self._members([story.rank])["post"].iloc[skip:].iloc[:limit].tolist()
        return [from_json(StoryPost, row | {"post": row["tweet"]}) for row in accounts.posts(self._graph, ids)]

    def _members(self, ranks: list[int]) -> pd.DataFrame:
        return self._read([("rank", "in", [0, *ranks])])  # an empty list would have no type

    def _read(self, conditions: list[tuple[str, str, object]]) -> pd.DataFrame:
        path = members_file(self._graph.project)
        found = pd.read_parquet(path, filters=conditions or None) if path.exists() else None
        now = ledger.stored(self._graph.project, Stories)
        if found is None or not now or now.unfinished or now.sources != self._result.sources:
            raise FlocklensError("The stories' posts have changed or are missing.", remedy=Remedy(Stories.COMMAND))
        return found

    def _matching(self, filters: StoryFilter) -> pd.DataFrame:
        ends = ((">=", filters.period.since), ("<", filters.period.until))
        conditions: list[tuple[str, str, object]] = [
            ("time", test, int(datetime.fromisoformat(time).timestamp())) for test, time in ends if time
        ]
        groups = [[filters.account]] if filters.account else []
        for key, number in (("cluster", filters.cluster), ("ring", filters.ring)):
            if number is not None:
                groups.append([id for id, value in self._graph.user_property(key).items() if value == number])
        if filters.side:
            groups.append([id for id, side in self._sides(self._task_of(filters)).items() if side == filters.side])
        return self._read(conditions + [("account", "in", ["", *ids]) for ids in groups])

    @cached_property
    def _classes(self) -> dict[str, list[str]]:
        project = self._graph.project
        return {name: list(tasks.read(project, name).classes) for name in tasks.names(project)}

    def _task_of(self, filters: StoryFilter) -> str:
        found = [
            task for task, classes in self._classes.items() if filters.side in classes and filters.task in (None, task)
        ]
        if len(found) > 1:
            raise FlocklensError(
                f"The tasks {', '.join(found)} all have this side. Choose one with ", Option("task"), "."
            )
        if not found:
            known = "; ".join(f"{task} has {', '.join(classes)}" for task, classes in self._classes.items())
            remedy = None if known else Remedy(("analytics", "sides"), "to find sides")
            raise FlocklensError(f"There is no side {filters.side!r}: {known or 'no task exists'}.", remedy=remedy)
        return found[0]

    def _sides(self, task: str) -> dict[str, str]:
        """People's labels outrank predictions."""
        graph, key = self._graph, f"pred_{task}"
        return accounts.undecided(graph, key) | graph.user_property(key) | graph.user_property(f"label_{task}")

    def _share_with(self, members: pd.DataFrame, key: str) -> dict[int, float]:
        """By rank, the share of each story's posts whose authors have this property."""
        return members["account"].isin(list(self._graph.user_property(key))).groupby(members["rank"]).mean().to_dict()


def _is_joined(result: Result) -> bool:
    return isinstance(result, TaskResult) or not _JOINED_PROPERTIES.isdisjoint(result.properties)


def _searched_text(story: Story) -> str:
    """An underscore counts as a word, so no phrase matches across two of the fields."""
    return " _ ".join([story.title, story.first.text or "", *story.links, *story.terms])


def _reached(members: pd.DataFrame, group_of: dict[str, int] | dict[str, str]) -> dict[int, list[Reached]]:
    """The clusters or sides that each story reached, by the story's rank."""
    if not group_of:
        return {}
    joined = members.merge(pd.DataFrame({"account": list(group_of), "name": list(group_of.values())}))
    groups = joined.groupby(["rank", "name"]).agg(accounts=("account", "nunique"), first=("time", "min"))
    found: dict[int, list[Reached]] = {}
    for (rank, name), count, first in groups.sort_values(["accounts", "first"], ascending=[False, True]).itertuples():
        found.setdefault(rank, []).append(Reached(name, count, iso(first)))
    return found
