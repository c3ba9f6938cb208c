"""A user's own model, for comparing with ours: a scikit-learn classifier, or a PyG module."""

import sys
from collections.abc import Callable
from functools import partial, reduce
from importlib import import_module, util
from pathlib import Path
from typing import Any

from sklearn.base import clone

from analytics.models import Model, Setup
from analytics.models.classic import Classic
from analytics.models.gnn.custom import CustomGnn
from cypher.errors import FlocklensError


class CustomEstimator(Classic):
    """A fresh copy of the estimator, in which each `random_state` that the user left unset is the run's seed."""

    def __init__(self, given: Any, setup: Setup) -> None:
        self.estimator = given() if isinstance(given, type) else clone(given)
        unset = (name for name, value in self.estimator.get_params().items() if value is None)
        self.estimator.set_params(**{name: setup.seed for name in unset if name.endswith("random_state")})


def model_maker(given: Any) -> Callable[[Setup], Model]:
    """`given` is the object itself, or text that says where it is: `file.py:NAME` or `package.module:NAME`."""
    given = _imported(given) if isinstance(given, str) else given
    if hasattr(given, "get_params") and hasattr(given, "predict"):
        return partial(CustomEstimator, given)
    if callable(given):
        return partial(CustomGnn, given)
    raise FlocklensError(f"{given!r:.100} is neither a scikit-learn classifier nor a PyTorch module.")


def _imported(reference: str) -> Any:
    place, _, name = reference.rpartition(":")
    try:
        module = _run_file(Path(place)) if place.endswith(".py") else import_module(place)
    except (ImportError, ValueError) as error:
        raise FlocklensError(f"Can't import {place} ({error}). Name a model as file.py:NAME.") from error
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        raise FlocklensError(f"{place} defines no {name}.") from None


def _run_file(path: Path) -> Any:
    """Import a file as Python would run it, with its folder on the path. PyG looks a layer's module up by name."""
    spec = util.spec_from_file_location(f"custom_model_{path.stem}", path.resolve())
    assert spec and spec.loader
    sys.path.append(str(path.resolve().parent))
    module = sys.modules[spec.name] = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
