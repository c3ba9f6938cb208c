"""The baselines of TwiBot-20 (Feng et al., 2021, section 6.1). Each says where it departs from its paper.

The definitions follow the descriptions in that paper and in the notes of TwiBot-22's reimplementations.
"""

from analytics.dataset import Dataset, Task
from analytics.training.reliance import sources_of_rows

# What each needs, after the paper's table 5.
NEEDS = {
    "lee": ("profiles", "posts"),
    "yang": ("profiles",),
    "kudugunta": ("profiles", "posts"),
    "wei": ("posts",),
    "miller": ("profiles", "posts", "bots"),
    "cresci": ("posts", "bots"),
    "alhosseini": ("profiles", "follows"),
}
_NAMES = {"profiles": "profiles", "posts": "tweets", "follows": "follow edges", "bots": "the classes human and bot"}


def lacking(model: str, data: Dataset, task: Task) -> str | None:
    """What a model needs that most labelled accounts lack. MGTAB's download has neither raw profiles nor tweets."""
    if model not in NEEDS:
        return None
    has = {
        name: rows[task.y >= 0].mean() > 0.5 and "screen_name" in data.users
        for name, rows in sources_of_rows(data).items()
    }
    has["bots"] = task.classes == ["human", "bot"]
    return " and ".join(_NAMES[need] for need in NEEDS[model] if not has[need]) or None
