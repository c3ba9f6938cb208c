"""What Streamlit runs for every view: the frame around the pages."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

import streamlit as st

from cypher import labels
from cypher.errors import USER_ERRORS, Message, Stopped, message_of
from cypher.graph import external_uri
from cypher.labels import tasks
from cypher.project import UNFINISHED, Project
from cypher.results.ledger import fingerprint
from cypher.server import LocalServer
from dashboard import address, browser, connection, internals, markup, menu, messages, running
from dashboard.context import Context
from dashboard.views import console, overview

HERE = Path(__file__).parent


def main() -> None:
    st.set_page_config(page_icon=str(HERE / "icon.svg"), layout="wide", initial_sidebar_state=230)
    st.logo(str(HERE / "logo.svg"), icon_image=str(HERE / "icon.svg"), size="large")
    st.html(HERE / "style.css")
    project = Project()
    seen = fingerprint(project)
    pages = {
        name: st.Page(
            partial(_draw, view.show, project),
            title=menu.title_of(name),
            icon=f":material/{view.ICON}:",
            url_path=menu.title_of(name).lower(),
        )
        for name, view in menu.VIEWS.items()
    }
    # A link to Streamlit's default page has no path, and so stays where it is. So the Overview is listed twice.
    icon = pages["overview"].icon
    home = st.Page(partial(_draw, overview.show, project), title="Overview", icon=icon, default=True, url_path="home")
    page = st.navigation([home, *pages.values()], position="hidden")
    address.read(page.title)
    links = st.sidebar.container(gap=8)
    _choose_task(project)
    query = {"task": task} if (task := address.get("task")) else None
    with links:
        menu.show({name: page if each.title == page.title else each for name, each in pages.items()}, query)
    ready = browser.connect()
    if running.watch(project, seen) and ready:
        page.run()
    address.finish()


def _draw(show: Callable[[Context], None], project: Project) -> None:
    task = address.get("task")
    notices = st.container()
    if error := st.session_state.pop("error", None):
        with notices:
            messages.show(error, "error", key="click")
    try:
        with messages.errors_shown("page"):
            graph = connection.graph()
            labels.catch_up(graph)
            if project.has_unfinished_load():
                with notices:
                    messages.show(UNFINISHED)
            with connection.recording() as queries:
                show(Context(graph, tasks.read(project, task) if task else None, browser.annotator()))
            console.behind_the_page(queries)
    except Stopped:
        _stopped(project)


def _choose_task(project: Project) -> None:
    """The chosen task applies to all pages. An address that names no task keeps the tab's last one."""
    names, state, asked = tasks.names(project), st.session_state, address.get("task")
    task = state["last task"] = next((name for name in (asked, state.get("last task"), *names) if name in names), None)
    if asked and asked != task:
        state["error"] = Message((f"There is no task {asked}.",))
    address.put(task=task)
    st.sidebar.selectbox("Task", names, disabled=not names, placeholder="None yet", **address.choice("task", names))


def _stopped(project: Project) -> None:
    if external_uri():
        markup.notice("The database that NEO4J_URI names does not answer. Please start it.", "error")
    else:
        markup.notice("The project's database is stopped. Nothing is lost.", "error")
        if st.button("Start the database", type="primary"):
            with st.spinner("Starting Neo4j..."):
                LocalServer(project).start()
            st.rerun()
    runs = count()

    @st.fragment(run_every=2)
    def poll() -> None:
        if next(runs) and connection.answers():  # its first run is part of the page's
            st.rerun()

    poll()


def explain(error: Exception) -> bool:
    """Show a user's error that no page caught. Streamlit logs any other error, and shows no traceback."""
    if not isinstance(error, USER_ERRORS):
        return False
    if not internals.is_in_callback():
        messages.show(message_of(error), "error", key="frame")
        return True
    # A click's callback failed. Streamlit would leave the message alone on the screen.
    message = Message(("The database did not answer.",)) if isinstance(error, Stopped) else message_of(error)
    st.session_state["error"] = message.after("That was not done. ")
    address.visit().drawn.clear()
    internals.request_rerun()
    return True
