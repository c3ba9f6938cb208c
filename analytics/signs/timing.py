"""Signs in when an account posts. No other account's posts count.

`posts` are in order of account and `time`, which is in seconds, and have a `precision` of a minute or better.
"""

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from analytics.signs.checks import EXAMPLES, FEWEST_POSTS, SignCheck, counts, finding
from cypher.period import DAY, HOUR, MINUTE, at_most, duration

NIGHT = 8  # hours
SHORT_NIGHT = 5  # hours
BY_CHANCE = 1e-6  # small, since a collection may have a million accounts


def no_rest(posts: pd.DataFrame) -> SignCheck:
    """It counts the half hours that have a post, so that one sleepless night's argument is not many.

    A sample taken a few times a day finds people active each time, so no short night may fit between the posts either.
    """
    active = posts[["account"]].assign(slot=posts["time"] // (HOUR // 2)).drop_duplicates()
    row, accounts = pd.factorize(active["account"])
    by_time = np.bincount(row * 48 + active["slot"] % 48, minlength=48 * len(accounts)).reshape(-1, 48)
    nights, short_nights = (
        sum(np.roll(by_time, -shift, axis=1) for shift in range(2 * hours)) for hours in (NIGHT, SHORT_NIGHT)
    )
    total, quietest, start = by_time.sum(axis=1), np.min(nights, axis=1), np.argmin(nights, axis=1)
    even = total * NIGHT / 24
    # Over months a person's nights drift and blur. So the more posts there are, the nearer to even they must be.
    least = np.maximum(0.6 * even, 0.85 * even - 1.5 * np.sqrt(even)).clip(min=4)
    times = posts.groupby("account", sort=False)["time"]
    judged = (total >= 12) & (times.max() - times.min() >= DAY).to_numpy()
    facts = {
        accounts[at]: f"Posts round the clock. Even its quietest {NIGHT} hours, from {start[at] // 2:02}:"
        f"{start[at] % 2 * 30:02} UTC, hold {quietest[at]:,} of the {total[at]:,} half hours in which it posted."
        for at in np.flatnonzero(judged & (quietest >= least) & np.all(short_nights, axis=1))
    }
    return finding("no_rest", accounts[judged], facts)


def even_gaps(posts: pd.DataFrame) -> SignCheck:
    posts = posts.drop_duplicates(["account", "time"])
    posts = posts.assign(gap=posts.groupby("account")["time"].diff()).dropna(subset="gap")
    usual = posts.groupby("account")["gap"].transform("median")
    slack = (0.05 * usual).clip(1, MINUTE)
    # Gaps of a few units of the precision are alike through rounding alone.
    even = ((posts["gap"] - usual).abs() <= slack) & (usual >= 10 * posts["precision"])
    found = counts(posts, even=even).query("total >= 11")
    first = posts.assign(usual=usual).groupby("account")[["usual", "precision"]].first()
    facts = {
        account: f"{alike:,} of the {total:,} gaps between its posts last about {duration(*first.loc[account])}."
        for account, total, alike in found.query("even >= 10 and even >= 0.6 * total").itertuples()
    }
    return finding("even_gaps", found.index, facts, posts[even])


def on_the_minute(posts: pd.DataFrame) -> SignCheck:
    """Where times are whole minutes, quarter hours take their place."""
    posts = posts.drop_duplicates(["account", "time"])
    exact = posts["precision"] == 1
    sharp = np.where(exact, posts["time"] % MINUTE < 2, posts["time"] % (15 * MINUTE) == 0)
    found = counts(posts, sharp=sharp, exact=exact).query("total >= 10")
    chance = bdtrc(found["sharp"].to_numpy() - 1, found["total"].to_numpy(), np.where(found["exact"], 2 / 60, 1 / 15))
    shown = found[(chance < BY_CHANCE) & (found["sharp"] >= 0.5 * found["total"])]
    facts = {
        account: f"{count:,} of the {total:,} times at which it posted are "
        + ("in the first two seconds of a minute" if has_seconds else "on a quarter hour")
        + f", where chance would give {total / (30 if has_seconds else 15):,.1f}."
        for account, total, count, has_seconds in shown.itertuples()
    }
    return finding("on_the_minute", found.index, facts, posts[sharp])


def same_second(posts: pd.DataFrame) -> SignCheck:
    """`posts` are in its own words. Threads look like this too, but few people write little else."""
    posts = posts[(posts["precision"] == 1) & (posts["kind"] != "reply")]
    together = posts.duplicated(["account", "time"], keep=False)
    found = counts(posts, together=together, seconds=together & ~posts.duplicated(["account", "time"]))
    found = found.query("total >= 10")
    shown = found.query("seconds >= 2 and together >= 4 * seconds and together >= 0.5 * total")
    facts = {
        account: f"{count:,} of its {total:,} own posts share their second with another, on {seconds:,} occasions."
        for account, total, count, seconds in shown.itertuples()
    }
    return finding("same_second", found.index, facts, posts[together])


def rate(posts: pd.DataFrame) -> SignCheck:
    """A retweet takes one tap, and a thread goes out at once. So the short limit counts moments of writing."""
    total = counts(posts)["total"]
    written = posts[posts["kind"] != "retweet"]
    written = written[~(written.groupby("account")["time"].diff() < 3) | (written["precision"] > 1)]
    facts, examples = dict[int, str](), []
    for some, seconds, least, what in ((written, HOUR // 2, 40, "Wrote"), (posts, DAY, 400, "Sent")):
        some = some[~some["account"].isin(facts)].reset_index(drop=True)
        moment = some["account"].to_numpy(np.int64) * 2**40 + some["time"].to_numpy()
        ahead = pd.Series(np.searchsorted(moment, moment + seconds) - np.arange(len(some)))
        for account, first in ahead[ahead >= least].groupby(some["account"]).idxmax().items():
            count, start = ahead[first], some["time"][first]
            within = at_most(some["time"][first + count - 1] - start, some["precision"][first])
            since = f"{pd.Timestamp(start, unit='s'):%Y-%m-%d %H:%M}"
            facts[account] = f"{what} at least {count:,} posts within {within}, from {since} UTC."
            examples.append(some.iloc[first : first + EXAMPLES])
    return finding("rate", total.index[total >= FEWEST_POSTS], facts, pd.concat(examples) if examples else None)
