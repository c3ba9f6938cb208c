"""Finds the posts that others refer to: by id, or for retweets that carry only the text, by their words."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.snapshot import Snapshot, by_accounts
from analytics.snapshot.parts import runs_of_accounts
from ingest.readers.posts import WORDS_COMPARED

BY_WORDS = "stub:text:"  # the prefix of a stub's id, for an original that is known only by its text


def originals(snapshot: Snapshot) -> dict[str, str]:
    """Map each such stub's id to the id of the collected post that it stands for.

    That is the latest post with the same words before the first retweet, by the account that the retweets name. If they
    name no account, there is a match only if exactly one account had posted those words by then.
    """
    field, whole = pc.field, snapshot.at_all_times()
    retweets = whole.read("posts", ["target", "time", "text"], pc.starts_with(field("target"), BY_WORDS))
    if not len(retweets):
        return {}
    stubs = retweets.group_by("target").aggregate([("time", "min"), ("text", "max")])
    openings = _openings(stubs["text_max"])
    named = whole.read("posts", ["id", "account"], pc.starts_with(field("id"), BY_WORDS)).to_pandas()
    wanted = pd.DataFrame({"stub": stubs["target"], "retweeted": stubs["time_min"], "words": openings})
    wanted["named"] = wanted["stub"].map(named.set_index("id")["account"])
    parts = []
    for batch in runs_of_accounts(np.bincount(whole.read("posts", ["account"], pc.scalar(True))["account"])):
        written = by_accounts(batch) & (field("kind") != "retweet") & (field("text") != "")
        posts = whole.read("posts", ["id", "account", "time", "text"], written)
        posts = posts.append_column("words", _openings(posts["text"])).drop_columns("text")
        parts.append(posts.filter(pc.is_in(posts["words"], openings.combine_chunks())).to_pandas())
    # An account's copies of one text count once, so that the join stays small.
    found = pd.merge_asof(
        wanted.merge(pd.concat(parts)[["words", "account"]].drop_duplicates()).pipe(_by_time, "retweeted"),
        pd.concat(parts).pipe(_by_time, "time"),
        left_on="retweeted",
        right_on="time",
        by=["words", "account"],
    ).dropna(subset="id")
    found = found[found["named"].isna() | (found["named"] == found["account"])].drop_duplicates("stub", keep=False)
    return dict(zip(found["stub"], found["id"], strict=True))


def looked_up(snapshot: Snapshot, ids: pd.Series) -> pd.DataFrame:
    """The `account`, `kind` and `target` of each post, with the index of `ids`; missing for an unknown post."""
    wanted = pc.field("id").isin(pa.array(ids, pa.large_string()))
    found = snapshot.at_all_times().read("posts", ["id", "account", "kind", "target"], wanted).to_pandas()
    found = found.drop_duplicates("id").astype({"account": float})
    return ids.astype(found["id"].dtype).to_frame("id").merge(found, "left").set_axis(ids.index)


def _by_time(table: pd.DataFrame, time: str) -> pd.DataFrame:
    return table.dropna(subset=time).astype({time: np.int64}).sort_values(time, kind="stable")


def _openings(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    words = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(texts))
    return pc.utf8_slice_codeunits(pc.binary_join(words, pa.scalar(" ", texts.type)), 0, WORDS_COMPARED)
