"""Finds the topics whose share of the posts rose or fell beyond chance. docs/changes.md states the method."""

import numpy as np
import pandas as pd
from scipy.stats import t as student

from analytics.changes.record import Comparison, Shift
from analytics.snapshot.spans import Spans
from analytics.topics.record import Topic
from cypher.period import DAY, HOUR, MINUTE, iso

MIN_POSTS = 50  # on each side of the split
MIN_ACCOUNTS = 5  # in a topic, in the period in which its share is larger
MIN_RATIO = 2
ERROR_RATE = 0.05  # the chance, at most, that any topic is reported by luck
MIN_SHARE_RETURNING = 0.5  # if the accounts that posted in both periods wrote this share, only they are compared
MIN_UNITS = 6  # the split is a whole day, hour or minute: the largest of which the time has this many


def compare(
    posts: pd.DataFrame, members: pd.DataFrame, topics: list[Topic], spans: Spans, split: int | None = None
) -> Comparison | None:
    """Both tables have `account` and `time`. `members` are the posts in `topics`, each with its place as `topic`."""
    start, last = spans.common(*(int(each) for each in posts["time"].agg(["min", "max"])))
    present, posts = spans.are_present(start, last), posts[posts["time"].between(start, last)]
    partial, posts = int((~present[posts["account"].unique()]).sum()), posts[present[posts["account"]]]
    if len(posts) < 2 * MIN_POSTS:
        return None
    unit = next((each for each in (DAY, HOUR) if last - start >= MIN_UNITS * each), MINUTE)
    if split is None:
        split = round(posts["time"].median() / unit) * unit
    before, after = (np.bincount(posts["account"][side], minlength=len(present)) for side in _sides(posts, split))
    returning = (before > 0) & (after > 0)
    if same_accounts := bool((before + after)[returning].sum() >= MIN_SHARE_RETURNING * len(posts)):
        before, after = before * returning, after * returning
    if min(before.sum(), after.sum()) < MIN_POSTS:
        return None
    members, posts = (
        table[table["time"].between(start, last) & (before + after > 0)[table["account"]]] for table in (members, posts)
    )
    # Where the accounts are the same, none came or went by chance, so each day of an account is an observation.
    per_day = len(present) if same_accounts else 0
    keys = [table["account"] + table["time"] // DAY * per_day for table in (posts, members)]
    units, distinct = pd.factorize(keys[0])
    found = _significant(members.assign(unit=distinct.get_indexer(keys[1])), posts.assign(unit=units), split)
    shifts = [Shift(topics[at].id, topics[at].title, **row) for at, row in found.to_dict("index").items()]
    return Comparison(
        start=iso(start),
        split=iso(split),
        last=iso(last),
        precision=DAY if unit == DAY and not split % DAY else MINUTE,
        posts_before=int(before.sum()),
        posts_after=int(after.sum()),
        accounts=int(np.count_nonzero(before + after)),
        same_accounts=same_accounts,
        partial=partial,
        rose=[each for each in shifts if each.after > each.before],
        fell=[each for each in shifts if each.after < each.before],
    )


def _sides(table: pd.DataFrame, split: int) -> tuple[pd.Series, pd.Series]:
    return table["time"] < split, table["time"] >= split


def _measured(members: pd.DataFrame, posts: pd.DataFrame, split: int) -> pd.DataFrame:
    """By topic, its share of the posts `before` and `after`, and the `p_value` of their difference.

    Both tables have each post's `unit`. The standard error is clustered by it, since its posts are not independent.
    """
    size, (is_before, is_after) = posts["unit"].max() + 1, _sides(members, split)
    before, after = (np.bincount(posts["unit"][side], minlength=size) for side in _sides(posts, split))
    members = members.assign(before=is_before / before.sum(), after=is_after / after.sum())
    own = members.groupby(["topic", "unit"])[["before", "after"]].sum()
    topic, unit = (own.index.get_level_values(name) for name in ("topic", "unit"))
    found, early, late = own.groupby("topic").sum(), before / before.sum(), after / after.sum()
    # A unit's part in the difference is its own change, less what its change in activity would give.
    expected = found["after"][topic].to_numpy() * late[unit] - found["before"][topic].to_numpy() * early[unit]
    residual = own["after"] - own["before"] - expected
    without_posts = found["after"] ** 2 * (late @ late) + found["before"] ** 2 * (early @ early)
    without_posts -= 2 * found["after"] * found["before"] * (late @ early)
    variance = (residual**2 - expected**2).groupby("topic").sum() + without_posts
    change, freedom = (found["after"] - found["before"]).abs(), (own.groupby("topic").size() - 1).clip(lower=1)
    return found.assign(p_value=2 * student.sf(change / np.sqrt(variance.clip(lower=1e-18)), freedom))


def _significant(members: pd.DataFrame, posts: pd.DataFrame, split: int) -> pd.DataFrame:
    """By topic, the fields of a `Shift`, the largest first. A change must hold without the topic's busiest account."""
    busiest = members.groupby(["topic", "account"]).size().sort_values(kind="stable").reset_index("account")["account"]
    others = members[members["account"] != members["topic"].map(busiest.groupby("topic").last())]
    found, tested = _measured(members, posts, split).drop(columns="p_value"), _measured(others, posts, split)
    for name, side in zip(("before", "after"), _sides(members, split), strict=True):
        accounts = members[side].groupby("topic")["account"].nunique()
        found[f"accounts_{name}"] = accounts.reindex(found.index, fill_value=0)
    tested, passes = tested.reindex(found.index), []
    for low, high in (("before", "after"), ("after", "before")):
        is_large = (found[high] >= MIN_RATIO * found[low]) & (tested[high] >= MIN_RATIO * tested[low])
        passes.append(is_large & (found[f"accounts_{high}"] >= MIN_ACCOUNTS))
    testable = (found[["accounts_before", "accounts_after"]].max(axis=1) >= MIN_ACCOUNTS).sum()
    found = found[(passes[0] | passes[1]) & (tested["p_value"] * testable <= ERROR_RATE)]
    return found.loc[(found["after"] - found["before"]).abs().sort_values(ascending=False, kind="stable").index]
