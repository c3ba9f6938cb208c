"""The library as forms, a read-only console, and the Cypher behind other pages."""

import json
import re
from typing import Any

import pandas as pd
import streamlit as st

from analytics.explore import palette
from cypher.errors import FlocklensError, Stopped
from cypher.graph import Row
from cypher.graph.statements import library, statement
from cypher.output import spreadsheet
from cypher.project.state import fingerprint
from cypher.query import analyst, console
from cypher.query.console import Answer
from cypher.schema import NODE_KEYS
from dashboard import charts, connection, markup, parts
from dashboard.context import Context

EXAMPLE = "MATCH tie = (:User)-[:RETWEETED]->(:User)\nRETURN tie LIMIT 50"
MOST_NODES = 300
Request = tuple[str, Row]  # a library query's name, or Cypher; and its parameters


def show(context: Context) -> None:
    parts.heading("Cypher")
    state = st.session_state
    with st.container(horizontal=True, vertical_alignment="bottom"):
        state.setdefault("source", "Library")
        source = st.segmented_control(
            "Query from", ["Library", "Console"], required=True, key="source", persist_state="session"
        )
        st.space("stretch")
        limit = st.number_input("Rows, at most", 1, 100_000, 1000, 500, width=150)
        seconds = st.number_input("Seconds, at most", 1, 300, 10, 5, width=150)
    with connection.recording():  # this page is its own Cypher
        try:
            if request := _library(context) if source == "Library" else _console():
                state.pop("answer", None)
                seen = fingerprint(context.graph.project)
                with st.spinner("Running..."):
                    state["answer"] = (request[0], seen, console.ask(context.graph, *request, limit, seconds))
        except Stopped:
            raise
        except FlocklensError as error:
            state.pop("answer", None)
            markup.notice(str(error), "error")
        if "answer" in state:
            _answer(context, *state["answer"])


def _library(context: Context) -> Request | None:
    queries = library()
    name = st.selectbox(
        "Question",
        list(queries),
        list(queries).index("top_hashtags"),
        lambda name: f"{name}: {queries[name].description}",
        on_change=lambda: st.session_state.pop("answer", None),
    )
    with st.form(f"form of {name}"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            given = {key: _field(context, key, default) for key, default in queries[name].parameters.items()}
            submitted = st.form_submit_button("Run", type="primary")
        with st.expander("Its Cypher"):
            st.code(queries[name].text, language="cypher")
    if submitted and (missing := [key for key, value in given.items() if value == ""]):
        raise FlocklensError(f"Fill in {missing[0]} first.")
    return analyst.complete(context.graph, name, given) if submitted else None


def _field(context: Context, key: str, default: Any) -> Any:
    if isinstance(default, int | float):
        return st.number_input(key.capitalize(), type(default)(0), value=default, width=160)
    if key == "task" and default not in context.colours:
        default = context.task_name
    hint = "Handle or id" if key in ("account", "other") else None
    return st.text_input(key.capitalize(), default or "", placeholder=hint, width=280).strip()


def _console() -> Request | None:
    st.session_state.setdefault("cypher", EXAMPLE)
    with st.form("console"):
        text = st.text_area("Query, which may only read", key="cypher", height=170, persist_state="session")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            given = st.text_input(
                "Parameters, as JSON", key="parameters", placeholder='{"id": "12"}', persist_state="session"
            )
            if not st.form_submit_button("Run", type="primary"):
                return None
    try:
        return text, {**json.loads(given or "{}")}
    except (ValueError, TypeError):
        raise FlocklensError('The parameters must be a JSON object, such as {"id": "12"}.') from None


def _answer(context: Context, text: str, seen: str, answer: Answer) -> None:
    if seen != fingerprint(context.graph.project):
        markup.notice("The project has changed since this query ran. Run it again.", "warning")
    for sentence in analyst.warnings(context.graph, text, answer.rows):
        markup.notice(sentence, "warning")
    cells = [[spreadsheet.flat(value) for value in row.values()] for row in answer.rows]
    with st.container(horizontal=True, vertical_alignment="center"):
        rows = markup.counted(len(cells), "row")
        markup.show(markup.strong(f"The first {rows}; there are more." if answer.cut else rows))
        view = st.segmented_control(
            "View", ["Table", "Graph"], default="Table", required=True, label_visibility="collapsed"
        )
        st.download_button(
            "Download", lambda: spreadsheet.as_csv(answer.columns, cells), "result.csv", "text/csv", on_click="ignore"
        )
    if view == "Graph":
        _graph(answer)
    elif cells:
        table = pd.DataFrame(
            [[_readable(value) for value in row.values()] for row in answer.rows], columns=answer.columns, dtype=object
        )
        mixed = [name for name in table if len({type(value) for value in table[name].dropna()}) > 1]
        st.dataframe(table.astype(dict.fromkeys(mixed, "string")), hide_index=True, placeholder="")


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
    at = {key: position for position, key in enumerate(list(answer.nodes)[:MOST_NODES])}
    nodes = [{"name": " ".join(answer.nodes[key][1].split())[:40], "category": answer.nodes[key][0]} for key in at]
    links = [{"source": at[a], "target": at[b], "name": kind} for a, b, kind in answer.links if a in at and b in at]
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
        "edgeSymbol": ["none", "arrow"],
        "edgeSymbolSize": 6,
        "label": {"show": True, "position": "right"},
        "labelLayout": {"hideOverlap": True},
    }
    with st.container(border=True):
        charts.network(nodes, links[: 10 * MOST_NODES], colours, "The result as a graph", style)
        parts.legend(colours)
    if len(answer.nodes) > MOST_NODES or len(links) > 10 * MOST_NODES:
        markup.remark(f"At most the first {MOST_NODES} nodes and {10 * MOST_NODES:,} relationships are drawn.")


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
                    st.session_state.update(source="Console", cypher=text, parameters=parameters)
                    st.session_state.pop("answer", None)
                    parts.go("cypher")


def _runnable(text: str, given: Row) -> tuple[str, str]:
    """JSON has no times, so those go into the text."""
    used = {name: value for name, value in given.items() if re.search(rf"\${name}\b", text)}
    for name, value in list(used.items()):
        if hasattr(value, "isoformat"):
            text = re.sub(rf"\${name}\b", f"datetime('{used.pop(name).isoformat()}')", text)
    return text, json.dumps(used, ensure_ascii=False)
