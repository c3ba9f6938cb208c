"""Ranks accounts by the reach of what they wrote. docs/drivers.md states the method."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from analytics.clusters.membership import cluster_of
from analytics.drivers.reactions import KINDS, NO_POST, Reactions, ranked, reactions_in
from analytics.drivers.record import MIN_REACH, NAMED, Driver, Drivers, GroupDrivers, TopPost
from analytics.explore.coverage.answers import MIN_SHARE_PASSED_ON
from analytics.groups.names import named
from analytics.groups.partitions import partitions
from analytics.snapshot import Snapshot, fetch, taken
from analytics.snapshot.spans import Spans
from analytics.stories.members import Members
from analytics.topics.record import Topics
from cypher.graph import Graph, accounts
from cypher.graph.statements import statement
from cypher.output.progress import step
from cypher.period import Period
from cypher.project import state
from cypher.results import ledger
from cypher.results.scope import Scope

LISTED, LISTED_IN_GROUP = 20, 5
MAX_SHARE_UNOWNED = 0.75  # of the reactions. If more name no author, the rest may be a biased sample
_PLATFORM_COUNTS = ("retweets", "replies", "quotes", "likes")


@dataclass(frozen=True)
class _Grouping:
    """Reactions, each with the place of its `group` in `titles`."""

    kind: str
    titles: dict[str, str]  # by the group's id
    table: pd.DataFrame
    task: str | None = None


def make_drivers(
    graph: Graph, period: Period | None = None, scope: Scope | None = None, limit: int | None = None
) -> Drivers:
    """`limit` is the length of every list, or 0 for all. The finding without options is cached."""
    if period or scope or limit is not None:
        return _find(graph, period, scope, limit)
    return ledger.cached(graph, Drivers, lambda: _find(graph), "data", "size", "period", "project")


def _find(graph: Graph, period: Period | None = None, scope: Scope | None = None, limit: int | None = None) -> Drivers:
    overall, in_group = (LISTED, LISTED_IN_GROUP) if limit is None else (limit, limit)
    with taken(graph, "posts", period=period, scope=scope) as snapshot, step("Ranking the accounts by reach"):
        reactions, listed = reactions_in(snapshot), _listed_edges(graph, snapshot)
        every = pd.concat([reactions.table, listed], ignore_index=True) if len(listed) else reactions.table
        table = every[snapshot.chosen[every["author"]]]
        groupings = [*_by_topic(graph, snapshot, reactions), *_by_membership(graph, snapshot, table)]
        top = _top(table.assign(group=0, inside=False), overall)
        tops = [_top(each.table, in_group) for each in groupings]
        collected = len(snapshot.read("posts", [], pc.field("collected")))
        is_thin = (every["kind"] != KINDS.index("reply")).sum() <= MIN_SHARE_PASSED_ON * collected
        is_thin |= reactions.unowned > MAX_SHARE_UNOWNED * (reactions.unowned + len(every))
        authors = np.unique(np.concatenate([each.index.get_level_values("author") for each in (top, *tops)]))
        counts = _platform_counts(graph, snapshot, np.union1d(authors, snapshot.rows) if is_thin else authors)
        popular = counts[(counts["retweets"] > 0) & is_thin].nlargest(overall or len(counts), "retweets").index
        describer = _Describer(graph, snapshot, reactions, counts, [top, *tops], popular)
    groups = [
        GroupDrivers(each.kind, id, title, drivers.get(at, []), each.task)
        for each, found in zip(groupings, tops, strict=True)
        for drivers in [describer.by_group(found, has_members=each.kind != "topic")]
        for at, (id, title) in enumerate(each.titles.items())
    ]
    leading = top.index.get_level_values("author")[:NAMED]
    return Drivers(
        period=snapshot.settings.period,
        drivers=describer.by_group(top, has_members=False).get(0, []),
        groups=groups,
        reacting=every["account"].nunique(),
        reached_by_top=every["account"][every["author"].isin(leading)].nunique(),
        reactions=len(every),
        unowned=reactions.unowned,
        matched=reactions.matched,
        is_thin=bool(is_thin),
        on_platform=[describer.driver(author) for author in popular],
        scope=scope,
    )


def _top(table: pd.DataFrame, limit: int) -> pd.DataFrame:
    found = ranked(table, limit)
    return found[found["reach"] >= MIN_REACH]


def _listed_edges(graph: Graph, snapshot: Snapshot) -> pd.DataFrame:
    """The retweets, quotes and replies that lists of edges give. They have no time, so they count in any period."""
    if not {*KINDS} & {*state.LOADED_RELATIONS.get(graph.project)}:
        return pd.DataFrame()
    (found,) = graph.read(statement("relations/listed_reactions"), kinds=list(KINDS))
    ends = {end: snapshot.ids.get_indexer(found[end]) for end in ("author", "account")}
    return pd.DataFrame(ends | {"kind": pd.Index(KINDS).get_indexer(found["kind"]), "post": NO_POST})


def _by_topic(graph: Graph, snapshot: Snapshot, reactions: Reactions) -> Iterator[_Grouping]:
    if (stored := ledger.stored(graph.project, Topics)) and not stored.unfinished and stored.topics:
        ranks = pd.Index([each.rank for each in stored.shown])
        posts = Members(graph, stored).of(ranks.tolist())
        table = reactions.to_posts_of(pd.DataFrame({"id": posts["post"], "group": ranks.get_indexer(posts["rank"])}))
        titles = {each.id: each.title for each in stored.shown}
        yield _Grouping("topic", titles, table[snapshot.chosen[table["author"]]].assign(inside=False))


def _by_membership(graph: Graph, snapshot: Snapshot, table: pd.DataFrame) -> Iterator[_Grouping]:
    for each in partitions(graph, snapshot.ids):
        group = each.group_of[table["author"]]
        own = table.assign(group=group, inside=group == each.group_of[table["account"]])
        yield _Grouping(each.kind, each.titles, own[group >= 0], each.task)


def _platform_counts(graph: Graph, snapshot: Snapshot, authors: np.ndarray) -> pd.DataFrame:
    """By author, the platform's counts, summed over what it wrote. A count that none of its posts has is missing."""
    query, period = statement("accounts/platform_counts"), snapshot.settings.period.parameters()
    parts = [
        pd.DataFrame(found["counts"], authors[run][np.array(found["offset"], int)], _PLATFORM_COUNTS, float)
        for run, found in fetch.by_account(graph, query, snapshot.ids[authors].tolist(), **period)
    ]
    return pd.concat(parts).sort_index()


