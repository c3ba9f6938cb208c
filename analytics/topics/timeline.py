"""The main topics on one timeline, for the report's first page."""

import math
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np

from analytics.explore.coverage import slices
from analytics.explore.coverage.method import make_coverage
from analytics.explore.coverage.record import Bars
from analytics.stories.members import Members, members_file
from analytics.topics.record import Topic, Topics
from cypher.graph import Graph
from cypher.period import DAY, HOUR, MINUTE

MIN_TICK_DISTANCE = 0.14  # as a share of the width, so that the labels don't overlap
MAX_BARS = 130
TAIL = 0.02  # the share of the posts at each end that may go undrawn, if that halves the time shown
MARGIN = 0.1  # the share of the remaining time that is still drawn on either side
BREAK = 0.02  # the width of a break between two slices, as a share of all bars
_ROUND = [*(MINUTE * n for n in (1, 2, 5, 10, 15, 30)), *(HOUR * n for n in (1, 2, 3, 6, 12)), DAY, 2 * DAY, 7 * DAY]


@dataclass(frozen=True)
class Timeline:
    unit: str  # of a bar
    rows: list[list[int | None]]  # for each topic, its posts in each bar. None stands where collecting had stopped
    ticks: dict[int, str]  # labels, by bar
    is_cropped: bool = False


def of(graph: Graph, result: Topics, topics: list[Topic]) -> Timeline | None:
    """None if the topics have no post in the time that the collection covers."""
    if not members_file(graph.project, result.KIND).exists():
        return None
    posts = Members(graph, result).of(topic.rank for topic in topics).dropna(subset="time").astype({"time": np.int64})
    covered = make_coverage(graph).slices
    if not covered or (posts := posts[posts["time"] >= _seconds(covered[0].first)]).empty:
        return None
    first, last = np.quantile(posts["time"], [TAIL, 1 - TAIL])
    margin = MARGIN * (last - first)
    if is_cropped := bool(2 * (last - first) < np.ptp(posts["time"])):
        posts = posts[posts["time"].between(first - margin, last + margin)]
    minutes, at = np.unique(posts["time"].to_numpy() // MINUTE, return_inverse=True)
    ends = ((_seconds(each.first) // MINUTE, _seconds(each.last) // MINUTE + 1) for each in covered)
    runs = [slice(*found) for pair in ends if np.ptp(found := np.searchsorted(minutes, pair))]
    if not runs:
        return None
    counts = (np.bincount(at[posts["rank"] == topic.rank], minlength=len(minutes)) for topic in topics)
    return replace(side_by_side([slices.bars(minutes, each, runs, MAX_BARS) for each in counts]), is_cropped=is_cropped)


def side_by_side(topics: list[list[Bars]]) -> Timeline:
    """Each topic has the same slices, with the same bars."""
    gap = [None] * max(1, round(BREAK * sum(len(bars.posts) for bars in topics[0])))
    rows = [[posts for bars in each for posts in (*gap, *bars.posts)][len(gap) :] for each in topics]
    return Timeline(topics[0][0].unit, rows, _ticks(topics[0], len(gap), len(rows[0])))


def _ticks(parts: list[Bars], gap: int, width: int) -> dict[int, str]:
    """The start of each slice, with the longest chosen first; or round times if there is only one."""
    step, distance, ticks = parts[0].step, MIN_TICK_DISTANCE * width, dict[int, str]()
    every = next((length for length in _ROUND if length >= distance * step), step * math.ceil(distance))
    span = _seconds(parts[-1].start) + step * len(parts[-1].posts) - _seconds(parts[0].start)
    form = "%d %b %Y" if span > 365 * DAY else "%H:%M" if span <= DAY > step else "%d %b"
    if span > DAY > every and len(parts) == 1:
        form += " %H:%M"
    starts = np.cumsum([0, *(len(bars.posts) + gap for bars in parts)]).tolist()
    for offset, bars in sorted(zip(starts, parts, strict=False), key=lambda part: -len(part[1].posts)):
        times = _seconds(bars.start) + step * np.arange(len(bars.posts))
        is_round = (times - (times[0] if step >= DAY else 0)) % every == 0
        for at in np.flatnonzero(is_round).tolist() if len(parts) == 1 else [0]:
            if offset + at <= width - distance / 2 and all(abs(offset + at - other) >= distance for other in ticks):
                time = datetime.fromtimestamp(int(times[at]), UTC)
                ticks[offset + at] = time.strftime(form.replace("%d", str(time.day)))
    return ticks


def _seconds(time: str) -> int:
    return int(datetime.fromisoformat(time).timestamp())
