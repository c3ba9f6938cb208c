"""Who posts first within a ring, and who follows. No order is stated more finely than the times are known."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.stats import binom

from analytics.coordination.roles import Leader, Order
from analytics.groups.record import Account
from analytics.snapshot.spans import Spans
from cypher.precision import precisions

MAX_PAUSE = 600  # seconds. A pair's meetings without a longer pause are one occasion, since a thread has one order
MIN_SHARE_FIRST = 2 / 3  # of a pair's occasions, counting those with equal times
ERROR_RATE = 0.05  # the chance, at most, that any pair of a ring gets an order by luck
LEADERS_KEPT, FOLLOWERS_NAMED = 5, 10
Naming = Callable[[np.ndarray], list[Account]]


def of_rings(
    together: pd.DataFrame, posts: pd.DataFrame, rank_of: np.ndarray, spans: Spans, named: Naming
) -> list[Order | None]:
    """Each ring's order, by rank. `together` has the meetings, as rows of `posts`."""
    if not len(together):
        return []
    occasions = _occasions(together, posts, spans)
    by_ring = dict(list(occasions.groupby(rank_of[occasions["a"]])))
    return [_order(by_ring[rank], spans, named) if rank in by_ring else None for rank in range(1, rank_of.max() + 1)]


def _occasions(together: pd.DataFrame, posts: pd.DataFrame, spans: Spans) -> pd.DataFrame:
    """The first meeting of each occasion, twice: from each end's side, as `a`."""
    account, time = posts["account"].to_numpy(), posts["time"].to_numpy()
    one, other = together["post_a"].to_numpy(), together["post_b"].to_numpy()
    one, other = np.where(account[one] < account[other], [one, other], [other, one])
    precision = precisions(account, time)
    is_copy = ~together["kind"].isin(["rhythm", "reply"]) & (posts["kind"] != "retweet").to_numpy(bool)[one]
    met = pd.DataFrame({"a": account[one], "b": account[other], "time": np.minimum(time[one], time[other])})
    met["first"], met["later"] = time[one] + precision[one] <= time[other], time[other] + precision[other] <= time[one]
    met["delay"], met["precision"] = np.abs(time[one] - time[other]), np.maximum(precision[one], precision[other])
    met = met.assign(is_copy=is_copy.to_numpy()).sort_values(["delay", "is_copy"], ascending=[True, False])
    # An account that was not yet being collected may have been earlier still.
    met = met[spans.cover(met["a"].to_numpy(), met["time"]) & spans.cover(met["b"].to_numpy(), met["time"])]
    # One account may take up in one sitting what the other posted over days, so both ends' times are looked at.
    for end in (met["time"], met["time"] + met["delay"]):
        met = met.assign(end=end).sort_values("end", kind="stable")
        met = met[~(met.groupby(["a", "b"])["end"].diff() <= MAX_PAUSE)]
    return pd.concat([met, met.rename(columns={"a": "b", "b": "a", "first": "later", "later": "first"})])


def _order(occasions: pd.DataFrame, spans: Spans, named: Naming) -> Order:
    pairs = occasions.assign(all=1).groupby(["a", "b"], as_index=False)[["first", "later", "all"]].sum()
    p_value = binom.sf(pairs["first"] - 1, pairs["first"] + pairs["later"], 0.5)
    ordered = pairs[(pairs["first"] >= MIN_SHARE_FIRST * pairs["all"]) & (p_value * len(pairs) <= ERROR_RATE)]
    # An account that itself follows another only passes things on.
    led = ordered[~ordered["a"].isin(ordered["b"])].sort_values("first", ascending=False, kind="stable")
    strongest = led.groupby("a")["first"].sum().sort_values(ascending=False, kind="stable").index
    leaders = []
    for leader in strongest[:LEADERS_KEPT]:
        followers = led["b"][led["a"] == leader].to_numpy()
        own = occasions[(occasions["a"] == leader) & occasions["b"].isin(followers)]
        ahead = own[own["first"]]
        account, *listed = named(np.append(leader, followers[:FOLLOWERS_NAMED]))
        leaders.append(
            Leader(
                **vars(account),
                followers=listed,
                followed_by=len(followers),
                occasions=len(own),
                first=len(ahead),
                delay=int(ahead["delay"].quantile(0.5, "lower")),
                precision=int(ahead["precision"].max()),
                is_copied=bool(ahead["is_copy"].mean() > 0.5),
                absence=spans.absence(int(ahead["time"].median()), followers),
            )
        )
    tied = ~occasions["first"] & ~occasions["later"]
    return Order(leaders, len(occasions) // 2, int(tied.sum()) // 2, int(occasions["precision"].max()))
