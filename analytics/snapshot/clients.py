"""The apps that accounts post with. The snapshot has no table of them, so they are read from the graph."""

import numpy as np
import pandas as pd

from analytics.snapshot import Snapshot, fetch
from cypher.graph import Graph
from cypher.graph.statements import statement


def client_counts(graph: Graph, snapshot: Snapshot, accounts: np.ndarray) -> pd.DataFrame:
    """The number of `posts` for each `account` (its number in the snapshot) and `client`."""
    query, period = statement("accounts/client_counts"), snapshot.settings.period.parameters()
    runs = fetch.by_account(graph, query, snapshot.ids[accounts].tolist(), **period)
    return pd.concat(
        (pd.DataFrame(found).assign(account=accounts[run][np.array(found["offset"], int)]) for run, found in runs),
        ignore_index=True,
    )
