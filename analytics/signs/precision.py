"""How finely each post's time is known, judged from its own account's times and no other's.

Files differ in precision, and one account's posts may come from several. Both rounding and a scheduler give round
times. Times count as rounded unless the account's other times are round too, in a way that rounding does not explain.
"""

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from cypher.period import DAY, HOUR, MINUTE

# Far above the threshold of `on_the_minute`, so that rounded times are noticed before they can give that sign.
SIGNIFICANCE = 1e-3


def with_precision(posts: pd.DataFrame) -> pd.DataFrame:
    """The dated posts, each with a `precision` in seconds: 1, MINUTE, or DAY for all that is coarser than a minute.

    An account's posts that are not DAY all have one precision, and their `time` is rounded down to it.
    """
    posts = posts.dropna(subset="time").astype({"time": np.int64})
    account, of_day = pd.factorize(posts["account"])[0], posts["time"].to_numpy() % DAY

    def total(some: np.ndarray) -> np.ndarray:
        return np.bincount(account, some).astype(np.int64)

    def only(some: np.ndarray) -> np.ndarray:
        return (total(~some) == 0)[account]

    def too_many(some: np.ndarray, among: np.ndarray, chance: float) -> np.ndarray:
        return (bdtrc(total(some & among) - 1, total(among), chance) < SIGNIFICANCE)[account]

    midnight, whole_minute = of_day == 0, of_day % MINUTE == 0
    distinct = ~posts.duplicated(["account", "time"]).to_numpy()  # a burst of posts is one time, not many
    minutes = whole_minute & distinct
    # A bare date that was read in another time zone has one time of day, which need not be a whole hour.
    _, group, alike = np.unique(account * DAY + of_day, return_inverse=True, return_counts=True)
    usual_time = whole_minute & (alike[group] > 1) & (2 * alike[group] > total(whole_minute)[account])
    hour_or_date = (of_day % HOUR == 0) | usual_time
    # A scheduler is sometimes a second late, and people set it to multiples of five minutes.
    scheduled = too_many(of_day % MINUTE == 1, ~whole_minute & distinct, 1 / 59)
    scheduled |= too_many(of_day % (5 * MINUTE) == 0, minutes & ~hour_or_date, 11 / 59)
    coarse = midnight & too_many(midnight, midnight | distinct, MINUTE / DAY)
    coarse |= hour_or_date & ~scheduled & (only(hour_or_date) | too_many(hour_or_date, minutes, MINUTE / HOUR))
    rounded = only(whole_minute) | (~scheduled & too_many(whole_minute, distinct & ~coarse, 1 / MINUTE))
    step = np.where(rounded, MINUTE, 1)
    return posts.assign(time=posts["time"] // step * step, precision=np.where(coarse, DAY, step))
