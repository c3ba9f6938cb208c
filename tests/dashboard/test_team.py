"""Alice and Bob label at once, and need no terminal."""

import re
from dataclasses import replace

import pandas as pd
import pytest
from playwright.sync_api import expect

from analytics.training.predictions import publish
from analytics.training.record import Predictions
from cypher import labels
from cypher.labels import audits, tasks
from cypher.results import ledger
from ingest import loader
from tests.cards import CARD
from tests.dashboard.test_analysts_path import account_in_front, answer, rows_of
from tests.samples import user, write_lines


@pytest.fixture(scope="module")
def team(served, tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    loader.load(served.project, [write_lines(folder / "users", map(user, range(7001, 7013)))])
    for name in ("bot", "tone"):
        tasks.define(served.project, name, ["human", "bot"], "Who writes?")
    return served


def fill(tab, **fields):
    for label, text in fields.items():
        tab.main.get_by_label(label).first.fill(text)
    return tab


def view(tab, name, text):
    tab.main.get_by_role("tab", name=name).click()
    return tab.shows(text)


def test_two_people_set_a_rule_follow_each_other_settle_rename_and_delete(team, new_tab):
    project = team.project
    tasks.define(project, "age", ["yuong", "old"], "How old?")
    alice = new_tab().open("label?task=age&view=Rule", "Test questions").sign("Alice").shows("Test questions")
    fill(alice, **{"People who judge": "2"}).press("Save the rule").shows("asks for 2 votes")
    bob = new_tab().open("label?task=age", "Label: age").sign("Bob").shows("You are Bob").choose("How old?")
    assert labels.read(project, "age").rule.votes == 2

    view(alice, "Queue", "You are Alice")
    if account_in_front(alice) == account_in_front(bob):
        answer(alice, "s")
    shared = answer(alice, "1")
    bob.shows("1 yuong")
    answer(bob, "s")
    assert account_in_front(bob) == shared
    answer(bob, "2")
    assert bob.main.evaluate("main => getComputedStyle(main, '::before').display") == "none"  # the focus frame

    view(alice, "Disagreements", "1 to settle").shows(re.compile(r"Alice: yuong\s+Bob: old"))
    alice.press("old").shows("You settled").press("Undo").shows("1 to settle").press("yuong").shows("All are settled")
    assert (labels.read(project, "age").settled_by(shared), team.user_property("label_age")) == (
        "Alice",
        {shared: "yuong"},
    )

    fill(view(alice, "Edit task", "Delete the task"), **{"Class 1": "old"}).press("Save the task").shows("merge them")
    fill(alice, **{"Class 1": "young"}).press("Save the task").shows("You are Alice")
    assert "yuong" not in bob.shows("1 young").main.inner_text()
    assert {row["annotator"]: row["label"] for row in rows_of(bob.download("Download labels"))} == {
        "Alice": "young",
        "Bob": "old",
        "settled by Alice": "young",
    }

    bob.open(f"account?task=age&id={shared}", "Bob: old").main.get_by_role("button", name="young").click()
    bob.shows("Bob: young").page.reload()
    bob.shows("Label it, as Bob").press("Undo").shows("Bob: old")

    view(alice, "Rule", "0 test questions").main.get_by_role("textbox", name="Account").fill(shared)
    alice.main.get_by_role("combobox", name="Right answer").click()
    alice.page.get_by_role("option", name="old").click()
    alice.press("Add the question").shows("1 test question").choose("Show their answers")
    alice.press("Remove").shows("0 test questions")

    bob.open("label?task=age", "You are Bob")
    view(alice, "Edit task", "Earlier names").press("Delete").shows("Nothing was deleted")
    fill(alice, **{"Type the task's name": "age"}).press("Delete").shows("Label: bot")
    assert tasks.names(project) == ["bot", "tone"]
    bob.shows("which you were labelling, was deleted").page.keyboard.press("1")
    bob.press("Go on to the task bot").shows("You are Bob")
    assert labels.read(project, "bot").votes == {}


def test_an_audit_needs_no_model_and_a_weak_model_says_so(team, new_tab):
    project = team.project
    tab = new_tab().open("predictions?task=tone", "no predictions yet").sign("Carol").shows("Draw a new audit")
    fill(tab, **{"Accounts to draw": "11"}).press("Draw a new audit").shows("A random 11 of the 12")
    other = new_tab().open(
        tab.main.get_by_role("link", name="Label its sample").get_attribute("href")[1:], "Label: tone"
    )
    other.sign("Carol").shows("0 of 11 labelled").choose("Who writes?")
    answer(other, "s")
    labelled = answer(other, "1")
    assert labels.read(project, "tone", audits.listed(project)[0].id).agreed() == {labelled: "human"}
    tab.shows("because 1 account got no label")

    baselines = replace(CARD.baselines, stump=replace(CARD.baselines.stump, feature=None))
    card = replace(CARD, task="tone", baselines=baselines, matched_by=None, accuracy=0.5, accuracy_interval=[0.3, 0.7])
    result = Predictions(**vars(card), sources=ledger.sources(team, "data", "labels:tone"), folder="")
    publish(team, result, pd.DataFrame({"id": ["7001", "7002"], "prediction": ["human", "bot"], "confidence": 0.6}))
    tab.shows("is no better than always guessing the largest class")
    tab.main.get_by_role("combobox", name="Predicted as").click()
    tab.page.get_by_role("option", name="bot").click()
    tab.shows("Download 1 account").follow("@user7002", "Task: tone").page.go_back()
    tab.shows("Download 1 account").page.reload()
    assert [row["id"] for row in rows_of(tab.shows("Predictions: tone").download("Download 1 account"))] == ["7002"]
    view(tab, "How good is the model", "no feature tells the classes apart").shows("Do more labels help")
    expect(tab.page).to_have_url(re.compile("view=How"))
