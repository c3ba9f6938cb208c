"""Makes a report that says nothing of fewer than CROWD accounts. What is kept is listed; all else goes.

New names are not enough: a place on the map, a confidence, a gap in seconds or the mere number of an account's ties
finds its row in the named report. So ties and joint actions are summed by group, and no account stands out.
"""

import secrets
from dataclasses import replace
from itertools import count, islice, product
from string import ascii_uppercase
from typing import Any

import pandas as pd

from analytics.report import spread
from analytics.report.contents import Contents
from cypher.graph import Graph
from cypher.results.groups import Group, Mix

CROWD = 10
LARGE_GROUP = 50  # a search for what is distinctive of a smaller one would find its members
POOLED = "small"  # the name of all groups under CROWD together
WITHHELD = "withheld"


def apply(graph: Graph, found: Contents, tables: dict[str, pd.DataFrame]) -> tuple[Contents, dict[str, pd.DataFrame]]:
    """The findings without their groups, which the page then takes from the tables."""
    accounts = tables["accounts"].set_index("id")
    clusters, rings = _new_names(accounts["cluster"]), _new_names(accounts["ring"])
    renamed = accounts.assign(cluster=_named(accounts["cluster"], clusters), ring=_named(accounts["ring"], rings))
    profiles: dict[str, dict[int, Group]] = {
        "cluster": {each.cluster: each for each in (found.clusters.clusters if found.clusters else [])},
        "ring": {each.ring: each for each in found.coordination.rings},
    }
    topics = _topics(graph, accounts, profiles)
    described = {
        key: _groups(renamed, key, {names[number]: topics[key, number] for number in names if (key, number) in topics})
        for key, names in (("cluster", clusters), ("ring", rings))
    }
    pairs, posts = (tables[name].assign(ring=_named(tables[name]["ring"], rings)) for name in ("pairs", "evidence"))
    sums: dict[str, Any] = {"pairs": ("a", "size"), "observed": ("observed", "sum"), "expected": ("expected", "sum")}
    by_ring = pairs.groupby("ring").agg(**sums).map(_roughly)
    by_ring.insert(0, "kinds", pairs.groupby("ring")["kind"].unique().map(sorted))
    joint = posts.groupby(["ring", "kind"]).agg(actions=("action", "nunique"), posts=("tweet", "nunique"))
    hidden = {
        "accounts": _accounts(renamed),
        "clusters": described["cluster"],
        "rings": described["ring"].join(by_ring, on="ring"),
        "pairs": pairs.groupby(["ring", "kind"]).agg(**sums).map(_roughly).reset_index(),
        "evidence": joint.map(_roughly).reset_index(),
        "nodes": described["cluster"][["cluster", "size"]].rename(columns={"cluster": "id"}),
        "edges": _between(tables["edges"], renamed["cluster"]),
    }
    audited: dict[int | None, Any] = {None: None} | {old: new for old, new in clusters.items() if new != POOLED}
    found = replace(
        found,
        days=found.days if found.collected_accounts >= CROWD else {},
        loads=[replace(load, name=f"file {number}") for number, load in enumerate(found.loads, 1)],
        clusters=found.clusters and replace(found.clusters, clusters=[]),
        coordination=found.coordination.emptied(),
        evidence={},
        stories=None,
        signs=None,
        sides=[],
        quoted={},
        models=[
            replace(model, id=str(number), sides=None, warnings=[] if model.seeded else model.warnings)
            for number, model in enumerate(found.models, 1)
        ],
        audits=[
            replace(audit, cluster=audited[audit.cluster])
            for audit in found.audits
            if audit.cluster in audited and audit.population >= CROWD
        ],
    )
    return found, hidden


def _new_names(membership: pd.Series) -> dict[int, str]:
    """Letters, dealt at random. Small groups share one name, or have none if even together they are no crowd."""
    sizes = membership.value_counts()
    large, small = sizes.index[sizes >= CROWD].tolist(), sizes[sizes < CROWD]
    secrets.SystemRandom().shuffle(large)
    letters = ("".join(word) for length in count(1) for word in product(ascii_uppercase, repeat=length))
    names = dict(zip(large, islice(letters, len(large)), strict=True))
    return names | (dict.fromkeys(small.index, POOLED) if small.sum() >= CROWD else {})


