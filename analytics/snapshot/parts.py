"""Batches of accounts, so that their posts or uses are never all in memory at once."""

import numpy as np
import pyarrow.compute as pc

from analytics.snapshot import Snapshot
from cypher.graph.runs import runs_by_share

ROWS_AT_ONCE = 100_000


def runs_of_accounts(counts: np.ndarray, size: int = ROWS_AT_ONCE) -> list[np.ndarray]:
    """The accounts whose count is not 0, in batches whose counts add up to about `size`.

    If there are none, there is one empty batch, so that a reader still gets its columns.
    """
    accounts = np.flatnonzero(counts)
    return [accounts[run.start : run.stop] for run in runs_by_share(counts[accounts] / size)] or [accounts]


def counts_by_account(snapshot: Snapshot, table: str, where: pc.Expression) -> np.ndarray:
    return np.bincount(snapshot.read(table, ["account"], where)["account"].to_numpy(), minlength=len(snapshot.ids))
