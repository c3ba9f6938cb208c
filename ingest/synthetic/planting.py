"""Plants rings in a synthetic timeline, the innocent habits that look most like them, and a few stories."""

from dataclasses import dataclass

import numpy as np

from cypher.period import DAY, HOUR
from ingest.synthetic import words
from ingest.synthetic.accounts import START, Accounts
from ingest.synthetic.timeline import DAYS, POST, REPLY, RETWEET, Timeline

RING_KINDS = ("retweet", "link", "text", "reply")
ACTIONS_PER_RING = 12
MIN_ACCOUNTS_FOR_SLOW_RINGS = 2000
MIN_ACCOUNTS_FOR_CROWD = 20_000


@dataclass(frozen=True)
class PlantedRing:
    """Accounts that act together, time and again."""

    kind: str
    members: list[int]


def plant(timeline: Timeline, accounts: Accounts, rings: int | None, random: np.random.Generator) -> list[PlantedRing]:
    """Change `timeline` in place. A small one has room for fewer rings than were asked for."""
    planter = _Planter(timeline, accounts, random)
    groups = 1 + accounts.count // 10_000
    wanted = min(4 + accounts.count // 2000, accounts.count // 60) if rings is None else rings
    planted = [ring for number in range(wanted) if (ring := planter.ring(RING_KINDS[number % 4], 1 + number % 2))]
    for _ in range(groups):
        planter.fans()
        planter.schedulers()
    planter.viral_posts()
    if accounts.count >= MIN_ACCOUNTS_FOR_SLOW_RINGS:
        planter.feed_service()
        more = [planter.ring("link", 1, HOUR // 2), planter.slow_ring(), planter.shifts()] if rings is None else []
        more += [planter.crowd()] if rings is None and accounts.count >= MIN_ACCOUNTS_FOR_CROWD else []
        planted += filter(None, more)
    planter.stories(random.spawn(1)[0])
    return planted


class _Planter:
    """Plants activity by giving spare tweets new authors. A tweet is spare if nothing refers to it."""

    def __init__(self, timeline: Timeline, accounts: Accounts, random: np.random.Generator) -> None:
        self._timeline, self._accounts, self._random = timeline, accounts, random
        spare = (timeline.kind == POST) & ~np.isin(np.arange(len(timeline.kind)), timeline.target)
        spare[np.unique(timeline.author, return_index=True)[1]] = False
        self._spare = random.permutation(np.flatnonzero(spare))
        self._originals = np.flatnonzero((timeline.kind == POST) & ~spare)
        self._free = np.ones(accounts.count, bool)

    def _recruit(self, size: int, tweets: int, weights: np.ndarray) -> np.ndarray | None:
        weights = weights * self._free
        if len(self._spare) < 2 * tweets or np.count_nonzero(weights) < size:
            return None
        members = self._random.choice(len(weights), size, replace=False, p=weights / weights.sum())
        self._free[members] = False
        return members

    def _act(self, authors: np.ndarray, times: np.ndarray, kind: int = POST, target: int = -1) -> np.ndarray:
        tweets, self._spare = np.split(self._spare, [len(authors)])
        timeline = self._timeline
        timeline.author[tweets], timeline.time[tweets], timeline.kind[tweets] = authors, times, kind
        timeline.target[tweets] = target
        return tweets

    def _some(self, members: np.ndarray, share: float) -> np.ndarray:
        return members[self._random.random(len(members)) < share]

    def ring(self, kind: str, side: int, seconds: int = 40) -> PlantedRing | None:
        random, timeline = self._random, self._timeline
        size = int(random.integers(6, 13))
        members = self._recruit(
            size, size * ACTIONS_PER_RING, (self._accounts.side == side) * (0.15 + self._accounts.is_bot)
        )
        if members is None:
            return None
        for original in random.choice(self._originals, ACTIONS_PER_RING):
            acting = self._some(members, 0.85)
            times = timeline.time[original] + random.integers(600, DAY) + random.integers(0, seconds, len(acting))
            if kind in ("retweet", "reply"):
                self._act(acting, times, RETWEET if kind == "retweet" else REPLY, original)
            elif kind == "link":
                timeline.link[self._act(acting, times)] = 3 * random.integers(timeline.links) + side
            else:
                tweets = self._act(acting, times)
                timeline.wording[tweets], timeline.link[tweets] = tweets[:1], -1
        return PlantedRing(kind, sorted(members.tolist()))

    def _team(self, size: int, tweets_each: int) -> np.ndarray | None:
        return self._recruit(size, size * tweets_each, 0.15 + self._accounts.is_bot)

    def slow_ring(self) -> PlantedRing | None:
        """Accounts that retweet the same little-known posts, hours or days apart."""
        random, members = self._random, self._team(8, 20)
        if members is None:
            return None
        for original in random.choice(self._originals, 20):
            acting = self._some(members, 0.85)
            self._act(
                acting, self._timeline.time[original] + random.integers(600, 3 * DAY, len(acting)), RETWEET, original
            )
        return PlantedRing("overlap", sorted(members.tolist()))

    def shifts(self) -> PlantedRing | None:
        """Accounts that one person opens at the start of each shift, and posts unrelated things with."""
        random, members = self._random, self._team(8, DAYS)
        if members is None:
            return None
        for start in START + np.arange(DAYS) * DAY + random.integers(6 * HOUR, 20 * HOUR, DAYS):
            acting = self._some(members, 0.85)
            self._act(acting, start + random.integers(0, 100, len(acting)))
        return PlantedRing("rhythm", sorted(members.tolist()))

    def crowd(self) -> PlantedRing | None:
        """One account in twenty, which post the same new text and link within a minute on ten days."""
        random, timeline, members = self._random, self._timeline, self._team(self._accounts.count // 20, 10)
        if members is None:
            return None
        for number, day in enumerate(random.choice(DAYS, 10, replace=False)):
            acting = self._some(members, 0.9)
            tweets = self._act(acting, START + day * DAY + random.integers(DAY) + random.integers(0, 60, len(acting)))
            timeline.wording[tweets], timeline.link[tweets] = tweets[:1], 3 * timeline.links + number
        return PlantedRing("text", sorted(members.tolist()))

    def feed_service(self) -> None:
        """Unrelated accounts whose own news goes out whenever one service next looks for it: every three hours."""
        members = self._team(20, 40)
        if members is None:
            return
        for tick in range(START + 433, START + DAYS * DAY, 3 * HOUR):
            acting = self._some(members, 1 / 6)
            self._act(acting, tick + self._random.integers(0, 20, len(acting)))

    def fans(self) -> None:
        """Accounts that retweet most posts of one account, each at its own pace: from seconds to half an hour."""
        random, size = self._random, min(30, self._accounts.count // 20 + 2)
        members = self._recruit(size, size * 20, np.ones(self._accounts.count))
        if members is None:
            return
        pace = np.exp(random.uniform(np.log(15), np.log(1800), self._accounts.count))
        for time in START + random.integers(0, DAYS * DAY, 20):
            (post,) = self._act(members[:1], time)
            acting = self._some(members[1:], 0.8)
            self._act(acting, time + 3 + random.exponential(pace[acting]), RETWEET, post)

    def schedulers(self) -> None:
        """Accounts that post on the hour, and often share the same news in the first hours after it appears."""
        random, timeline, size = self._random, self._timeline, min(25, self._accounts.count // 20 + 1)
        members = self._recruit(size, size * 20, np.ones(self._accounts.count))
        if members is None:
            return
        own = self._spare[np.isin(timeline.author[self._spare], members)]
        self._spare = self._spare[~np.isin(self._spare, own)]
        timeline.time[own] -= timeline.time[own] % HOUR
        for hour in random.integers(0, DAYS * 24, 20):
            acting = self._some(members, 0.6)
            times = START + (hour + random.geometric(0.6, len(acting))) * HOUR + random.integers(0, 8, len(acting))
            timeline.link[self._act(acting, times)] = 3 * random.integers(timeline.links)
        for _ in range(6):
            self._act(members, START + random.integers(0, DAYS * 24, size) * HOUR + random.integers(0, 8, size))

    def viral_posts(self) -> None:
        """Posts that a great many accounts retweet within minutes, the most active ones above all."""
        random, accounts = self._random, self._accounts
        size = min(accounts.count // 5, len(self._timeline.kind) // 300, len(self._spare) // 6)
        for original in random.choice(self._originals, 6):
            acting = random.choice(accounts.count, size, replace=False, p=accounts.activity / accounts.activity.sum())
            self._act(acting, self._timeline.time[original] + 3 + random.exponential(240, size), RETWEET, original)

    def stories(self, random: np.random.Generator) -> None:
        """Headlines with their links, hashtags that are taken up at once, and words for the most retweeted posts."""
        timeline = self._timeline
        for side, headline in words.HEADLINES:
            tweets = self._wave(side, 2 * HOUR, random)
            timeline.scripted |= dict.fromkeys(tweets, headline)
            timeline.link[tweets] = 3 * (timeline.links + 10) + side  # beyond all other links
        for side, tag in words.RALLYING_TAGS:
            timeline.rallying |= dict.fromkeys(self._wave(side, HOUR // 2, random), tag)
        retweets = np.bincount(timeline.target[timeline.kind == RETWEET], minlength=len(timeline.kind))
        for side, text in enumerate(words.VIRAL):
            if (own := retweets * (timeline.voice == side)).any():
                timeline.scripted[int(own.argmax())] = text

    def _wave(self, side: int, seconds: int, random: np.random.Generator) -> list[int]:
        """Moves one spare post each of some accounts of a side to the same afternoon. None of them is in a group."""
        timeline, accounts = self._timeline, self._accounts
        authors = timeline.author[self._spare]
        fitting = self._spare[
            self._free[authors] & (accounts.side[authors] == side) & (timeline.voice[self._spare] == side)
        ]
        firsts = np.sort(np.unique(timeline.author[fitting], return_index=True)[1])
        size = int(min(accounts.count / 10, len(timeline.kind) / 200) * random.uniform(0.6, 1))
        tweets = fitting[firsts[:size]]
        self._spare = self._spare[~np.isin(self._spare, tweets)]
        start = START + random.integers(2, DAYS - 2) * DAY + random.integers(12 * HOUR, 16 * HOUR)
        timeline.time[tweets] = start + random.gamma(2, seconds / 2, len(tweets))
        return tweets.tolist()
