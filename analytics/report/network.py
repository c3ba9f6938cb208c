"""The report's accounts and the edges between them: accounts.csv, and what network.gexf is made of."""

import numpy as np
import pandas as pd
from scipy import sparse

from analytics.clusters.record import Clusters
from analytics.clusters.ties import tie_strengths
from analytics.coordination.record import Rings
from analytics.report.contents import Contents
from analytics.snapshot import fetch, taken
from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.labels import tasks
from cypher.relations import names as relation_names_of
from cypher.schema import stored_names


def tables(graph: Graph, found: Contents, pairs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The tables `accounts` and `edges`. `pairs` are the coordinated pairs."""
    clusters = next(iter(found.findings(Clusters)), None)
    relations = clusters.settings.relations if clusters else relation_names_of(graph.project)
    with taken(graph, *stored_names(relations), period=clusters.own_period if clusters else None) as snapshot:
        tied, ties = snapshot.ids[snapshot.rows].tolist(), sparse.triu(tie_strengths(snapshot, relations))
    members = (member for result in found.findings(Rings) for ring in result.rings for member in ring.members)
    listed = sorted({*found.accounts, *tied, *members})
    joint = pairs.groupby(["a", "b"], as_index=False)["observed"].sum().rename(columns={"observed": "weight"})
    return {"accounts": _accounts(graph, found, listed), "edges": _edges(pd.Index(listed), tied, ties, joint)}


def _accounts(graph: Graph, found: Contents, ids: list[str]) -> pd.DataFrame:
    keys = ["id", "screen_name", "name", "description", "cluster", "ring", "map_x", "map_y"]
    keys += [f"{prefix}_{task}" for task in tasks.names(graph.project) for prefix in ("label", "pred", "conf")]
    runs = fetch.by_account(graph, statement("accounts/properties"), ids, keys=keys)
    table = pd.DataFrame([row for _, run in runs for row in run["rows"]], columns=keys)
    added = {
        name: [values.get(id, "") for id in table["id"]]
        for section in found.sections
        for name, values in section.columns.items()
    }
    return table.astype({"cluster": "Int64", "ring": "Int64"}).assign(**added)


def _edges(ids: pd.Index, tied: list[str], ties: sparse.coo_array, joint: pd.DataFrame) -> pd.DataFrame:
    """Text columns are categorical to save memory, since there are about two edges for each post."""
    places = ids.get_indexer(tied).astype(np.int32)
    ends = {
        end: pd.Categorical.from_codes(np.concatenate([places[at], ids.get_indexer(joint[end])]), ids)
        for end, at in zip("ab", ties.coords, strict=True)
    }
    is_joint = np.repeat([False, True], [ties.nnz, len(joint)])
    kinds = pd.Categorical.from_codes(is_joint.astype(np.int8), ["ties", "coordinated"])
    weights = np.concatenate([ties.data.round(4), joint["weight"].to_numpy(float)])
    return pd.DataFrame(ends | {"weight": weights, "kind": kinds}, copy=False)
