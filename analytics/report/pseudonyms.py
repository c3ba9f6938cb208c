"""Makes a report that says nothing of fewer than CROWD accounts. What is kept is listed; all else goes.

New names are not enough: a place on the map, a confidence, a gap in seconds or the mere number of an account's ties
finds its row in the named report. So ties and joint actions are summed by group, and no account stands out.
"""

import secrets
from dataclasses import replace
from itertools import count, islice, product
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd

from analytics.audit import Assessment, Share, interval
from analytics.clusters.record import Clusters
from analytics.coordination.record import Rings
from analytics.explore.coverage.record import Coverage
from analytics.finding import Finding, Point, Section
from analytics.groups.record import Group, Mix
from analytics.report import spread
from analytics.report.contents import Contents, commands_for
from analytics.training.record import Predictions
from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.wording import counted

CROWD = 10
LARGE_GROUP = 50  # a search for what is distinctive of a smaller one would find its members
POOLED = "small"  # the name of all groups that are too small to describe, together
WITHHELD = "withheld"


def apply(graph: Graph, found: Contents, tables: dict[str, pd.DataFrame]) -> tuple[Contents, dict[str, pd.DataFrame]]:
    """A finding that is not named here is left out. The page words every count with `about`."""
    (coverage,), (coordination,) = found.findings(Coverage), found.findings(Rings)
    clustered = next(iter(found.findings(Clusters)), None)
    accounts = tables["accounts"].set_index("id")
    clusters = _new_names(accounts["cluster"], clustered.gathered if clustered else None)
    rings = _new_names(accounts["ring"])
    renamed = accounts.assign(cluster=_named(accounts["cluster"], clusters), ring=_named(accounts["ring"], rings))
    profiles: dict[str, dict[int, Group]] = {
        "cluster": {each.cluster: each for each in (clustered.clusters if clustered else [])},
        "ring": {each.ring: each for each in coordination.rings},
    }
    topics = _topics(graph, accounts, profiles)
    described = {
        key: _groups(renamed, key, {names[number]: topics[key, number] for number in names if (key, number) in topics})
        for key, names in (("cluster", clusters), ("ring", rings))
    }
    described["cluster"] = described["cluster"][described["cluster"]["cluster"] != POOLED]
    pairs, posts = (tables[name].assign(ring=_named(tables[name]["ring"], rings)) for name in ("pairs", "evidence"))
    pairs, posts = _without_rare_kinds(pairs, ["a", "b"]), _without_rare_kinds(posts, ["account"])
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
        "edges": _between(tables["edges"], renamed["cluster"].mask(renamed["cluster"] == POOLED)),
    }
    common = {row["value"] for row in graph.read(statement("accounts/by_day_and_language")) if row["accounts"] >= CROWD}
    audited: dict[int | None, Any] = {None: None} | {old: new for old, new in clusters.items() if new != POOLED}
    models = [replace(model, id=str(number), sides=None) for number, model in enumerate(found.findings(Predictions), 1)]
    groups = {
        "clusters": clustered,
        "clusters_headline": clustered and clusters_headline(clustered),
        "described": {name: hidden[name].to_dict("records") for name in ("clusters", "rings")},
    }
    found = replace(
        found,
        days={day: _tens(tweets) for day, tweets in found.days.items() if day in common},
        languages=[row for row in found.languages if row["language"] in common],
        loads=[replace(load, name=f"file {number}") for number, load in enumerate(found.loads, 1)],
        briefing=_briefing(coverage, clustered, coordination),
        sections=[
            Section(Rings, coordination.emptied(), groups, other_template="report/pseudonymised.html"),
            *(Section(Predictions, model) for model in models),
        ],
        commands=commands_for([*found.findings(Clusters), coordination, *models]),
        audits=[
            replace(in_bands(audit), cluster=audited[audit.cluster])
            for audit in found.audits
            if audit.cluster in audited and audit.size >= CROWD
        ],
    )
    return found, hidden


def _briefing(coverage: Coverage, clusters: Clusters | None, rings: Rings) -> list[Point]:
    subject = f"From {coverage.period}, the collection" if coverage.period else "The collection"
    answers: list[tuple[Finding, str]] = [
        (coverage, f"{subject} has {about(coverage.posts)} posts by {about(coverage.accounts)} accounts."),
        *([(clusters, clusters_headline(clusters))] if clusters else []),
        (rings, rings.verdict),
    ]
    return [Point(finding.QUESTION, answer, finding.limit, finding.KIND) for finding, answer in answers]


