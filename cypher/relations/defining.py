"""Adds, replaces and removes the relations that a user defines."""

import re
from typing import Any

from neo4j.graph import Node

from cypher import projection, relations
from cypher.errors import FlocklensError, Remedy
from cypher.graph import Graph, Row, accounts
from cypher.period import Period
from cypher.project import state
from cypher.project.state import Definition
from cypher.query import analyst
from cypher.query.console import caption
from cypher.relations import definitions, query
from cypher.relations.listing import RelationSummary, summaries
from cypher.results import ledger
from cypher.schema import MAX_OWN_RELATIONS, RELATION_NAMES, checked_relation_name

ITEMS, PAIRS = ("account", "item"), ("source", "target")
_SOME_PERIOD = Period("2020-01-01T00:00:00Z")


def resolve(name: str, given: str | None) -> str:
    """The Cypher that is given as text, as a file or as the name of a shipped definition. None means `name`'s."""
    shipped = definitions.shipped()
    if (key := name.lower() if given is None else given) in shipped:
        return shipped[key]
    if given is None or re.fullmatch(r"\w+", given):
        raise FlocklensError(
            f"Give {name} a query, a file that holds one, or one of the examples: {', '.join(definitions.examples())}."
        )
    return analyst.resolve(given)[0] if given.strip() else given


def fits(columns: list[str]) -> bool:
    """Whether a query that returns these columns can define a relation. The plain Cypher for PMI adds `shared`."""
    return set(columns) in ({*ITEMS}, {*PAIRS}, {*PAIRS, "weight"}, {*PAIRS, "weight", "shared"})


def define(graph: Graph, name: str, text: str) -> RelationSummary:
    """Store the Cypher `text` as a new or changed relation, and build it. A refusal changes nothing."""
    project = graph.project
    with project.lock():
        project.require_finished_loads()
        name, earlier = _free_name(graph, name), state.DEFINITIONS.get(project)
        wanted = earlier | {name: _checked(graph, query.without_semicolon(text).strip())}
        _require_earlier_inputs(wanted, name)
        projection.change_definitions(graph, wanted)
        return next(each for each in summaries(graph) if each.name == name)


def remove(graph: Graph, name: str) -> None:
    """Remove a defined relation, and its relationships."""
    project, name = graph.project, name.strip().lower()
    with project.lock():
        project.require_finished_loads()
        defined = state.DEFINITIONS.get(project)
        if name not in defined:
            _require_not_given(graph, name)
            raise FlocklensError(
                f"No relation named {name!r} is defined.", remedy=Remedy(("cypher", "relations"), "to list them")
            )
        rest = {other: each for other, each in defined.items() if other != name}
        if reader := next((other for other in rest if name.upper() in query.names_in(rest[other].query)), None):
            raise FlocklensError(f"The relation {reader} is made from {name}. Remove or change {reader} first.")
        projection.change_definitions(graph, rest)


def _require_not_given(graph: Graph, name: str) -> None:
    if name in RELATION_NAMES:
        raise FlocklensError(f"{name} is a built-in relation, which can't be changed. Define yours under another name.")
    if name in state.LOADED_RELATIONS.get(graph.project):
        raise FlocklensError(
            f"The relation {name} comes from a loaded list of edges, and goes when that list is unloaded.",
            remedy=Remedy(("ingest", "history"), "to see the loads"),
        )


def _free_name(graph: Graph, given: str) -> str:
    name, own = checked_relation_name(given), [relation.name for relation in relations.own(graph.project)]
    _require_not_given(graph, name)
    if name not in own and len(own) >= MAX_OWN_RELATIONS:
        raise FlocklensError(f"A project can have {MAX_OWN_RELATIONS} relations of its own. Remove one first.")
    stored_as = name.upper()
    if stored_as not in state.OWN_TYPES.get(graph.project) and graph.relationship_counts([stored_as])[stored_as]:
        raise FlocklensError(
            f"The graph has {stored_as} relationships already, which the relation would replace. Choose another name."
        )
    return name


