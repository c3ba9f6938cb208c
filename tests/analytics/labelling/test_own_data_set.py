"""Choosing accounts, and labelling them with several people."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics import labelling, lists
from analytics.dataset.export import ExportOptions, export
from analytics.labelling import agreement, selection
from analytics.labelling.selection import Sampling
from analytics.scope import choose
from cypher import labels
from cypher.errors import FlocklensError
from ingest import loader
from ingest.label_files import import_labels
from tests.samples import command, tweet, user, write_lines


@pytest.fixture
def chain(graph, tmp_path):
    """1 to 6 follow each other in a row, and 2 is on the topic. 7 has followers elsewhere, and 8 has none."""
    people = {n: user(n, followers_count=int(n == 7), friends_count=0) for n in range(1, 9)}
    posts = [
        tweet(n, people[n], "On NUCLEAR power" if n == 2 else "lunch #food" if n == 6 else "lunch") for n in people
    ]
    (tmp_path / "follows.csv").write_text("follower,followee\n" + "".join(f"{n},{n + 1}\n" for n in range(1, 6)))
    loader.load(graph.project, [write_lines(tmp_path / "posts", posts), tmp_path / "follows.csv"])
    return graph


def test_cleaning_counts_each_rule_and_its_list_limits_the_export_and_the_queue(chain, tmp_path):
    out = tmp_path / "list.csv"
    found = json.loads(command("analytics", "select", out, "--keyword", "Nucléar -lunch", "--json").stdout)
    assert found["dropped"] == {"without followers or friends": 1, "unrelated to the topic": 4}
    assert lists.read(out).index.tolist() == ["1", "2", "3"]
    export(chain, tmp_path / "export", ExportOptions.of("none", scope=choose(chain, out)))
    assert pd.read_parquet(tmp_path / "export" / "users.parquet")["id"].tolist() == ["1", "2", "3"]
    assert set(labelling.queue(chain, "bot", "a", among=lists.read(out).index)) == {"1", "2", "3"}
    with pytest.raises(FlocklensError, match="is there already"):
        selection.select(chain, tmp_path / "follows.csv")


def test_sampling_records_depth_and_domain(chain, tmp_path):
    selection.select(chain, tmp_path / "list.csv", Sampling({"@user1": "politics"}, {"#Food": "food"}, depth=3))
    found = lists.read(tmp_path / "list.csv")
    assert found["depth"].tolist() == list("012210")
    assert found["domain"].tolist() == ["politics"] * 2 + ["food,politics"] * 2 + ["food"] * 2


@given(st.sampled_from(selection.STRATEGIES), st.integers(0, 30), st.integers(1, 12), st.integers(0, 9))
def test_a_strategy_takes_distinct_neighbours_and_a_seed_repeats_it(strategy, size, count, seed):
    traits, how = np.arange(31.0)[:, None], Sampling(neighbours=count, strategy=strategy)
    first, second = (selection.choose(30, np.arange(size), traits, how, np.random.default_rng(seed)) for _ in "12")
    assert first == second
    assert len(first) == len(set(first) & set(range(size))) == min(size, count)
    if strategy == "distribution" and size > count >= 3:
        assert {0, size - 1} < set(first)


def test_kappa_of_the_worked_example_in_wikipedias_article():
    counts = [
        *([0, 0, 0, 0, 14], [0, 2, 6, 4, 2], [0, 0, 3, 5, 6], [0, 3, 9, 2, 0], [2, 2, 8, 1, 1]),
        *([7, 7, 0, 0, 0], [3, 2, 6, 3, 0], [2, 5, 3, 2, 2], [6, 5, 2, 1, 0], [0, 2, 2, 3, 7]),
    ]
    assert agreement.fleiss_kappa(dict(enumerate(row)) for row in counts) == pytest.approx(0.210, abs=5e-4)
    assert agreement.fleiss_kappa([{"bot": 3}, {"human": 1}]) is None


def test_k_of_n_and_test_questions(chain, tmp_path):
    votes = {"1": "bbb", "2": "bbh", "3": "hb", "4": "hhb"}
    rows = [
        f"{id},{'bot' if vote == 'b' else 'human'},{who}"
        for id, said in votes.items()
        for who, vote in zip("abc", said, strict=False)
    ]
    (tmp_path / "votes.csv").write_text("\n".join(["user_id,label,annotator", *rows]))
    (tmp_path / "key.csv").write_text("user_id,label\n4,human\n5,bot\n")
    import_labels(chain.project, tmp_path / "votes.csv", "bot")
    with pytest.raises(FlocklensError, match="test question"):
        agreement.set_rule(chain, "bot", threshold=0.8)
    command("ingest", "labels", tmp_path / "key.csv", "--task", "bot", "--test-questions")
    assert chain.user_property("label_bot") == {"1": "bot", "2": "bot", "4": "human"}
    assert {"3", "4", "5"} == {id for id, why in labelling.queue(chain, "bot", "d").items() if why == labelling.BEGUN}

    found = json.loads(command("analytics", "agreement", "--task", "bot", "--agree", 3, "--json").stdout)
    assert (found["agreed"], found["undecided"], chain.user_property("label_bot")) == (1, 3, {"1": "bot"})
    assert [(each["agreement"], each["accuracy"]) for each in found["annotators"].values()] == [
        (4 / 7, 1),
        (4 / 7, 1),
        (2 / 6, 0),
    ]
    assert "2" in labelling.queue(chain, "bot", "d")

    assert "left out" in command("analytics", "agreement", "--task", "bot", "--agree", 2, "--threshold", 0.8).stdout
    assert labels.read(chain.project, "bot").cast("2") == {"a": "bot", "b": "bot"}
    assert chain.user_property("label_bot") == {"1": "bot", "2": "bot", "4": "human"}
