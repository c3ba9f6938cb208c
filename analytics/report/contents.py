"""Gathers what a report says."""

from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from analytics import audit, clusters, evidence, groups
from analytics.coordination import find_rings
from analytics.explore import volume
from analytics.snapshot import fetch
from cypher.errors import FlocklensError
from cypher.graph import Graph, status
from cypher.graph.statements import statement
from cypher.labels import audits, tasks
from cypher.projection import ensure_projected
from cypher.query import analyst
from cypher.results import ledger
from cypher.schema import RELATION_NAMES

GROUPS_SHOWN = 12
ACTIONS_SHOWN = 4
POINTS_SHOWN = 4000
CARD = (
    "id model task seed protocol relations text accuracy accuracy_interval macro_f1 calibration_error per_class "
    "baselines matched_by warnings"
).split()


def gather(graph: Graph) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    """The findings, and the tables. Clusters and coordination are run with their defaults if they never were."""
    with graph.project.lock():
        ids = fetch.row_ids(graph)
        if not ids:
            raise FlocklensError("There is nothing to report on. Begin with `ingest load PATH`.")
        camps = ledger.read(graph, "clusters")
        if not camps or not ledger.read(graph, "projection"):
            ensure_projected(graph)
        ties = clusters.tie_strengths(graph, ids, camps["settings"]["relations"] if camps else RELATION_NAMES)
        if camps:
            camps = groups.with_mix(graph, camps, "cluster")
        elif ties.nnz:
            camps = clusters.find_clusters(graph)
        rings = groups.with_mix(graph, ledger.read(graph, "coordination") or find_rings(graph), "ring")
        for ring in rings["rings"][:GROUPS_SHOWN]:
            ring["evidence"] = evidence.of_ring(graph, ring["ring"], ACTIONS_SHOWN)
        names = tasks.names(graph.project)
        models = [record for task in names if (record := ledger.read(graph, f"predictions:{task}"))]
        found = {
            "made": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
            "version": version("flocklens"),
            "status": status.describe(graph),
            "collected_accounts": len(ids),
            "days": {row["day"]: row["tweets"] for row in analyst.run(graph, "daily_volume").rows},
            "languages": analyst.run(graph, "languages", {"limit": 6}).rows,
            "loads": graph.project.loads(),
            "clusters": camps,
            "coordination": rings,
            "models": [{key: model[key] for key in CARD} for model in models],
            "audits": [audit.report(graph.project, each) for each in audits.listed(graph.project)],
            "groups_shown": GROUPS_SHOWN,
        }
        return found, _tables(graph, ids, names, ties, found)


def _tables(
    graph: Graph, ids: list[str], tasks: list[str], ties: sparse.csr_array, found: dict[str, Any]
) -> dict[str, pd.DataFrame]:
    rings = found["coordination"]
    listed = sorted({*ids, *(member for ring in rings["rings"] for member in ring["members"])})
    keys = ["id", "screen_name", "name", "description", "cluster", "ring", "map_x", "map_y"]
    keys += [f"{prefix}_{task}" for task in tasks for prefix in ("label", "pred", "conf")]
    rows = [
        row
        for _, run in fetch.by_account(graph, statement("accounts/properties"), listed, keys=keys)
        for row in run["rows"]
    ]
    columns = ["a", "b", "kind", "observed", "expected", "shared", "p_value", "ring"]
    pairs = pd.DataFrame(graph.read(statement("relations/coordinated")), columns=columns)
    upper, names = sparse.triu(ties).tocoo(), np.array(ids, object)
    edges = pd.DataFrame({"a": names[upper.row], "b": names[upper.col], "weight": upper.data.round(4), "kind": "ties"})
    joint = pairs.groupby(["a", "b"], as_index=False)["observed"].sum().rename(columns={"observed": "weight"})
    posts = evidence.joint_posts(graph, rings["settings"]["window"])
    tweets = fetch.tweets(graph, posts["tweet"].unique().tolist())
    described = ["size", "terms", "hashtags", "domains", "labels", "predictions"]
    return {
        "accounts": pd.DataFrame(rows, columns=keys).astype({"cluster": "Int64", "ring": "Int64"}),
        "clusters": pd.DataFrame(
            found["clusters"]["clusters"] if found["clusters"] else [], columns=["cluster", *described]
        ),
        "rings": pd.DataFrame(
            rings["rings"], columns=["ring", "rank", "kinds", "pairs", "observed", "expected", *described]
        ),
        "pairs": pairs,
        "evidence": posts.assign(text=[tweets.get(tweet, {}).get("text") for tweet in posts["tweet"]]),
        "edges": pd.concat([edges, joint.assign(kind="coordinated")]),
    }


def plots(found: dict[str, Any], tables: dict[str, pd.DataFrame]) -> dict[str, Any]:
    """What the page draws: every day of the period, the runs of days without tweets, and a sample of the map."""
    mapped = tables["accounts"].dropna(subset=["cluster", "map_x"])
    points = mapped.sample(min(len(mapped), POINTS_SHOWN), random_state=0)[["map_x", "map_y", "cluster"]]
    centres = mapped.groupby("cluster")[["map_x", "map_y"]].mean()
    return {
        "all_days": list(volume.every_day(found["days"])),
        "gaps": volume.gaps(found["days"]),
        "points": list(points.itertuples(index=False, name=None)),
        "centres": {cluster: (x, y) for cluster, x, y in centres.itertuples()},
    }
