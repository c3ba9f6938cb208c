"""All that two accounts have in common, without a test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.coordination import actions, joint, overlap, rhythm
from analytics.snapshot import of_accounts
from analytics.snapshot.dated import dated_posts
from cypher.graph import Graph
from cypher.period import Period


@dataclass(frozen=True)
class InCommon:
    times: dict[str, list[int]]  # of each account's posts, in seconds
    meetings: pd.DataFrame  # as the stored evidence has them


def of_pair(graph: Graph, a: str, b: str, period: Period | None) -> InCommon:
    """The items that both acted on, at any delay, and the sessions that they began together."""
    with of_accounts(graph, sorted({a, b}), period) as snapshot:
        posts, ids = dated_posts(snapshot), snapshot.ids.to_numpy(object)
        acts = actions.actions_of(snapshot, posts)
    found = [
        _successive(some, some["item"].diff() == 0).assign(kind=kind, window=overlap.ANY_DELAY)
        for kind, some in acts.items()
    ]
    starts = rhythm.session_starts(posts)
    found.append(
        _successive(starts, starts["time"].diff() <= rhythm.WINDOW).assign(kind="rhythm", window=rhythm.WINDOW)
    )
    times = {id: posts["time"][posts["account"] == number].tolist() for number, id in enumerate(ids)}
    return InCommon(times, joint.meetings_table(pd.concat(found, ignore_index=True), posts, ids).assign(ring=0))


def _successive(acts: pd.DataFrame, meets_previous: pd.Series) -> pd.DataFrame:
    later, post = np.flatnonzero(meets_previous), acts["post"].to_numpy()
    return pd.DataFrame({"name": acts["name"].array[later], "post_a": post[later - 1], "post_b": post[later]})
