"""The report's accounts and the edges between them: accounts.csv, and what network.gexf is made of."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from analytics.clusters.record import Clusters
from analytics.clusters.ties import tie_strengths
from analytics.coordination.record import Rings
from analytics.report.contents import Contents
from analytics.snapshot import fetch, taken
from cypher.graph import Graph, accounts
from cypher.graph.statements import statement
from cypher.labels import tasks
from cypher.relations import names as relation_names_of
from cypher.results.records import Result
from cypher.schema import stored_names

MAX_NODES, MAX_EDGES = 10_000, 100_000  # of a network that Gephi lays out on a laptop


@dataclass(frozen=True)
class Network:
    nodes: pd.DataFrame  # the first column is `id`
    edges: pd.DataFrame  # a, b, weight and kind. For accounts, a and b are categories in the order of `nodes`

    def core(self, max_nodes: int = MAX_NODES, max_edges: int = MAX_EDGES) -> "Network":
        """The members of rings and the accounts with the strongest ties, with the strongest ties of each."""
        if len(self.nodes) <= max_nodes and len(self.edges) <= max_edges:
            return self
        ends = np.stack([self.edges[end].cat.codes.to_numpy() for end in "ab"])
        weights = self.edges["weight"].to_numpy()
        strength = np.add(*(np.bincount(end, weights, len(self.nodes)) for end in ends))
        is_kept = np.zeros(len(self.nodes), bool)
        is_kept[np.lexsort((-strength, self.nodes["ring"].isna()))[:max_nodes]] = True
        inside = np.flatnonzero(is_kept[ends].all(axis=0))
        # An edge's rank at either end. Keeping by weight alone would cut the quieter accounts off.
        both_ends = pd.Series(np.tile(weights[inside], 2)).groupby(ends[:, inside].ravel())
        rank = both_ends.rank(method="first", ascending=False).to_numpy().reshape(2, -1).min(axis=0)
        is_tie = (self.edges["kind"] == "ties").to_numpy()[inside]
        kept = inside[np.lexsort((-weights[inside], is_tie, rank))[:max_edges]]
        return Network(self.nodes[is_kept], self.edges.iloc[np.sort(kept)])


def read(graph: Graph, found: Contents) -> Network:
    """Every account, with its ties and its coordinated pairs."""
    clusters = next(iter(found.findings(Clusters)), None)
    relations = clusters.settings.relations if clusters else relation_names_of(graph.project)
    with taken(graph, *stored_names(relations), period=clusters.own_period if clusters else None) as snapshot:
        tied, ties = snapshot.ids[snapshot.rows].tolist(), sparse.triu(tie_strengths(snapshot, relations))
    members = (member for result in found.findings(Rings) for ring in result.rings for member in ring.members)
    listed = sorted({*found.accounts, *tied, *members})
    joint = found.tables["pairs"].groupby(["a", "b"], as_index=False).agg(weight=("observed", "sum"))
    nodes = _accounts(graph, found, listed)
    return Network(nodes, _edges(pd.Index(nodes["id"]), tied, ties, joint))


def _accounts(graph: Graph, found: Contents, ids: list[str]) -> pd.DataFrame:
    keys = ["id", "screen_name", "name", "description", "cluster", "ring", "map_x", "map_y"]
    keys += [f"{prefix}_{task}" for task in tasks.names(graph.project) for prefix in ("label", "pred", "conf")]
    runs = fetch.by_account(graph, statement("accounts/properties"), ids, keys=keys)
    table = pd.DataFrame([row for _, run in runs for row in run["rows"]], columns=keys)
    for key in keys:
        if undecided := accounts.undecided(graph, key):
            table[key] = table[key].astype(object).fillna(table["id"].map(undecided))
    for section in found.left_out:
        if isinstance(section.finding, Result):
            table[table.columns.intersection(section.finding.properties)] = None
    added = {
        name: [values.get(id, "") for id in table["id"]]
        for section in found.kept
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
