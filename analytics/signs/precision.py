"""How finely each post's time is known, judged from its own account's posts and no other's.

Files differ in precision, and one account's posts may come from several. Both rounding and a scheduler give round
times. So round times count as rounded, unless the account's posts show something that rounding can't explain.
"""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from cypher.period import DAY, HOUR, MINUTE
from ingest.fields.ids import time_of

# Far above the threshold of `on_the_minute`, so that rounded times are noticed before they can give that sign.
SIGNIFICANCE = 1e-3
STEPS = (1, MINUTE, 5 * MINUTE, 15 * MINUTE)  # that files round to. Each is a multiple of the one before


def with_precision(posts: pd.DataFrame) -> pd.DataFrame:
    """The dated posts, each with a `precision` in seconds: one of STEPS, or DAY for a whole hour or a bare date.

    An account's posts that are not DAY all have one precision, and their `time` is rounded down to it.
    """
    posts = posts.dropna(subset="time").astype({"time": np.int64})
    account, of_day = pd.factorize(posts["account"])[0], posts["time"].to_numpy() % DAY

    def total(some: np.ndarray) -> np.ndarray:
        return np.bincount(account, some).astype(np.int64)

    def only(some: np.ndarray) -> np.ndarray:
        return (total(~some) == 0)[account]

    def too_many(some: np.ndarray, among: np.ndarray, chance: float | np.ndarray) -> np.ndarray:
        return (bdtrc(total(some & among) - 1, total(among), chance) < SIGNIFICANCE)[account]

    midnight, whole_minute = of_day == 0, of_day % MINUTE == 0
    distinct = ~posts.duplicated(["account", "time"]).to_numpy()  # a burst of posts is one time, not many
    # A bare date that was read in another time zone has one time of day, which need not be a whole hour.
    _, group, alike = np.unique(account * DAY + of_day, return_inverse=True, return_counts=True)
    usual_time = whole_minute & (alike[group] > 1) & (2 * alike[group] > total(whole_minute)[account])
    hour_or_date = (of_day % HOUR == 0) | usual_time
    # Round times are real if the posts' ids confirm them, or if many others are a second late, as a scheduler's are.
    confirmed = only(~_unconfirmed(posts, whole_minute))
    exact = confirmed | too_many(of_day % MINUTE == 1, ~whole_minute & distinct, 1 / (MINUTE - 1))
    step = np.ones(len(posts), np.int64)
    for finer, coarser in pairwise(STEPS):
        is_round, among = (of_day % coarser == 0) | hour_or_date, (of_day % finer == 0) & distinct & ~hour_or_date
        step[~exact & (only(is_round) | too_many(is_round, among, finer / coarser))] = coarser
    grid = np.maximum(total(step) / np.bincount(account), MINUTE)  # each account's step
    coarse = midnight & ~confirmed & too_many(midnight, midnight | distinct, grid / DAY)
    many_hours = too_many(hour_or_date, whole_minute & distinct, grid / HOUR)
    coarse |= hour_or_date & ~exact & (only(hour_or_date) | many_hours)
    # A few whole hours may escape that test, and still be too many whole minutes.
    step[(step == 1) & ~exact & too_many(whole_minute, distinct & ~coarse, 1 / MINUTE)] = MINUTE
    return posts.assign(time=posts["time"] // step * step, precision=np.where(coarse, DAY, step))


def _unconfirmed(posts: pd.DataFrame, chosen: np.ndarray) -> np.ndarray:
    """Which of the `chosen` posts have no id that holds their time to the second, as X's ids do."""
    issued = np.array([time_of(id) or 0 for id in posts["id"][chosen]], np.int64) // 1000
    found = chosen.copy()
    found[chosen] = np.abs(issued - posts["time"].to_numpy()[chosen]) > 1
    return found
