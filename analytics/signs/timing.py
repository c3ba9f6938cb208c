"""Signs in when an account posts. No other account's posts count.

`posts` are in order of account and `time`, which is in seconds, and have a `precision` of 15 minutes or better.
"""

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from analytics.signs.checks import EXAMPLES, MIN_POSTS, SignCheck, counts, sign_check
from cypher.period import DAY, HOUR, MINUTE, at_most, duration

NIGHT = 8  # hours
SHORT_NIGHT = 5  # hours
RHYTHM_DAYS = 7  # within which a person's hours hardly drift
# Runs without a SHORT_NIGHT: the length of each, of all, and their share of the posts. Chosen on Reddit's bots.
NONSTOP_RUN, NONSTOP_IN_ALL, NONSTOP_SHARE = 2 * DAY, 3 * DAY, 0.1
MAX_NONSTOP_RHYTHM = 0.05  # a newsroom that works through the night has more
THREAD_GAP = 3  # seconds: posts that follow each other sooner were sent together
MAX_P_VALUE = 1e-6  # small, since a collection may have a million accounts


def no_rest(posts: pd.DataFrame) -> SignCheck:
    """The account posts evenly round the clock, or for days on end, and has next to no daily rhythm.

    Counts half hours with a post, and not posts, so that one argument in a sleepless night counts for little.
    """
    active = posts[["account"]].assign(slot=posts["time"] // (HOUR // 2)).drop_duplicates()
    (row, accounts), slot = pd.factorize(active["account"]), active["slot"].to_numpy()
    times = posts.groupby("account", sort=False)["time"]
    judged = (np.bincount(row) >= 12) & (times.max() - times.min() >= DAY).to_numpy()
    rhythm, error = _rhythm(row, slot)
    facts = {accounts[at]: fact for at, fact in _even(row, slot).items() if judged[at] and rhythm[at] < 2 * error[at]}
    facts |= _nonstop(posts[(rhythm < MAX_NONSTOP_RHYTHM)[accounts.get_indexer(posts["account"])]])
    return sign_check("no_rest", accounts[judged], facts)


def _rhythm(row: np.ndarray, slot: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How much each account favours the same time of day on the days that follow, and the standard error of that.

    It is the mean cosine of the difference in the time of day, over pairs of half hours that are from half a day to
    RHYTHM_DAYS apart. So it finds a person's nights even if they drift over the years.
    """
    moment, angle = row * 2**40 + slot, np.exp(2j * np.pi * (slot % 48) / 48)
    first, end = (np.searchsorted(moment, moment + 24 + 48 * days) for days in (0, RHYTHM_DAYS))
    upto, pairs = np.append(0, np.cumsum(angle)), np.bincount(row, end - first).clip(min=1)
    return np.bincount(row, (angle.conj() * (upto[end] - upto[first])).real) / pairs, np.sqrt(0.5 / pairs)


def _even(row: np.ndarray, slot: np.ndarray) -> dict[int, str]:
    """A sample that was taken a few times a day shows people round the clock, so no SHORT_NIGHT may be empty."""
    by_time = np.bincount(row * 48 + slot % 48, minlength=48 * (row.max(initial=-1) + 1)).reshape(-1, 48)
    nights, short_nights = (
        sum(np.roll(by_time, -shift, axis=1) for shift in range(2 * hours)) for hours in (NIGHT, SHORT_NIGHT)
    )
    total, quietest, start = by_time.sum(axis=1), np.min(nights, axis=1), np.argmin(nights, axis=1)
    even = total * NIGHT / 24
    # Over months a person's nights drift and blur. So the more posts there are, the nearer to even they must be.
    least = np.maximum(0.6 * even, 0.85 * even - 1.5 * np.sqrt(even)).clip(min=4)
    return {
        int(at): f"Posts round the clock. Even its quietest {NIGHT} hours, from {start[at] // 2:02}:"
        f"{start[at] % 2 * 30:02} UTC, hold {quietest[at]:,} of the {total[at]:,} half hours in which it posted."
        for at in np.flatnonzero((quietest >= least) & np.all(short_nights, axis=1))
    }


def _nonstop(posts: pd.DataFrame) -> dict[int, str]:
    """Finds the bots that answer people, and so post somewhat less while those people sleep."""
    run = (~(posts.groupby("account")["time"].diff() < SHORT_NIGHT * HOUR)).cumsum()
    runs = posts.groupby(["account", run])["time"].agg(["min", "max", "size"])
    runs["length"] = runs["max"] - runs["min"]
    long = runs[runs["length"] > NONSTOP_RUN].sort_values("length").groupby("account")
    found = long.agg(posts=("size", "sum"), time=("length", "sum"), longest=("length", "last"), start=("min", "last"))
    found = found.join(counts(posts))
    found = found[(found["posts"] >= NONSTOP_SHARE * found["total"]) & (found["time"] >= NONSTOP_IN_ALL)]
    return {
        row.Index: f"Posted for {row.longest // HOUR:,} hours without a pause of {SHORT_NIGHT} hours, from "
        f"{pd.Timestamp(row.start, unit='s'):%Y-%m-%d %H:%M} UTC. {row.posts:,} of its {row.total:,} posts lie in such "
        f"runs of over {NONSTOP_RUN // HOUR} hours."
        for row in found.itertuples()
    }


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
    return sign_check("even_gaps", found.index, facts, posts[even])


def on_the_minute(posts: pd.DataFrame) -> SignCheck:
    """Needs times in seconds. Without them, a scheduler can't be told from a file that rounds its times."""
    posts = posts[posts["precision"] == 1].drop_duplicates(["account", "time"])
    sharp, chance = posts["time"] % MINUTE < 2, 2 / MINUTE
    found = counts(posts, sharp=sharp).query("total >= 10")
    p_value = bdtrc(found["sharp"].to_numpy() - 1, found["total"].to_numpy(), chance)
    facts = {
        account: f"{count:,} of the {total:,} times at which it posted are in the first two seconds of a minute, "
        f"where chance would give {total * chance:,.1f}."
        for account, total, count in found[p_value < MAX_P_VALUE].query("sharp >= 0.5 * total").itertuples()
    }
    return sign_check("on_the_minute", found.index, facts, posts[sharp])


def same_second(posts: pd.DataFrame) -> SignCheck:
    """`posts` are in the accounts' own words. Threads look like this too, but few people post mostly threads."""
    posts = posts[(posts["precision"] == 1) & (posts["kind"] != "reply")]
    together = posts.duplicated(["account", "time"], keep=False)
    found = counts(posts, together=together, seconds=together & ~posts.duplicated(["account", "time"]))
    found = found.query("total >= 10")
    shown = found.query("seconds >= 2 and together >= 4 * seconds and together >= 0.5 * total")
    facts = {
        account: f"{count:,} of its {total:,} own posts share their second with another, on {seconds:,} occasions."
        for account, total, count, seconds in shown.itertuples()
    }
    return sign_check("same_second", found.index, facts, posts[together])


def rate(posts: pd.DataFrame) -> SignCheck:
    """A retweet takes one tap, and a thread goes out at once. So the half-hour limit counts neither in full."""
    total = counts(posts)["total"]
    written = posts[posts["kind"] != "retweet"]
    written = written[~(written.groupby("account")["time"].diff() < THREAD_GAP) | (written["precision"] > 1)]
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
    return sign_check("rate", total.index[total >= MIN_POSTS], facts, pd.concat(examples) if examples else None)
