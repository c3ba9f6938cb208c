"""When a ring's accounts were made, which clients they use, and their hours of work."""

import numpy as np
import pandas as pd

from analytics.coordination.record import Habits
from analytics.snapshot import Snapshot
from analytics.snapshot.clients import client_counts
from cypher.graph import Graph
from cypher.period import HOUR

CLIENTS_KEPT = 5


def of_rings(graph: Graph, snapshot: Snapshot, posts: pd.DataFrame, ring_of: np.ndarray) -> list[Habits]:
    """`ring_of` has each account's ring, from 1 up, or 0."""
    members, count = np.flatnonzero(ring_of), int(ring_of.max(initial=0)) + 1
    made = pd.to_datetime(snapshot.profiles(members, ["created_at"])["created_at"]).dt.strftime("%Y-%m-%d")
    days = made.groupby([ring_of[members], made]).size()
    uses = client_counts(graph, snapshot, members)
    clients = uses.assign(ring=ring_of[uses["account"]]).groupby(["ring", "client"]).size()
    clients = clients.sort_values(ascending=False, kind="stable").groupby("ring").head(CLIENTS_KEPT)
    hours = np.bincount(ring_of[posts["account"]] * 24 + posts["time"] // HOUR % 24, minlength=24 * count)
    found = [Habits(hours=some.tolist()) for some in hours.reshape(-1, 24)]
    for (ring, day), accounts in days.items():
        found[ring].created[day] = int(accounts)
    for (ring, client), accounts in clients.items():
        found[ring].clients[client] = int(accounts)
    return found[1:]
