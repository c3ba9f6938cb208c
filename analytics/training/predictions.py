"""Trains and scores on a project's graph, and writes predictions back to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from analytics.dataset import export, read_export
from analytics.training import fitting, saved, scoring
from analytics.training.reasons import Explainer
from cypher import labels
from cypher.errors import FlocklensError
from cypher.graph import Graph
from cypher.query import analyst
from cypher.results import ledger


def train_on_graph(
    graph: Graph,
    task: str,
    options: fitting.TrainingOptions | None = None,
    features: export.ExportOptions | None = None,
    out: str | Path | None = None,
) -> dict[str, Any]:
    """Export if need be, fit, save the model in the project's `models/<task>`, and write its predictions."""
    project = graph.project
    labels.require_task(project, task)
    out = Path(out or project.path / "models" / task)
    revisions = {"data": graph.revision(), "labels": project.revision(f"labels:{task}")}
    with project.scratch() as scratch:
        data = read_export(export.snapshot(graph, features or export.ExportOptions(), scratch))
        card = fitting.train(data, task, out, options)
    if not card:
        return card
    if not out.resolve().is_relative_to(project.path):
        project.note_copy("model", out)
    _write(
        graph,
        card,
        out,
        pd.read_parquet(out / saved.PREDICTIONS),
        {"revisions": revisions, "warnings": [], "accounts": features and features.accounts},
    )
    return card


def predict_on_graph(graph: Graph, folder: str | Path, device: str = "auto") -> dict[str, Any]:
    """Score the project's accounts with a saved model from any project, and write the predictions."""
    model = saved.load(folder, device)
    labels.check_task(model.card["task"])
    earlier = graph.project.get(f"predictions:{model.card['task']}")
    # The project's own model keeps its list of accounts, and still stands or falls with the labels that it learnt from.
    own = earlier if earlier and earlier["id"] == model.card["id"] else {}
    details = {"revisions": own.get("revisions", {}) | {"data": graph.revision()}, "accounts": own.get("accounts")}
    with graph.project.scratch() as scratch:
        data = read_export(export.snapshot(graph, _any_features(graph, details["accounts"]), scratch))
        predictions, report = scoring.score(model, data, graph.project.path / "cache")
    _write(graph, model.card, model.folder, predictions, details | {"warnings": report["warnings"]})
    return report


def explain_on_graph(graph: Graph, task: str, account: str) -> dict[str, Any]:
    """The reasons for the prediction of an account, which is given by id or handle."""
    account = analyst.identify(graph, account)
    with explaining(graph, task) as explainer:
        return explainer.explain(account)


@contextmanager
def explaining(graph: Graph, task: str) -> Iterator[Explainer]:
    """An explainer of the predictions in the graph. Making one takes far longer than asking it."""
    record = ledger.read(graph, f"predictions:{task}")
    if not record:
        raise FlocklensError(f"Task {task!r} has no predictions. Run `analytics train --task {task}`.")
    folder = graph.project.path / record["folder"]
    retired = folder.with_name(f"{folder.name}.{record['id']}")
    model = saved.load(retired if retired.exists() else folder, "cpu")
    if model.card["id"] != record["id"] or "data" in record["stale"]:
        raise FlocklensError(
            f"The data or the model changed after these predictions. Run `analytics predict {model.folder}`."
        )
    with graph.project.scratch() as scratch:
        data = read_export(export.snapshot(graph, _any_features(graph, record.get("accounts")), scratch))
        yield Explainer(model, scoring.as_trained(model, data, graph.project.path / "cache"))


def _any_features(graph: Graph, accounts: str | None) -> export.ExportOptions:
    """A model encodes text itself, so the export that the project has kept will do, and else one without text."""
    kept = graph.project.get("export")
    will_do = kept and kept["data"] == graph.revision() and not kept["preset"] and kept["accounts"] == accounts
    return export.ExportOptions(kept["text"] if will_do else "none", accounts=accounts)


def _write(
    graph: Graph, card: dict[str, Any], folder: Path, predictions: pd.DataFrame, details: dict[str, Any]
) -> None:
    """Make `pred_`, `conf_` and `model_<task>` equal to `predictions`, and note in the project where they came from."""
    project, task, folder = graph.project, card["task"], folder.resolve()
    keys = (f"pred_{task}", f"conf_{task}", f"model_{task}")
    with project.lock():
        project.put(f"predictions:{task}", None)
        values = {id: (name, float(sure), card["id"]) for id, name, sure in predictions.itertuples(index=False)}
        graph.replace_on_users(keys, values)
        project.put(f"predictions:{task}", card | details | {"folder": project.place_of(folder)})
