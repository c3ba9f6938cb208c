import json
import shutil

import pytest

from analytics.dataset import read_export
from analytics.dataset.export import ExportOptions, export, exported
from analytics.training import fitting
from cypher.schema import FIXED_CLASSES
from ingest import label_files, loader, synthetic
from tests.conftest import emptied, made_once


@pytest.fixture(scope="session")
def exports(server, collection, tmp_path_factory):
    """Exports of two synthetic collections that share no account, and of the first one's follows and profiles alone."""
    return made_once(tmp_path_factory, "exports", lambda root: _export_all(server, collection, root))


@pytest.fixture(scope="session")
def models(exports, tmp_path_factory):
    """Saved default models, each in a folder named after its export."""

    def train(root):
        for name, task in (("full", "stance"), ("profiles", "bot"), ("follows", "stance")):
            fitting.train(read_export(exports / name), task, root / name)

    return made_once(tmp_path_factory, "models", train)


def _export_all(server, collection, root):
    synthetic.generate(root / "files", 300, 4000, seed=2)
    lines = (collection / "tweets.jsonl").read_text().splitlines()
    (root / "users.jsonl").write_text("\n".join(json.dumps(json.loads(line)["user"]) for line in lines))
    sources = {
        "full": (collection, collection),
        "other": (root / "files", root / "files"),
        "follows": (collection / "follows.csv", collection),
        "profiles": (root / "users.jsonl", collection),
    }
    for name, (files, labels) in sources.items():
        with emptied(server, root / f"{name} project") as graph:
            loader.load(graph.project, [files])
            for task in FIXED_CLASSES:
                label_files.import_labels(graph.project, labels / f"{task}.csv", task)
            export(graph, root / name)
            with exported(graph, ExportOptions()) as own:
                shutil.copytree(own, root / f"{name} as the project has it")
