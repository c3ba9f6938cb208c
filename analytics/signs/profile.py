"""Signs in an account's profile and clients. `profiles` are indexed by the accounts' numbers."""

import numpy as np
import pandas as pd
from scipy.special import pdtrc

from analytics.signs.checks import MIN_POSTS, SignCheck, sign_check
from analytics.signs.feeds import feeds_among
from cypher.period import DAY, HOUR
from cypher.wording import counted

COLUMNS = ["created_at", "observed_at", "statuses_count"]
MIN_ACCOUNTS = 200  # among fewer, nothing can be called rare
FETCH_DELAY = 90  # days: most profiles are dated by a post, and a scraper may fetch them weeks after it
_EARLIEST = pd.Timestamp("2005", tz="UTC")  # a date before it stands for "unknown"


def lifetime_rate(profiles: pd.DataFrame) -> SignCheck:
    """The rate from an account's creation to FETCH_DELAY after its own profile's date."""
    found = profiles[profiles["created_at"] > _EARLIEST].dropna(subset=COLUMNS)
    days = (found["observed_at"] - found["created_at"]) / pd.Timedelta(days=1)
    found = found.assign(rate=found["statuses_count"] // (days + FETCH_DELAY))[days >= 180]
    facts = {
        row.Index: f"Its profile counts {row.statuses_count:,} posts. That is at least {row.rate:,.0f} a day, even if "
        f"the profile was fetched {FETCH_DELAY} days after the account was last seen here ({row.observed_at:%Y-%m-%d})."
        for row in found[found["rate"] >= 400].itertuples()
    }
    return sign_check("rate", found.index, facts)


def batch(profiles: pd.DataFrame) -> SignCheck:
    """More accounts were made in one hour than the day before and the day after explain.

    Bare dates are tested by the day. `allowance` multiplies the expected count, to allow for a busy hour or day.
    """
    made = profiles["created_at"][profiles["created_at"] > _EARLIEST].dt.as_unit("s").astype(np.int64).sort_values()
    if len(made) < MIN_ACCOUNTS:
        return sign_check("batch", [], {})
    facts, bare = dict[int, str](), made % DAY == 0
    for some, span, allowance, words in ((made[~bare], HOUR, 4, "within an hour"), (made[bare], DAY, 10, "on one day")):
        times = some.to_numpy()
        first, end, before, after = (np.searchsorted(times, times + spans * span) for spans in (0, 1, -24, 25))
        size, around = end - first, (after - end) + (first - before)
        unlikely = pdtrc(size - 1, allowance * (around + 1) / 48) < 0.01 / len(made)
        last_end = 0
        for at in np.flatnonzero((size >= 5) & unlikely):
            start = f"{pd.Timestamp(times[at], unit='s'):{'%Y-%m-%d from %H:%M UTC' if span == HOUR else '%Y-%m-%d'}}"
            fact = (
                f"One of {size[at]:,} accounts here that were made {words} ({start}). "
                f"In the {'24 hours' if span == HOUR else '24 days'} before and after, {around[at]:,} were made."
            )
            facts |= dict.fromkeys(some.index[max(first[at], last_end) : end[at]], fact)
            last_end = end[at]
    return sign_check("batch", made.index, facts)


def declared(flags: pd.Series) -> SignCheck:
    """`flags` has `automated` for the accounts whose platform has such a flag."""
    fact = "Its profile has the platform's flag with which an account declares itself automated."
    return sign_check("declared", flags.index, dict.fromkeys(flags.index[flags], fact))


def feed(uses: pd.DataFrame) -> SignCheck:
    """`uses` has the number of `posts` for each `account` and `client`. One post is enough, as this is no estimate."""
    facts = {
        row.Index: f"Posts through a feed service: “{row.client}”. Such services sent {row.posts:,} of its "
        f"{counted(row.total, 'post')} here."
        for row in feeds_among(uses).itertuples()
    }
    return sign_check("feed", uses["account"].unique(), facts)


def rare_client(uses: pd.DataFrame) -> SignCheck:
    """`uses` has the number of `posts` for each `account` and `client`. A feed has its own sign instead."""
    accounts = uses["account"].nunique()
    if accounts < MIN_ACCOUNTS:
        return sign_check("rare_client", [], {})
    uses = uses.assign(
        total=uses.groupby("account")["posts"].transform("sum"), users=uses.groupby("client")["posts"].transform("size")
    )
    uses = uses[uses["total"] >= MIN_POSTS]
    shown = uses[
        (uses["posts"] >= (0.5 * uses["total"]).clip(lower=MIN_POSTS)) & (uses["users"] <= accounts / 1000 + 1)
    ]
    facts = {
        row.account: f"Sent {row.posts:,} of {row.total:,} posts with “{row.client}”, "
        f"which is used by {row.users:,} of the {accounts:,} accounts whose client is known."
        for row in shown[~shown["account"].isin(feeds_among(uses).index)].itertuples()
    }
    return sign_check("rare_client", uses["account"].unique(), facts)