def _named(numbers: pd.Series, names: dict[int, str]) -> pd.Series:
    return numbers.map(names).astype("str")  # also where none has a name


def _topics(
    graph: Graph, accounts: pd.DataFrame, profiles: dict[str, dict[int, Group]]
) -> dict[tuple[str, int], dict[str, list[str]]]:
    """Of each large group's hashtags and domains, those that many use, both in it and in the whole collection."""
    large = {
        (key, number): (group, members)
        for key, groups in profiles.items()
        for number, members in accounts.groupby(key).groups.items()
        if (group := groups.get(number)) and len(members) >= LARGE_GROUP
    }
    handles = {name.lower() for name in accounts["screen_name"].dropna()}
    found: dict[tuple[str, int], dict[str, list[str]]] = {which: {} for which in large}
    for field in ("hashtags", "domains"):
        uses = spread.own_posts(graph, field, {name for group, _ in large.values() for name in getattr(group, field)})
        for which, (group, members) in large.items():
            found[which][field] = [
                name
                for name in getattr(group, field)
                if name in uses
                and handles.isdisjoint(name.split("."))
                and all(spread.is_wide(posts, CROWD) for posts in (uses[name], uses[name].filter(members)))
            ]
    return found


def _groups(accounts: pd.DataFrame, key: str, topics: dict[str, dict[str, list[str]]]) -> pd.DataFrame:
    rows = [
        {
            key: name,
            "size": _tens(len(members)),
            **topics.get(name, {"hashtags": [], "domains": []}),
            "labels": _mix(members, "label_"),
            "predictions": _mix(members, "pred_"),
        }
        for name, members in accounts.groupby(key)
    ]
    return pd.DataFrame(rows, columns=[key, "size", "hashtags", "domains", "labels", "predictions"])


def _mix(members: pd.DataFrame, prefix: str) -> Mix:
    counts = {key.removeprefix(prefix): members[key].value_counts() for key in members if key.startswith(prefix)}
    common = {task: {name: _tens(n) for name, n in some.items() if n >= CROWD} for task, some in counts.items()}
    return {task: some for task, some in common.items() if some}


def _accounts(accounts: pd.DataFrame) -> pd.DataFrame:
    """Under random names, and not hashes, which anyone with a list of ids could undo."""
    columns = ["ring", "cluster", *(key for key in accounts if key.startswith(("label_", "pred_")))]
    table = _in_crowds(accounts[columns].astype(object).reset_index(drop=True))
    table.insert(0, "id", [f"account-{secrets.token_hex(8)}" for _ in range(len(table))])
    return table.sort_values("id", ignore_index=True)


def _in_crowds(table: pd.DataFrame) -> pd.DataFrame:
    """Each row is like CROWD - 1 others (k-anonymity): a rare one loses cells from the right, and at last goes."""
    table = table.copy()

    def rare() -> pd.Series:
        kinds = table.groupby(list(table), dropna=False, sort=False).ngroup()
        return kinds.map(kinds.value_counts()) < CROWD

    for column in reversed(table.columns):
        table.loc[rare(), column] = WITHHELD
    return table[~rare()]


def _between(edges: pd.DataFrame, cluster: pd.Series) -> pd.DataFrame:
    """The summed ties between clusters, and within each."""
    ties = edges[edges["kind"] == "ties"]
    ties = ties.assign(**{end: ties[end].map(cluster).astype(cluster.dtype) for end in "ab"}).dropna()
    turned = ties["a"] > ties["b"]
    ties = ties.assign(a=ties["a"].mask(turned, ties["b"]), b=ties["b"].mask(turned, ties["a"]))
    return ties.groupby(["a", "b"])["weight"].sum().map(_roughly).reset_index().assign(kind="ties")


def _tens(number: int) -> int:
    return round(int(number), -1)


def _roughly(number: float) -> float:
    """To one significant digit."""
    rounded = float(f"{number:.1g}")
    return int(rounded) if isinstance(number, int) else rounded
