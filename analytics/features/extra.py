"""The features beyond MGTAB's: activity, timing, the shape of names, and which values are missing.

No feature is fitted to the data, so each means the same in every export.
"""

from collections import Counter
from itertools import pairwise
from math import log2
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.features.profile import COUNTS, numbers
from analytics.features.style import STYLE

_HABITS = (
    "posts retweet_share reply_share quote_share link_share hashtag_share mention_share repeated_share post_length "
    "posts_a_day hour_entropy on_the_minute_share gap_median gap_spread"
).split()
# The features that come from an account's posts.
ACTIVITY = [*_HABITS, *STYLE]

_IN_BIO = {"hashtags": "#", "mentions": "@", "links": "https?://"}

_ACTIVITY = """
WITH posts AS (
    SELECT "row", kind, epoch_ms("time") // 1000 AS second, hash(text) AS wording, length(text) AS length,
           contains(text, 'http') AS link, contains(text, '#') AS tag, contains(text, '@') AS mention
    FROM source
), gaps AS (
    SELECT "row", log2(1 + second - lag(second) OVER (PARTITION BY "row" ORDER BY second)) AS gap
    FROM posts WHERE second IS NOT NULL
), pace AS (
    SELECT "row", median(gap) AS gap_median, stddev_samp(gap) AS gap_spread FROM gaps GROUP BY "row"
), habits AS (
    SELECT "row", log2(1 + count(*)) AS posts,
           avg((kind = 'retweet')::INT) AS retweet_share, avg((kind = 'reply')::INT) AS reply_share,
           avg((kind = 'quote')::INT) AS quote_share, avg(link::INT) AS link_share, avg(tag::INT) AS hashtag_share,
           avg(mention::INT) AS mention_share, 1 - count(DISTINCT wording) / count(*) AS repeated_share,
           log2(1 + avg(length)) AS post_length,
           log2(1 + count(second) / (1 + (max(second) - min(second)) / 86400)) AS posts_a_day,
           CASE WHEN count(second) > 0 THEN entropy(second // 3600 % 24) END AS hour_entropy,
           avg((second % 60 = 0)::INT) AS on_the_minute_share
    FROM posts GROUP BY "row"
)
FROM habits LEFT JOIN pace USING ("row")
"""


def extra_features(users: pd.DataFrame, properties: pd.DataFrame, posts: Path) -> pd.DataFrame:
    """A missing value is 0, and a `missing_*` column says so."""
    import duckdb  # training on an export does not need it

    with duckdb.connect(config={"memory_limit": "1GB", "temp_directory": str(posts.parent / ".spill")}) as db:
        db.execute("SET enable_progress_bar = false")
        db.read_parquet(str(posts), hive_partitioning=False).create_view("source")
        # Rounded, because threads add in any order.
        activity = (
            db.execute(_ACTIVITY).df().set_index("row")[_HABITS].reindex(range(len(users))).astype(float).round(5)
        )

    age = np.maximum(numbers(users["observed_at"]) - numbers(users["created_at"]), 1)
    found = {"account_age": np.log2(age)}
    found |= {f"{name.removesuffix('_count')}_a_day": np.log2(1 + numbers(users[name]) / age) for name in COUNTS}
    found["screen_name_digits"] = numbers(users["screen_name"].str.count(r"\d"))
    found["screen_name_entropy"] = numbers(users["screen_name"].map(_entropy, na_action="ignore"))
    found["name_digits"] = numbers(users["name"].str.count(r"\d"))
    found["name_words"] = numbers(users["name"].str.count(r"\S+"))

    found["screen_name_capitals"] = numbers(users["screen_name"].str.count("[A-Z]"))
    found["screen_name_underscores"] = numbers(users["screen_name"].str.count("_"))
    found["name_like_handle"] = np.array(
        list(map(_likeness, users["name"].fillna(""), users["screen_name"].fillna("")))
    )
    found["has_location"] = users["location"].notna().to_numpy()
    found |= {f"description_{name}": numbers(users["description"].str.count(sign)) for name, sign in _IN_BIO.items()}
    profile_text = (
        users["name"].fillna("") + " " + users["description"].fillna("") + " " + users["screen_name"].fillna("")
    )
    found["says_bot"] = profile_text.str.contains(r"(?i:bots?(?:[^a-z]|$))|Bot[A-Z]").to_numpy(bool)
    for a, b in (
        ("favourites", "statuses"),
        ("followers", "statuses"),
        ("followers", "friends"),
        ("listed", "followers"),
    ):
        found[f"{a}_over_{b}"] = np.log2((1 + numbers(users[f"{a}_count"])) / (1 + numbers(users[f"{b}_count"])))

    missing = properties.isna()
    missing = missing.assign(
        posts=activity["posts"].isna(), times=activity["posts_a_day"].isna(), account_age=np.isnan(age)
    )
    return (
        pd.concat([activity, pd.DataFrame(found), missing.add_prefix("missing_")], axis=1).astype(np.float32).fillna(0)
    )


def _likeness(name: str, handle: str) -> float:
    """The Jaccard similarity of the two names' pairs of letters."""
    a, b = ({*pairwise(filter(str.isalnum, text.lower()))} for text in (name, handle))
    return len(a & b) / max(len(a | b), 1)


def _entropy(name: str) -> float:
    return sum(-count / len(name) * log2(count / len(name)) for count in Counter(name.lower()).values())
