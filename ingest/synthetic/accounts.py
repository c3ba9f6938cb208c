"""Synthetic accounts. Their traits follow their classes only loosely, so that the classes overlap as real ones do."""

from datetime import UTC, datetime
from typing import Any

import numpy as np

from cypher.period import DAY
from ingest.synthetic import words

START = int(datetime(2024, 3, 1, tzinfo=UTC).timestamp())


def v1_time(seconds: float) -> str:
    day, month, date, clock, year = datetime.fromtimestamp(seconds, UTC).ctime().split()  # English in any locale
    return f"{day} {month} {date:0>2} {clock} +0000 {year}"


class Accounts:
    def __init__(self, count: int, seed: int, random: np.random.Generator) -> None:
        self.count = count
        self._random = random
        # Collections of two seeds share no id, since their accounts have nothing in common.
        self.ids = [str((9 + seed % 10**8) * 10**9 + number) for number in range(count)]
        self.is_bot = random.random(count) < 0.25
        self.side = random.choice(3, count, p=(0.3, 0.35, 0.35))
        # How machine-like an account seems. Some bots pass for people, and some people post like machines.
        self.robotic = 1 / (1 + np.exp(-2 * (np.where(self.is_bot, 1.0, -1.0) + random.normal(0, 0.75, count))))
        # How often it speaks with its own side and not with one at random.
        self.loyalty = random.beta(2.2, 1.8, count)
        self.activity = random.lognormal(0.6 * self.robotic, 1.1)
        self.activity[random.random(count) < 0.002] *= 15  # heavy posters
        self.fame = random.lognormal(-1.2 * self.robotic, 1.8)
        bios = self._bios(random.spawn(1)[0])
        self.profiles = [self._profile(number, bio) for number, bio in enumerate(bios)]

    def voice(self, accounts: np.ndarray) -> np.ndarray:
        """The side that each of `accounts` takes on one occasion."""
        loyal = self._random.random(len(accounts)) < self.loyalty[accounts]
        return np.where(loyal, self.side[accounts], self._random.integers(0, 3, len(accounts)))

    def notable(self, sides: np.ndarray) -> np.ndarray:
        """An account of each of `sides`, the famous ones more often."""
        chosen = np.zeros(len(sides), np.int64)
        for side in range(3):
            weights = self.fame * np.where(self.side == side, 1, 1e-9)
            chosen[sides == side] = self._random.choice(self.count, (sides == side).sum(), p=weights / weights.sum())
        return chosen

    def follows(self) -> list[list[int]]:
        followers = np.repeat(np.arange(self.count), self._random.poisson(3 + 3 * self.robotic))
        pairs = np.unique(np.column_stack([followers, self.notable(self.voice(followers))]), axis=0)
        return pairs[pairs[:, 0] != pairs[:, 1]].tolist()

    def _bios(self, random: np.random.Generator) -> list[str]:
        """Some of the loyal accounts name their side."""
        trades = random.choice(words.CHOICES["trade"], self.count).tolist()
        homes = words.zipf(random, 1200, self.count, 30).tolist()
        mottos = np.array(words.MOTTOS)[self.side, random.integers(0, len(words.MOTTOS[0]), self.count)]
        said = np.where(random.random(self.count) < self.loyalty / 2, mottos, "").tolist()
        return [
            f"{trade.title()} from {words.place(home)}. {motto + ' ' if motto else ''}A synthetic account."
            for trade, home, motto in zip(trades, homes, said, strict=True)
        ]

    def _profile(self, number: int, bio: str) -> dict[str, Any]:
        random, robotic = self._random, float(self.robotic[number])
        chance, noise = random.random(8).tolist(), random.normal(0, 1, 6).tolist()
        digits = int(1000 * chance[6]) if chance[0] < 0.2 + 0.5 * robotic else None
        name, handle = words.name_and_handle(number, digits)
        site = f"https://{words.place(int(10 * chance[7])).lower()}.example/{number}"
        default = chance[1] < 0.35 + 0.4 * robotic
        followers = int(self.fame[number] * np.exp(5 + 0.5 * noise[0]))
        return {
            "id": int(self.ids[number]),
            "id_str": self.ids[number],
            "name": name,
            "screen_name": handle,
            "description": "" if chance[2] < 0.1 + 0.3 * robotic else bio,
            "url": site if chance[3] < 0.4 - 0.3 * robotic else None,
            "created_at": v1_time(START - DAY * min(6000, 2 + np.exp(7.5 - 1.3 * robotic + 0.8 * noise[1]))),
            "followers_count": followers,
            "friends_count": int(np.exp(5.3 + 0.8 * robotic + noise[2])),
            "statuses_count": int(self.activity[number] * np.exp(7 + noise[3])),
            "favourites_count": int(np.exp(7 - 2 * robotic + 1.5 * noise[4])),
            "listed_count": int(followers * np.exp(noise[5] - 4.5)),
            "verified": followers > 8000 and chance[4] < 0.5,
            "protected": False,
            "geo_enabled": chance[5] < 0.4 - 0.3 * robotic,
            "default_profile": default,
            "default_profile_image": chance[1] < 0.02 + 0.15 * robotic,
            "profile_use_background_image": default or chance[4] < 0.6,
            "profile_background_color": "F5F8FA" if default else "000000",
            "profile_sidebar_fill_color": "DDEEF6" if default else "000000",
            "profile_sidebar_border_color": "C0DEED" if default else "FFFFFF",
        }
