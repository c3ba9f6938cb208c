"""The stored evidence: the meetings (two posts on one item) of significant pairs, and the joint actions they form."""

from pathlib import Path

import numpy as np
import pandas as pd

from analytics.coordination.chance import OCCASION_GAP
from analytics.coordination.record import ACTION_KINDS
from analytics.coordination.results import PAIR
from cypher.project import Project

_ITEM = ["ring", "kind", "item"]
_POSTS = ["tweet_a", "tweet_b"]


def evidence_file(project: Project) -> Path:
    return project.path / "results" / "coordination.parquet"


def meetings_table(together: pd.DataFrame, posts: pd.DataFrame, ids: np.ndarray) -> pd.DataFrame:
    """A row for each meeting, with the smaller id as `a`. `together` refers to rows of `posts`."""
    table = pd.DataFrame({"kind": together["kind"].astype("string"), "item": together["name"].astype("string")})
    one, other = (together[f"post_{end}"].to_numpy(np.int64) for end in "ab")
    swap = posts["account"].to_numpy()[one] > posts["account"].to_numpy()[other]
    for end, rows in (("a", np.where(swap, other, one)), ("b", np.where(swap, one, other))):
        post = posts.iloc[rows]
        table[end] = pd.array(ids[post["account"]], "string")
        table[f"tweet_{end}"], table[f"time_{end}"] = post["id"].array, post["time"].array
    return table.assign(window=together["window"])


def joint_posts(meetings: pd.DataFrame) -> pd.DataFrame:
    """A row for each post in a joint action: ring, kind, item, account, tweet, time, action and gap_seconds.

    A joint action is a ring's posts on one item, up to a long pause. Actions are numbered from 1, by ring and time.
    """
    posts = _both_ends(meetings, account="{}", tweet="tweet_{}", time="time_{}")
    posts = posts.sort_values(["ring", "time", "tweet", "kind", "item"], ignore_index=True)
    begun = _begins_action(posts).groupby([posts[key] for key in _ITEM]).cumsum()
    posts = posts.drop(columns="window")
    actions = posts.groupby([*_ITEM, begun], sort=False)
    posts = posts.assign(action=actions.ngroup() + 1, gap_seconds=posts["time"] - actions["time"].transform("min"))
    posts["time"] = np.datetime_as_string(posts["time"].to_numpy("datetime64[s]"), timezone="UTC")
    return posts.sort_values("action", kind="stable")


def count_actions(meetings: pd.DataFrame) -> pd.Series:
    """By ring, how many joint actions `joint_posts` has."""
    moments = _both_ends(meetings, time="time_{}").sort_values("time", ignore_index=True)
    return _begins_action(moments).groupby(moments["ring"]).sum()


def own_shares(pairs: pd.DataFrame, meetings: pd.DataFrame) -> np.ndarray:
    """For each significant pair and kind, the share of its meetings that no earlier kind has counted."""
    distinct = meetings.drop_duplicates(["kind", *_POSTS])
    shares = (~_repeats(distinct)).groupby([distinct[key] for key in PAIR]).mean()
    return shares.reindex(pd.MultiIndex.from_frame(pairs[PAIR])).fillna(1).to_numpy(float)


def _repeats(meetings: pd.DataFrame) -> pd.Series:
    """Two posts meet once, however many links and kinds they share. True for all but the first of their meetings."""
    several = meetings[meetings.duplicated(_POSTS, keep=False)]
    order = several["kind"].map({kind: at for at, kind in enumerate(ACTION_KINDS)})
    repeats = several.assign(order=order).sort_values(["order", "kind", "item"]).duplicated(_POSTS)
    return repeats.reindex(meetings.index, fill_value=False)


def _both_ends(meetings: pd.DataFrame, **columns: str) -> pd.DataFrame:
    """The distinct ends of the meetings, with their item's widest window. In `columns`, {} stands for a or b."""
    meetings = meetings[~_repeats(meetings)]
    items = meetings[_ITEM].assign(window=meetings.groupby(_ITEM)["window"].transform("max"))
    ends = (items.assign(**{name: meetings[each.format(end)] for name, each in columns.items()}) for end in "ab")
    return pd.concat(ends).drop_duplicates()


def _begins_action(ends: pd.DataFrame) -> pd.Series:
    """`ends` are in order of time."""
    return ~(ends.groupby(_ITEM)["time"].diff() <= OCCASION_GAP * ends["window"])