class _Describer:
    """Turns rows of `ranked` into records. It looks up all their names and posts at once."""

    def __init__(
        self,
        graph: Graph,
        snapshot: Snapshot,
        reactions: Reactions,
        platform_counts: pd.DataFrame,
        tops: list[pd.DataFrame],
        others: pd.Index,
    ) -> None:
        rows = pd.concat(tops)
        authors = np.union1d(rows.index.get_level_values("author"), others).astype(int)
        self._accounts = dict(zip(authors, named(graph, snapshot.ids[authors]).values(), strict=True))
        self._posts, self._clusters = reactions.posts, cluster_of(graph)
        self._counts = platform_counts.reindex(authors).to_dict("index")
        self._texts = accounts.texts(graph, self._posts[rows["top_post"][rows["posts"] > 0].unique()].tolist())
        dated = snapshot.read("posts", ["account", "time"], pc.field("collected") & pc.field("time").is_valid())
        self._spans = Spans(dated["account"].to_numpy(), dated["time"].to_numpy() // 1000, len(snapshot.ids))

    def by_group(self, top: pd.DataFrame, has_members: bool) -> dict[int, list[Driver]]:
        found: dict[int, list[Driver]] = {}
        for (group, author), row in top.to_dict("index").items():
            post = self._posts[row["top_post"]] if row["posts"] else None
            driver = self.driver(
                author,
                reach=row["reach"],
                retweeted=row["retweet"],
                quoted=row["quote"],
                replied=row["reply"],
                inside=row["inside"] if has_members else None,
                posts=row["posts"],
                top_post=post and TopPost(post, self._texts[post]["text"], row["top_reach"]),
            )
            found.setdefault(group, []).append(driver)
        return found

    def driver(self, author: int, **seen: Any) -> Driver:
        account, (since, until) = self._accounts[author], self._spans.ends(author)
        counts = {name: int(count) for name, count in self._counts[author].items() if not np.isnan(count)}
        cluster = self._clusters.get(account.id)
        return Driver(**vars(account), **seen, cluster=cluster, platform_counts=counts, since=since, until=until)
