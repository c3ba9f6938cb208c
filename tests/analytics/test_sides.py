"""Sides from seed terms, on made-up accounts."""

import json

import pandas as pd
import pytest

from analytics import audit
from analytics.refresh import refresh
from analytics.sides import examples, find_sides, terms
from analytics.sides.negation import stance_in
from analytics.sides.record import Sides
from analytics.sides.seeds import read_seeds
from analytics.snapshot import Snapshot
from analytics.training.predictions import explain_on_graph, predict_on_graph, train_on_graph
from analytics.training.record import Predictions
from cypher import labels
from cypher.errors import FlocklensError, TooLittleData
from cypher.graph import accounts
from cypher.labels import tasks, voting
from cypher.labels.votes import Annotation, Labels
from cypher.query.words import Phrase
from cypher.results import ledger
from cypher.results.records import Settings
from cypher.serialise import from_json
from ingest import loader
from ingest.label_files import import_labels
from tests.samples import command, report_section, tweet, user, write_lines


def test_a_term_has_one_spelling():
    given = {"Pro": ["#Straße", "https://www.Dam.example/"], "pro ": "#STRASSE", "con": ["@Some_One", "Bio: No  Dam"]}
    assert read_seeds("dam", given) == {"pro": ["#strasse", "dam.example"], "con": ["@some_one", "bio:no dam"]}


@pytest.mark.parametrize(
    ("task", "seeds", "error"),
    [
        ("dam", {"a": ["#x"]}, "2 to 9 sides"),
        ("dam", {"a": ["#x"], "b": ["#X"]}, "both a and b"),
        ("dam", {"a": ["#x"], "b": []}, "no seed term"),
        ("dam", {"a": ["#x"], "b": ["word"]}, "is not a seed term"),
        ("dam", {"a": ["#x"], "b": ["#y,#z"]}, "is not a seed term"),
        ("dam", {"a": ["#x"], "b": ["dam.example/page"]}, "is a page"),
        ("dam", {"a": ["#x"], "unsure": ["#y"]}, "can't name a side"),
        ("dam", {"a": ["#x"], "undecided": ["#y"]}, "can't name a side"),
        ("stance", {"a": ["#x"], "against": ["#y"]}, "has the classes"),
    ],
)
def test_bad_seeds_are_refused(task, seeds, error):
    with pytest.raises(FlocklensError, match=error):
        read_seeds(task, seeds)


def test_sites_match_with_their_subdomains_and_bios_by_whole_words(tmp_path):
    bios = ["Für ÖKO.", "ökonom", "🌊x 反对水坝", None]
    pd.DataFrame({"id": list("abcd"), "description": bios}).to_parquet(tmp_path / "accounts")
    pd.DataFrame({"id": list("abcd")}).to_parquet(tmp_path / "rows")
    domains = ["dam.example", "give.dam.example", "nodam.example", "dam.example.org"]
    pd.DataFrame({"account": range(4), "kind": "link", "item": "", "domain": domains}).to_parquet(tmp_path / "uses")
    expected = {"dam.example": [1, 1, 0, 0], "bio:öko": [1, 0, 0, 0], "bio:🌊": [0, 0, 1, 0], "bio:水坝": [0, 0, 1, 0]}
    expected |= {"bio:fur oko": [1, 0, 0, 0], "bio:oko fur": [0, 0, 0, 0]}
    expected["bio:.*"] = [0, 0, 0, 0]
    assert {term: terms.uses(Snapshot(tmp_path, Settings()), term).tolist() for term in expected} == expected


def test_a_bio_that_opposes_a_word_does_not_match_it():
    expected = dict.fromkeys(["UKIP member", "No nonsense. #UKIP", "anti-EU, UKIP", "Pianoex UKIP"], 1)
    expected |= dict.fromkeys(["Anti-UKIP", "I hate the #UKIP", "UKIP hater", "ex-UKIP", "Gegen UKIP"], -1)
    expected["ukipper"] = 0
    assert {bio: stance_in(Phrase("ukip"), bio) for bio in expected} == expected


def test_sides_of_an_earlier_format_open_and_claim_no_check():
    side = {"seeds": [{"term": "#x", "accounts": 5}], "seeded": 5, "labelled": 0, "accounts": 9, "typical": []}
    stored = {"task": "dam", "model": "m", "sides": [side | {"name": name} for name in "ab"], "mixed": 0, "unknown": 2}
    found = from_json(Sides, stored)
    assert (found.sizes, found.undecided, found.excluded) == ({"a": 9, "b": 9, "undecided": 2}, None, [])


def test_people_outrank_seeds_and_an_account_that_uses_both_sides_terms_is_no_example():
    uses = pd.DataFrame([(1, 0)] * 7 + [(0, 1)] * 5 + [(2, 1), (3, 1), (0, 0)], columns=["a", "b"]).rename(index=str)
    people = Labels()
    people.add([Annotation("0", "x", "b"), Annotation("1", "x", "unsure"), Annotation("14", "x", "rare")])
    found = examples.choose("dam", uses, people)
    assert found.task.y.tolist() == [1, -1, *[0] * 5, *[1] * 5, -1, 0, -1]
    assert (found.seeded, found.labelled, found.mixed) == ({"a": 6, "b": 5}, {"b": 1, "rare": 1}, 1)
    with pytest.raises(TooLittleData, match="Side b has too few accounts to learn from: 4, of 6"):
        examples.choose("dam", uses.drop("7"), Labels())


