"""Gathers what a report says."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from analytics import clusters, groups, refresh
from analytics.audit import Assessment, assess
from analytics.coordination import make_rings
from analytics.evidence import Evidence, joint_posts, ring_evidence
from analytics.explore import volume
from analytics.explore.coverage import make_coverage
from analytics.signs import make_signs, read_signs, with_accounts
from analytics.snapshot import fetch, taken
from analytics.stories import listed_stories
from cypher import labels
from cypher.errors import FlocklensError, TooLittleData
from cypher.graph import Graph, Row, accounts
from cypher.graph.statements import statement
from cypher.labels import audits, tasks
from cypher.project import LoadedFile, state
from cypher.results import ledger, status, summary
from cypher.results.coverage import Coverage
from cypher.results.groups import Clusters
from cypher.results.models import Predictions
from cypher.results.records import Settings
from cypher.results.rings import Rings, own_period
from cypher.results.sides import Sides
from cypher.results.signs import Signs
from cypher.results.status import Status
from cypher.results.stories import Stories
from cypher.schema import RELATION_NAMES, stored_names

GROUPS_SHOWN = 12
STORIES_SHOWN = 20
FLAGGED_SHOWN = 20
ACTIONS_SHOWN = 4
POSTS_SHOWN = 4  # of each
POINTS_SHOWN = 4000


@dataclass(frozen=True)
class Contents:
    """What report.html is filled with."""

    made: str
    status: Status
    settings: Settings  # the project's
    collected_accounts: int
    days: dict[str, int]
    languages: list[Row]
    loads: list[LoadedFile]
    coverage: Coverage
    stories: Stories | None  # these three are not in a pseudonymised report
    signs: Signs | None
    sides: list[Sides]
    quoted: dict[str, Row]  # the posts that show the signs, by id
    clusters: Clusters | None
    coordination: Rings
    evidence: dict[int, Evidence]  # by ring
    models: list[Predictions]
    audits: list[Assessment]


def gather(graph: Graph) -> tuple[Contents, dict[str, pd.DataFrame]]:
    """The findings, and the tables. Results that are out of date are made again, and missing ones are made."""
    project = graph.project
    project.require_finished_loads()
    labels.catch_up(graph)
    refresh.require_current(graph)
    settings = state.CHOSEN_SETTINGS.get(project)
    clustered = ledger.read(graph, Clusters)
    relations = clustered.settings.relations if clustered else RELATION_NAMES
    with taken(graph, *stored_names(relations), period=own_period(clustered)) as snapshot:
        rows, ties = snapshot.ids[snapshot.rows].tolist(), sparse.triu(clusters.tie_strengths(snapshot, relations))
    ids = accounts.collected(graph, settings.period) if own_period(clustered) else rows
    if not ids:
        raise FlocklensError("There is nothing to report on. Begin with `ingest load PATH`.")
    with suppress(TooLittleData):
        clustered = clustered or clusters.make_clusters(graph)
    rings, overview = ledger.read(graph, Rings) or make_rings(graph), summary.read(graph)
    signs = read_signs(graph) or with_accounts(graph, make_signs(graph))
    models = [result for result in ledger.in_graph(graph) if isinstance(result, Predictions)]
    found = Contents(
        coverage=make_coverage(graph),
        stories=listed_stories(graph, limit=STORIES_SHOWN),
        signs=signs,
        sides=[model.sides for model in models if model.sides],
        quoted=accounts.texts(graph, [post for each in signs.accounts[:FLAGGED_SHOWN] for post in each.examples]),
        made=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        status=status.describe(graph),
        settings=settings,
        collected_accounts=len(ids),
        days={row["day"]: row["tweets"] for row in overview.days},
        languages=overview.languages[:6],
        loads=project.loads(),
        clusters=clustered and clusters.current(graph, clustered),
        coordination=replace(rings, rings=groups.with_mix(graph, rings.rings, "ring")),
        evidence={
            each.ring: ring_evidence(graph, each.ring, ACTIONS_SHOWN, 0, POSTS_SHOWN)
            for each in rings.rings[:GROUPS_SHOWN]
        },
        models=models,
        audits=[assess(project, each) for each in audits.listed(project)],
    )
    return found, _tables(graph, ids, rows, ties, found)


def _tables(
    graph: Graph, ids: list[str], tied: list[str], ties: sparse.coo_array, found: Contents
) -> dict[str, pd.DataFrame]:
    """`tied` are the ids of the rows and columns of `ties`."""
    rings = found.coordination
    listed = sorted({*ids, *tied, *(member for ring in rings.rings for member in ring.members)})
    keys = ["id", "screen_name", "name", "description", "cluster", "ring", "map_x", "map_y"]
    keys += [f"{prefix}_{task}" for task in tasks.names(graph.project) for prefix in ("label", "pred", "conf")]
    rows = [
        row
        for _, run in fetch.by_account(graph, statement("accounts/properties"), listed, keys=keys)
        for row in run["rows"]
    ]
    columns = ["a", "b", "kind", "observed", "expected", "shared", "p_value", "ring", "window", "crowd"]
    pairs = pd.DataFrame(graph.read(statement("relations/coordinated")), columns=columns)
    joint = pairs.groupby(["a", "b"], as_index=False)["observed"].sum().rename(columns={"observed": "weight"})
    posts = joint_posts(graph, rings)
    tweets = accounts.texts(graph, posts["tweet"].unique().tolist())
    signs = {each.id: [sign.sign for sign in each.signs] for each in (found.signs.accounts if found.signs else ())}
    described = ["size", "terms", "hashtags", "domains", "labels", "predictions"]
    return {
        "accounts": pd.DataFrame(rows, columns=keys)
        .astype({"cluster": "Int64", "ring": "Int64"})
        .assign(signs=lambda table: [" ".join(signs.get(id, ())) for id in table["id"]]),
        "clusters": pd.DataFrame(
            map(vars, found.clusters.clusters if found.clusters else []), columns=["cluster", *described, "name"]
        ),
        "rings": pd.DataFrame(
            map(vars, rings.rings),
            columns=["ring", "rank", "kinds", "pairs", "observed", "expected", *described, "actions"],
        ),
        "pairs": pairs,
        "evidence": posts.assign(text=[tweets.get(tweet, {}).get("text") for tweet in posts["tweet"]]),
        "edges": _edges(pd.Index(listed), tied, ties, joint),
    }


def _edges(ids: pd.Index, tied: list[str], ties: sparse.coo_array, joint: pd.DataFrame) -> pd.DataFrame:
    """With categories for text, since there are about two edges for each post."""
    places = ids.get_indexer(tied).astype(np.int32)
    ends = {
        end: pd.Categorical.from_codes(np.concatenate([places[at], ids.get_indexer(joint[end])]), ids)
        for end, at in zip("ab", ties.coords, strict=True)
    }
    is_joint = np.repeat([False, True], [ties.nnz, len(joint)])
    kinds = pd.Categorical.from_codes(is_joint.astype(np.int8), ["ties", "coordinated"])
    weights = np.concatenate([ties.data.round(4), joint["weight"].to_numpy(float)])
    return pd.DataFrame(ends | {"weight": weights, "kind": kinds}, copy=False)


def plots(found: Contents, tables: dict[str, pd.DataFrame]) -> dict[str, Any]:
    """What the page draws: every day of the period, the runs of days without tweets, and a sample of the map."""
    mapped = tables["accounts"].reindex(columns=["map_x", "map_y", "cluster"]).dropna()
    points = mapped.sample(min(len(mapped), POINTS_SHOWN), random_state=0)
    centres = mapped.groupby("cluster")[["map_x", "map_y"]].median()
    return {
        "all_days": list(volume.every_day(found.days)),
        "gaps": volume.gaps(found.days),
        "points": list(points.itertuples(index=False, name=None)),
        "centres": {cluster: (x, y) for cluster, x, y in centres.itertuples()},
    }
