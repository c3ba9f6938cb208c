"""From an empty project to a report, as an analyst would go."""

import csv
import re
import zipfile
from http.client import HTTPConnection
from urllib.parse import parse_qs, urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from analytics import audit
from analytics.clusters import find_clusters
from analytics.explore import palette
from analytics.training.predictions import train_on_graph
from analytics.training.record import Predictions
from cypher import labels
from cypher.labels import audits
from cypher.project import state
from cypher.results import ledger
from dashboard import jobs
from ingest import loader
from ingest.label_files import import_labels
from tests.samples import nodes

HOSTILE = "<img src=x onerror=alert(1)> {{ 7 * 7 }} ![x](y)"


@pytest.fixture
def graph(app, served):
    """The served project's graph, which is empty at the start of each test."""
    yield served
    jobs.stop(served.project)
    app[1].restore()


def load_with_labels(graph, collection, tmp_path, lines):
    loader.load(graph.project, [collection])
    (tmp_path / "some.csv").write_text("".join((collection / "bot.csv").read_text().splitlines(True)[:lines]))
    import_labels(graph.project, tmp_path / "some.csv", "bot", "analyst")


def account_in_front(tab):
    return re.search(r"Id\s+(\d+)", tab.page.locator(".st-key-account").inner_text())[1]


def answer(tab, key):
    """Press a key, and return the account that was in front."""
    expect(tab.page.get_by_role("button", name="Skip")).to_be_visible()  # a key works once its button is drawn
    account = account_in_front(tab)
    tab.page.keyboard.press(key)
    expect(tab.page.locator(".st-key-account")).not_to_contain_text(account)
    tab.shows("Newest tweets")
    return account


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_an_empty_project_says_how_to_begin_and_shows_a_load_by_itself(graph, new_tab, collection):
    tab = new_tab().open("", "Add your files")
    for page, text in (
        ("Clusters", "no clusters yet"),
        ("Account", "No accounts"),
        ("Rings", "Nothing has been tested"),
        ("Predictions", "no predictions"),
        ("Overview", "is empty"),
    ):
        tab.follow(page, text)
    loader.load(graph.project, [collection])
    tab.shows("4,000").shows("Find the groups")


def test_the_app_answers_on_loopback_and_to_its_own_host_only(address):
    listening = [each.laddr for each in psutil.Process(address.pid).net_connections() if each.status == "LISTEN"]
    assert listening == [("127.0.0.1", urlsplit(address).port)]
    for path in ("/", "/_stcore/health", "/media/x.csv"):
        connection = HTTPConnection(*listening[0])
        connection.request("GET", path, headers={"Host": "another.example"})
        assert connection.getresponse().status == 400


def test_two_tabs_label_a_new_task_before_any_model(graph, new_tab, small_collection):
    loader.load(graph.project, [small_collection])
    first = new_tab().open("label", "Begin with a task").sign("one")
    for field, text in (("Name", "Tone"), ("Question", "Is it polite?"), ("Classes, one a line", "Polite\n=rude")):
        first.main.get_by_label(field, exact=True).fill(text)
    first.press("Save the task").shows("Is it polite?")
    second = new_tab().open("label", "You are one").sign("two").shows("You are two")

    expected = {}
    for tab, key, who, label in (
        (first, "1", "one", "polite"),
        (second, "2", "two", "=rude"),
        (first, "u", "one", "unsure"),
    ):
        expected.setdefault(answer(tab, key), {})[who] = label
        assert labels.read(graph.project, "tone").votes == expected
    skipped, mistaken = answer(first, "s"), answer(first, "2")
    answer(first, "z")
    assert account_in_front(first) == mistaken
    answer(first, "z")
    assert account_in_front(first) == skipped
    assert labels.read(graph.project, "tone").votes == expected
    assert graph.user_property("label_tone") == labels.read(graph.project, "tone").agreed()

    first.page.reload()
    first.shows("You are one")
    import_labels(graph.project, first.download("Download labels"), "copy")
    assert labels.read(graph.project, "copy").votes == expected


