"""Counts the stored topics by period and by group, and finds what changed. docs/changes.md states the method."""

from collections.abc import Iterator
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from analytics.changes import news, shifts
from analytics.changes.record import Changes, Column, ListedTopic, Reported
from analytics.groups.partitions import partitions
from analytics.snapshot import Snapshot, taken
from analytics.snapshot.spans import Spans
from analytics.stories.members import Members
from analytics.topics.reading import current_topics
from analytics.topics.record import Topics
from cypher.errors import FlocklensError, Option
from cypher.graph import Graph
from cypher.output.progress import step
from cypher.period import DAY, HOUR, MINUTE, Period, iso
from cypher.precision import precision_of, stated
from cypher.results import ledger
from cypher.results.scope import Scope

MAIN_TOPICS = 10
MAX_PERIODS, MAX_GROUPS = 8, 6  # columns. The groups are those of the clusters, and as many for each task
_STEPS = (MINUTE, 10 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, DAY, 2 * DAY, 7 * DAY, 14 * DAY, 28 * DAY)
_UNDATED = -1


def make_changes(
    graph: Graph, period: Period | None = None, scope: Scope | None = None, split: str | None = None
) -> Changes:
    """`split` is the date or time that the second period begins with. The finding without options is cached."""
    topics = current_topics(graph)
    if period or scope or split:
        return _find(graph, topics, period, scope, _seconds(split))
    return ledger.cached(graph, Changes, lambda: _find(graph, topics), "data", "size", "period", "project")


def _seconds(split: str | None) -> int | None:
    try:
        time = Period.of(split).since
    except FlocklensError:
        raise FlocklensError(Option("split"), f" takes a date or time such as 2020-10-01, not {split!r}.") from None
    return int(datetime.fromisoformat(time).timestamp()) if time else None


def _find(
    graph: Graph, found: Topics, period: Period | None = None, scope: Scope | None = None, split: int | None = None
) -> Changes:
    topics, scope = found.shown, scope or found.scope
    if not topics:
        return Changes(scope=scope)
    with taken(graph, "posts", period=period or found.own_period, scope=scope) as snapshot, step("Comparing periods"):
        posts, members = _read(snapshot, Members(graph, found).of(ranks := [each.rank for each in topics]))
        members = members.assign(topic=pd.Index(ranks).get_indexer(members["rank"]))
        ids, main = snapshot.ids, members[members["topic"] < MAIN_TOPICS]
    count, columns = min(len(topics), MAIN_TOPICS), list[Column]()
    for each in partitions(graph, ids, join_families=True):
        group_of = np.where(each.group_of < MAX_GROUPS, each.group_of, -1)
        grouped, in_topics = (table.assign(group=group_of[table["account"]]) for table in (posts, main))
        columns += _columns(each.kind, list(each.titles.values()), grouped, in_topics, count)
    listed = [ListedTopic(each.id, each.title, each.accounts) for each in topics[:MAIN_TOPICS]]
    posts, members, main = (table[table["time"] != _UNDATED] for table in (posts, members, main))
    if not len(posts):
        return Changes(listed, columns, scope=scope)
    spans, report = Spans(posts["account"].to_numpy(), posts["time"].to_numpy(), len(ids)), news.last_report(graph)
    return Changes(
        topics=listed,
        columns=[*_by_period(posts, main, spans, count), *columns],
        comparison=shifts.compare(posts, members, topics, spans, split),
        news=news.since(report, posts, members, topics) if report else None,
        reported=Reported("", len(posts), int(posts["time"].max()), [each.signature for each in found.topics]),
        scope=scope,
    )


def _read(snapshot: Snapshot, members: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `account` and `time` of the chosen accounts' collected posts, and of those in topics, with their `rank`.

    An original that came inside a retweet is left out, since only those that were passed on are known.
    """
    field = pc.field
    wanted = {"post": field("id"), "account": field("account"), "time": pc.divide(field("time"), 1000)}
    posts = snapshot.read("posts", wanted, field("collected") & ~field("promoted")).to_pandas()
    posts = posts[snapshot.chosen[posts["account"]]].fillna({"time": _UNDATED}).astype({"time": np.int64})
    return posts.drop(columns="post"), members[["post", "rank"]].merge(posts, on="post").drop(columns="post")


def _by_period(posts: pd.DataFrame, main: pd.DataFrame, spans: Spans, topics: int) -> Iterator[Column]:
    """The periods cover the time for which most was collected. One without posts has no column."""
    start, last = spans.common(int(posts["time"].min()), int(posts["time"].max()))
    finest = precision_of(np.unique(posts["time"] % DAY).tolist())
    fitting = (each for each in _STEPS if each >= finest and (last - start) // each < MAX_PERIODS)
    length = next(fitting, ((last - start) // (MAX_PERIODS * DAY) + 1) * DAY)
    first = start - start % min(length, DAY)
    titles = [stated(iso(time), DAY if length >= DAY else MINUTE) for time in range(first, last + 1, length)]
    posts, main = (table.assign(group=(table["time"] - first) // length) for table in (posts, main))
    return _columns("period", titles, posts, main, topics)


def _columns(kind: str, titles: list[str], posts: pd.DataFrame, main: pd.DataFrame, topics: int) -> Iterator[Column]:
    """Both tables have each post's `group`, which is a place in `titles` if it has one."""
    active, taking_part = posts.groupby("group")["account"].nunique(), main.groupby(["group", "topic"])["account"]
    counts = taking_part.nunique().to_dict()
    for at, title in enumerate(titles):
        if at in active.index:
            yield Column(kind, title, int(active[at]), [counts.get((at, topic), 0) for topic in range(topics)])
