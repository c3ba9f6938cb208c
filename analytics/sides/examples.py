"""Turns seed terms and people's labels into examples for a model. No example is stored as a label."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.dataset import Task
from analytics.evaluation.splits import MIN_GROUPS_PER_CLASS
from cypher import labels
from cypher.errors import TooLittleData
from cypher.labels.votes import Labels

MIN_RATIO = 2  # an example uses its side's terms more than this many times as often as all other terms
MIN_EXAMPLES = 5  # for each side: one for each fold
ADVISED_EXAMPLES = 25
MAX_EXAMPLES = 5000  # for each side. Labelled accounts are never left out


@dataclass(frozen=True)
class Examples:
    task: Task  # with as many examples of each side as of any other
    sides: pd.Series  # by id, the side of every example, also of those that `task` leaves out
    seeded: dict[str, int]  # by side
    labelled: dict[str, int]
    mixed: int  # accounts that use several sides' terms


def choose(task: str, uses: pd.DataFrame, people: Labels) -> Examples:
    """`uses` has a row for each account's id, and for each side a column of how often it used that side's terms."""
    most, total, labelled = uses.max(axis=1), uses.sum(axis=1), uses.index.to_series().map(people.agreed())
    # Where people were unsure or disagree, they have seen more of the account than a term tells.
    has_no_votes = ~uses.index.isin([id for id, votes in people.votes.items() if votes])
    is_seeded = (most > MIN_RATIO * (total - most)) & has_no_votes
    sides = uses.idxmax(axis=1).where(is_seeded, labelled)

    groups, named = pd.factorize(uses.index.to_series().map(people.groups))
    groups = np.where(groups < 0, len(named) + np.arange(len(uses)), groups)
    counts = pd.Series(groups, uses.index).groupby(sides).nunique()
    for name in uses:
        if (count := counts.get(name, 0)) < MIN_EXAMPLES:
            raise TooLittleData(
                f"Side {name} has too few accounts to learn from: {count}, of {(uses[name] > 0).sum():,} that use its "
                f"terms. It needs {MIN_EXAMPLES} that mainly use them, and {ADVISED_EXAMPLES} would be better. "
                "Add a term that more accounts use."
            )
    classes = labels.classes(task, counts.index)
    taken = _balanced(sides, is_seeded, list(uses)) & (sides.map(counts) >= MIN_GROUPS_PER_CLASS)
    y = pd.Index(classes).get_indexer(sides.where(taken))
    return Examples(
        Task(task, classes, y, groups, np.full(len(uses), "")),
        sides=sides.where(sides.map(counts) >= MIN_GROUPS_PER_CLASS),
        seeded=sides[is_seeded].value_counts().to_dict(),
        labelled=labelled.value_counts().to_dict(),
        mixed=int(((total > 0) & has_no_votes & ~is_seeded).sum()),
    )


def _balanced(sides: pd.Series, is_seeded: pd.Series, names: list[str]) -> pd.Series:
    """Choose every labelled account, and enough seeded accounts to give all sides equally many examples.

    A model would take a side with more examples for the larger one, when it only has the more popular terms. The
    order is that of a hash of the ids, so that more data leaves most of the choice as it was.
    """
    size = min(MAX_EXAMPLES, sides.value_counts()[names].min())
    order = pd.DataFrame({"side": sides, "seeded": is_seeded, "hash": pd.util.hash_pandas_object(sides.index)})
    place = order.dropna().sort_values(["seeded", "hash"]).groupby("side").cumcount()
    return ~is_seeded | (place.reindex(sides.index) < size)
