"""Makes another model's probabilities a task's predictions, and scores them on the labels that it did not see."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import fields, replace
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from analytics import lists, scope
from analytics.dataset import Dataset, Task, read_export
from analytics.dataset.export import ExportOptions, exported
from analytics.evaluation import splits
from analytics.evaluation.metrics import Trial, calibration, summarise
from analytics.evaluation.scores import Evaluation
from analytics.evaluation.trials import score_baselines, with_baselines
from analytics.features.encoding import TextEncoding
from analytics.models.outside import probabilities_in
from analytics.snapshot import taken
from analytics.training import saved
from analytics.training.card import Reliance
from analytics.training.predictions import publish
from analytics.training.record import Outside, Predictions, Unseen
from cypher import labels
from cypher.errors import FlocklensError, TooLittleData
from cypher.graph import Graph
from cypher.labels import audits, renames, tasks
from cypher.results import ledger

BASELINE_FOLDS = 5


def add_predictions(
    graph: Graph,
    given: Any,
    task: str,
    name: str,
    unseen: scope.Accounts = None,
    test_mask_of: Collection[str] = (),
    node_ids: Sequence[str] = (),
) -> Predictions:
    """`given` is a file or a DataFrame with ids, or an array or tensor in the order of `node_ids` or of an export.

    `unseen` has the accounts whose labels the model did not see: as `scope.choose` takes them, or as a mask. Failing
    that, they are those whose `split` in the table is test; or else, by assumption, the ids in `test_mask_of`.
    """
    labels.check_task(task)
    if not re.fullmatch(r"\w[\w .+-]{0,63}", name):
        raise FlocklensError(f"{name!r} can't name a model. Use up to 64 letters, digits, spaces and . + - _")
    project = graph.project
    with project.lock():
        with exported(graph, ExportOptions("none")) as folder:
            data = read_export(folder)
        rows = [pd.Index(node_ids), pd.Index(data.ids)]
        classes = (
            data.manifest.tasks[task].classes if task in data.manifest.tasks else tasks.read(project, task).classes
        )
        table, origin = _table(given, rows, classes), given if isinstance(given, str | os.PathLike) else "The table"
        with taken(graph) as snapshot:
            table = scope.identified(graph, snapshot, table)
            how, ids = (Unseen.ASSUMED, test_mask_of) if len(test_mask_of) else (Unseen.UNKNOWN, ())
            if isinstance(unseen, str) and unseen == scope.ALL:
                how = Unseen.ALL
            elif unseen is not None:
                listed = scope.table_of(graph, _unmasked(unseen, rows))
                how, ids = Unseen.STATED, scope.identified(graph, snapshot, listed).index
            elif "split" in table:
                how, ids = Unseen.STATED, table.index[table["split"].astype(str).str.lower() == "test"]
        known = dict.fromkeys([*classes, *tasks.read(project, task).classes])
        found = probabilities_in(table, list(known), str(origin), renames.read(project, task))
        if not found.index.isin(data.ids).any():
            raise TooLittleData("None of the scored accounts has a profile, follows or posts in the collection.")
        stored = found.set_axis([f"p{at}" for at in range(found.shape[1])], axis=1)
        place = lists.keep(project, "scores", stored.assign(unseen=found.index.isin(ids).astype(int)))
        # An audit keeps the id of the model that it tested, so other scores need another id.
        tested = {audit.details.get("model") for audit in audits.listed(project, task)}
        id = next(each for each in (name if at == 1 else f"{name}-{at}" for at in count(1)) if each not in tested)
        return publish_scores(graph, task, name, id, Outside(place, list(found.columns), how))


def publish_scores(graph: Graph, task: str, name: str, id: str, outside: Outside) -> Predictions:
    """Write the stored probabilities to today's accounts, and score them on today's labels."""
    project = graph.project
    sources = ledger.sources(graph, "data", "period", f"labels:{task}")
    table, today = lists.read(project.path / outside.scores), renames.read(project, task)
    found = table.filter(regex=r"^p\d+$").astype(float).set_axis([today.get(c, c) for c in outside.classes], axis=1)
    found = found.T.groupby(level=0, sort=False).sum().T  # classes may have been merged since
    with exported(graph, ExportOptions("none")) as folder:
        data = read_export(folder)
        labelled = data.task(task) if task in data.manifest.tasks else None
    found = found.reindex(data.ids)
    scored = found.dropna()
    if scored.empty:
        raise TooLittleData(f"None of the accounts that {name} scored is in the collection any more.")
    scores: dict[str, Any] = {each.name: None for each in fields(Evaluation)}
    scores |= {"model": name, "protocol": "not tested", "calibration": [], "classes": list(found.columns)}
    if labelled:
        is_unseen = found.index.isin(table.index[table["unseen"] == "1"])
        if outside.unseen in (Unseen.UNKNOWN, Unseen.GIVEN_SPLIT):
            is_unseen = labelled.given_split == "test"
            outside = replace(
                outside, unseen=Unseen.GIVEN_SPLIT if splits.has_given_split(labelled) else Unseen.UNKNOWN
            )
        if outside.unseen != Unseen.UNKNOWN:
            scores |= _scores(data, labelled, found, is_unseen | (outside.unseen == Unseen.ALL), name, outside)
    result = Predictions(
        **scores,
        format_version=saved.FORMAT_VERSION,
        id=id,
        task=task,
        predicted=len(scored),
        unknown=len(data) - len(scored),
        outside=outside,
        sources=sources,
        **_NOT_OURS,
    )
    best = {"prediction": scored.idxmax(axis=1), "confidence": scored.max(axis=1)}
    publish(graph, result, pd.DataFrame(best).reset_index())
    return result


# What a card says about how its model was trained.
_NOT_OURS: dict[str, Any] = {"folder": "", "seed": 0, "chosen_relations": None, "scaler": {}, "checksums": {}}
_NOT_OURS |= {"relations": [], "features": [], "extra_features": []}
_NOT_OURS |= {"text": TextEncoding(None, 0), "reliance": Reliance(0, {}, {}, 0, {})}


def _scores(
    data: Dataset, task: Task, found: pd.DataFrame, is_unseen: np.ndarray, name: str, outside: Outside
) -> dict[str, Any]:
    """The card's scores, if enough labels are unseen. A label is as good as seen if another of its group was."""
    task = replace(task, classes=list(dict.fromkeys([*task.classes, *found.columns])))
    seen_groups = task.groups[(task.y >= 0) & ~is_unseen]
    tested = np.flatnonzero((task.y >= 0) & ~np.isin(task.groups, seen_groups) & found.notna().all(axis=1).to_numpy())
    folds = pd.factorize(task.groups[tested])[0] % BASELINE_FOLDS
    if not folds.any():
        return {}
    probabilities = found.reindex(columns=task.classes, fill_value=0).to_numpy()[tested]
    tests = (tested[folds == fold] for fold in np.unique(folds))
    parts = [splits.Split(np.setdiff1d(task.labelled, test), tested[:0], test) for test in tests]
    protocol = f"task {task.name}; tested on {len(tested):,} of {len(task.labelled):,} labels. {outside.basis}"
    scores = summarise(task, [Trial(tested, probabilities)])
    evaluation = with_baselines(name, protocol.rstrip("."), scores, score_baselines(data, task, parts, pooled=True))
    return vars(evaluation) | {"calibration": calibration(task.y[tested], probabilities), "classes": task.classes}


