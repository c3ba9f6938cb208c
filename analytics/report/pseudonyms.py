"""Makes a report that says nothing about fewer than MIN_GROUP accounts. Only what this module lists is kept.

New names are not enough: a place on the map, a confidence, a gap in seconds or the number of an account's ties would
identify its row in the named report. So ties and joint actions are summed by group, and no account stands out.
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
from analytics.finding import Finding, Point, Section, Weight
from analytics.groups.record import Group, Mix
from analytics.report import spread
from analytics.report.contents import Contents, commands_for
from analytics.report.front_page import Block, FrontPage
from analytics.report.network import Network
from analytics.training.record import Predictions
from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.wording import counted

MIN_GROUP = 10
MIN_GROUP_FOR_TOPICS = 50  # a search for a smaller group's hashtags or sites would find its members
POOLED = "small"  # the name of all groups that are too small to describe, together
WITHHELD = "withheld"


def apply(graph: Graph, found: Contents, network: Network) -> tuple[Contents, dict[str, pd.DataFrame], Network]:
    """The contents, the tables and the network. A finding that is not named here is left out.

    The templates round every count with `about`.
    """
    found = replace(found, sections=list(map(_without_origin, found.sections)))
    (coverage,), (coordination,) = found.findings(Coverage), found.findings(Rings)
    clustered = next(iter(found.findings(Clusters)), None)
    accounts, tables = network.nodes.set_index("id"), found.tables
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
    }
    between = Network(
        described["cluster"][["cluster", "size"]].rename(columns={"cluster": "id"}),
        _between(network.edges, renamed["cluster"].mask(renamed["cluster"] == POOLED)),
    )
    by_value = graph.read(statement("accounts/by_day_and_language"))
    common = {row["value"] for row in by_value if row["accounts"] >= MIN_GROUP}
    audited: dict[int | None, Any] = {None: None} | {old: new for old, new in clusters.items() if new != POOLED}
    models = [replace(model, id=str(number), sides=None) for number, model in enumerate(found.findings(Predictions), 1)]
    days = {day: _tens(tweets) for day, tweets in found.days.items() if day in common}
    blocks = _blocks(clustered, coordination, hidden)
    results = {"clusters": clustered, "rings": coordination}
    found = replace(
        found,
        days=days,
        languages=[row for row in found.languages if row["language"] in common],
        loads=[replace(load, name=f"file {number}") for number, load in enumerate(found.loads, 1)],
        front=_front_page(coverage, blocks),
        outline=found.outline.without(bool),
        sections=[
            *(
                Section(type(result), result.emptied(), block.values, other_template="report/pseudonymised.html")
                for block in blocks
                if (result := results[block.kind])
            ),
            *(Section(Predictions, model) for model in models),
        ],
        commands=commands_for([*found.findings(Clusters), coordination, *models]),
        audits=[
            replace(in_bands(audit), cluster=audited[audit.cluster])
            for audit in found.audits
            if audit.cluster in audited and audit.size >= MIN_GROUP
        ],
    )
    return found, hidden, between


def _without_origin(section: Section) -> Section:
    """The query or the file that chose a finding's accounts may name one of them."""
    finding: Any = section.finding
    if not (finding and finding.scope):
        return section
    return replace(section, finding=replace(finding, scope=finding.scope.without_origin()))


def _front_page(coverage: Coverage, blocks: list[Block]) -> FrontPage:
    """It has no dates, since the first and the last may be those of single posts."""
    subject = f"From {coverage.period}, the collection" if coverage.period else "The collection"
    dateline = f"{subject} has {about(coverage.posts)} posts by {about(coverage.accounts)} accounts."
    title = f"Groups and joint action among {about(coverage.all_accounts or coverage.accounts)} accounts"
    return FrontPage(title, dateline, coverage.limit, blocks)


def _blocks(clusters: Clusters | None, rings: Rings, tables: dict[str, pd.DataFrame]) -> list[Block]:
    """The groups come by their rounded sizes and their letters, and not in the order of the named report."""

    def block(finding: Finding, key: str, answer: str, in_full: str, is_found: bool) -> Block:
        groups = tables[finding.KIND].sort_values("size", ascending=False, kind="stable").to_dict("records")
        weight = Weight.MAIN if is_found else Weight.NOTHING
        point = Point(finding.QUESTION, answer, finding.limit, finding.KIND, weight, scope=finding.scope)
        values = {"key": key, "groups": groups, "answer": in_full}
        return Block(finding.KIND, point, "report/pseudonymised_brief.html", values)

    answer = rings.headline
    if rings.rings:
        answer = f"{counted(len(rings.rings), 'ring')} of accounts acted together more often than chance explains."
    blocks = [block(rings, "ring", answer, rings.conclusion(about), bool(rings.rings))]
    if clusters:
        blocks.insert(0, block(clusters, "cluster", clusters_headline(clusters), clusters_headline(clusters), True))
    return blocks


def about(count: int) -> str:
    """A rounded count. The difference of two exact counts could reveal a few accounts."""
    return "0" if not count else f"fewer than {MIN_GROUP}" if count < MIN_GROUP else f"about {_tens(count):,}"


