"""Cuts items of uneven cost into batches of about one query's worth."""

from itertools import pairwise

import numpy as np


def runs_by_share(shares: np.ndarray, first: int = 0) -> list[range]:
    """Ranges of positions, counted from `first`, in each of which the `shares` of a batch add up to about 1."""
    starts = np.flatnonzero(np.diff(np.floor(np.cumsum(shares) - shares), prepend=-1))
    return [range(first + start, first + stop) for start, stop in pairwise([*starts.tolist(), len(shares)])]
