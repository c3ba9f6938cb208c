"""The ties on which groups are tested. Each comes from a different post or follow, so that they are independent.

The network that is clustered can't be used for the test. In it, one hashtag ties all its users to each other, and one
post ties its author to everything that it names, so even random posts would make cliques.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy import sparse

from analytics.snapshot import Snapshot, by_accounts
from cypher.schema import RELATION_NAMES, stored_names

DIRECT_RELATIONS = ("RETWEETED", "REPLIED", "QUOTED", "FOLLOWS")  # a post gives at most one edge of these
ITEM_KINDS = {"hashtag": "hashtag", "url": "link"}  # each relation's `kind` in the snapshot's uses
MAX_POSTS = 200_000  # that are read for their mentions, hashtags and links


@dataclass(frozen=True)
class Acts:
    """Ties from accounts to accounts, posts, hashtags or links, which are numbered together as `nodes`."""

    source: np.ndarray
    target: np.ndarray
    kind: np.ndarray  # a number for each relation
    nodes: int

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, which: np.ndarray) -> "Acts":
        return Acts(self.source[which], self.target[which], self.kind[which], self.nodes)

    def degrees(self) -> np.ndarray:
        return np.bincount(self.source, minlength=self.nodes) + np.bincount(self.target, minlength=self.nodes)


def acts_of(snapshot: Snapshot, relations: Sequence[str], unowned_posts: Sequence[sparse.csr_array]) -> Acts:
    """`unowned_posts` is `Ties.unowned_posts`."""
    rows, nodes, parts = snapshot.rows, len(snapshot.ids), []
    # A relation that a query defines is left out, since one post may give it many edges.
    lists = [each.stored_as for each in snapshot.relations if each.loaded and not each.made_from]
    for name in stored_names(relations):
        if name in (*DIRECT_RELATIONS, *lists):
            edges = snapshot.edges(name, rows)
            parts.append((rows[edges["row"]], edges["target"].to_numpy()))
    for posts in map(sparse.coo_array, unowned_posts):
        parts.append((rows[posts.row], posts.col + nodes))
        nodes += posts.shape[1]
    for kind, named in _one_item_per_post(snapshot, [name for name in relations if name in RELATION_NAMES]):
        targets = named["item"].to_numpy()
        if kind != "mention":
            targets, nodes = targets + nodes, nodes + int(targets.max()) + 1
        parts.append((named["account"].to_numpy(), targets))
    none = np.zeros(0, np.int32)
    source, target = (np.concatenate([none, *(part[end] for part in parts)], dtype=np.int32) for end in (0, 1))
    return Acts(source, target, np.repeat(np.arange(len(parts), dtype=np.int8), [len(a) for a, _ in parts]), nodes)


def _one_item_per_post(snapshot: Snapshot, relations: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    """For each post that is not a tie already, the rarest mention, hashtag or link that another account shares."""
    counts = snapshot.profiles(snapshot.rows, ["posts"])["posts"].to_numpy(np.int64)
    # These accounts lie together in the files, so that only a part of a large collection is read.
    theirs, kind = by_accounts(np.sort(snapshot.rows[np.cumsum(counts) - counts < MAX_POSTS])), pc.field("kind")
    posts = snapshot.read("posts", ["account", "id", "text"], theirs & ~kind.isin([*relations, ""]))
    kinds = [name for relation, name in ITEM_KINDS.items() if relation in relations]
    wanted = theirs & kind.isin([*kinds, ""]) & pc.field("id").isin(posts["id"].combine_chunks())
    named = snapshot.read("uses", ["account", "id", "kind", "item"], wanted).to_pandas()
    named["item"] = pd.factorize(named["item"], sort=True)[0]
    if "mention" in relations:
        named = pd.concat([named, _first_mentions(snapshot, posts.to_pandas())], ignore_index=True)
    named["users"] = named.groupby(["kind", "item"])["account"].transform("nunique")
    named = named[(named["users"] > 1) | (named["kind"] == "mention")].sort_values(["users", "kind", "item"])
    yield from named.drop_duplicates("id").groupby("kind")


def _first_mentions(snapshot: Snapshot, posts: pd.DataFrame) -> pd.DataFrame:
    handles = snapshot.profiles(columns=["screen_name"])["screen_name"].dropna().str.lower().drop_duplicates()
    first = posts["text"].str.extract(r"\B@([\w.-]*\w)", expand=False).str.lower()
    at = pd.Index(handles).get_indexer(first)
    return posts.loc[at >= 0, ["account", "id"]].assign(kind="mention", item=handles.index[at[at >= 0]])
