"""Finds accounts that do the same thing at the same time more often than chance explains."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analytics import groups
from analytics.coordination import actions, chance
from cypher.errors import FlocklensError
from cypher.graph import Graph, batches
from cypher.graph.statements import statement
from cypher.output.progress import step
from cypher.period import Period
from cypher.project import Project

FALSE_DISCOVERY_RATE = 0.01
LONGEST_WINDOW = 3600
COLLECT = (
    "Collect more dated posts of the same accounts, over days and not minutes: their timelines, for instance. "
    f"Two accounts must have at least {chance.FEWEST_OCCASIONS} retweets, links, replies or texts in common."
)


def evidence_file(project: Project) -> Path:
    return project.path / "results" / "coordination.parquet"


def find_rings(graph: Graph, window: int = 60, period: Period | None = None) -> dict[str, Any]:
    """Test all pairs, write the significant ones and their rings to the graph, and return the ranked rings."""
    if not 1 <= window <= LONGEST_WINDOW:
        raise FlocklensError(f"--window is in seconds, from 1 to {LONGEST_WINDOW}.")
    project, period = graph.project, period or Period()
    with project.lock():
        project.require_finished_loads()
        revision = graph.revision()
        ids, posts = actions.fetch_posts(graph, period)
        acts = actions.actions_of(graph, posts)
        left_out = graph.read(statement("posts/left_out"))[0]
    with step("Testing pairs against chance", 2 * len(acts)) as advance:
        outcome = chance.significant_pairs(acts, posts, window, FALSE_DISCOVERY_RATE, advance)

    names, pairs = np.array(ids, object), outcome.pairs
    ties = sparse.coo_array((np.ones(len(pairs)), (pairs["a"], pairs["b"])), (len(ids),) * 2)
    component = connected_components(ties, directed=False)[1]
    pairs = pairs.assign(component=component[pairs["a"]], a=names[pairs["a"]], b=names[pairs["b"]])
    # Ranked by how much more its pairs acted together than chance would have them.
    excess = (
        (pairs["observed"] - pairs["expected"])
        .groupby(pairs["component"])
        .sum()
        .sort_values(ascending=False, kind="stable")
    )
    inside = dict(list(pairs.groupby("component")))
    found = [inside[number] for number in excess.index]
    strengths = [
        pd.concat([ring.groupby(end)["observed"].sum() for end in "ab"]).groupby(level=0).sum() for ring in found
    ]
    profiles = groups.profiles(graph, strengths, ids, period)

    together = outcome.together
    evidence = pd.DataFrame({"kind": together["kind"].astype("string"), "item": together["name"].astype("string")})
    for end in "ab":
        post = posts.iloc[together[f"post_{end}"]]
        evidence[end] = pd.array(names[post["account"]], "string")
        evidence[f"tweet_{end}"], evidence[f"time_{end}"] = post["id"].array, post["time"].array

    with project.lock():
        project.put("coordination", None)
        numbers = groups.renumber(graph, "ring", [strength.index for strength in strengths])
        ring_of = {
            account: number for number, members in zip(numbers, strengths, strict=True) for account in members.index
        }
        evidence_file(project).parent.mkdir(exist_ok=True)
        evidence.assign(ring=evidence["a"].map(ring_of).astype("Int64")).to_parquet(evidence_file(project), index=False)
        graph.write_in_batches(statement("relations/clear", MENTIONED="COORDINATED"))
        for rows in batches(pairs.drop(columns="component").to_dict("records"), 20_000):
            graph.write(statement("relations/write_coordinated"), rows=rows)
        graph.replace_on_users(["ring"], {account: [number] for account, number in ring_of.items()})
        record = {
            "revisions": {"data": revision},
            "settings": {"window": window, "false_discovery_rate": FALSE_DISCOVERY_RATE} | asdict(period),
            "posts": len(posts),
            "left_out": left_out,
            "tested_kinds": outcome.tested_kinds,
            "pairs": len(pairs),
            "verdict": _verdict(outcome.tested_kinds, len(found), window),
            "rings": [
                {"ring": number, "rank": rank, "members": sorted(members.index)} | _counts(ring) | profile
                for rank, (number, members, ring, profile) in enumerate(
                    zip(numbers, strengths, found, profiles, strict=True), 1
                )
            ],
        }
        project.put("coordination", record)
    return groups.with_mix(graph, record, "ring")


def _counts(pairs: pd.DataFrame) -> dict[str, Any]:
    return {
        "kinds": pairs.groupby("kind")["observed"].sum().sort_values(ascending=False, kind="stable").index.tolist(),
        "pairs": len(pairs),
        "observed": int(pairs["observed"].sum()),
        "expected": float(pairs["expected"].sum()),
    }


def _verdict(tested_kinds: list[str], rings: int, window: int) -> str:
    if not tested_kinds:
        return f"Coordination can't be tested on this data. {COLLECT}"
    untested = [kind for kind in actions.KINDS if kind not in tested_kinds]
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
