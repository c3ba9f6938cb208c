"""What the graph holds, and what can be made from it."""

from dataclasses import dataclass

from cypher import relations
from cypher.graph import Graph, accounts
from cypher.graph.statements import statement
from cypher.labels import tasks
from cypher.project import state
from cypher.results import ledger
from cypher.results.records import Counts, Relations
from cypher.schema import RELATIONSHIPS


@dataclass(frozen=True)
class RelationStatus:
    supported: bool  # the loaded data can give this relation
    edges: int


@dataclass(frozen=True)
class Status(Counts):
    relationships: dict[str, int]
    unfinished_load: bool
    projection: str  # none, stale or current
    out_of_date: list[str]
    relations: dict[str, RelationStatus]
    features: dict[str, bool]
    labels: dict[str, dict[str, int]]  # by task and class


def describe(graph: Graph) -> Status:
    counts = Counts(**graph.read(statement("database/overview"))[0])
    edges, projection = graph.relationship_counts(), ledger.read(graph, Relations)
    return Status(
        **vars(counts),
        relationships={name: edges[name] for name in RELATIONSHIPS},
        unfinished_load=graph.project.has_unfinished_load(),
        projection="none" if not projection else "stale" if projection.out_of_date else "current",
        out_of_date=[str(warning) for warning in ledger.warnings(graph)],
        relations={
            each.name: RelationStatus(each.has_data(edges), edges[each.stored_as])
            for each in relations.of(graph.project)
        },
        features={
            "profile": counts.profiles > 0,
            "text": counts.tweets > 0,
            "timing": counts.first_tweet is not None,
            "own": bool(state.FEATURE_FILES.get(graph.project)),
        },
        labels={task: accounts.tally(graph, f"label_{task}") for task in tasks.names(graph.project)},
    )
