"""Measures which sources of data a model relies on, and checks whether new data has them and resembles its own."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from analytics.dataset import Dataset, Task
from analytics.evaluation.metrics import macro_f1
from analytics.features.extra import ACTIVITY
from analytics.features.names import OWN, feature_name
from analytics.features.profile import PROPERTIES
from analytics.models.crossfit import CrossFitted
from analytics.models.default.adjacencies import FOLLOWS
from analytics.training.card import Reliance
from cypher.errors import FlocklensError
from cypher.output.progress import step
from cypher.schema import RELATION_NAMES

SOURCES = {
    "profiles": "profiles",
    "posts": "tweets",
    "follows": "follow edges",
    "features": "features of your own",
    "acquaintances": "ties to the accounts that it was trained on",
}
MIN_COVERAGE = 0.2  # a source is missing if it covers less than this share of what it covered in training
MAX_LOSS = 1 / 3  # of the model's lead over the majority class
NEGLIGIBLE_LOSS = 0.02  # of macro-F1
MIN_DRIFT = 0.2  # Kolmogorov-Smirnov distance, beyond what chance gives
KS_CRITICAL_VALUE = 1.63  # at the 1% level
MAX_TESTED = 2000
QUANTILES = np.linspace(0.05, 0.95, 19)


def _follow_edges(data: Dataset) -> np.ndarray:
    return np.array([name in FOLLOWS for name in data.relations], bool)[data.edge_type]


def sources_of_rows(data: Dataset) -> dict[str, np.ndarray]:
    """Which rows have a profile, posts, follow edges and own features. Other edges count as the posts behind them."""
    columns = data.named_features()
    if "missing_posts" in columns:
        profiles, posts = data.users["has_profile"].fillna(False), columns["missing_posts"] == 0
    else:  # a data set of tensors
        profiles, posts = data.x[:, : len(PROPERTIES)].any(axis=1), data.text.any(axis=1)
    is_follow, follows = _follow_edges(data), np.zeros(len(data), bool)
    for end in data.edge_index:
        follows[end[is_follow]] = True
    is_own = np.array([name not in RELATION_NAMES for name in data.relations], bool)[data.edge_type]
    for rows in (data.edge_index[0, ~is_follow], data.edge_index[1, is_own], data.targets["row"]):
        posts[rows] = True
    given = [column == 0 for name, column in columns.items() if name.startswith(f"missing_{OWN}")]
    features = np.any([np.zeros(len(data), bool), *given], axis=0)
    return {"profiles": np.asarray(profiles, bool), "posts": posts, "follows": follows, "features": features}


def coverage_of(data: Dataset, train: np.ndarray) -> dict[str, float]:
    """The share of the rows `train` that has each source, except for acquaintances."""
    return {name: float(rows[train].mean()) for name, rows in sources_of_rows(data).items()}


def known_rows(data: Dataset, coverage: dict[str, float]) -> np.ndarray:
    """The rows that have any source that the model has learnt from."""
    has = [rows for name, rows in sources_of_rows(data).items() if coverage.get(name, 0) > 0]
    return np.any([np.zeros(len(data), bool), *has], axis=0)


def _acquainted(data: Dataset, familiar: np.ndarray) -> np.ndarray:
    """The rows with a tie to one of the ids in `familiar`."""
    known, found = data.users["id"].isin(familiar).to_numpy(), np.zeros(len(data), bool)
    for one, other in (data.edge_index, data.edge_index[::-1]):
        found[one[known[other]]] = True
    found[data.targets["row"][data.targets["target"].isin(familiar)]] = True
    return found


def without(data: Dataset, sources: tuple[str, ...]) -> Dataset:
    """`data` as it would be if the collection had lacked `sources`."""
    if {"profiles", "posts", "features"} & set(sources):
        data = replace(data, x=data.x.copy(), extra=data.extra.copy())
    for name, column in data.named_features().items():
        subject = name.removeprefix("missing_")
        source = "posts" if subject in (*ACTIVITY, "times") else None if "screen_name" in name else "profiles"
        if ("features" if subject.startswith(OWN) else source) in sources:
            column[:] = subject != name
    data = data.with_edges(np.where(_follow_edges(data), "follows" not in sources, "posts" not in sources))
    if "profiles" in sources:
        data = replace(data, users=data.users.drop(columns="description", errors="ignore"))
    if "features" in sources:
        data.embedding[:] = 0
    if "posts" in sources:
        data.text[:] = 0
        data = replace(data, targets=data.targets[:0])
    if "acquaintances" in sources:
        strangers = data.targets["target"].astype("category").cat.rename_categories("another {}".format)
        users = data.users.assign(id="another " + data.users["id"])
        data = replace(data, users=users, targets=data.targets.assign(target=strangers))
    return data


def _familiar_ids(data: Dataset) -> np.ndarray:
    named = data.targets["target"]
    return np.array(sorted({*data.users["id"], *named[named.duplicated()].unique()}), str)


def measure(model: CrossFitted, data: Dataset, task: Task, train: np.ndarray) -> Reliance:
    """Fit blends for each combination of missing sources. Returns their scores, and the features' distributions."""
    familiar = _familiar_ids(data) if model.learner.knows_accounts else np.zeros(0, str)
    coverage = coverage_of(data, train) | {"acquaintances": float(_acquainted(data, familiar)[train].mean())}
    present = [name for name in SOURCES if coverage[name] > 0]
    order = np.random.default_rng(0).permutation(len(train))[:MAX_TESTED]
    tested = train[order]
    y, folds, scores = task.y[tested], model.folds(data)[tested], {}
    scores[""] = macro_f1(y, model.choose(model.probabilities(model.state["held out"][order])))
    subsets = [subset for size in range(1, len(present) + 1) for subset in combinations(present, size)]
    with step("Finding what the model relies on", len(subsets)) as advance:
        for lacking in subsets:
            name = "+".join(lacking)
            probabilities = model.adapt(name, model.inputs(without(data, lacking), tested), tested, y, folds)
            scores[name] = macro_f1(y, model.adapted(name).choose(probabilities))
            advance(1)
    model.state["familiar"] = familiar
    ranges = {}
    for name, column in _compared(data).items():
        if np.ptp(column[train]):  # a model learns nothing from a constant
            cuts = np.unique(np.quantile(column[train], QUANTILES, method="nearest"))
            ranges[name] = [cuts.tolist(), _below(column[train], cuts).tolist()]
    of_majority = macro_f1(y, np.full(len(y), np.bincount(y).argmax()))
    return Reliance(len(train), coverage, scores, of_majority, ranges)


