"""Runs the tests of all signs on a snapshot."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.signs import profile, text, timing
from analytics.signs.finding import FEWEST_POSTS, Finding
from analytics.snapshot import Snapshot, by_accounts
from analytics.snapshot.parts import runs_of_accounts
from cypher.output.progress import step

POSTS_AT_ONCE = 300_000
# Of an account that was only retweeted or quoted, the collection holds a few chosen posts, which tell no habits.
_COUNTED = pc.field("collected") & ~pc.field("promoted")


def search(snapshot: Snapshot) -> tuple[np.ndarray, list[Finding]]:
    """Each account's number of posts, and the findings: of one sign, there may be several."""
    found = snapshot.read("posts", ["account", "time"], _COUNTED)
    posted = np.bincount(found["account"].to_numpy(), minlength=len(snapshot.ids))
    found = found.drop_null()
    clock = timing.Clock.of(found["account"].to_numpy(), found["time"].to_numpy() // 1000)
    del found
    profiles = snapshot.profiles(snapshot.rows, profile.COLUMNS).set_axis(snapshot.rows)
    findings = [profile.lifetime_rate(profiles), profile.batch(profiles)]
    active = posted * (posted >= FEWEST_POSTS)
    with step("Looking for signs", int(np.count_nonzero(active))) as advance:
        for some in filter(len, runs_of_accounts(active, POSTS_AT_ONCE)):
            findings += in_posts(_posts_of(snapshot, some), clock)
            advance(len(some))
    return posted, findings


def in_posts(posts: pd.DataFrame, clock: timing.Clock) -> Iterator[Finding]:
    own = text.in_own_words(posts)
    yield text.repeats(own)
    yield text.template(own)
    timed = timing.with_steps(posts.drop(columns="words"), clock)
    yield timing.no_rest(timed, clock)
    yield timing.even_gaps(timed)
    yield timing.on_the_minute(timed)
    distinct = own.drop_duplicates(["account", "time", "words"])  # two files may hold one post under different ids
    yield timing.same_second(timed[timed.index.isin(distinct.index)])
    yield timing.rate(timed)


def _posts_of(snapshot: Snapshot, accounts: np.ndarray) -> pd.DataFrame:
    field = pc.field
    wanted = {name: field(name) for name in ("account", "id", "kind")} | {"time": pc.divide(field("time"), 1000)}
    wanted["text"] = pc.if_else(field("kind") == "retweet", pa.scalar("", pa.large_string()), field("text"))
    posts = snapshot.read("posts", wanted, by_accounts(accounts) & _COUNTED)
    posts = posts.append_column("words", text.words(posts["text"])).drop_columns("text")
    return posts.sort_by([(name, "ascending") for name in ("account", "time", "id")]).to_pandas()
