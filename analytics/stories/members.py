"""Reads the posts of stored stories or topics, and joins them with today's clusters, sides, rings and signs."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from analytics.clusters.membership import cluster_of
from analytics.stories.record import STORY_KINDS, Reached, Spread, StoryPost
from cypher.errors import FlocklensError, Option, Remedy
from cypher.graph import Graph, accounts
from cypher.labels import tasks
from cypher.period import DAY, HOUR, MINUTE, Period, iso
from cypher.project import Project
from cypher.results import ledger
from cypher.results.records import Result, TaskResult
from cypher.serialise import from_json

MAX_GROUPS = 8  # clusters or rings listed for a story or topic
MIN_STORY_SHARE = 0.5  # a story belongs to the topic that has more than this share of its posts
MAX_BARS = 48  # in a timeline
_BAR_SECONDS = (1, 10, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, DAY, 7 * DAY)
_JOINED_PROPERTIES = {"cluster", "ring", "signs"}  # that a spread is worked out from, besides the tasks' classes


def members_file(project: Project, kind: str = "stories") -> Path:
    return project.path / "results" / f"{kind}.parquet"


def topics_of_stories(project: Project) -> dict[int, int]:
    """The rank of each story's topic, by the story's rank. Of several topics, it is the one with most of its posts."""
    paths = [members_file(project, kind) for kind in ("stories", "topics")]
    if not all(path.exists() for path in paths):
        return {}
    stories, topics = (pq.read_table(path, columns=["rank", "post"]) for path in paths)
    joined = topics.rename_columns(["topic", "post"]).join(stories, "post", join_type="inner")
    shared = joined.group_by(["rank", "topic"]).aggregate([("post", "count")]).to_pandas()
    shared = shared[shared["post_count"] > MIN_STORY_SHARE * np.bincount(stories["rank"])[shared["rank"]]]
    best = shared.sort_values(["post_count", "topic"]).drop_duplicates("rank", keep="last").sort_values("rank")
    return dict(zip(best["rank"].tolist(), best["topic"].tolist(), strict=True))


@dataclass(frozen=True)
class StoryFilter:
    """Which stories or topics to list. All but `kind` and `words` choose posts, by which they are then ranked."""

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


class Members:
    """The posts of the stories or topics in `result`, which are known by their ranks."""

    def __init__(self, graph: Graph, result: Result) -> None:
        result.require_finished()
        self._graph, self._result = graph, result

    def of(self, ranks: Iterable[int]) -> pd.DataFrame:
        return self._read([("rank", "in", [0, *ranks])])  # an empty list would have no type

    def posts(self, rank: int, limit: int | None = None, skip: int = 0) -> list[StoryPost]:
        """Oldest first."""
        ids = self.of([rank])["post"].iloc[skip:].iloc[:limit].tolist()
        return [from_json(StoryPost, row | {"post": row["tweet"]}) for row in accounts.posts(self._graph, ids)]

    def spreads(self, precisions: dict[int, int]) -> list[Spread]:
        """`precisions` are those of the times, by rank."""
        members = self.of(precisions)
        clusters = _reached(members, cluster_of(self._graph))
        sides = {task: _reached(members, self._sides(task)) for task in self._classes}
        joined = list(filter(_is_joined, ledger.in_graph(self._graph)))
        finished = {key for result in joined if not result.unfinished for key in result.properties}
        from_rings, from_signs = (
            self._share_with(members, key) if key in finished else {} for key in ("ring", "signs")
        )
        rings = _reached(members, self._graph.user_property("ring")) if from_rings else {}
        times = {rank: some.dropna().to_numpy(np.int64) for rank, some in members.groupby("rank")["time"]}
        return [
            Spread(
                *_timeline(times.get(rank, np.zeros(0, int)), precision),
                clusters=clusters.get(rank, [])[:MAX_GROUPS],
                sides={task: reached[rank] for task, reached in sides.items() if rank in reached},
                rings=rings.get(rank, [])[:MAX_GROUPS],
                from_rings=from_rings.get(rank),
                from_signs=from_signs.get(rank),
                out_of_date=[result.title for result in joined if result.out_of_date],
            )
            for rank, precision in precisions.items()
        ]

    def _read(self, conditions: list[tuple[str, str, object]]) -> pd.DataFrame:
        result, project = self._result, self._graph.project
        path = members_file(project, result.KIND)
        found = pd.read_parquet(path, filters=conditions or None) if path.exists() else None
        now = ledger.stored(project, type(result))
        if found is None or not now or now.unfinished or now.sources != result.sources:
            raise FlocklensError(
                f"The {result.KIND}' posts have changed or are missing.", remedy=Remedy(result.COMMAND)
            )
        return found

    def matching(self, filters: StoryFilter) -> dict[int, int] | None:
        """By rank, the number of accounts in the posts that the filters choose. None if they choose no posts."""
        if replace(filters, kind=None, words="", task=None) == StoryFilter():
            return None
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
        found = self._read(conditions + [("account", "in", ["", *ids]) for ids in groups])
        return found.groupby("rank")["account"].nunique().to_dict()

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
        """By rank, the share of the posts whose authors have this property."""
        return members["account"].isin(list(self._graph.user_property(key))).groupby(members["rank"]).mean().to_dict()


def _is_joined(result: Result) -> bool:
    return isinstance(result, TaskResult) or not _JOINED_PROPERTIES.isdisjoint(result.properties)


def _reached(members: pd.DataFrame, group_of: dict[str, int] | dict[str, str]) -> dict[int, list[Reached]]:
    """The clusters, sides or rings that each story or topic reached, by its rank."""
    if not group_of:
        return {}
    joined = members.merge(pd.DataFrame({"account": list(group_of), "name": list(group_of.values())}))
    groups = joined.groupby(["rank", "name"]).agg(accounts=("account", "nunique"), first=("time", "min"))
    found: dict[int, list[Reached]] = {}
    for (rank, name), count, first in groups.sort_values(["accounts", "first"], ascending=[False, True]).itertuples():
        found.setdefault(rank, []).append(Reached(name, count, None if pd.isna(first) else iso(first)))
    return found


def _timeline(times: np.ndarray, precision: int) -> tuple[str | None, list[int], int]:
    """The first time, the number of posts in each step from then on, and the step. No step is finer than the times."""
    if not len(times):
        return None, [], precision
    since_first = times - times[0]
    fitting = (each for each in _BAR_SECONDS if each >= precision and since_first[-1] < each * MAX_BARS)
    step = next(fitting, (int(since_first[-1]) // (MAX_BARS * DAY) + 1) * DAY)
    return iso(times[0]), np.bincount(since_first // step).tolist(), step
