import json

import pytest

from analytics.dataset import read_export
from tests.samples import command


def benchmarked(*line):
    done = command("analytics", "benchmark", *line, "--task", "bot", "--seeds", 1, "--json")
    return {result["model"]: result for result in json.loads(done.stdout)}


def test_files_of_scores_that_have_the_same_name_are_all_compared(exports, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = read_export(exports / "profiles")
    for folder, scores in (("a", data.task("bot").y), ("b", 1 - data.task("bot").y)):
        (tmp_path / folder).mkdir()
        rows = "".join(f"{id},{score}\n" for id, score in zip(data.ids, scores, strict=True))
        (tmp_path / folder / "s.csv").write_text(f"user_id,score\n{rows}")
    found = benchmarked(data.folder, "--model", "tree", "--scores", "a/s.csv", "--scores", "b/s.csv")
    assert (found["a/s.csv"]["accuracy"], found["b/s.csv"]["accuracy"]) == (1, 0)


@pytest.mark.parametrize(
    ("line", "models"),
    [
        ("export --model tree svm", ["tree", "svm"]),
        ("--model tree svm export", ["tree", "svm"]),
        ("--model tree export --relations friend follower", ["tree"]),
        ("--model tree svm", ["tree"]),
    ],
)
def test_a_list_goes_on_whatever_folders_there_are(exports, tmp_path, monkeypatch, line, models):
    monkeypatch.chdir(tmp_path)
    for name in ("export", "svm"):
        (tmp_path / name).symlink_to(exports / "profiles")
    assert list(benchmarked(*line.split())) == models


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("predict MODEL --export EXPORT --out OUT/labels.csv", {"labels.csv": "user_id,label"}),
        ("study information-gain --task bot --export EXPORT --out OUT", {"runs.json": "{}", "table.csv": "mine"}),
        ("study information-gain --task bot --export EXPORT --out OUT", {"study.json": "[]", "plot.png": "mine"}),
        ("train --task bot --export EXPORT --out OUT", {"weights.npz": "mine"}),
        ("train --task bot --export EXPORT --out OUT", {"weights.npz": "mine", "model.json": '{"id": "1"}'}),
    ],
)
def test_out_never_costs_the_user_a_file(exports, models, tmp_path, line, files):
    places = {"MODEL": models / "profiles", "EXPORT": exports / "profiles", "OUT": tmp_path / "out"}
    places["OUT/labels.csv"] = places["OUT"] / "labels.csv"
    places["OUT"].mkdir()
    for name, text in files.items():
        (places["OUT"] / name).write_text(text)
    assert str(tmp_path) in command("analytics", *(places.get(word, word) for word in line.split()), check=False).stderr
    assert {path.name: path.read_text() for path in tmp_path.glob("*/*")} == files
