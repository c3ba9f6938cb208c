"""The library as forms, a read-only console, and the Cypher behind other pages."""

import hashlib
import json
import re
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from analytics.explore import palette
from cypher.errors import FlocklensError, Message, Stopped
from cypher.graph import Graph, Row
from cypher.graph.statements import library, statement
from cypher.query import analyst, console
from cypher.query.console import Answer
from cypher.results.ledger import fingerprint
from cypher.schema import NODE_KEYS
from cypher.wording import counted
from dashboard import address, charts, connection, downloads, markup, messages, parts, relations
from dashboard.context import Context

ICON = "terminal"
TITLE = "Cypher"
EXAMPLE = "MATCH tie = (:User)-[:RETWEETED]->(:User)\nRETURN tie LIMIT 50"
SOURCES, VIEWS = ["Library", "Console", "Relations"], ["Table", "Graph"]
MAX_NODES, MAX_LINKS = 300, 3000
MAX_ADDRESS_LENGTH = 2000  # characters of parameters that another page hands over


@dataclass(frozen=True)
class Request:
    """The query and the limits that are on screen."""

    query: str  # a name in the library, or Cypher
    given: Row | str  # the library's fields, or the console's JSON
    limit: int
    seconds: int

    @property
    def key(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()[:8]


@dataclass(frozen=True)
class QueryRun:
    request: Request
    fingerprint: str  # the project's fingerprint
    text: str = ""
    answer: Answer | None = None
    error: Message | None = None


def show(context: Context) -> None:
    parts.heading("Cypher")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        source = st.segmented_control(
            "Query from", SOURCES, required=True, **address.choice("source", SOURCES, SOURCES[0])
        )
        st.space("stretch")
        limit = st.number_input("Rows, at most", step=500, width=150, **address.whole("rows", 1, 100_000, 1000))
        seconds = st.number_input("Seconds, at most", step=5, width=150, **address.whole("seconds", 1, 300, 10))
    if source == "Relations":
        relations.show(context)
        return
    query, given, clicked = _library(context) if source == "Library" else _console()
    request = Request(query, given, limit, seconds)
    # The address names the request that was run, so rows and errors show under that request and no other.
    if clicked:
        address.put(ran=request.key)
        address.write()
    if address.get("ran") != request.key:
        return
    with connection.recording():  # so that "The Cypher behind this page" does not repeat the query
        last, seen = st.session_state.get("query run"), fingerprint(context.graph.project)
        worth_retrying = last and last.fingerprint != seen and not (last.answer and last.answer.rows)
        if clicked or not last or last.request != request or worth_retrying:
            with st.spinner("Running..."):
                last = st.session_state["query run"] = _run(context.graph, request, seen)
        if last.error:
            messages.show(last.error, "error")
        if not last.answer:
            return
        if last.fingerprint != seen:
            markup.notice("The project has changed since this query ran. Run it again.", "warning")
        _answer(context, last.text, last.answer)
        relations.offer_to_save(context, last.text, last.answer.columns)


def _library(context: Context) -> tuple[str, Row, bool]:
    queries = library()
    name = st.selectbox(
        "Question",
        queries,
        format_func=lambda name: f"{name}: {queries[name].description}",
        **address.choice("question", queries, "top_hashtags"),
    )
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            given = {key: _field(context, key, default) for key, default in queries[name].parameters.items()}
            clicked = st.button("Run", key="run the library's", type="primary")
        with st.expander("Its Cypher"):
            st.code(queries[name].text, language="cypher")
    return name, given, clicked


def _field(context: Context, key: str, default: Any) -> Any:
    label, name = key.capitalize(), f"its_{key}"  # `task` is the whole app's
    if isinstance(default, bool):
        return st.toggle(label, **address.flag(name, default))
    if isinstance(default, int):
        return st.number_input(label, width=160, **address.whole(name, 0, 10**9, default))
    if key == "task" and default not in context.colours:
        default = context.task_name
    hint = "Handle, id or link" if key in ("account", "other") else None
    return st.text_input(label, placeholder=hint, width=280, **address.text(name, str(default or ""))).strip()


def _console() -> tuple[str, str, bool]:
    with st.container(border=True):
        text = st.text_area("Query, which may only read", height=170, **address.text("cypher", EXAMPLE))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            bound = address.text("parameters", st.session_state.get("long parameters", {}).get(text, ""))
            given = st.text_input("Parameters, as JSON", placeholder='{"id": "12"}', **bound)
            return text, given, st.button("Run", key="run the console's", type="primary")


def _run(graph: Graph, request: Request, seen: str) -> QueryRun:
    try:
        if isinstance(request.given, str):
            text, parameters = request.query, _from_json(request.given)
        else:
            text, parameters = analyst.complete(graph, request.query, _from_fields(request.query, request.given))
        return QueryRun(request, seen, text, console.ask(graph, text, parameters, request.limit, request.seconds))
    except Stopped:
        raise
    except FlocklensError as error:
        return QueryRun(request, seen, error=error.message)


def _from_json(given: str) -> Row:
    try:
        return {**json.loads(given or "{}")}
    except (ValueError, TypeError, RecursionError):
        raise FlocklensError('The parameters must be a JSON object, such as {"id": "12"}.') from None


def _from_fields(name: str, given: Row) -> Row:
    parameters = dict(given)
    for key, default in library()[name].parameters.items():
        if given[key] == "":
            raise FlocklensError(f"Fill in {key.capitalize()} first.")
        try:
            parameters[key] = float(given[key]) if isinstance(default, float) else given[key]
        except ValueError:
            raise FlocklensError(f"{key.capitalize()} must be a number, such as {default}.") from None
    return parameters


def _answer(context: Context, text: str, answer: Answer) -> None:
    if stale := analyst.warnings(context.graph, text, answer.rows):
        messages.show(Message.join(stale), key="query")
    for reason in answer.missing:
        messages.show(reason, lead="" if answer.rows else "No rows.")
    if not answer.rows:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        rows = counted(len(answer.rows), "row")
        markup.show(markup.strong(f"The first {rows}; there are more." if answer.cut else rows))
        bound = address.choice("view", VIEWS, VIEWS[0])
        view = st.segmented_control("View", VIEWS, required=True, label_visibility="collapsed", **bound)
        downloads.table("Download", "result", lambda: downloads.of_records(answer.rows, answer.columns))
    if view == "Graph":
        _graph(answer)
    else:
        table = pd.DataFrame(
            [[_readable(value) for value in row.values()] for row in answer.rows], columns=answer.columns, dtype=object
        )
        mixed = [name for name in table if len({type(value) for value in table[name].dropna()}) > 1]
        tiny = [name for name in table if any(type(value) is float and 0 < abs(value) < 1e-4 for value in table[name])]
        formats = {name: st.column_config.NumberColumn(format="%.3g") for name in tiny if name not in mixed}
        st.dataframe(
            table.astype(dict.fromkeys(mixed, "string")), hide_index=True, placeholder="", column_config=formats
        )


def _readable(value: Any) -> Any:
    """A node by its name, and a path as a chain of those. The download has all their properties."""
    if isinstance(value, list):
        is_path = any(isinstance(item, dict) and "_type" in item for item in value)
        return (" – " if is_path else ", ").join(str(_readable(item)) for item in value)
    if not isinstance(value, dict):
        return value
    if "_labels" in value:
        return console.caption(value)
    return value.get("_type") or "; ".join(f"{key}: {_readable(item)}" for key, item in value.items())


def _graph(answer: Answer) -> None:
    if not answer.nodes:
        markup.notice("This result holds no nodes, relationships or paths to draw.")
        return
    at = {key: position for position, key in enumerate(list(answer.nodes)[:MAX_NODES])}
    nodes = [{"name": " ".join(answer.nodes[key][1].split())[:40], "category": answer.nodes[key][0]} for key in at]
    links = [
        {"source": at[a], "target": at[b], "name": kind, "symbol": ["none", "arrow" if directed else "none"]}
        for (a, b, kind), directed in answer.links.items()
        if a in at and b in at
    ]
    known = palette.in_order(NODE_KEYS)
    colours = {node["category"]: known.get(node["category"], palette.GREY) for node in nodes}
    style = {
        "layout": "force",
        "force": {
            "repulsion": 250,
            "edgeLength": 110,
            "gravity": 0.2,
            "layoutAnimation": False,
            "initLayout": "circular",
        },
        "symbolSize": 13,
        "edgeSymbolSize": 8,
        "label": {"show": True, "position": "right"},
        "labelLayout": {"hideOverlap": True},
    }
    with st.container(border=True):
        charts.network(nodes, links[:MAX_LINKS], colours, "The result as a graph", style)
        markup.legend(colours)
    if len(answer.nodes) > MAX_NODES or len(links) > MAX_LINKS:
        markup.remark(f"At most the first {MAX_NODES} nodes and {MAX_LINKS:,} relationships are drawn.")


def behind_the_page(queries: dict[str, Row]) -> None:
    queries = {text: given for text, given in queries.items() if text != statement("database/identity")}
    if not queries:
        return
    section = st.expander(
        "The Cypher behind this page", key="behind the page", on_change="rerun", icon=":material/terminal:"
    )
    if section.open:
        with section:
            for number, (text, given) in enumerate(queries.items()):
                text, parameters = _runnable(text, given)
                st.code(
                    f"{text}// Parameters: {parameters[:300]}" if parameters != "{}" else text,
                    language="cypher",
                    wrap_lines=True,
                )
                if st.button("Open in the console", key=f"open {number}", size="small"):
                    fits = len(parameters) <= MAX_ADDRESS_LENGTH
                    st.session_state["long parameters"] = {} if fits else {text: parameters}
                    address.go("cypher", source="Console", cypher=text, parameters=parameters if fits else None)


def _runnable(text: str, given: Row) -> tuple[str, str]:
    """JSON has no times, so those go into the text."""
    used = {name: value for name, value in given.items() if re.search(rf"\${name}\b", text)}
    for name, value in list(used.items()):
        if hasattr(value, "isoformat"):
            text = re.sub(rf"\${name}\b", f"datetime('{used.pop(name).isoformat()}')", text)
    return text, json.dumps(used, ensure_ascii=False)
