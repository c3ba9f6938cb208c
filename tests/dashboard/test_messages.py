"""The dashboard words a message from its values, and never drops its remedy."""

import pytest
from streamlit.testing.v1 import AppTest

from cypher.errors import REFRESH, Message, Option, Remedy
from cypher.project import Project, database
from dashboard import jobs, wording
from ingest import uploads

SHOW = """
import streamlit as st
from dashboard import address, messages
address.read("Data")
if message := st.session_state.pop("message", None):
    messages.show(message)
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("FLOCKLENS_PROJECT", str(tmp_path))
    return Project(tmp_path)


def shown(message):
    page = AppTest.from_string(SHOW, default_timeout=60)
    page.session_state["message"] = message
    assert not page.run().exception
    return page


def html(page):
    return " ".join(each.proto.body for each in page.get("html"))


@pytest.mark.parametrize(
    ("option", "words"),
    [
        (Option("author", "ACCOUNT"), "“Author”"),
        (Option("encoding", "cp1252"), "“Encoding: cp1252”"),
        (Option("map", "id="), "“Post id: (no column)”"),
        (Option("map", "text=TEXT"), "“Text: TEXT”"),
        (Option("map", "label=COLUMN"), "“Label”"),
        (Option("map", "field=column"), "“Columns”"),
        (Option("top-k"), "--top-k"),
    ],
)
def test_an_option_is_named_by_its_box_if_it_has_one(option, words):
    assert wording.option(option) == words


def test_a_remedy_without_input_is_a_button_that_outlasts_its_message(project, monkeypatch):
    started = []
    monkeypatch.setattr(jobs, "start", lambda _, job: started.append(tuple(job.command)))
    shown(Message(("Out of date.",), REFRESH)).button[0].click().run()
    assert started == [REFRESH.command]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (("ingest", "load", "PATH"), 'href="/data?view=Add+files"'),
        (("ingest", "unload", "ab12"), 'href="/data?view=What+is+loaded"'),
        (("analytics", "train", "--task", "NAME"), 'href="/predictions"'),
        (("analytics", "predict", "<b> c"), "<code>analytics predict &#39;&lt;b&gt; c&#39;</code>"),
    ],
)
def test_any_other_remedy_is_a_link_or_a_command(project, command, expected):
    page = shown(Message(("A cause.",), Remedy(command, "to mend it")))
    assert expected in html(page)
    assert "to mend it." in html(page)
    assert not page.button


def test_a_damaged_database_keeps_its_remedy(project):
    for name in (database.FILE, database.SAFE_COPY):
        (project.path / name).write_bytes(b"damaged" * 1000)
    script = "from dashboard import app, messages\nwith messages.errors_shown():\n    app.main()"
    page = AppTest.from_string(script, default_timeout=60).run()
    assert "<code>cypher restore BACKUP</code>" in html(page)


def test_an_upload_goes_by_its_name_and_other_text_stays_as_it_is(project):
    upload = uploads.keep(project, "my--file.csv", b"")
    assert ">my--file.csv is `empty`.<" in html(shown(Message((f"{upload} is `empty`.",))))
    assert uploads.shown(project, upload) == "my--file.csv"
    assert uploads.shown(project, project.path / "a.csv") == str(project.path / "a.csv")
