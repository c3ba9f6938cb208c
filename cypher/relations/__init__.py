"""Which relations a project has, and the Cypher that defines each. `cypher.projection` builds them."""

from dataclasses import replace
from sqlite3 import Connection
from typing import TYPE_CHECKING

from cypher.project import state
from cypher.schema import RELATION_NAMES, RELATIONS, Relation

if TYPE_CHECKING:
    from cypher.project import Project


def of(project: "Project | Connection") -> tuple[Relation, ...]:
    """The built-in relations, the loaded ones and the defined ones. A relation's position is its `edge_type`."""
    with state.transaction(project) as db:
        loaded, defined = state.LOADED_RELATIONS.get(db), state.DEFINITIONS.get(db)
    return (
        *(replace(relation, loaded=relation.name in loaded) for relation in RELATIONS),
        *(Relation(name, name.upper(), loaded=True) for name in loaded if name not in RELATION_NAMES),
        *(Relation(name, name.upper(), directed=each.directed, query=each.query) for name, each in defined.items()),
    )


def own(project: "Project | Connection") -> tuple[Relation, ...]:
    """The relations that are not built in."""
    return of(project)[len(RELATIONS) :]


def names(project: "Project | Connection") -> list[str]:
    return [relation.name for relation in of(project)]
