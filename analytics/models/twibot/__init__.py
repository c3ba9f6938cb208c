"""The baselines of TwiBot-20 (Feng et al., 2021, section 6.1). Each says where it departs from its paper.

The definitions follow the descriptions in that paper and in the notes of TwiBot-22's reimplementations.
"""

from collections.abc import Callable

from analytics.dataset import Dataset, Task
from analytics.models import Model, Setup
from analytics.models.twibot import dna, recurrent, tabular
from analytics.training.reliance import SOURCES, sources_of_rows

# Each baseline, and the data that it needs, as in the paper's table 5.
BASELINES: dict[str, tuple[Callable[[Setup], Model], tuple[str, ...]]] = {
    "lee": (tabular.Lee, ("profiles", "posts")),
    "yang": (tabular.Yang, ("profiles",)),
    "kudugunta": (recurrent.Kudugunta, ("profiles", "posts")),
    "wei": (recurrent.Wei, ("posts",)),
    "miller": (tabular.Miller, ("profiles", "posts", "bots")),
    "cresci": (dna.Cresci, ("posts", "bots")),
    "alhosseini": (tabular.Alhosseini, ("profiles", "follows")),
}
_NAMES = SOURCES | {"bots": "the classes human and bot"}


def lacking(model: str, data: Dataset, task: Task) -> str | None:
    """The data that a model needs and most labelled accounts lack, in words."""
    if model not in BASELINES:
        return None
    is_raw = "missing_posts" in data.manifest.extra_features  # MGTAB's tensors have neither raw profiles nor tweets
    has = {name: is_raw and rows[task.y >= 0].mean() > 0.5 for name, rows in sources_of_rows(data).items()}
    has["posts"] = has["posts"] and data.manifest.counts.posts > 0  # a list of edges has no words or times
    has["bots"] = task.classes == ["human", "bot"]
    return " and ".join(_NAMES[need] for need in BASELINES[model][1] if not has[need]) or None
