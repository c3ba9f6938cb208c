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
    members = members[members["time"].between(start, last) & (before + after > 0)[members["account"]]]
    found = _significant(members, split, before, after, len(topics))
    shifts = [Shift(topics[at].id, topics[at].title, **row) for at, row in found.to_dict("index").items()]
    return Comparison(
        *(iso(time) for time in (start, split, last)),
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


def _significant(members: pd.DataFrame, split: int, before: np.ndarray, after: np.ndarray, tests: int) -> pd.DataFrame:
    """By topic, the fields of a `Shift`, the largest first. `before` and `after` count each account's posts.

    The standard error is clustered by account, so one account's hundred posts are no trend.
    """
    is_before, is_after = _sides(members, split)
    members = members.assign(before=is_before / before.sum(), after=is_after / after.sum())
    own = members.groupby(["topic", "account"])[["before", "after"]].sum()
    topic, account = (own.index.get_level_values(name) for name in ("topic", "account"))
    found = own.groupby("topic").sum().join((own > 0).groupby("topic").sum().add_prefix("accounts_"))
    early, late = before / before.sum(), after / after.sum()
    # An account's part in the difference is its own change, less what its change in activity would give.
    expected = found["after"][topic].to_numpy() * late[account] - found["before"][topic].to_numpy() * early[account]
    residual = own["after"] - own["before"] - expected
    without_posts = found["after"] ** 2 * (late @ late) + found["before"] ** 2 * (early @ early)
    without_posts -= 2 * found["after"] * found["before"] * (late @ early)
    variance = (residual**2 - expected**2).groupby("topic").sum() + without_posts
    change, freedom = (found["after"] - found["before"]).abs(), (own.groupby("topic").size() - 1).clip(lower=1)
    p_value = 2 * student.sf(change / np.sqrt(variance.clip(lower=1e-18)), freedom)
    shares = found[["before", "after"]]
    accounts = found["accounts_after"].where(found["after"] > found["before"], found["accounts_before"])
    is_large = (shares.max(axis=1) >= MIN_RATIO * shares.min(axis=1)) & (accounts >= MIN_ACCOUNTS)
    change = change[is_large & (p_value * tests <= ERROR_RATE)]
    return found.loc[change.sort_values(ascending=False, kind="stable").index]
