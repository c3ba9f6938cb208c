"""Finds the time that posts cover, and a scale to draw it at. `posts` has the count in each of the sorted `minutes`."""

import numpy as np

from analytics.explore.coverage.record import STEPS, Bars, Slice
from cypher.period import DAY, MINUTE, iso
from cypher.precision import precision_of

PACE_POSTS = 20  # the posts on one side of a silence from which its pace is measured
MIN_MISSED_POSTS = 200  # a silence is a break if that pace would have filled it with this many posts
MAX_STRAY_SHARE = 0.05  # of all posts
MAX_SIDE_BY_SIDE = 8  # slices
MAX_BARS = 300


def split(minutes: np.ndarray, posts: np.ndarray) -> list[slice]:
    """The runs of positions between breaks. Runs of a few stray posts, such as old pinned ones, are left out."""
    if not len(minutes):
        return []
    upto = np.cumsum(posts)
    # How many minutes the PACE_POSTS posts before each minute took, and those after it.
    before = 1 + minutes - minutes[np.searchsorted(upto, upto - PACE_POSTS, "right")]
    after = 1 + minutes[np.searchsorted(upto, np.minimum(upto - posts + PACE_POSTS, upto[-1]))] - minutes
    # Posts slow down before a night, but stop abruptly where collecting stopped. So the slower side counts.
    silence, taken = np.diff(minutes) - 1, np.maximum(before[:-1], after[1:])
    # A silence of a day is no night. For it the median pace is enough, so that one stray post can't hide a break.
    usual = np.quantile(np.maximum(before, after), 0.5, weights=posts, method="inverted_cdf")
    taken = np.where(silence * MINUTE >= DAY, np.minimum(taken, usual), taken)
    starts = np.flatnonzero(np.r_[True, silence * min(PACE_POSTS, upto[-1]) >= MIN_MISSED_POSTS * taken])
    # A time that is only a date or an hour stands for all of it, so the step to the next one is no break.
    known_to = [_precision(run) // MINUTE for run in np.split(minutes, starts[1:])[:-1]]
    starts = starts[np.r_[True, silence[starts[1:] - 1] >= known_to]]
    sizes, ends = np.add.reduceat(posts, starts), np.r_[starts[1:], len(minutes)]
    stray = sizes < PACE_POSTS
    kept = ~stray | (sizes[stray].sum() > MAX_STRAY_SHARE * upto[-1])
    return list(map(slice, starts[kept].tolist(), ends[kept].tolist()))


def describe(minutes: np.ndarray, posts: np.ndarray) -> Slice:
    first, last = int(minutes[0]) * MINUTE, int(minutes[-1]) * MINUTE
    return Slice(iso(first), iso(last), last - first + _precision(minutes), int(posts.sum()))


def _precision(minutes: np.ndarray) -> int:
    return precision_of(np.unique(minutes * MINUTE % DAY).tolist())


def bars(minutes: np.ndarray, posts: np.ndarray, runs: list[slice], most: int = MAX_BARS) -> list[Bars]:
    """Each run by itself, all at the finest scale that fits. Too many runs are drawn as one, with their breaks."""
    parts = [(minutes[run] * MINUTE, posts[run]) for run in runs]
    if len(parts) > MAX_SIDE_BY_SIDE:
        parts = [(np.concatenate([times for times, _ in parts]), np.concatenate([counts for _, counts in parts]))]
    coarsest = max((_precision(minutes[run]) for run in runs), default=MINUTE)
    fitting = (
        step
        for step in STEPS
        if step >= coarsest and sum(times[-1] // step - times[0] // step + 1 for times, _ in parts) <= most
    )
    step = next(fitting, max(STEPS))
    return [
        Bars(
            start=iso(int(times[0] // step * step)),
            step=step,
            posts=np.bincount(times // step - times[0] // step, counts).astype(int).tolist(),
        )
        for times, counts in parts
    ]
