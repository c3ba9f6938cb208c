"""Checks the accounts of a snapshot for every sign."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.signs import profile, text, timing
from analytics.signs.checks import MIN_POSTS, SignCheck
from analytics.signs.precision import with_precision
from analytics.snapshot import Snapshot, by_accounts
from analytics.snapshot.parts import runs_of_accounts
from cypher.output.progress import step
from cypher.period import DAY
from cypher.wording import counted

POSTS_PER_BATCH = 300_000
# Posts that are known only from a retweet or quote are a biased sample of their author's, so they are left out.
_COUNTED = pc.field("collected") & ~pc.field("promoted")


def search(snapshot: Snapshot) -> tuple[np.ndarray, list[SignCheck]]:
    """Each account's number of posts, and the checks. Each batch of accounts gives one check for each sign."""
    posted = np.bincount(snapshot.read("posts", ["account"], _COUNTED)["account"], minlength=len(snapshot.ids))
    profiles = snapshot.profiles(snapshot.all_rows, profile.COLUMNS).set_axis(snapshot.all_rows)
    checks = [profile.lifetime_rate(profiles), profile.batch(profiles)]
    active = posted * (posted >= MIN_POSTS) * snapshot.chosen
    with step("Looking for signs", int(np.count_nonzero(active))) as advance:
        for some in filter(len, runs_of_accounts(active, POSTS_PER_BATCH)):
            checks += in_posts(_posts_of(snapshot, some))
            advance(len(some))
    return posted, checks


def in_posts(posts: pd.DataFrame) -> Iterator[SignCheck]:
    """The signs of an account depend on its own posts alone."""
    own, dated = text.in_own_words(posts), with_precision(posts.drop(columns="words"))
    yield text.repeats(own, dated["precision"])
    yield text.template(own)
    timed = dated[dated["precision"] < DAY]
    distinct = own.drop_duplicates(["account", "time", "words"])  # two files may hold one post under different ids
    left_out = posts["account"].drop(timed.index).value_counts()
    for found in (
        timing.no_rest(timed),
        timing.even_gaps(timed),
        timing.on_the_minute(timed),
        timing.same_second(timed[timed.index.isin(distinct.index)]),
        timing.rate(timed),
    ):
        yield _with_note(found, left_out)


def _with_note(found: SignCheck, left_out: pd.Series) -> SignCheck:
    """Adds to each fact how many of the account's posts were left out for their coarse times."""
    noted = {
        account: replace(sign, fact=f"{sign.fact} Not counted: {counted(count, 'post')} whose time may not be exact.")
        for account, sign in found.shown.items()
        if (count := left_out.get(account))
    }
    return replace(found, shown=found.shown | noted)


def _posts_of(snapshot: Snapshot, accounts: np.ndarray) -> pd.DataFrame:
    field = pc.field
    wanted = {name: field(name) for name in ("account", "id", "kind")} | {"time": pc.divide(field("time"), 1000)}
    wanted["text"] = pc.if_else(field("kind") == "retweet", pa.scalar("", pa.large_string()), field("text"))
    posts = snapshot.read("posts", wanted, by_accounts(accounts) & _COUNTED)
    posts = posts.append_column("words", text.words(posts["text"])).drop_columns("text")
    return posts.sort_by([(name, "ascending") for name in ("account", "time", "id")]).to_pandas()