def _table(given: Any, orders: list[pd.Index], classes: list[str]) -> pd.DataFrame:
    """Indexed by account. Unnamed rows are in one of the `orders`, and unnamed columns are the classes."""
    if isinstance(given, str | os.PathLike):
        return lists.read(os.fspath(given))
    if not isinstance(given, pd.DataFrame | pd.Series) and (given := _array(given)).ndim not in (1, 2):
        raise FlocklensError("The probabilities need a row for each account, and a column for each class.")
    table = pd.DataFrame(given)
    if isinstance(table.columns, pd.RangeIndex):
        if table.shape[1] not in (1, len(classes)):
            has = f"the classes {', '.join(classes)}" if classes else "no classes yet"
            raise FlocklensError(f"There are {table.shape[1]} columns, and the task has {has}. Name the columns.")
        table.columns = classes if table.shape[1] > 1 else ["score"]
    if isinstance(table.index, pd.RangeIndex) and lists.id_column([str(c).lower() for c in table.columns]) is None:
        table = table.assign(user_id=_as_long_as(orders, table))
    return lists.from_values(table)


def _unmasked(unseen: Any, orders: list[pd.Index]) -> scope.Accounts:
    is_mask = not isinstance(unseen, str | os.PathLike | pd.DataFrame) and _array(unseen).dtype == bool
    return _as_long_as(orders, unseen)[_array(unseen)] if is_mask else unseen


def _array(values: Any) -> np.ndarray:
    """A tensor may be on a GPU, or need gradients."""
    return np.asarray(values.tolist() if hasattr(values, "detach") else values)


def _as_long_as(orders: list[pd.Index], rows: Any) -> pd.Index:
    """The first list of ids that has one for each row. The last list is the project's."""
    for ids in orders:
        if len(ids) == len(rows):
            return ids
    raise FlocklensError(
        f"There are {len(rows):,} rows without ids, and the project has {len(orders[-1]):,} accounts. "
        "For some of the accounts, give their ids."
    )
