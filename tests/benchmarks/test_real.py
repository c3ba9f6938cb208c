import importlib
import subprocess
import sys
from types import SimpleNamespace

import pandas as pd
import pytest

from tests.samples import ROOT, SHARED, needs_real_data

BENCHMARKS = ROOT / "benchmarks"


@pytest.fixture
def real(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return importlib.import_module("real")


def test_every_script_imports():
    # In a process of its own, since the script dashboard.py has the name of a package.
    code = "import runpy, sys; sys.path.append(sys.argv[1]); [runpy.run_path(path) for path in sys.argv[2:]]"
    subprocess.run([sys.executable, "-c", code, BENCHMARKS, *BENCHMARKS.glob("*.py")], check=True, cwd=ROOT)


def test_every_set_has_a_row_and_no_two_rows_share_a_name(real):
    assert {row.set_name for row in real.ROWS} == set(real.SETS)
    names = [(row.set_name, row.name) for row in real.ROWS + real.SLOW_ROWS]
    assert len(set(names)) == len(names)


@needs_real_data
def test_every_folder_of_real_data_is_scored(real):
    paths = [source for each in real.SETS.values() for source in each.sources if isinstance(source, str)]
    scored = {path.split("/")[0] for path in paths} | {"bot-or-not", "README.md"}
    assert {path.name for path in (SHARED / "data").iterdir()} <= scored


def test_rows_are_chosen_by_set_and_by_word(real):
    chosen = real.choose(real.ROWS, ["ordinary", "ira"], ["rings"])
    assert [row.set_name for row in chosen] == ["ira", "ordinary-news", "ordinary-reddit", "ordinary-uk"]


def test_a_finished_row_is_kept_and_a_failed_one_is_tried_again(real, tmp_path):
    calls = []
    score = real.Score.share("Found", ["a", "x"], ["a", "b", "c", "d"], baseline=real.quoted("chance", 0.1))

    def works(workspace, name):
        calls.append("works")
        yield score

    def fails(workspace, name):
        calls.append("fails")
        yield score
        raise ValueError

    rows = [real.Row("ira", fails), real.Row("ira", works)]
    for _ in range(2):
        failed, kept = (each for _, each in real.measure(rows, SimpleNamespace(folder=tmp_path)))
        assert failed.value is None
        assert kept == score
    assert calls == ["fails", "works", "fails"]
    assert score.cells() == ["Found", "25.0 (1 of 4)", "10.0, chance (quoted)"]


def test_each_large_event_is_scored_by_its_best_story(real):
    events = pd.Series(["flood"] * 10 + ["fire"] * 10 + ["missed"] * 10 + ["too small"] * 2)
    stories = {1: [*range(10)], 2: [*range(10, 15), 30, 31], 3: [0, 15]}
    members = pd.DataFrame([(rank, post) for rank in stories for post in stories[rank]], columns=["rank", "post"])
    assert real.findings.mean_best_f1(events, members) == pytest.approx((1 + 2 * 5 / (7 + 10) + 0) / 3)


@needs_real_data
def test_a_set_of_tensors_is_scored_on_its_published_split(real, tmp_path):
    accuracy, f1 = real.models.published_tensors(
        real.Workspace(SHARED / "data", tmp_path), "cresci-15", "forest", seeds=1
    )
    assert f1.value > accuracy.value > 0.9 and accuracy.details["tested"] == 535
