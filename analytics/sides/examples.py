"""Turns seed terms and people's labels into examples for a model. Nothing here is kept as a label."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.dataset import Task
from analytics.evaluation.splits import MIN_GROUPS_PER_CLASS
from cypher import labels
from cypher.errors import TooLittleData
from cypher.labels.votes import Labels

LEAD = 2  # an example uses its side's terms more than this many times as often as all others
FEWEST = 5  # examples of a side: one for each fold
MOST = 5000  # that are taken by their terms


@dataclass(frozen=True)
class Examples:
    task: Task
    seeded: dict[str, int]  # by side
    labelled: dict[str, int]
    mixed: int


def choose(task: str, uses: pd.DataFrame, people: Labels) -> Examples:
    """`uses` has a row for each account's id, and for each side a column of how often it used that side's terms."""
    most, total, given = uses.max(axis=1), uses.sum(axis=1), uses.index.to_series().map(people.agreed())
    # Where people were unsure or disagree, they have seen more of the account than a term tells.
    unjudged = ~uses.index.isin([id for id, votes in people.votes.items() if votes])
    is_seeded = (most > LEAD * (total - most)) & unjudged
    sides = uses.idxmax(axis=1).where(is_seeded, given)

    groups, named = pd.factorize(uses.index.to_series().map(people.groups))
    groups = np.where(groups < 0, len(named) + np.arange(len(uses)), groups)
    counts = pd.Series(groups, uses.index).groupby(sides).nunique()
    for name in uses:
        if (count := counts.get(name, 0)) < FEWEST:
            raise TooLittleData(
                f"Side {name} has too few accounts to learn from: {count}, of {(uses[name] > 0).sum():,} that use its "
                f"terms. It needs {FEWEST} that keep to this side, and better 25. Add a term that more accounts use."
            )
    classes = labels.classes(task, counts.index)
    taken = _evened(sides, is_seeded, list(uses)) & (sides.map(counts) >= MIN_GROUPS_PER_CLASS)
    y = pd.Index(classes).get_indexer(sides.where(taken))
    return Examples(
        Task(task, classes, y, groups, np.full(len(uses), "")),
        seeded=sides[is_seeded].value_counts().to_dict(),
        labelled=given.value_counts().to_dict(),
        mixed=int(((total > 0) & unjudged & ~is_seeded).sum()),
    )


def _evened(sides: pd.Series, is_seeded: pd.Series, names: list[str]) -> pd.Series:
    """Every label, and as many seeded accounts as give all sides the same number of examples.

    A model would take a side with more examples for the larger one, when it only has the more popular terms. The
    order is that of a hash of the ids, so that more data leaves most of the choice as it was.
    """
    size = min(MOST, sides.value_counts()[names].min())
    order = pd.DataFrame({"side": sides, "seeded": is_seeded, "hash": pd.util.hash_pandas_object(sides.index)})
    place = order.dropna().sort_values(["seeded", "hash"]).groupby("side").cumcount()
    return ~is_seeded | (place.reindex(sides.index) < size)
