"""The hand-engineered features of earlier detectors, from an export's profiles and posts."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from analytics.dataset import Dataset
from analytics.features.profile import COUNTS, numbers
from cypher.schema import PROFILE_FLAGS

MAX_POSTS = 200  # the latest of each account, as in TwiBot-20


def timelines(data: Dataset, rows: np.ndarray | None = None) -> Iterator[tuple[int, pd.DataFrame]]:
    """Each row's latest posts, oldest first. Without times, the file's order is taken to be newest first."""
    step = 20_000
    for start in range(0, len(data), step):
        filters = [("row", ">=", start), ("row", "<", start + step)]
        posts = pq.read_table(data.folder / "posts.parquet", filters=filters).to_pandas()
        posts = posts if rows is None else posts[posts["row"].isin(rows)]
        position = pd.to_numeric(posts["id"].str.extract(r":(\d{1,9})$")[0])  # TwiBot-20's and PAN's ids end so
        posts = posts.assign(position=-position).sort_values(["row", "time", "position"], kind="stable")
        yield from ((row, own[-MAX_POSTS:]) for row, own in posts.groupby("row"))


def name_likelihood(names: pd.Series) -> np.ndarray:
    """TwiBot-20's equation 2: the geometric mean of the frequencies of a handle's bigrams among all handles."""
    bigrams = [list(pairwise(name)) for name in names.fillna("")]
    counts = Counter(pair for pairs in bigrams for pair in pairs)
    logs = {pair: np.log(count / counts.total()) for pair, count in counts.items()}
    return np.array([np.exp(sum(map(logs.__getitem__, pairs)) / len(pairs)) if pairs else np.nan for pairs in bigrams])


def of_profiles(data: Dataset) -> pd.DataFrame:
    """Counts are not scaled, as in the papers. A missing value is 0."""
    users = data.users
    found = {name.removesuffix("_count"): numbers(users[name]) for name in COUNTS}
    found |= {name: numbers(users[name]) for name in PROFILE_FLAGS}
    created, seen = numbers(users["created_at"]), numbers(users["observed_at"])
    latest = np.nanmax([0, *seen, *created])  # TwiBot-20 does not say when a profile was seen
    found["age"] = np.maximum(np.where(np.isnan(seen), latest, seen) - created, 1)
    for name in ("statuses", "followers", "friends", "favourites", "listed"):
        found[f"{name}_a_day"] = found[name] / found["age"]
    found["ratio"] = found["followers"] / np.maximum(found["friends"], 1)
    found["reputation"] = found["followers"] / np.maximum(found["followers"] + found["friends"], 1)
    found |= {f"{name}_length": numbers(users[name].str.len()) for name in ("screen_name", "name", "description")}
    found |= {f"{name}_digits": numbers(users[name].str.count(r"\d")) for name in ("screen_name", "name")}
    found |= {"has_url": users["url"].notna(), "has_location": users["location"].notna()}
    return pd.DataFrame(found | {"name_likelihood": name_likelihood(users["screen_name"])}).astype(float).fillna(0)


def of_posts(data: Dataset) -> pd.DataFrame:
    found = {}
    for row, posts in timelines(data):
        texts = posts["text"].tolist()
        joined = "\n".join(texts)
        own = {"retweets": (posts["kind"] == "retweet").mean()}
        for name, pattern in (("links", r"https?://\S+"), ("mentions", r"@\w+"), ("hashtags", r"#\w+")):
            items = re.findall(pattern, joined)
            own |= {name: len(items) / len(texts), f"distinct_{name}": len(set(items)) / len(texts)}
        pairs = list(combinations([set(text.lower().split()) for text in texts[-20:]], 2))
        own["similarity"] = sum(len(a & b) / max(len(a) * len(b), 1) ** 0.5 for a, b in pairs) / max(len(pairs), 1)
        own["compression"] = len(joined.encode()) / len(zlib.compress(joined.encode()))
        letters = np.bincount(np.frombuffer(joined.encode(), np.uint8), minlength=127)[32:127] / max(len(joined), 1)
        found[row] = own | {f"character_{code}": share for code, share in enumerate(letters, 32)}
    return pd.DataFrame.from_dict(found, orient="index").reindex(range(len(data))).fillna(0)


# Columns of `of_profiles`.
YANG = (
    "statuses followers friends favourites listed default_profile profile_use_background_image verified statuses_a_day "
    "followers_a_day friends_a_day favourites_a_day listed_a_day ratio screen_name_length screen_name_digits "
    "name_length name_digits description_length name_likelihood"
).split()
KUDUGUNTA = (
    "statuses followers friends favourites listed default_profile geo_enabled profile_use_background_image "
    "verified protected"
).split()
BOTRGCN = (
    "followers friends favourites statuses age screen_name_length protected geo_enabled verified default_profile "
    "default_profile_image profile_use_background_image"
).split()


def standardised(table: pd.DataFrame) -> np.ndarray:
    """Logarithms with mean 0 and standard deviation 1, for models that are sensitive to scale."""
    logs = np.log1p(table.to_numpy(np.float64))
    return ((logs - logs.mean(axis=0)) / (logs.std(axis=0) + 1e-9)).astype(np.float32)