def test_a_more_popular_term_gives_its_side_no_more_examples():
    uses = pd.DataFrame([(1, 0)] * 50 + [(0, 1)] * 6, columns=["a", "b"]).rename(index=str)
    people = Labels()
    people.add([Annotation("3", "x", "a")])
    y = examples.choose("dam", uses, people).task.y
    assert ((y == 0).sum(), (y == 1).sum(), y[3]) == (6, 6, 0)


def test_sides_need_no_labels_claim_no_accuracy_and_are_made_again_without_the_forgotten(graph, tmp_path):
    project, words = graph.project, ("build jobs power growth", "stop flood fish habitat")
    truth = {str(9100 + n): ("pro", "con")[n % 2] for n in range(32)}
    posts = [tweet(n, 9100 + n, words[n % 2] + (" #build", " #stop")[n % 2] * (n < 20)) for n in range(32)]
    for n, handle in ((0, "DamFriend"), (1, "RiverFriend")):
        posts.append(tweet(100 + n, 9130 + n, "RT", retweeted_status=tweet(200 + n, user(9200 + n, handle), words[n])))
    for n in range(160):
        day = f"2024-03-0{1 + n // 32}T10:00:00Z"
        posts.append(tweet(1000 + n, 9100 + n % 32, words[n % 2] + (" #jobs", " #fish")[n % 2], created_at=day))
    # A reporter has one side's words for one evening, and the others say little or are excluded.
    posts += [tweet(300 + n, 9300, words[0]) for n in range(6)] + [tweet(310, 9301, "hello")]
    posts += [tweet(320 + n, 9302, f"{words[0]} #build #jobs #satire") for n in range(6)]
    undecided = {"9200", "9201", "9300", "9301", "9302"}
    loader.load(project, [write_lines(tmp_path / "posts", posts)])
    with pytest.raises(FlocklensError, match="No collected account uses #nobody"):
        find_sides(graph, "dam", {"pro": ["#build"], "con": ["#stop", "#nobody"]})

    seeds = ["pro=#Build", "con=#stop", "pro=@damfriend", "con=@riverfriend"]
    line = ["analytics", "sides", "--task", "dam", "--json", "--exclude", "#satire", "--seed", *seeds]
    matches = json.loads(command(*line, "--preview").stdout)["terms"]
    assert [each["seed"]["accounts"] for each in matches] == [11, 1, 10, 1, 1]
    assert all("#build" in each["text"] for each in matches[0]["sample"]) and not graph.user_property("pred_dam")
    said = command(*line).stdout
    assert graph.user_property("pred_dam") == truth and set(graph.user_property("undecided_dam")) == undecided
    assert accounts.tally(graph, "pred_dam") == {"pro": 16, "con": 16, "undecided": json.loads(said)["undecided"]}
    predict_on_graph(graph, project.model_folder("dam"))
    assert graph.user_property("pred_dam") == truth and set(graph.user_property("undecided_dam")) == undecided
    with pytest.raises(FlocklensError, match="undecided"):
        explain_on_graph(graph, "dam", "9300")
    assert [(side["name"], side["seeded"]) for side in json.loads(said)["sides"]] == [("pro", 11), ("con", 11)]
    assert tasks.read(project, "dam").classes == ["con", "pro"]
    assert not labels.labelled_tasks(project) and not graph.user_property("label_dam")
    stored = json.dumps(ledger.read(graph, Predictions, "dam").as_json())
    assert "accuracy" not in said + stored + (project.path / "models/dam/model.json").read_text()
    assert explain_on_graph(graph, "dam", "9124").neighbours == []
    with pytest.raises(FlocklensError, match="no labels to train on"):
        train_on_graph(graph, "dam")

    voting.cast(graph, "dam", "9100", "someone", "con")
    drawn = audit.draw(graph, "dam", 37, seed=0)
    pd.DataFrame({"user_id": list(truth), "label": truth.values()})[1:].to_csv(tmp_path / "sheet.csv", index=False)
    import_labels(project, tmp_path / "sheet.csv", "dam")
    assert audit.assess(project, drawn).accuracy.share == 1

    command("ingest", "forget", "@RiverFriend", "9124", "--yes")
    files = (path for path in project.path.rglob("*") if path.is_file())
    assert not [path for path in files if b"riverfriend" in path.read_bytes().lower()]
    assert not any(change.failed or change.removed for change in refresh(graph, "predictions:dam"))
    result = ledger.read(graph, Predictions, "dam")
    assert [[seed.term for seed in side.seeds] for side in result.sides.sides] == [["#build", "@DamFriend"], ["#stop"]]
    assert not result.out_of_date and graph.user_property("pred_dam")["9100"] == "con"

    assert [seed.term for seed in result.sides.excluded] == ["#satire"] and "9302" not in graph.user_property(
        "pred_dam"
    )

    section = report_section(graph, Sides)
    assert "@DamFriend" in section and "No audit" in section
    ledger.withdraw(graph, ledger.read(graph, Predictions, "dam"))
    assert not accounts.tally(graph, "pred_dam")
