"""The baselines of TwiBot-20 (Feng et al., 2021, section 6.1). Each says where it departs from its paper.

The definitions follow the descriptions in that paper and in the notes of TwiBot-22's reimplementations.
"""

from collections.abc import Callable

from analytics.dataset import Dataset, Task
from analytics.models import Model, Setup
from analytics.models.twibot import dna, recurrent, tabular
from analytics.training.reliance import sources_of_rows

# Each with what it needs, after the paper's table 5.
BASELINES: dict[str, tuple[Callable[[Setup], Model], tuple[str, ...]]] = {
    "lee": (tabular.Lee, ("profiles", "posts")),
    "yang": (tabular.Yang, ("profiles",)),
    "kudugunta": (recurrent.Kudugunta, ("profiles", "posts")),
    "wei": (recurrent.Wei, ("posts",)),
    "miller": (tabular.Miller, ("profiles", "posts", "bots")),
    "cresci": (dna.Cresci, ("posts", "bots")),
    "alhosseini": (tabular.Alhosseini, ("profiles", "follows")),
}
_NAMES = {"profiles": "profiles", "posts": "tweets", "follows": "follow edges", "bots": "the classes human and bot"}


def lacking(model: str, data: Dataset, task: Task) -> str | None:
    """What a model needs that most labelled accounts lack. MGTAB's download has neither raw profiles nor tweets."""
    if model not in BASELINES:
        return None
    has = {
        name: rows[task.y >= 0].mean() > 0.5 and "screen_name" in data.users
        for name, rows in sources_of_rows(data).items()
    }
    has["bots"] = task.classes == ["human", "bot"]
    return " and ".join(_NAMES[need] for need in BASELINES[model][1] if not has[need]) or None
