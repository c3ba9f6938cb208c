"""Describes a project's relations, and writes each one as plain Cypher."""

import textwrap
from dataclasses import dataclass

from cypher import relations
from cypher.errors import FlocklensError
from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.project import Project, state
from cypher.relations import definitions, query
from cypher.results import ledger
from cypher.results.records import LeftOut, Relations, Settings
from cypher.schema import RELATIONS, Relation
from cypher.wording import counted


@dataclass(frozen=True)
class RelationSummary:
    name: str
    edge_type: int
    relationship: str
    origin: str  # built-in, loaded or defined
    directed: bool  # if not, it is weighted by mean PMI, and `edges` counts each pair once
    edges: int | None  # None until it is built
    query: str
    left_out: LeftOut | None = None

    @property
    def description(self) -> str:
        """The comment with which the query begins, or else the query."""
        first = self.query.partition("\n")[0]
        return first[2:].strip() if first.startswith("//") else textwrap.shorten(self.query, 100, placeholder=" ...")

    @property
    def sentence(self) -> str:
        if self.edges:
            pattern = f"(User)-[:{self.relationship} {{weight}}]-{'>' if self.directed else ''}(User)"
            return f"The relation {self.name} has {counted(self.edges, 'edge')}, as {pattern}."
        cause = "its query returns no pair of different accounts"
        if not self.directed:
            cause = "no two accounts share an item that is rare enough"
        return f"The relation {self.name} is defined, but has no edges: {cause}."


def summaries(graph: Graph) -> list[RelationSummary]:
    counts, last = graph.relationship_counts(), ledger.stored(graph.project, Relations)
    built, left_out = (last.report.edges, last.report.left_out) if last else ({}, {})
    return [
        RelationSummary(
            each.name,
            number,
            each.stored_as,
            "built-in" if each.made_from else "defined" if each.query else "loaded",
            each.directed,
            counts[each.stored_as] if each.name in built or not each.is_projected else None,
            definitions.text_of(each),
            left_out.get(each.name),
        )
        for number, each in enumerate(relations.of(graph.project))
    ]


def plain_cypher(project: Project | None, name: str) -> str:
    """A query for the weighted edges of a relation or an example, with the project's period and bounds written in."""
    examples = {name: Relation(name, "", directed=False, query=text) for name, text in definitions.examples().items()}
    known = examples | {each.name: each for each in (relations.of(project) if project else RELATIONS)}
    if not (relation := known.get(name.strip().lower())):
        raise FlocklensError(f"There is no relation {name!r}. Choose among {', '.join(sorted(known))}.")
    settings = state.CHOSEN_SETTINGS.get(project) if project else Settings()
    text = query.within(definitions.text_of(relation), settings.period)
    has_lists = relation.loaded and relation.made_from and relation.is_projected
    if not relation.directed:
        bounds = {"MAX_USERS": str(settings.max_users), "TOP_K": f"LIMIT {settings.top_k}" if settings.top_k else ""}
        note = "// The graph also has this relation's loaded pairs, which this query leaves out.\n" if has_lists else ""
        return note + definitions.inside("plain_pmi", text, NAME=relation.name, **bounds)
    if has_lists:
        text = f"{text.strip()}, 1 AS weight\nUNION ALL\n{statement('relations/loaded', NAME=relation.name)}"
    return definitions.inside("plain_pairs", text, NAME=relation.name)
