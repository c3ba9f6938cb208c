"""The posts behind a pair of accounts or a ring."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from analytics.coordination import evidence_file
from analytics.coordination.chance import OCCASION
from cypher.errors import FlocklensError
from cypher.graph import Graph, Row, accounts
from cypher.graph.statements import statement
from cypher.project import state
from cypher.query import analyst
from cypher.results import ledger
from cypher.results.groups import Rings
from cypher.serialise import optional, to_json


@dataclass(frozen=True)
class JointPost:
    account: str
    tweet: str
    time: str
    gap_seconds: int  # since the first post of its action
    screen_name: str | None
    text: str | None


@dataclass(frozen=True)
class JointAction:
    kind: str
    item: str
    posts: list[JointPost]


@dataclass(frozen=True)
class Evidence:
    total: int
    actions: list[JointAction]  # some of the total, in order of time
    out_of_date: bool | None = optional()
    ring: int | None = optional()
    accounts: list[str] | None = optional()  # of a pair
    ties: list[Row] | None = optional()  # of a pair: the rows of the query `why_linked`


def of_ring(graph: Graph, ring: int, limit: int | None = None, skip: int = 0) -> dict[str, Any]:
    """`ring_evidence`, as `--json` prints it."""
    return to_json(ring_evidence(graph, ring, limit, skip))


def of_pair(graph: Graph, account: str, other: str, limit: int | None = None) -> dict[str, Any]:
    """`pair_evidence`, as `--json` prints it."""
    return to_json(pair_evidence(graph, account, other, limit))


def ring_evidence(graph: Graph, ring: int, limit: int | None = None, skip: int = 0) -> Evidence:
    result = ledger.read(graph, Rings)
    numbers = [found.ring for found in result.rings] if result else []
    if not result or ring not in numbers:
        there = (
            f"The rings are {', '.join(map(str, numbers[:30]))}."
            if numbers
            else "`analytics coordination` finds rings."
        )
        raise FlocklensError(f"There is no ring {ring}. {there}")
    return replace(_joint_actions(graph, result, [("ring", "=", ring)], limit, skip), ring=ring)


def pair_evidence(graph: Graph, account: str, other: str, limit: int | None = None) -> Evidence:
    """The joint actions of two accounts (ids or handles), and the posts behind each relation between them."""
    a, b = sorted(analyst.identify(graph, name) for name in (account, other))
    result, period = ledger.read(graph, Rings), state.CHOSEN_SETTINGS.get(graph.project).period
    joint = _joint_actions(graph, result, [("a", "=", a), ("b", "=", b)], limit) if result else Evidence(0, [])
    within = {"since": period.since or "any", "until": period.until or "any"}
    ties = graph.read(statement("library/why_linked"), account=a, other=b, limit=limit or 10**9, **within)
    return replace(joint, accounts=[a, b], ties=analyst.plain(ties))


class Timeline(NamedTuple):
    accounts: list[str]  # the most involved first
    marks: dict[str, list[list[Any]]]  # by kind: a time, and a position in `accounts`
    actions: int
    drawn: int  # actions, of which a large ring gets a random sample


def timeline(graph: Graph, rings: Rings, ring: int, most_accounts: int = 30, most_marks: int = 3000) -> Timeline:
    posts = joint_posts(graph, rings, [("ring", "=", ring)])
    accounts, actions = posts["account"].value_counts().index[:most_accounts], posts["action"].drop_duplicates()
    posts = posts.assign(row=accounts.get_indexer(posts["account"])).query("row >= 0")
    drawn = actions.sample(frac=min(1, most_marks / max(len(posts), 1)), random_state=0)
    kinds = posts[posts["action"].isin(drawn)].groupby("kind")
    marks = {kind: some[["time", "row"]].to_numpy().tolist() for kind, some in kinds}
    return Timeline(accounts.tolist(), marks, len(actions), len(drawn))


def joint_posts(graph: Graph, rings: Rings, filters: list[tuple[str, str, Any]] | None = None) -> pd.DataFrame:
    """A row for each post in a joint action: ring, action, kind, item, account, tweet, time and gap_seconds."""
    rings.require_finished()
    pairs = pd.read_parquet(evidence_file(graph.project), filters=filters)
    ends = [pairs.rename(columns={end: "account", f"tweet_{end}": "tweet", f"time_{end}": "time"}) for end in "ab"]
    posts = pd.concat(ends)[["ring", "kind", "item", "account", "tweet", "time"]].drop_duplicates()
    posts = posts.sort_values(["ring", "time", "tweet", "kind", "item"], ignore_index=True)
    pause = posts.groupby(["ring", "kind", "item"])["time"].diff()
    burst = (pause > OCCASION * rings.settings.window).groupby([posts["ring"], posts["kind"], posts["item"]]).cumsum()
    actions = posts.groupby(["ring", "kind", "item", burst], sort=False)
    posts = posts.assign(action=actions.ngroup() + 1, gap_seconds=posts["time"] - actions["time"].transform("min"))
    posts["time"] = pd.to_datetime(posts["time"], unit="s").dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    return posts.sort_values("action", kind="stable")


def _joint_actions(
    graph: Graph, rings: Rings, filters: list[tuple[str, str, Any]], limit: int | None, skip: int = 0
) -> Evidence:
    posts = joint_posts(graph, rings, filters)
    total = posts["action"].nunique()
    posts = posts[posts["action"].between(skip + 1, skip + (limit or total))]
    tweets = defaultdict(dict, accounts.texts(graph, posts["tweet"].unique().tolist()))
    actions = [
        JointAction(
            action["kind"].iloc[0],
            action["item"].iloc[0],
            [
                JointPost(account, id, time, gap, tweets[id].get("screen_name"), tweets[id].get("text"))
                for account, id, time, gap in action[["account", "tweet", "time", "gap_seconds"]].itertuples(False)
            ],
        )
        for _, action in posts.groupby("action")
    ]
    return Evidence(total, actions, rings.out_of_date)
