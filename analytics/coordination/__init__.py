"""Finds accounts that do the same thing at the same time more often than chance explains."""

from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analytics import groups
from analytics.coordination import actions, chance
from analytics.groups import profiles
from analytics.snapshot import taken
from cypher.errors import FlocklensError
from cypher.graph import Graph, batches
from cypher.graph.statements import statement
from cypher.output.progress import step
from cypher.period import Period
from cypher.project import Project
from cypher.project.files import writing
from cypher.results import ledger
from cypher.results.groups import ACTION_KINDS, Group, Ring, Rings, RingSettings

FALSE_DISCOVERY_RATE = 0.01
LONGEST_WINDOW = 3600
COLLECT = (
    "Collect more dated posts of the same accounts, over days and not minutes: their timelines, for instance. "
    f"Two accounts must have at least {chance.FEWEST_OCCASIONS} retweets, links, replies or texts in common."
)


def evidence_file(project: Project) -> Path:
    return project.path / "results" / "coordination.parquet"


def find_rings(graph: Graph, window: int = 60, period: Period | None = None) -> dict[str, Any]:
    """`make_rings`, with the result as `--json` prints it."""
    return ledger.as_json(make_rings(graph, window, period))


def make_rings(graph: Graph, window: int = 60, period: Period | None = None) -> Rings:
    """Test all pairs, and write the significant ones and their rings to the graph. `period` replaces the project's."""
    if not 1 <= window <= LONGEST_WINDOW:
        raise FlocklensError(f"--window is in seconds, from 1 to {LONGEST_WINDOW}.")
    sources = ledger.sources(graph, "data", None if period else "period")
    with taken(graph, *profiles.TABLES, period=period) as snapshot:
        posts, left_out = actions.dated_posts(snapshot), actions.untested_posts(snapshot)
        acts = actions.actions_of(snapshot, posts)
        with step("Testing pairs against chance", 2 * len(acts)) as advance:
            outcome = chance.significant_pairs(acts, posts, window, FALSE_DISCOVERY_RATE, advance)
        names = snapshot.ids.to_numpy(object)
        pairs = outcome.pairs.assign(a=names[outcome.pairs["a"]], b=names[outcome.pairs["b"]])
        found = _by_ring(pairs)
        strengths = [
            pd.concat([ring.groupby(end)["observed"].sum() for end in "ab"]).groupby(level=0).sum() for ring in found
        ]
        described = profiles.describe(graph, snapshot, strengths, posts["account"].unique())
    with graph.project.lock():
        numbers = groups.renumber(graph, "ring", [strength.index for strength in strengths])
        rings = list(map(_ring, numbers, count(1), found, described))
        result = Rings(
            RingSettings(window, FALSE_DISCOVERY_RATE, snapshot.settings.since, snapshot.settings.until),
            posts=len(posts),
            left_out=left_out,
            tested_kinds=outcome.tested_kinds,
            pairs=len(pairs),
            verdict=_verdict(outcome.tested_kinds, len(rings), window),
            rings=rings,
            sources=sources,
        )
        _publish(graph, result, pairs, _evidence(outcome.together, posts, names))
    return replace(result, rings=groups.with_mix(graph, rings, "ring"))


def _by_ring(pairs: pd.DataFrame) -> list[pd.DataFrame]:
    """The pairs of each ring, ranked by how much more they acted together than chance would have them."""
    ends, accounts = pd.factorize(pd.concat([pairs["a"], pairs["b"]]), sort=True)
    a, b = ends.reshape(2, -1)
    ties = sparse.coo_array((np.ones(len(pairs)), (a, b)), (len(accounts),) * 2)
    rings = [ring for _, ring in pairs.groupby(connected_components(ties, directed=False)[1][a])]
    return sorted(rings, key=lambda ring: -(ring["observed"] - ring["expected"]).sum())


def _ring(number: int, rank: int, pairs: pd.DataFrame, profile: Group) -> Ring:
    return Ring(
        **vars(profile),
        ring=number,
        rank=rank,
        members=sorted({*pairs["a"], *pairs["b"]}),
        kinds=pairs.groupby("kind")["observed"].sum().sort_values(ascending=False, kind="stable").index.tolist(),
        pairs=len(pairs),
        observed=int(pairs["observed"].sum()),
        expected=float(pairs["expected"].sum()),
    )


def _evidence(together: pd.DataFrame, posts: pd.DataFrame, names: np.ndarray) -> pd.DataFrame:
    evidence = pd.DataFrame({"kind": together["kind"].astype("string"), "item": together["name"].astype("string")})
    for end in "ab":
        post = posts.iloc[together[f"post_{end}"]]
        evidence[end] = pd.array(names[post["account"]], "string")
        evidence[f"tweet_{end}"], evidence[f"time_{end}"] = post["id"].array, post["time"].array
    return evidence


def _publish(graph: Graph, result: Rings, pairs: pd.DataFrame, evidence: pd.DataFrame) -> None:
    ring_of = {account: ring.ring for ring in result.rings for account in ring.members}
    with ledger.publishing(graph, result):
        with writing(evidence_file(graph.project)) as staged:
            evidence.assign(ring=evidence["a"].map(ring_of).astype("Int64")).to_parquet(staged, index=False)
        graph.write_in_batches(statement("relations/clear", MENTIONED="COORDINATED"))
        for rows in batches(pairs.to_dict("records"), 20_000):
            graph.write(statement("relations/write_coordinated"), rows=rows)
        graph.replace_on_users(result.properties, {account: [number] for account, number in ring_of.items()})
        groups.use_up(graph.project, "ring", [ring.ring for ring in result.rings])


def _verdict(tested_kinds: list[str], rings: int, window: int) -> str:
    if not tested_kinds:
        return f"Coordination can't be tested on this data. {COLLECT}"
    untested = [kind for kind in ACTION_KINDS if kind not in tested_kinds]
    caveat = f" For lack of data, these kinds can't be tested: {', '.join(untested)}." if untested else ""
    if not rings:
        return (
            f"No pair of accounts acted together within {window} seconds more often than chance explains. "
            f"That does not rule out slower or rarer joint action, or any that the collection missed.{caveat}"
        )
    return (
        f"{rings:,} {'ring' if rings == 1 else 'rings'} of accounts acted together within {window} seconds more "
        "often than chance explains. That shows timing, not why: "
        f"shared staff, tools or news feeds give the same pattern.{caveat}"
    )
