"""From an empty project to a downloaded briefing, with no terminal."""

import re
import socket
import webbrowser
import zipfile
from pathlib import Path
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

from cypher.project import Project
from cypher.results import ledger
from dashboard import jobs, opening
from ingest import sample, uploads
from tests.samples import command, nodes, tweet, write_lines

HOSTILE = "![x](http://127.0.0.1:1/x.png) <img src=x onerror=alert(1)>"
# No name tells what a column is, and nobody is tied to anybody, so there are no clusters.
MESSY = (
    "Spalte A;Spalte B;Spalte C;Spalte D\n"
    + "".join(
        f"zebra{n % 6};Ort{n % 2};{HOSTILE if n == 1 else f'Beitrag Nummer {n} zum Damm'};2024-03-{n + 1:02} 10:00\n"
        for n in range(24)
    )
    + "zebra1;Ort1;zu viele;2024-03-28 10:00;Zellen\n"
)


@pytest.fixture(scope="module")
def graph(served):
    return served


def upload(tab, name, text):
    tab.main.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    )


def pick(tab, label, option):
    box = tab.main.get_by_role("combobox", name=re.compile(f"{label}$"))
    box.click()
    box.fill(option)  # which opens the list again, if the click's scrolling has closed it
    tab.page.get_by_role("option", name=option).click()


def test_from_an_empty_project_to_a_briefing(new_tab, graph, monkeypatch, tmp_path):
    project = graph.project
    tab = new_tab().open("data", "Load the synthetic sample")
    monkeypatch.setattr(sample, "USERS", 5)
    monkeypatch.setattr(sample, "TWEETS", 10)
    command("ingest", "sample")
    tab.shows("holds the synthetic sample")

    # Two files have columns of the same names, whose examples differ.
    for name in "ab":
        rows = (f"{name}{n % 6},town{n % 2},Post {n} of file {name},2024-03-{n + 1:02} 10:00\n" for n in range(24))
        uploads.keep(project, f"{name}.csv", (f"user,place_{name},text,date\n" + "".join(rows)).encode())
    pick(tab.open("data", "of file a"), "File", "b.csv")
    pick(tab.shows("of file b"), "Handle", "place_b")
    expect(tab.shows("24 posts by 2 authors").main.get_by_role("button", name="and load")).to_be_visible()
    tab.press("Discard").shows("told apart by content")

    upload(tab, "<b>`posts`.csv", MESSY)
    tab.shows("How it is read")
    assert "sample" in command("ingest", "load", *uploads.waiting(project), check=False).stderr
    pick(tab, "Handle", "Spalte B")
    tab.shows("24 posts by 2 authors")
    pick(tab, "Handle", "Spalte A")
    tab.shows("24 posts by 6 authors").shows(HOSTILE).shows("1 record can't be read")
    with project.lock():  # which the job waits for
        tab.press("Remove the sample, and load").shows("back by itself")
        tab.open("overview", "back by itself").open("data?view=What+is+loaded", "back by itself")
    tab.shows("_b__posts_.csv")
    assert "SYNTHETIC" not in tab.main.inner_text()
    assert (len(nodes(graph, "User")), uploads.waiting(project)) == (6, [])
    assert "zu viele" in tab.download("Download the rejected records").read_text(encoding="utf-8")

    tab.choose("Import labels").shows("Upload labels")
    upload(tab, "labels.csv", "screen_name,Urteil\nzebra1,bot\nzebra2,human\n")
    tab.main.get_by_role("textbox", name="Task").fill("bot")
    tab.main.get_by_role("button", name="Import", exact=True).click()
    tab.shows("labels.csv needs a header")
    assert "--" not in tab.main.inner_text()
    pick(tab, "Label", "Urteil")
    tab.main.get_by_role("button", name="Import", exact=True).click()
    tab.shows("Labels for bot: 2 added")

    uploads.keep(project, "waiting.csv", MESSY.encode())
    tab.choose("Forget accounts").shows("Ids or handles")
    tab.main.get_by_role("textbox", name="Ids or handles").fill("https://x.com/zebra3")
    tab.press("Show what would be erased").shows("This erases 1 account, 4 posts").press("Yes, erase")
    expect(tab.sidebar).to_contain_text("Erasing: done")
    expect(tab.main.get_by_role("radio", name="Forget accounts")).to_be_checked()
    assert not [path for path in project.path.rglob("*") if path.is_file() and b"zebra3" in path.read_bytes()]

    tab.shows("Ids or handles").press("Run everything")
    expect(tab.sidebar).to_contain_text("Running everything: done")
    tab.shows(re.compile(r"Too little data\s*clusters"))
    with zipfile.ZipFile(tab.shows("Download the named").download("Download the named report")) as report:
        assert b"20 posts" in report.read("report.html")
    tab.follow("Overview", re.compile(r"Too little data\s*clusters"))
    expect(tab.main.get_by_role("link", name="Edit and write the report")).to_be_visible()
    expect(tab.main.get_by_role("button", name=re.compile("everything|Update"))).to_have_count(0)
    command("ingest", "load", write_lines(tmp_path / "more.jsonl", [tweet(1, 1)]))
    tab.shows(re.compile(r"Out of date\s*relations, topics, stories, (drivers, )?signs, rings"))
    expect(tab.main.get_by_role("button", name=re.compile("everything|Update"))).to_have_count(1)
    tab.press("Bring everything up to date")
    expect(tab.sidebar).to_contain_text("up to date: partly done")  # new posts might have made clusters
    assert not ledger.warnings(graph)

    tab.follow("Rings", "Find rings again").press("Find rings again")
    with project.lock():
        tab.page.get_by_role("spinbutton").fill("300")
        tab.press("Find with this")  # with no Enter between
        expect(tab.sidebar).to_contain_text("Finding rings")
        assert "--window=300" in jobs.latest(project).command
        tab.sidebar.get_by_role("button", name="Stop").click()
        expect(tab.sidebar.locator(".notice.warning")).to_contain_text("stopped")
    assert not tab.dialogs
    assert all(url.startswith((tab.address, "blob:", "data:")) for url in tab.requests)


def test_the_browser_is_given_a_private_file_and_no_token(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", lambda url, new: opened.append(url))
    with socket.create_server(("127.0.0.1", 0)) as served:
        port = served.getsockname()[1]
        opening.open_when_served(Project(tmp_path), port, "secret").join()
    page = Path(url2pathname(opened[0].removeprefix("file://")))
    assert "secret" not in opened[0]
    assert f"http://127.0.0.1:{port}/?token=secret" in page.read_text()
    assert page.stat().st_mode & 0o077 == 0
