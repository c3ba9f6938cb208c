"""What Streamlit runs for every view: the frame around the pages."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from cypher import labels
from cypher.commands import MENDABLE
from cypher.errors import Stopped
from cypher.graph import external_uri
from cypher.labels import tasks, voting
from cypher.project import UNFINISHED, Project
from cypher.project.state import fingerprint
from cypher.server import LocalServer
from dashboard import connection, markup, parts, running
from dashboard.context import Context
from dashboard.views import (
    account,
    clusters,
    console,
    label,
    overview,
    posts,
    predictions,
    rings,
    sides,
    signs,
    stories,
    studies,
)

PAGES: dict[str, tuple[str, Callable[[Context], None]]] = {
    "Overview": ("home", overview.show),
    "Stories": ("trending_up", stories.show),
    "Clusters": ("bubble_chart", clusters.show),
    "Account": ("person", account.show),
    "Posts": ("search", posts.show),
    "Predictions": ("query_stats", predictions.show),
    "Rings": ("hub", rings.show),
    "Signs": ("smart_toy", signs.show),
    "Sides": ("balance", sides.show),
    "Label": ("sell", label.show),
    "Studies": ("science", studies.show),
    "Cypher": ("terminal", console.show),
}
HERE = Path(__file__).parent


def main() -> None:
    st.set_page_config(page_icon=str(HERE / "icon.svg"), layout="wide", initial_sidebar_state=230)
    st.logo(str(HERE / "logo.svg"), icon_image=str(HERE / "icon.svg"), size="large")
    st.html(HERE / "style.css")
    project = Project()
    seen = fingerprint(project)
    # Widgets that are made before the page runs keep their values from page to page.
    with st.sidebar:
        task, annotator = _settings(project)
        running.watch(project, seen)
        st.html(f"<script>{(HERE / 'links.js').read_text()}</script>", unsafe_allow_javascript=True)
    pages = st.session_state["pages"] = {
        title.lower(): st.Page(
            partial(_draw, show, project, task, annotator),
            title=title,
            icon=f":material/{icon}:",
            url_path=title.lower(),
        )
        for title, (icon, show) in PAGES.items()
    }
    st.navigation(list(pages.values())).run()


def _draw(show: Callable[[Context], None], project: Project, task: str | None, annotator: str) -> None:
    notices = st.container()
    try:
        graph = connection.graph()
        labels.catch_up(graph)
        if project.has_unfinished_load():
            with notices:
                running.offer(project, UNFINISHED, running.updating())
        with connection.recording() as queries:
            show(Context(graph, tasks.read(project, task) if task else None, annotator))
        console.behind_the_page(queries)
    except Stopped:
        _stopped(project)


def _settings(project: Project) -> tuple[str | None, str]:
    """The task and the annotator, which hold for all pages. An address can name them."""
    names, state = tasks.names(project), st.session_state
    state.update({key: value for key, value in parts.news_in_address().items() if key in ("task", "annotator")})
    if state.get("task") not in names:
        state["task"] = next(iter(names), None)
    if "annotator" not in state:
        state["annotator"] = voting.last_annotator(project) or labels.default_annotator()
    task = st.selectbox("Task", names, key="task", persist_state="session", disabled=not names, placeholder="None yet")
    return task, st.text_input(
        "Your name", key="annotator", persist_state="session", help="It is kept with each label that you give."
    ).strip()


def _stopped(project: Project) -> None:
    if external_uri():
        markup.notice("The database that NEO4J_URI names does not answer. Start it, then try again.", "error")
        st.button("Try again")
        return
    markup.notice("The project's database is stopped. Nothing is lost.", "error")
    if st.button("Start the database", type="primary"):
        with st.spinner("Starting Neo4j..."):
            LocalServer(project).start()
        st.rerun()


def explain(error: Exception) -> bool:
    """Show an error that the user can mend. Streamlit logs any other, and shows no traceback."""
    mendable = isinstance(error, MENDABLE)
    if mendable:
        markup.notice(str(error), "error")
    return mendable
