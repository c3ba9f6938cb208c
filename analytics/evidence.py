"""The posts behind a pair of accounts or a ring."""

from typing import Any, NamedTuple

import pandas as pd

from analytics.coordination import evidence_file
from analytics.coordination.chance import OCCASION
from analytics.snapshot import fetch
from cypher.errors import FlocklensError
from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.query import analyst
from cypher.results import ledger


def of_ring(graph: Graph, ring: int, limit: int | None = None, skip: int = 0) -> dict[str, Any]:
    """A ring's joint actions in order of time. Each lists its posts, with the seconds since the first of them."""
    record = ledger.read(graph, "coordination")
    numbers = [found["ring"] for found in record["rings"]] if record else []
    if not record or ring not in numbers:
        there = (
            f"The rings are {', '.join(map(str, numbers[:30]))}."
            if numbers
            else "`analytics coordination` finds rings."
        )
        raise FlocklensError(f"There is no ring {ring}. {there}")
    return {"ring": ring} | _joint_actions(graph, record, [("ring", "=", ring)], limit, skip)


def of_pair(graph: Graph, account: str, other: str, limit: int | None = None) -> dict[str, Any]:
    """The joint actions of two accounts (ids or handles), and as `ties` the posts behind each relation between them."""
    a, b = sorted(analyst.identify(graph, name) for name in (account, other))
    record = ledger.read(graph, "coordination")
    joint = (
        _joint_actions(graph, record, [("a", "=", a), ("b", "=", b)], limit) if record else {"total": 0, "actions": []}
    )
    ties = analyst.plain(graph.read(statement("library/why_linked"), account=a, other=b, limit=limit or 10**9))
    return {"accounts": [a, b], "ties": ties} | joint


class Timeline(NamedTuple):
    accounts: list[str]  # the most involved first
    marks: dict[str, list[list[Any]]]  # by kind: a time, and a position in `accounts`
    actions: int
    drawn: int  # actions, of which a large ring gets a random sample


def timeline(graph: Graph, ring: int, window: int, most_accounts: int = 30, most_marks: int = 3000) -> Timeline:
    posts = joint_posts(graph, window, [("ring", "=", ring)])
    accounts, actions = posts["account"].value_counts().index[:most_accounts], posts["action"].drop_duplicates()
    posts = posts.assign(row=accounts.get_indexer(posts["account"])).query("row >= 0")
    drawn = actions.sample(frac=min(1, most_marks / max(len(posts), 1)), random_state=0)
    kinds = posts[posts["action"].isin(drawn)].groupby("kind")
    marks = {kind: some[["time", "row"]].to_numpy().tolist() for kind, some in kinds}
    return Timeline(accounts.tolist(), marks, len(actions), len(drawn))


def joint_posts(graph: Graph, window: int, filters: list[tuple[str, str, Any]] | None = None) -> pd.DataFrame:
    """A row for each post in a joint action: ring, action, kind, item, account, tweet, time and gap_seconds."""
    pairs = pd.read_parquet(evidence_file(graph.project), filters=filters)
    ends = [pairs.rename(columns={end: "account", f"tweet_{end}": "tweet", f"time_{end}": "time"}) for end in "ab"]
    posts = pd.concat(ends)[["ring", "kind", "item", "account", "tweet", "time"]].drop_duplicates()
    posts = posts.sort_values(["ring", "time", "tweet", "kind", "item"], ignore_index=True)
    pause = posts.groupby(["ring", "kind", "item"])["time"].diff()
    burst = (pause > OCCASION * window).groupby([posts["ring"], posts["kind"], posts["item"]]).cumsum()
    actions = posts.groupby(["ring", "kind", "item", burst], sort=False)
    posts = posts.assign(action=actions.ngroup() + 1, gap_seconds=posts["time"] - actions["time"].transform("min"))
    posts["time"] = pd.to_datetime(posts["time"], unit="s").dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    return posts.sort_values("action", kind="stable")


def _joint_actions(
    graph: Graph, record: dict[str, Any], filters: list[tuple[str, str, Any]], limit: int | None, skip: int = 0
) -> dict[str, Any]:
    posts = joint_posts(graph, record["settings"]["window"], filters)
    total = posts["action"].nunique()
    posts = posts[posts["action"].between(skip + 1, skip + (limit or total))]
    tweets = fetch.tweets(graph, posts["tweet"].unique().tolist())
    actions = [
        {
            "kind": action["kind"].iloc[0],
            "item": action["item"].iloc[0],
            "posts": [
                post | {key: tweets.get(post["tweet"], {}).get(key) for key in ("screen_name", "text")}
                for post in action[["account", "tweet", "time", "gap_seconds"]].to_dict("records")
            ],
        }
        for _, action in posts.groupby("action")
    ]
    return {"total": total, "actions": actions, "out_of_date": bool(record["stale"])}