def about(count: int) -> str:
    """Exact counts could be subtracted from each other, which would count a few accounts."""
    return "0" if not count else f"fewer than {CROWD}" if count < CROWD else f"about {_tens(count):,}"


def clusters_headline(found: Clusters) -> str:
    """The totals of the named report's headline, rounded."""
    sizes = [each.size for each in found.clusters if not each.gathers]
    totals = f"{about(sum(sizes))} of {about(found.accounts + found.isolated)} accounts".capitalize()
    return f"{totals} fall into {counted(len(sizes), 'cluster')}. {found.finding}".rstrip()


def in_bands(audit: Assessment) -> Assessment:
    """With intervals alone, each wide enough for any count in the same band of CROWD, such as 0 to 9."""

    def band(count: int) -> tuple[int, int]:
        return count - count % CROWD, count - count % CROWD + CROWD - 1

    def widened(found: Share) -> Share:
        count = round((found.share or 0) * found.of)
        (fewest, most), misses = band(count), band(found.of - count)
        unknown = band(audit.skipped)[1] if audit.skipped else 0
        ends = interval(fewest, fewest + misses[1], unknown)[0], interval(most, most + misses[0], unknown)[1]
        return Share(None, 0, list(ends))

    classes = {name: {key: widened(each) for key, each in row.items()} for name, row in audit.classes.items()}
    return replace(audit, classes=classes, accuracy=None)


def _new_names(membership: pd.Series, gathered: int | None = None) -> dict[int, str]:
    """Letters, dealt at random. Small groups share one name, or have none if even together they are no crowd."""
    sizes = membership.value_counts()
    is_small = (sizes < CROWD).to_numpy(bool) | sizes.index.isin([gathered])
    large, small = sizes.index[~is_small].tolist(), sizes[is_small]
    secrets.SystemRandom().shuffle(large)
    letters = ("".join(word) for length in count(1) for word in product(ascii_uppercase, repeat=length))
    names = dict(zip(large, islice(letters, len(large)), strict=True))
    return names | (dict.fromkeys(small.index, POOLED) if small.sum() >= CROWD else {})


def _named(numbers: pd.Series, names: dict[int, str]) -> pd.Series:
    """A group without a name is missing, so that no grouping counts it."""
    return numbers.map(names).astype(object)


def _without_rare_kinds(table: pd.DataFrame, ends: list[str]) -> pd.DataFrame:
    """A kind of action by fewer than CROWD of a ring's accounts is counted with the ring's commonest kind."""
    table = table.dropna(subset="ring").astype({"kind": object})
    accounts = table.melt(["ring", "kind"], ends).groupby(["ring", "kind"])["value"].nunique()
    for ring, by_kind in accounts.groupby("ring"):
        counts = by_kind.droplevel("ring")
        if rare := counts.index[counts < CROWD].tolist():
            name = f"{counts.idxmax()} and others" if counts.max() >= CROWD else "several kinds"
            table.loc[(table["ring"] == ring) & table["kind"].isin([*rare, counts.idxmax()]), "kind"] = name
    return table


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
    names = spread.account_names(graph) if large else set()
    found: dict[tuple[str, int], dict[str, list[str]]] = {which: {} for which in large}
    for field in ("hashtags", "domains"):
        uses = spread.own_posts(graph, field, {name for group, _ in large.values() for name in getattr(group, field)})
        for which, (group, members) in large.items():
            found[which][field] = [
                name
                for name in getattr(group, field)
                if name in uses
                and not spread.spells_a_name(name, names)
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
    """The summed ties between clusters, and within each, where they join CROWD accounts or more."""
    ties = edges[edges["kind"] == "ties"]
    codes, names = pd.factorize(cluster.reindex(ties["a"].cat.categories), sort=True)
    one, other = (ties[end].cat.codes.to_numpy() for end in "ab")
    low, high = np.minimum(codes[one], codes[other]), np.maximum(codes[one], codes[other])
    ties = pd.DataFrame({"a": low, "b": high, "one": one, "other": other, "weight": ties["weight"].to_numpy()})
    rows = [
        (names[a], names[b], _roughly(float(some["weight"].sum())), "ties")
        for (a, b), some in ties[low >= 0].groupby(["a", "b"])
        if len(np.union1d(some["one"], some["other"])) >= CROWD
    ]
    return pd.DataFrame(rows, columns=["a", "b", "weight", "kind"])


def _tens(number: int) -> int:
    return round(int(number), -1)


def _roughly(number: float) -> float:
    """To one significant digit."""
    rounded = float(f"{number:.1g}")
    return int(rounded) if isinstance(number, int) else rounded
