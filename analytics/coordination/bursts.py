"""The largest single bursts: many accounts on one item at once, with little before or after. These are only leads."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

MIN_ACCOUNTS = 5
MAX_RATE = 0.2  # above this rate, the item was busy anyway
KEPT = 100  # of each kind and window


@dataclass(frozen=True)
class ItemBurst:
    kind: str
    name: str
    posts: np.ndarray  # rows, oldest first
    surprise: float


def largest(kind: str, acts: pd.DataFrame, window: int, chosen: np.ndarray) -> list[ItemBurst]:
    """`acts` come from `with_rates`. Of two equally large bursts, the one in the narrower window ranks higher."""
    acts = acts if chosen.all() else acts[chosen[acts["account"]]]
    peaks = acts[(acts["near"] + 1 >= MIN_ACCOUNTS) & (acts["rate"] <= MAX_RATE)]
    peaks = peaks.assign(surprise=-peaks["near"] * np.log(peaks["rate"]) / np.log(window + 1))
    peaks = peaks.sort_values("surprise", ascending=False, kind="stable").drop_duplicates("item").head(KEPT)
    item, time, post = (acts[name].to_numpy() for name in ("item", "time", "post"))
    found = []
    for peak in peaks.itertuples():
        on_item = slice(*np.searchsorted(item, [peak.item, peak.item + 1]))
        is_near = np.abs(time[on_item] - peak.time) <= window
        found.append(ItemBurst(kind, peak.name, post[on_item][is_near], peak.surprise))
    return [burst for burst in found if len(burst.posts) >= MIN_ACCOUNTS]
