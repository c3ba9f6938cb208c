"""Every model that can be compared, by name. Each family of models lists its own members."""

from collections.abc import Callable, Iterable
from functools import partial

from analytics.models import Model, Setup, twibot
from analytics.models.classic import ESTIMATORS, Classic
from analytics.models.crossfit import CrossFitted
from analytics.models.gnn.networks import NETWORKS
from analytics.models.gnn.trainer import Gnn
from cypher.errors import FlocklensError

MODELS: dict[str, Callable[[Setup], Model]] = {
    **{name: partial(Classic, name) for name in ESTIMATORS},
    **{name: partial(Gnn, name) for name in NETWORKS},
    "default": partial(CrossFitted, "default"),
    **{name: make for name, (make, _) in twibot.BASELINES.items()},
}
SETS = {
    "mgtab": [name for name in (*ESTIMATORS, *NETWORKS) if name != "pmigcn"],  # pmigcn is not in the paper
    "twibot20": list(twibot.BASELINES),
    "all": list(MODELS),
}


def expand(names: Iterable[str]) -> list[str]:
    """Replace the names of sets with their models, and drop repeats."""
    return list(dict.fromkeys(each for name in names for each in SETS.get(name, [name])))


def check_models(names: Iterable[str]) -> None:
    if unknown := [name for name in names if name not in MODELS]:
        raise FlocklensError(f"There is no model {unknown[0]!r}. Choose among {', '.join(MODELS)}.")