def _require_earlier_inputs(wanted: dict[str, Definition], name: str) -> None:
    """Relations are built in their order, so each may read only the ones before it."""
    read = query.names_in(wanted[name].query)
    if late := next((other for other in list(wanted)[list(wanted).index(name) :] if other.upper() in read), None):
        raise FlocklensError(
            f"The query reads {late.upper()}. A relation can be made only from those that were defined before it."
        )


def _checked(graph: Graph, text: str) -> Definition:
    """The definition, if `text` only reads, and returns the right columns with the right kinds of values."""
    if unknown := sorted(query.parameters_of(text) - Period().parameters().keys()):
        raise FlocklensError(f"A relation's query can't take parameters. Write the value in place of ${unknown[0]}.")
    definitions.require_read_only(graph, text)
    always = query.within(text, Period())
    with graph.session() as session:
        columns = list(session.run(f"EXPLAIN\n{always}").keys())
    if not fits(columns):
        raise FlocklensError(
            "A relation's query must return `account, item`, or `source, target` and perhaps `weight`. "
            f"This one returns `{', '.join(columns)}`. Name the columns, as in `RETURN u AS account, h AS item`."
        )
    _require_no_answers(graph, text)
    directed = "source" in columns
    first, second = PAIRS if directed else ITEMS
    rows = graph.read(definitions.inside("sample", always, FIRST=first, SECOND=second))
    if wrong := [row["weight"] for row in rows if type(row.get("weight")) not in (int, float, type(None))]:
        raise FlocklensError(f"`weight` must be a number, but the query returned {_described(wrong[0])}.")
    by_id = [column for column in (PAIRS if directed else ITEMS[:1]) if _holds_ids(graph, rows, column)]
    if by_id or definitions.has_weight(text) != ("weight" in columns):
        text = _spelt_out(text, columns, by_id)
    graph.read("EXPLAIN\n" + definitions.inside("sample", query.within(text, _SOME_PERIOD), FIRST=first, SECOND=second))
    return Definition(text, directed)


def _require_no_answers(graph: Graph, text: str) -> None:
    """A model that is trained on a relation of equal labels would be tested on labels that it has seen."""
    answers = {key for result in ledger.in_graph(graph) if "bounds" in result.sources for key in result.properties}
    for word in query.names_in(text):
        if word in answers or word.startswith(("label_", "pred_", "conf_")):
            raise FlocklensError(
                f"The query reads {word}. Models and clusters are made from the relations, so a relation that is made "
                "from labels, predictions or clusters would give them their own answers."
            )


def _holds_ids(graph: Graph, rows: list[Row], column: str) -> bool:
    """Whether a column gives its accounts by id. It must give them by id or as nodes."""
    values = [row[column] for row in rows]
    if all(isinstance(value, Node) and "User" in value.labels for value in values):
        return False
    if all(isinstance(value, str) for value in values) and accounts.properties(graph, values, "id"):
        return True
    wrong = next(value for value in values if not (isinstance(value, Node) and "User" in value.labels))
    raise FlocklensError(f"`{column}` must be a User node or its id, but the query returned {_described(wrong)}.")


def _described(value: Any) -> str:
    if isinstance(value, Node):
        return f"a {min(value.labels, default='plain')} node ({caption(dict(value)):.40})"
    return f"{analyst.plain(value)!r:.60}"


def _spelt_out(text: str, columns: list[str], by_id: list[str]) -> str:
    """`text`, ending in a RETURN that names each column and gives each account as a node."""
    renamed = ", ".join(f"{column} AS {column}_id" if column in by_id else column for column in columns)
    found = [f"MATCH ({column}:User {{id: {column}_id}})" for column in by_id]
    lines = ["CALL () {", text, "}", f"WITH {renamed}", *found]
    return "\n".join([*lines, f"RETURN {', '.join(columns)}"])
