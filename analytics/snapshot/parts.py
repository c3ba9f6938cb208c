"""For reading the posts or the uses a few accounts at a time, so that they are never all in memory."""

import numpy as np
import pyarrow.compute as pc

from analytics.snapshot import Snapshot

ROWS_AT_ONCE = 100_000


def runs_of_accounts(counts: np.ndarray, size: int = ROWS_AT_ONCE) -> list[np.ndarray]:
    """The numbers of the accounts whose count is not 0, in runs whose counts add up to about `size`.

    If there are none, one run is empty, so that a reader still gets its columns.
    """
    accounts = np.flatnonzero(counts)
    cuts = np.flatnonzero(np.diff(np.cumsum(counts[accounts]) // size)) + 1
    return np.split(accounts, cuts)


def counts_by_account(snapshot: Snapshot, table: str, where: pc.Expression) -> np.ndarray:
    return np.bincount(snapshot.read(table, ["account"], where)["account"].to_numpy(), minlength=len(snapshot.ids))