def test_map_account_label_retrain_and_see_the_change(graph, new_tab, collection, tmp_path):
    load_with_labels(graph, collection, tmp_path, 150)
    old = train_on_graph(graph, "bot").id
    tab = new_tab().open("", "Not made yet").sign("analyst")

    tab.follow("Clusters", "no clusters yet").press("Find clusters").shows("largest first")
    tab.click_on_the_map("#1c2830")
    tab.shows("Most tied members")
    assert re.search(r"clusters\?cluster=\d+&task=bot$", tab.page.url)
    tab.follow("All clusters", "largest first").choose("Label").shows("No label")
    tab.click_on_the_map(palette.of_classes("bot", ["human", "bot"])["human"])
    tab.shows(f"These explain model {old}")
    (account,) = parse_qs(urlsplit(tab.page.url).query)["id"]
    assert nodes(graph, "User")[account]["label_bot"] == "human"

    tab.main.get_by_role("button", name="bot", exact=True).click()
    tab.shows("analyst: bot").shows("The predictions for bot are out of date, since the labels changed")
    tab.press("Update")
    expect(tab.sidebar).to_contain_text("Updating the predictions for bot")
    tab.page.reload()
    expect(tab.sidebar).to_contain_text("Updating the predictions for bot: done")
    new = ledger.stored(graph.project, Predictions, "bot").id
    assert new != old
    assert "out of date" not in tab.shows(f"These explain model {new}").main.inner_text()

    tab.follow("Predictions", "Download 300 accounts").choose("Disagreements").shows("second look")
    users = nodes(graph, "User")
    disagreeing = {id for id, user in users.items() if user.get("label_bot", user["pred_bot"]) != user["pred_bot"]}
    assert {row["id"] for row in rows_of(tab.download("Download"))} == disagreeing


def test_an_audits_queue_hides_scores_and_trains_nothing(graph, new_tab, small_collection, tmp_path):
    load_with_labels(graph, small_collection, tmp_path, 30)
    train_on_graph(graph, "bot")
    find_clusters(graph)
    tab = new_tab().open("label?task=bot", "your name").sign("analyst").shows("The model says")
    skipped, in_front = answer(tab, "s"), account_in_front(tab)
    others = sorted(set(nodes(graph, "User")) - {skipped, in_front})
    details = audits.Draw(population=len(others) + 2, cluster=None, seed=0, model=None)
    drawn = audits.add(graph.project, "bot", 10, details, [(id, None) for id in (skipped, in_front, *others)])
    expect(tab.page.locator(".st-key-account")).not_to_contain_text(in_front)
    tab.shows("Skipped").press("Undo")
    expect(tab.main).not_to_contain_text("Skipped")
    tab.shows("The model says")
    assert account_in_front(tab) not in audits.sample(graph.project, drawn)

    tab.open(f"label?task=bot&audit={drawn.id}", "0 of 10 labelled")
    assert not re.search(r"model|Cluster|\d%", tab.page.locator(".st-key-account").inner_text())
    revision = state.LABELS_REVISION.get(graph.project, "bot")
    answer(tab, "2")
    assert audit.report(graph.project, drawn)["labelled"] == 1
    assert state.LABELS_REVISION.get(graph.project, "bot") == revision
    tab.follow("Predictions", "Download").choose("Audits").shows("1 labelled")


def test_a_link_replaces_an_earlier_search(graph, new_tab, small_collection):
    loader.load(graph.project, [small_collection])
    tab = new_tab().open("posts?words=nosuchword", "No post matches").follow("Overview", "Next step")
    tab.main.get_by_role("link", name=re.compile("^#")).first.click()
    tab.shows("Who posted most")


def test_rings_and_the_report_start_from_the_app(graph, new_tab, collection, tmp_path):
    load_with_labels(graph, collection, tmp_path, 150)
    tab = new_tab().open("rings", "Nothing has been tested").press("Find rings").shows("Most involved")
    tab.follow(re.compile(r"^Ring\s\d"), "Joint actions over time").shows(re.compile(r"\+\d+ s"))
    new_tab().open(tab.page.url.removeprefix(tab.address + "/"), "The strongest pairs")
    tab.follow("Overview", "What was found").follow("Edit and write the report", "The first page")
    note = tab.main.get_by_role("textbox", name="Your note on the rings")
    note.fill(HOSTILE)
    note.blur()
    expect(tab.page.frame_locator("iframe").locator("#brief-rings .note")).to_have_text(HOSTILE)
    for kind in ("pseudonymised", "named"):
        tab.press(f"Write the {kind} report").shows(f"Download the {kind} report")
    tab.follow("Rings", "Most involved").follow("Report", "The first page")
    for kind in ("pseudonymised", "named"):
        with tab.page.expect_download() as download:
            tab.press(f"Download the {kind} report")
        assert download.value.suggested_filename == f"flocklens-{kind}-report.zip"
        page = zipfile.ZipFile(download.value.path()).read("report.html").decode()
        assert f"({kind} report)</title>" in page and ('class="note"' in page) == (kind == "named")
    audit.draw(graph, "bot", 10)
    tab.shows("The project has changed since the named report")
    assert jobs.latest(graph.project).state == "done" and not tab.dialogs
