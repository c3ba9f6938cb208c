"""The studies that describe the labelled accounts without training a model."""

from collections import Counter

import numpy as np
import pandas as pd
import regex
from sklearn.metrics import mutual_info_score

from analytics.features.extra import ACTIVITY
from analytics.features.names import feature_name
from analytics.features.profile import NUMERIC, PROPERTIES, numbers
from analytics.models.twibot import features
from analytics.studies.inquiry import Inquiry
from cypher.errors import FlocklensError
from cypher.schema import fold_hashtag

BINS = 51
QUANTILES = np.linspace(0, 1, 21)
MOST_COMMON = 15


def gain(values: np.ndarray, y: np.ndarray) -> float:
    """MGTAB's equation 3, in bits, over 51 bins of equal width."""
    bins = np.minimum((values - values.min()) / (np.ptp(values) or 1) * BINS, BINS - 1).astype(int)
    return mutual_info_score(bins, y) / np.log(2)


def information_gain(inquiry: Inquiry) -> pd.DataFrame:
    """Counts are binned as logarithms, as in the paper, since that is how the export stores them."""
    columns, y, rows = inquiry.data.named_features(), inquiry.task.y, []
    for name, values in columns.items():
        known = (y >= 0) & (columns.get(f"missing_{name}", 0) == 0)
        if name not in ACTIVITY and not name.startswith("missing_") and known.any() and np.ptp(values[known]):
            kind = "boolean" if name not in NUMERIC and np.isin(values, (0, 1)).all() else "numeric"
            gains = [gain(values[known], each) for each in (y[known], np.random.default_rng(0).permutation(y[known]))]
            rows.append((name, feature_name(name), kind, name in PROPERTIES, int(known.sum()), *gains))
    if not rows:
        raise FlocklensError("No profile feature varies among the labelled accounts.")
    inquiry.method = "Bits, among the labelled accounts that have the feature. `by_chance` is with shuffled labels."
    table = pd.DataFrame(rows, columns=["feature", "meaning", "type", "in_mgtab", "accounts", "gain", "by_chance"])
    return table.sort_values("gain", ascending=False, kind="stable")


def profile(inquiry: Inquiry) -> pd.DataFrame:
    """TwiBot-20's figures 2 to 4, for each class: quantiles of three measures, and common places and hashtags."""
    data, task, users = inquiry.data, inquiry.task, inquiry.data.users
    if "screen_name" not in users:
        raise FlocklensError("This study needs raw profiles or tweets, which MGTAB's download does not have.")
    followers, friends = numbers(users["followers_count"]), numbers(users["friends_count"])
    measures = {
        "reputation": followers / np.where(followers + friends > 0, followers + friends, np.nan),
        "tweet count": numbers(users["statuses_count"]),
        "screen name likelihood": features.name_likelihood(users["screen_name"]),
    }
    tags = {
        row: sorted({f"#{fold_hashtag(tag)}" for tag in regex.findall(r"[#＃]\w+", " ".join(posts["text"]))})
        for row, posts in features.timelines(data, task.labelled)
    }
    places = users["location"].str.casefold().str.strip()
    used = {
        "location": [(place, y) for place, y in zip(places.fillna(""), task.y, strict=True) if place and y >= 0],
        "hashtag": [(tag, task.y[row]) for row, own in tags.items() for tag in own],
    }
    rows = []
    for number, name in enumerate(task.classes):
        own = np.flatnonzero(task.y == number)
        for measure, values in measures.items():
            if len(known := values[own][~np.isnan(values[own])]):
                rows += [(measure, name, f"{at:.0%}", np.quantile(known, at)) for at in QUANTILES]
    for measure, pairs in used.items():
        counts, common = Counter(pairs), Counter(item for item, _ in pairs).most_common(MOST_COMMON)
        rows += [(measure, name, item, counts[item, y]) for item, _ in common for y, name in enumerate(task.classes)]
    if not rows:
        raise FlocklensError("The labelled accounts have no profiles or tweets to describe.")
    inquiry.method = (
        "Quantiles of each measure, and counts of accounts for locations (as typed) and hashtags (last 200 posts)."
    )
    return pd.DataFrame(rows, columns=["measure", "class", "item", "value"])
