"""Who retweeted, quoted or replied to what each account wrote, and the authors ranked by that."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.snapshot import Snapshot
from analytics.snapshot.originals import looked_up, originals

KINDS = ("retweet", "quote", "reply")  # an account that did several of these counts under the first
NO_POST = -1  # the post of an edge from a loaded list


@dataclass(frozen=True)
class Reactions:
    """The retweets, quotes and replies in the period whose author is known and is another account."""

    table: pd.DataFrame  # `post` (a place in `posts`), its `author`, the `account` that reacted, and `kind` (in KINDS)
    posts: pd.Index  # the ids of the posts that were reacted to
    retweets: pd.Series  # the id of one retweet of each post that has any, indexed by its place in `posts`
    unowned: int  # reactions that are left out, since the post's author is unknown
    matched: int  # retweets whose original was found by its words

    def to_posts_of(self, members: pd.DataFrame) -> pd.DataFrame:
        """The reactions to these posts (`id`), with their `group`. A retweet stands for its original."""
        ids = pd.concat([self.posts.to_series(range(len(self.posts))), self.retweets])
        groups = pd.DataFrame({"post": ids.index, "id": ids.array}).merge(members, on="id")[["post", "group"]]
        return self.table.merge(groups.drop_duplicates(), on="post")


def reactions_in(snapshot: Snapshot) -> Reactions:
    """A reaction to a retweet counts for the original, since the retweeter wrote nothing."""
    field = pc.field
    columns = ["id", "account", "kind", "target", "collected"]
    found = snapshot.read("posts", columns, (field("target") != "") & ~field("promoted"))
    encoded = found["target"].combine_chunks().dictionary_encode()
    named, at = pd.Series(encoded.dictionary.to_pandas()), encoded.indices.to_numpy()
    by_words = named.map(originals(snapshot))
    targets = looked_up(snapshot, named.mask(by_words.notna(), by_words))
    if (is_retweet := targets["kind"] == "retweet").any():
        targets.loc[is_retweet] = looked_up(snapshot, targets["target"][is_retweet])
    post, posts = pd.factorize(targets["id"])
    authors = targets["account"].where(targets["kind"] != "retweet").fillna(-1).to_numpy(np.int32)
    kinds = pc.index_in(found["kind"], pa.array(KINDS, pa.large_string())).to_numpy().astype(np.int8)
    table = pd.DataFrame({"post": post[at], "author": authors[at], "account": found["account"], "kind": kinds})
    kept = ((table["author"] >= 0) & (table["author"] != table["account"])).to_numpy()
    kept = kept & ~_brought_in(snapshot, found, table["author"].to_numpy())
    matched = by_words.notna().to_numpy()[at] & kept
    samples = table["post"][table["kind"] == KINDS.index("retweet")].drop_duplicates()
    retweets = found["id"].take(samples.index.to_numpy()).to_pandas().set_axis(samples)
    return Reactions(table[kept], pd.Index(posts), retweets, int((table["author"] < 0).sum()), int(matched.sum()))


def _brought_in(snapshot: Snapshot, reactions: pa.Table, authors: np.ndarray) -> np.ndarray:
    """Which reactions were not collected, and are known because the author itself retweeted or answered them."""
    rows = np.flatnonzero(pc.invert(reactions["collected"]))
    ids, found = reactions["id"].take(rows).combine_chunks(), np.zeros(len(reactions), bool)
    citing = snapshot.at_all_times().read("posts", ["target", "account"], pc.field("target").isin(ids)).to_pandas()
    found[rows] = pd.MultiIndex.from_arrays([ids.to_pandas(), authors[rows]]).isin(pd.MultiIndex.from_frame(citing))
    return found


def ranked(table: pd.DataFrame, limit: int | None) -> pd.DataFrame:
    """The `limit` authors of each `group` with most reach, in order, indexed by `group` and `author`.

    `table` has reactions, each with a `group`, and `inside`: whether the account that reacted belongs to it. The
    columns are `reach`, one for each of KINDS, `inside`, `posts`, `top_post` and `top_reach`.
    """
    keys = ["group", "author"]
    pairs = table.groupby([*keys, "account"], sort=False).agg(kind=("kind", "min"), inside=("inside", "max"))
    counts = {name: pairs["kind"] == at for at, name in enumerate(KINDS)} | {"inside": pairs["inside"]}
    found = pd.DataFrame(counts).assign(reach=1).groupby(keys).sum()
    found = found.sort_values(["group", "reach", "retweet", "author"], ascending=[True, False, False, True])
    found = found.groupby("group").head(limit) if limit else found
    theirs = table[table["post"] != NO_POST].merge(found.index.to_frame(index=False))
    posts = theirs.groupby([*keys, "post"])["account"].nunique().rename("reach").reset_index("post")
    posts = posts.sort_values("reach", ascending=False, kind="stable").groupby(keys)
    posts = posts.agg(posts=("post", "size"), top_post=("post", "first"), top_reach=("reach", "first"))
    return found.join(posts).fillna({"posts": 0, "top_post": NO_POST, "top_reach": 0}).astype(int)
