"""Says who posted a story first, or why the collection can't tell."""

from dataclasses import dataclass

import numpy as np

from analytics.stories.candidates import DatedPosts

# A pause without posts is a gap in the collection if it is longer than both of these.
MIN_GAP_SECONDS, MIN_GAP_IN_USUAL_PAUSES = 3600, 1000
# A story is at the edge of the collection if it starts this soon after collecting began or resumed. A step is the mean
# number of posts between two of the story's first EARLY_POSTS.
EDGE_SECONDS, EDGE_STEPS, EARLY_POSTS = 300, 3, 10


@dataclass(frozen=True)
class Start:
    """The arrays are rows of posts."""

    tied: np.ndarray  # one for each account whose post may be the first, since their times can't be told apart
    precision: int  # the coarsest of their times
    earlier: np.ndarray  # outside the story, with the title's words
    related: np.ndarray  # in the story and earlier, without the title's words
    at_edge: bool


class StartFinder:
    def __init__(self, posts: DatedPosts) -> None:
        self._posts, self._collecting_starts = posts, _collecting_starts(posts)

    def of(self, with_title: np.ndarray, story: np.ndarray, elsewhere: np.ndarray) -> Start:
        """`with_title` are the story's posts that have what its title quotes; `elsewhere` are other posts that do."""
        posts = self._posts
        # Whatever the times say, a retweet, reply or quote comes after its target.
        own = with_title[~np.isin(posts.target_rows[with_title], with_title)]
        own = own if len(own) else with_title
        end = (posts.times[own] + posts.precisions[own]).min()
        rivals = elsewhere[posts.times[elsewhere] < end]
        # A retweet at the same time has an original that is no later.
        is_earlier = posts.is_retweet[rivals] | (posts.times[rivals] + posts.precisions[rivals] <= posts.times[own[0]])
        tied = np.append(own[posts.times[own] < end], rivals[~is_earlier])
        others = np.setdiff1d(story, with_title)
        return Start(
            tied=tied[np.sort(np.unique(posts.accounts[tied], return_index=True)[1])],
            precision=int(posts.precisions[tied].max()),
            earlier=rivals[is_earlier],
            related=others[posts.times[others] + posts.precisions[others] <= posts.times[tied[0]]],
            at_edge=self.at_edge(story),
        )

    def at_edge(self, rows: np.ndarray) -> bool:
        """Whether the story starts so soon after collecting began that earlier posts were probably missed."""
        times, row = self._posts.times, rows[0]
        bounds = np.concatenate([self._collecting_starts[:1], self._collecting_starts, [len(times)]])
        begun, ended = bounds[np.searchsorted(self._collecting_starts, row, "right") :][:2]
        early = rows[rows < ended][:EARLY_POSTS]
        step = (early[-1] - row) / max(len(early) - 1, 1)
        return bool(row - begun <= EDGE_STEPS * step or times[row] - times[begun] <= EDGE_SECONDS)


def _collecting_starts(posts: DatedPosts) -> np.ndarray:
    """The rows at which collecting began, or began again."""
    rows = np.flatnonzero(posts.table["collected"])
    times = posts.times[rows]
    # A time that is only a date stands for the whole day, so the step to the next date is no pause.
    pauses = (times[1:] - np.maximum.accumulate(times + posts.precisions[rows] - 1)[:-1]).clip(min=0)
    if not len(pauses):
        return np.zeros(1, int)
    steps = np.diff(times)
    usual = steps[pauses <= np.quantile(pauses, 0.99, method="lower")].mean()
    is_gap = pauses > max(MIN_GAP_SECONDS, MIN_GAP_IN_USUAL_PAUSES * usual)
    return np.searchsorted(posts.times, times[np.append(True, is_gap)])
