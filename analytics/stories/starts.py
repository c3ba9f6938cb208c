"""Says who posted a story first, or why the collection can't tell."""

from dataclasses import dataclass

import numpy as np

from analytics.stories.things import Posts

SHORTEST_GAP = 3600  # seconds without posts that can mean that nothing was being collected
GAP_IN_PAUSES = 1000  # and how many of the usual pauses between posts it must be
EDGE = 300  # seconds after collecting began, in which any first post is at the edge


@dataclass(frozen=True)
class Start:
    """The arrays are rows of posts."""

    tied: np.ndarray  # one for each account whose post may be the first, since their times can't be told apart
    precision: int  # the coarsest of their times
    earlier: np.ndarray  # outside the story, with the title's words
    related: np.ndarray  # in the story and earlier, without the title's words
    at_edge: bool


class Starts:
    def __init__(self, posts: Posts) -> None:
        self._posts, self._stretches = posts, _stretches(posts)

    def of(self, titled: np.ndarray, story: np.ndarray, elsewhere: np.ndarray) -> Start:
        """`titled` are the story's posts that have what its title quotes, and `elsewhere` the other posts that do."""
        posts = self._posts
        # Whatever the times say, a retweet, reply or quote comes after its target.
        own = titled[~np.isin(posts.target_rows[titled], titled)]
        own = own if len(own) else titled
        end = (posts.times[own] + posts.precisions[own]).min()
        rivals = elsewhere[posts.times[elsewhere] < end]
        # A retweet at the same time has an original that is no later.
        is_earlier = posts.is_retweet[rivals] | (posts.times[rivals] + posts.precisions[rivals] <= posts.times[own[0]])
        tied = np.append(own[posts.times[own] < end], rivals[~is_earlier])
        others = np.setdiff1d(story, titled)
        return Start(
            tied=tied[np.sort(np.unique(posts.accounts[tied], return_index=True)[1])],
            precision=int(posts.precisions[tied].max()),
            earlier=rivals[is_earlier],
            related=others[posts.times[others] + posts.precisions[others] <= posts.times[tied[0]]],
            at_edge=self._at_edge(story),
        )

    def _at_edge(self, rows: np.ndarray) -> bool:
        """Had collecting begun earlier, a story that comes at this pace could well have had posts there."""
        times, row = self._posts.times, rows[0]
        bounds = np.concatenate([self._stretches[:1], self._stretches, [len(times)]])
        begun, ended = bounds[np.searchsorted(self._stretches, row, "right") :][:2]
        early = rows[rows < ended][:10]
        pace = (early[-1] - row) / max(len(early) - 1, 1)
        return bool(row - begun <= 3 * pace or times[row] - times[begun] <= EDGE)


def _stretches(posts: Posts) -> np.ndarray:
    """The rows at which collecting began, or began again."""
    rows = np.flatnonzero(posts.table["collected"])
    times = posts.times[rows]
    # A time that is only a date stands for the whole day, so the step to the next date is no pause.
    pauses = (times[1:] - np.maximum.accumulate(times + posts.precisions[rows] - 1)[:-1]).clip(min=0)
    if not len(pauses):
        return np.zeros(1, int)
    steps = np.diff(times)
    usual = steps[pauses <= np.quantile(pauses, 0.99, method="lower")].mean()
    return np.searchsorted(posts.times, times[np.append(True, pauses > max(SHORTEST_GAP, GAP_IN_PAUSES * usual))])