def _compared(data: Dataset) -> dict[str, np.ndarray]:
    columns = {name: column for name, column in data.named_features().items() if "verified" not in name}
    return columns | {f"text_{number}": column for number, column in enumerate(data.text.T[:3])}


def _below(column: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """The share of `column` that is below each cut, followed by the share that is at or below it."""
    ordered = np.sort(column)
    return np.concatenate([np.searchsorted(ordered, cuts + margin) for margin in (-1e-5, 1e-5)]) / len(column)


def check(reliance: Reliance, model: CrossFitted, data: Dataset) -> tuple[CrossFitted, list[str]]:
    """Adapt `model` to the sources that `data` has, and warn of how `data` differs from the training data.

    Raises an error if `data` lacks a source that the model can't do without.
    """
    known = known_rows(data, reliance.coverage)
    has = sources_of_rows(data) | {"acquaintances": _acquainted(data, model.state["familiar"])}
    share = {name: rows[known].mean() if known.any() else 0 for name, rows in has.items()}
    lacking = [name for name in SOURCES if share[name] < MIN_COVERAGE * reliance.coverage.get(name, 0)]
    remarks = []
    if lacking:
        full, left = (reliance.macro_f1_without[key] for key in ("", "+".join(lacking)))
        finding = (
            f"This data has few or no {' and no '.join(SOURCES[name] for name in lacking)}. "
            f"Without those, the model's macro-F1 on its own data was {left:.1%} instead of {full:.1%}."
        )
        if not known.any() or full - left > max(MAX_LOSS * (full - reliance.macro_f1_of_majority), NEGLIGIBLE_LOSS):
            raise FlocklensError(f"{finding} Load what is missing, or label some of these accounts and train on them.")
        remarks.append(finding)
        model = model.adapted("+".join(lacking))

    limit = MIN_DRIFT + KS_CRITICAL_VALUE * np.sqrt(1 / reliance.accounts + 1 / known.sum())
    columns = _compared(data)
    gaps = {
        name: np.abs(_below(columns[name][known], np.array(cuts)) - shares).max()
        for name, (cuts, shares) in reliance.ranges.items()
    }
    drifted = sorted((name for name in gaps if gaps[name] > limit), key=lambda name: -gaps[name])
    if unlike := list(dict.fromkeys(map(feature_name, drifted))):
        remarks.append(
            f"These accounts are unlike those that the model was trained on, most of all in: {'; '.join(unlike[:4])}. "
            "Its scores and confidences may not hold here, so label a sample to check them."
        )
    return model, remarks
