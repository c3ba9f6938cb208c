"""Synthetic tweets: first who does what and when, as arrays, and then each tweet as API v1.1 would give it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from cypher.period import DAY
from ingest.synthetic import words
from ingest.synthetic.accounts import START, Accounts, v1_time
from ingest.synthetic.prose import Prose

POST, RETWEET, REPLY, QUOTE = range(4)
DAYS = 30


class _Ragged:
    """A list of numbers for each tweet, in one array."""

    def __init__(self, lengths: np.ndarray) -> None:
        self.owner = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        self.starts = np.concatenate([[0], np.cumsum(lengths)])
        self.values = np.zeros(len(self.owner), np.int32)

    def __getitem__(self, tweet: int) -> list[int]:
        return self.values[self.starts.item(tweet) : self.starts.item(tweet + 1)].tolist()


class Timeline:
    def __init__(self, accounts: Accounts, count: int, random: np.random.Generator) -> None:
        self._accounts, self._count, self._random = accounts, count, random
        self.author = random.choice(accounts.count, count, p=accounts.activity / accounts.activity.sum())
        everyone = min(count, accounts.count)
        self.author[random.permutation(count)[:everyone]] = np.arange(everyone)
        robotic = accounts.robotic[self.author]
        # People sleep, and machines less so.
        hours = np.where(
            random.random(count) < 0.1 + 0.5 * robotic, random.random(count) * 24, random.normal(15, 4, count)
        )
        self.time = START + random.integers(0, DAYS, count) * DAY + (hours % 24 * 3600).astype(np.int64)
        self.automated = random.random(count) < 0.03 + 0.3 * robotic
        self.voice = accounts.voice(self.author)
        self._choose_targets(robotic)
        self._choose_content(robotic)

    def _choose_targets(self, robotic: np.ndarray) -> None:
        random, count = self._random, self._count
        draw, retweeting = random.random(count), 0.25 + 0.2 * robotic
        self.kind = np.select(
            [draw < retweeting, draw > 0.95, draw > 0.83 + 0.07 * robotic], [RETWEET, QUOTE, REPLY], POST
        )
        self.kind[0] = POST
        self.target = np.full(count, -1)
        posts = np.flatnonzero(self.kind == POST)
        appeal = self._accounts.fame[self.author[posts]] * random.lognormal(0, 1.5, len(posts))
        for side in range(3):
            reacting = np.flatnonzero((self.kind != POST) & (self.voice == side))
            weights = appeal * np.where(self.voice[posts] == side, 1, 1e-9)
            self.target[reacting] = random.choice(posts, len(reacting), p=weights / weights.sum())
        reacting = self.kind != POST
        self.time[reacting] = (
            self.time[self.target[reacting]] + 5 + random.lognormal(8.3, 1.4, reacting.sum()) % (2 * DAY)
        )

    def _choose_content(self, robotic: np.ndarray) -> None:
        random, count, accounts = self._random, self._count, self._accounts
        writes = self.kind != RETWEET
        self._prose = self._choose_prose(robotic, writes)

        # A third of the hashtags and links belong to each side.
        self.tags = _Ragged(random.poisson(0.45 + 0.3 * robotic) * writes)
        self.tags.values[:] = (
            3 * words.zipf(random, 10 + count // 50, len(self.tags.owner)) + self.voice[self.tags.owner]
        )
        linking = writes & (random.random(count) < 0.25 + 0.2 * robotic)
        self.links = 10 + count // 10
        self.link = np.where(linking, 3 * words.zipf(random, self.links, count, 30) + self.voice, -1)
        self.mentions = _Ragged(random.poisson(0.35, count) * writes)
        self.mentions.values[:] = accounts.notable(self.voice[self.mentions.owner])
        self.wording = np.arange(count)  # the tweet whose words, tags and mentions each one uses
        # The stories' own words, and their hashtags, by tweet.
        self.scripted: dict[int, str] = {}
        self.rallying: dict[int, str] = {}

    def _choose_prose(self, robotic: np.ndarray, writes: np.ndarray) -> Prose:
        """A post has several chances to take its side, and to sell something."""
        random, count, views = self._random, self._count, len(words.VIEWS[0])
        chances = _Ragged(random.integers(8, 34, count) * writes)
        owner, draw = chances.owner, random.random(len(chances.owner), np.float32)
        # Only two a post are used. Drawing fewer would change who does what, for every seed.
        places = words.zipf(random, min(60_000, 200 + count // 10), len(owner), 30)
        partisan, selling = owner[draw < 0.06], owner[draw > 0.997 - 0.02 * robotic.astype(np.float32)[owner]]
        view, advert = np.full((2, count), -1)
        view[partisan] = self.voice[partisan] * views + random.integers(0, views, len(partisan))
        advert[selling] = random.integers(0, len(words.ADVERTS), len(selling))
        return Prose(view, advert, places.take(chances.starts[:-1, None] + [0, 1], mode="clip"), random.spawn(1)[0])

    def batches(self) -> Iterator[list[dict[str, Any]]]:
        """The tweets, oldest first."""
        order = np.argsort(self.time, kind="stable")
        for start in range(0, self._count, 10_000):
            yield [self._tweet(number) for number in order[start : start + 10_000].tolist()]

    def _id(self, number: int) -> int:
        """Like a real id, it holds the time in its upper bits."""
        return ((self.time.item(number) * 1000 - 1288834974657) << 22) + number

    def _tweet(self, number: int) -> dict[str, Any]:
        profiles, kind, target = self._accounts.profiles, self.kind.item(number), self.target.item(number)
        id = self._id(number)
        tweet = {
            "created_at": v1_time(self.time.item(number)),
            "id": id,
            "id_str": str(id),
            "user": profiles[self.author[number]],
            "lang": "en",
            "source": "Scheduler" if self.automated[number] else "Phone",
            "truncated": False,
        }
        if kind == RETWEET:
            original = self._tweet(target)
            text = f"RT @{original['user']['screen_name']}: {original['full_text']}"
            cut = text if len(text) <= 140 else f"{text[:139]}…"
            return tweet | {
                "full_text": cut,
                "entities": _entities([original["user"]], [], []),
                "retweeted_status": original,
            }

        wording = self.wording.item(number)
        mentioned = [profiles[account] for account in self.mentions[wording]]
        tags = [words.hashtag(tag) for tag in self.tags[wording]]
        if number in self.rallying:
            tags.append(self.rallying[number])
        link = self.link.item(number)
        urls = [words.link(link)] if link >= 0 else []
        parts = [self.scripted.get(number) or self._prose[wording]]
        if wording != number:  # a copy is seldom exact
            parts.append(words.AFTERTHOUGHTS[number % len(words.AFTERTHOUGHTS)])
        parts += [f"@{user['screen_name']}" for user in mentioned] + [f"#{tag}" for tag in tags] + urls
        if kind == REPLY:
            addressee = profiles[self.author[target]]
            mentioned.insert(0, addressee)
            parts.insert(0, f"@{addressee['screen_name']}")
            tweet["in_reply_to_status_id_str"] = str(self._id(target))
            tweet["in_reply_to_user_id_str"] = addressee["id_str"]
            tweet["in_reply_to_screen_name"] = addressee["screen_name"]
        elif kind == QUOTE:
            tweet["quoted_status_id_str"] = str(self._id(target))
            tweet["quoted_status"] = self._tweet(target)
        return tweet | {"full_text": " ".join(parts), "entities": _entities(mentioned, tags, urls)}


def _entities(mentioned: list[dict[str, Any]], tags: list[str], urls: list[str]) -> dict[str, Any]:
    return {
        "user_mentions": [{"id_str": user["id_str"], "screen_name": user["screen_name"]} for user in mentioned],
        "hashtags": [{"text": tag} for tag in tags],
        "urls": [{"url": url, "expanded_url": url} for url in urls],
    }
