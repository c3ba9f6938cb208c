"""For each action, the chance that another account which acts on the same item does so within the window of it.

Each innocent reason for acting at the same time gives a rate, and the highest counts.
"""

import numpy as np
import pandas as pd
from scipy.special import bdtrc

SURROUNDINGS = 5  # windows on either side, from which an item's baseline rate is measured
CROWD = 20  # accounts in one window that make a rush. Also the prior weight of the usual rate
MIN_RATE = 0.005
SUDDEN = 60  # seconds: a burst this short is not explained by when the collection was made
UNUSUAL = 0.001  # the p-value below which a burst is too sharp for the usual rate
QUARTER_HOUR = 900
EARLY, LATE = 5, 60  # seconds before and after a quarter hour in which scheduled posts go out
ON_THE_CLOCK_BY_CHANCE = (EARLY + LATE + 1) / QUARTER_HOUR
TIME_BITS = 36  # a sort key is a number shifted by these bits, plus a time in seconds


def on_the_clock(time: np.ndarray) -> np.ndarray:
    """Whether each time is one at which scheduled posts go out."""
    return (time + EARLY) % QUARTER_HOUR <= EARLY + LATE


def count_between(keys: np.ndarray, least: int, greatest: int) -> np.ndarray:
    """For each of the sorted `keys`, how many lie from `least` to `greatest` above it."""
    return np.searchsorted(keys, keys + greatest, side="right") - np.searchsorted(keys, keys + least)


def with_rates(acts: pd.DataFrame, window: int, all_times: np.ndarray) -> pd.DataFrame:
    """`acts`, which are by item and time, with `near` (how many others are within the window) and `rate`.

    `all_times` are those of all posts, in order.
    """
    span = all_times[-1] - all_times[0]
    item, time = acts["item"].to_numpy(), acts["time"].to_numpy()
    keys = (item << TIME_BITS) + time
    others = np.bincount(item)[item] - 1
    near = count_between(keys, -window, window) - 1
    far = others - near

    # How busy the item was at the time. The baseline is measured just outside the window, on its busier side, since
    # the ring's own posts would inflate it inside.
    reach = SURROUNDINGS * window
    outside = np.maximum(count_between(keys, -reach, -window - 1), count_between(keys, window + 1, reach))
    around = outside * 2 / (SURROUNDINGS - 1)  # scaled to the two windows that `near` covers
    busy = around / (far + around + 1)
    least = max(MIN_RATE, 2 * window / max(span, 2 * window))
    usual = max(least, busy.sum() / ((far > 0).sum() + CROWD))
    # An item is taken to be at least as busy as the usual one, unless its burst is far too sharp for that.
    rates = [np.maximum(usual * (bdtrc(near - 2, others - 1, min(usual, 1)) / UNUSUAL).clip(max=1), least), busy]

    # Scheduled posts come in spikes with nothing just outside them: such a spike is judged by the item's other spikes.
    elsewhere = np.maximum(np.bincount(item, near)[item] - near * (near + 1), 0)
    rates.append(on_the_clock(time) * elsewhere / np.maximum(far * others, 1))

    if window > SUDDEN:
        rates.append(_in_a_slice(all_times, time, near, window))

    if "origin" in acts:
        delay = time - acts["origin"].to_numpy()
        rates.append(np.where((delay <= reach) & (near > CROWD), near / others, 0))  # the first rush on a viral post
        rates.append(_habit(acts, delay, window))
    return acts.assign(near=near, rate=np.max(rates, axis=0).clip(max=1))


def _in_a_slice(all_times: np.ndarray, time: np.ndarray, near: np.ndarray, window: int) -> np.ndarray:
    """Whether the collection has many posts in the window and few around it. Then meeting there means nothing."""
    moments, at = np.unique(time, return_inverse=True)
    inside, wider = (
        (np.searchsorted(all_times, moments + reach, side="right") - np.searchsorted(all_times, moments - reach))[at]
        for reach in (window, SURROUNDINGS * window)
    )
    return (inside - near > 5 * CROWD) & (wider - inside < (inside - near) / 2)


def _habit(acts: pd.DataFrame, delay: np.ndarray, window: int) -> np.ndarray:
    """How often the account answers the same author after about this delay. Two quick fans meet by accident."""
    known = np.flatnonzero((acts["origin"] >= 0) & (acts["author"] >= 0))
    following = pd.factorize((acts["account"].to_numpy()[known] << 32) + acts["author"].to_numpy()[known])[0]
    keys = (following << TIME_BITS) + delay[known]
    order = np.argsort(keys)
    habit = np.zeros(len(acts))
    others = np.bincount(following)[following[order]] - 1
    habit[known[order]] = (count_between(keys[order], -window, window) - 1) / np.maximum(others, 1)
    return habit
