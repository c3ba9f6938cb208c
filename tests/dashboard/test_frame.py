"""What all pages share: the address, the annotator's name, downloads and errors."""

import csv
import io
import re

import openpyxl
import pytest
from playwright.sync_api import expect

from analytics.clusters import find_clusters
from analytics.stories import find_stories
from cypher import labels
from cypher.labels import tasks
from cypher.output import workbook
from dashboard import jobs
from ingest import loader

LONG_ID = "1315683421234567891"
# Of quagga's three posts, only one was collected.
POSTS = f"""id,user_id,screen_name,created_at,text,reply_id,reply_user_id
1,{LONG_ID},quagga,2024-03-01 10:00,one,,
2,7,quagga_fan,2024-03-01 11:00,two,8,{LONG_ID}
3,7,quagga_fan,2024-03-01 12:00,three,9,{LONG_ID}
"""


@pytest.fixture(scope="module")
def graph(served, small_collection, tmp_path_factory):
    (posts := tmp_path_factory.mktemp("posts") / "posts.csv").write_text(POSTS)
    loader.load(served.project, [small_collection, posts])
    for task in ("age", "tone"):
        tasks.define(served.project, task, ["high", "low"], "Which?")
    find_clusters(served)
    find_stories(served)
    return served


def box(tab, name):
    return tab.main.get_by_role("textbox", name=name)


def test_reload_back_and_forward_give_what_the_address_says(graph, new_tab):
    tab = new_tab().open("stories?task=tone&from=2024-02-02&to=2024-02-01", "“From” must not come after “To”")
    tab.follow("Stories", "First here")
    expect(tab.main).not_to_contain_text("must not")
    box(tab, "Words").fill("nosuchword")
    box(tab, "Words").press("Enter")
    tab.shows("No story matches").follow("Clusters", "largest first").choose("Label").shows("No label")
    tab.click_on_the_map("#1c2830")
    tab.shows("Most tied members")
    assert re.search(r"/clusters\?cluster=\d+&colour=Label&task=tone$", tab.page.url)
    for link in tab.page.locator("a.inner, [data-testid=stPageLink] a").evaluate_all("all => all.map(a => a.href)"):
        assert "task=tone" in link

    tab.page.go_back()
    tab.shows("largest first").shows("No label")
    tab.page.go_back()
    expect(tab.main.get_by_role("radio", name="Cluster")).to_be_checked()
    for step, words, text in (
        (tab.page.go_back, "nosuchword", "No story matches"),
        (tab.page.go_back, "", "First here"),
        (tab.page.go_forward, "nosuchword", "No story matches"),
        (tab.page.reload, "nosuchword", "No story matches"),
    ):
        step()
        expect(box(tab.shows(text), "Words")).to_have_value(words)
    tab.follow("Studies", "Studies: tone")


def test_a_tab_keeps_its_name_and_a_new_one_takes_nobody_elses(graph, new_tab):
    page = f"account?id={LONG_ID}&task=age"
    bob = new_tab().open(f"{page}&annotator=mallory", "write your name").sign("Bob").shows("as Bob")
    alice = new_tab().open(page, "as Bob").sign("Alice").shows("as Alice").press("high").shows("Alice: high")
    bob.open(page, "as Bob").press("low").shows("Bob: low")
    assert labels.read(graph.project, "age").votes == {LONG_ID: {"Alice": "high", "Bob": "low"}}
    third = new_tab().open(page, "write your name")
    assert not third.main.get_by_role("button", name="high").count()

    # A click that fails left only its error on the screen.
    alice.follow("Label", "You are Alice").press("high").shows("Saved")
    with graph.project.database() as db:
        db.execute("UPDATE label_imports SET source = 'a file'")  # whose labels can't be undone
    alice.press("Undo").shows("That was not done").shows("You are Alice")

    # A key press after a click on the page drew a frame across it.
    alice.main.get_by_role("heading", name="Label").click()
    alice.page.keyboard.press("x")
    assert alice.main.evaluate("main => getComputedStyle(main, '::before').display") == "none"


def test_a_search_lists_all_matches_downloads_arrive_and_jobs_take_what_was_typed(graph, new_tab):
    tab = new_tab().open("account?search=QUAGGA", "2 accounts found")
    link = tab.main.get_by_role("button", name="Download").get_attribute("href")
    with tab.download("For Excel").open("rb") as file:
        assert [row[0] for row in openpyxl.load_workbook(file).active.values] == ["id", LONG_ID, "7"]
    tab.follow("@quagga", "Posting rhythm").shows(re.compile(r"Tweets collected\s*1\s*Known through others\s*2 tweets"))
    tab.follow("Rings", "Nothing has been tested")
    # Two runs have ended, after which Streamlit's own downloads are gone.
    assert LONG_ID in next(csv.DictReader(io.StringIO(tab.page.request.get(tab.address + link).text()))).values()

    tab.press("Choose the window").page.get_by_role("spinbutton").press_sequentially("300")
    tab.press("Find with this")
    expect(tab.sidebar).to_contain_text("Finding rings")
    assert "--window=300" in jobs.latest(graph.project).command
    jobs.stop(graph.project)


def test_a_workbook_keeps_ids_and_text_and_goes_on_in_another_sheet(monkeypatch):
    monkeypatch.setattr(workbook, "ROWS_PER_SHEET", 2)
    texts = ["=1+1", "{=1+1}", "<r><t>x</t></is><f>1+1</f><is><t></r>", "007"]
    rows = [texts, [int(LONG_ID), 12, 0.5, True], ["a\x01", None, ["b"], "c" * 40_000]]
    first, second = openpyxl.load_workbook(io.BytesIO(workbook.as_workbook({"posts": ("abcd", rows)})))
    assert list(first.values) == [tuple("abcd"), tuple(texts), (LONG_ID, 12, 0.5, True)]
    assert {cell.data_type for cell in first[2]} == {"s"}
    assert list(second.values) == [tuple("abcd"), ("a_x0001_", None, '["b"]', "c" * 32_767)]
