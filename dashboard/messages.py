"""Shows errors and warnings. A remedy is always shown: as a button, as a link to a page, or as a command to type."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st
from markupsafe import Markup

from cypher.errors import USER_ERRORS, Message, Remedy, Stopped, message_of
from cypher.project import Project
from dashboard import jobs, markup, wording
from dashboard.jobs import Job
from ingest import uploads


def as_markup(message: Message, folder: Path | None = None) -> Markup:
    """The cause, and a remedy that gets no button. Files in `folder`, or among the uploads, go by their names."""
    folder = folder or uploads.folder(Project(checked=False))
    cause = Message(message.cause).worded(wording.option).replace(f"{folder}{os.sep}", "")
    remedy = message.remedy
    return markup.joined([cause, _directions(remedy) if remedy and not wording.button(remedy) else None])


def _directions(remedy: Remedy) -> Markup:
    if remedy.command[:2] in wording.PAGES:
        page, view = wording.PAGES[remedy.command[:2]]
        name = f"“{view}” on the {page.capitalize()} page" if view else f"the {page.capitalize()} page"
        words = ["Go to", markup.link(name, page, view=view)]
    else:
        words = ["In a terminal, run", markup.code(shlex.join(remedy.command))]
    return markup.joined([*words, remedy.purpose]) + "."


def show(message: Message, kind: str = "warning", lead: str = "", key: str = "", folder: Path | None = None) -> None:
    """`lead` comes before the cause. `key` tells the same message apart where a page shows it twice."""
    text = markup.joined([lead, as_markup(message, folder)])
    if message.remedy and (button := wording.button(message.remedy)):
        label, title = button
        offer(text, label, Job(title, list(message.remedy.command)), kind, key)
    else:
        markup.notice(text, kind)


def offer(text: str, label: str, job: Job, kind: str = "warning", key: str = "") -> None:
    """A notice, with a button that starts `job`."""
    project = Project(checked=False)  # the notice may be that the project can't be opened
    with st.container(horizontal=True, vertical_alignment="center"):
        markup.notice(text, kind)
        # A callback, since the run that follows the click may not show the notice again.
        st.button(label, f"{key} {text}", on_click=jobs.start, args=(project, job), disabled=jobs.is_running(project))


@contextmanager
def errors_shown(key: str = "", folder: Path | None = None) -> Iterator[None]:
    """Show a user's error in place of the rest of the block, and go on with the page. Use it outside any form."""
    try:
        yield
    except Stopped:  # no page can go on without the database
        raise
    except USER_ERRORS as error:
        show(message_of(error), "error", key=key, folder=folder)