def clusters_headline(found: Clusters) -> str:
    """The totals of the named report's headline, rounded."""
    sizes = [each.size for each in found.communities]
    totals = f"{about(sum(sizes))} of {about(found.accounts + found.isolated)} accounts".capitalize()
    return f"{totals} fall into {counted(len(sizes), 'cluster')}. {found.finding}".rstrip()


def in_bands(audit: Assessment) -> Assessment:
    """The audit with only intervals, each widened to fit any count in its band of MIN_GROUP, such as 0 to 9."""

    def band(count: int) -> tuple[int, int]:
        return count - count % MIN_GROUP, count - count % MIN_GROUP + MIN_GROUP - 1

    def widened(found: Share) -> Share:
        count = round((found.share or 0) * found.of)
        (fewest, most), misses = band(count), band(found.of - count)
        unknown = band(audit.skipped)[1] if audit.skipped else 0
        ends = interval(fewest, fewest + misses[1], unknown)[0], interval(most, most + misses[0], unknown)[1]
        return Share(None, 0, list(ends))

    classes = {name: {key: widened(each) for key, each in row.items()} for name, row in audit.classes.items()}
    return replace(audit, classes=classes, accuracy=None)


def _new_names(membership: pd.Series, gathered: int | None = None) -> dict[int, str]:
    """A random letter for each group. Small groups share one name, or have none if they are small even together."""
    sizes = membership.value_counts()
    is_small = (sizes < MIN_GROUP).to_numpy(bool) | sizes.index.isin([gathered])
    large, small = sizes.index[~is_small].tolist(), sizes[is_small]
    secrets.SystemRandom().shuffle(large)
    letters = ("".join(word) for length in count(1) for word in product(ascii_uppercase, repeat=length))
    names = dict(zip(large, islice(letters, len(large)), strict=True))
    return names | (dict.fromkeys(small.index, POOLED) if small.sum() >= MIN_GROUP else {})


def _named(numbers: pd.Series, names: dict[int, str]) -> pd.Series:
    """A group without a name becomes NaN, so that `groupby` leaves it out."""
    return numbers.map(names).astype(object)


def _without_rare_kinds(table: pd.DataFrame, ends: list[str]) -> pd.DataFrame:
    """A kind of action by fewer than MIN_GROUP of a ring's accounts is counted with the ring's commonest kind."""
    table = table.dropna(subset="ring").astype({"kind": object})
    accounts = table.melt(["ring", "kind"], ends).groupby(["ring", "kind"])["value"].nunique()
    for ring, by_kind in accounts.groupby("ring"):
        counts = by_kind.droplevel("ring")
        if rare := counts.index[counts < MIN_GROUP].tolist():
            name = f"{counts.idxmax()} and others" if counts.max() >= MIN_GROUP else "several kinds"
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
        if (group := groups.get(number)) and len(members) >= MIN_GROUP_FOR_TOPICS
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
                and all(spread.is_wide(posts, MIN_GROUP) for posts in (uses[name], uses[name].filter(members)))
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
    common = {task: {name: _tens(n) for name, n in some.items() if n >= MIN_GROUP} for task, some in counts.items()}
    return {task: some for task, some in common.items() if some}


def _accounts(accounts: pd.DataFrame) -> pd.DataFrame:
    """The accounts under random ids. Hashes would not do, since anyone with a list of ids could reverse them."""
    columns = ["ring", "cluster", *(key for key in accounts if key.startswith(("label_", "pred_")))]
    table = _k_anonymous(accounts[columns].astype(object).reset_index(drop=True))
    table.insert(0, "id", [f"account-{secrets.token_hex(8)}" for _ in range(len(table))])
    return table.sort_values("id", ignore_index=True)


def _k_anonymous(table: pd.DataFrame) -> pd.DataFrame:
    """Each row equals MIN_GROUP - 1 others. A rarer row loses cells from the right, and is dropped if that fails."""
    table = table.copy()

    def rare() -> pd.Series:
        kinds = table.groupby(list(table), dropna=False, sort=False).ngroup()
        return kinds.map(kinds.value_counts()) < MIN_GROUP

    for column in reversed(table.columns):
        table.loc[rare(), column] = WITHHELD
    return table[~rare()]


def _between(edges: pd.DataFrame, cluster: pd.Series) -> pd.DataFrame:
    """The summed ties between clusters, and within each, where they join MIN_GROUP accounts or more."""
    ties = edges[edges["kind"] == "ties"]
    codes, names = pd.factorize(cluster.reindex(ties["a"].cat.categories), sort=True)
    one, other = (ties[end].cat.codes.to_numpy() for end in "ab")
    low, high = np.minimum(codes[one], codes[other]), np.maximum(codes[one], codes[other])
    ties = pd.DataFrame({"a": low, "b": high, "one": one, "other": other, "weight": ties["weight"].to_numpy()})
    rows = [
        (names[a], names[b], _roughly(float(some["weight"].sum())), "ties")
        for (a, b), some in ties[low >= 0].groupby(["a", "b"])
        if len(np.union1d(some["one"], some["other"])) >= MIN_GROUP
    ]
    return pd.DataFrame(rows, columns=["a", "b", "weight", "kind"])


def _tens(number: int) -> int:
    return round(int(number), -1)


def _roughly(number: float) -> float:
    """To one significant digit."""
    rounded = float(f"{number:.1g}")
    return int(rounded) if isinstance(number, int) else rounded
