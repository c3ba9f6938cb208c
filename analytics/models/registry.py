"""Every model that can be compared, by name. Each family's own table is the one place that lists its members."""

from collections.abc import Callable, Iterable
from functools import partial

from analytics.models import Model, Setup, twibot
from analytics.models.classic import ESTIMATORS, Classic
from analytics.models.crossfit import CrossFitted
from analytics.models.gnn.networks import NETWORKS
from analytics.models.gnn.trainer import Gnn

MODELS: dict[str, Callable[[Setup], Model]] = {
    **{name: partial(Classic, name) for name in ESTIMATORS},
    **{name: partial(Gnn, name) for name in NETWORKS},
    "default": partial(CrossFitted, "default"),
    **{name: make for name, (make, _) in twibot.BASELINES.items()},
}
SETS = {
    "mgtab": [name for name in (*ESTIMATORS, *NETWORKS) if name != "pmigcn"],  # which is ours
    "twibot20": list(twibot.BASELINES),
    "all": list(MODELS),
}


def expand(names: Iterable[str]) -> list[str]:
    """The models that these names of models and of sets stand for, once each."""
    return list(dict.fromkeys(each for name in names for each in SETS.get(name, [name])))
