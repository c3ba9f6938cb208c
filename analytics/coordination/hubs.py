"""Finds the hub of a group: the author whose posts its accounts retweet together."""

from typing import Self

import numpy as np
import pandas as pd

from analytics.coordination.order import Naming
from analytics.coordination.roles import Hub
from analytics.snapshot import Snapshot
from analytics.snapshot.originals import looked_up, originals

MIN_SHARE = 1 / 3  # of the posts that were retweeted together, counting those of unknown authors
MIN_POSTS_OF_RING = 3


class HubFinder:
    def __init__(self, retweets: pd.DataFrame, named: Naming) -> None:
        """`retweets` are the actions of that kind."""
        self._retweets = retweets[["post", "account", "item", "author"]].astype(np.int32).set_index("post")
        self._named = named

    @classmethod
    def of(cls, snapshot: Snapshot, retweets: pd.DataFrame, named: Naming) -> Self:
        """Adds the authors of the originals that are known only by their words."""
        if by_words := originals(snapshot):
            authors = retweets["name"].map(looked_up(snapshot, pd.Series(by_words))["account"])
            retweets = retweets.assign(author=authors.fillna(retweets["author"]))
        return cls(retweets, named)

    def among(self, rows: np.ndarray, members: np.ndarray) -> Hub | None:
        """The hub of the retweets among these rows of the posts."""
        authors = self._retweets.reindex(np.unique(rows)).dropna().drop_duplicates("item")["author"].astype(int)
        counts = authors[authors >= 0].value_counts().sort_index()
        if not len(counts) or counts.max() < max(MIN_SHARE * len(authors), min(len(authors), 2)):
            return None
        (account,) = self._named(np.array([hub := counts.idxmax()]))
        return Hub(**vars(account), posts=int(counts.max()), of=len(authors), is_member=bool(hub in members))

    def of_rings(self, together: pd.DataFrame, rank_of: np.ndarray) -> list[Hub | None]:
        """Each ring's hub, by rank. `together` has the meetings. Retweets that only began two sessions don't count."""
        met = together[together["kind"] != "rhythm"]
        rows = dict(list(met["post_a"].groupby(rank_of[met["a"]])))
        members = pd.Series(np.flatnonzero(rank_of)).groupby(rank_of[rank_of > 0])
        found = (self.among(rows[rank], some.to_numpy()) if rank in rows else None for rank, some in members)
        return [hub if hub and hub.posts >= MIN_POSTS_OF_RING else None for hub in found]

    def in_common(self, pair: np.ndarray) -> np.ndarray:
        """The rows of two accounts' retweets of the same posts."""
        own = self._retweets[self._retweets["account"].isin(pair)]
        return own.index[own["item"].duplicated(keep=False)].to_numpy()
