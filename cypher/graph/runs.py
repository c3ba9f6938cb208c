"""Cuts work that is uneven into runs of about one query's worth."""

from itertools import pairwise

import numpy as np


def runs_by_share(shares: np.ndarray, first: int = 0) -> list[range]:
    """Cut positions, which begin at `first`, into runs whose shares add up to about 1."""
    starts = np.flatnonzero(np.diff(np.floor(np.cumsum(shares) - shares), prepend=-1))
    return [range(first + start, first + stop) for start, stop in pairwise([*starts.tolist(), len(shares)])]
