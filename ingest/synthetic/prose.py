"""Puts together the sentences of each synthetic post."""

import numpy as np

from ingest.synthetic import words

_SLOTS = (*words.CHOICES, "hamlet", "place")


def _numbered(sentences: list[str]) -> list[str]:
    """With each gap as the positions of its words in `_SLOTS`, which is the quickest form to fill."""
    positions = {name: f"{{{at}}}" for at, name in enumerate(_SLOTS)}
    gaps = {name: gap.format_map(positions) for name, gap in words.GAPS.items()}
    return [sentence.format_map(positions | gaps) for sentence in sentences]


_OPENINGS = _numbered([*(view for side in words.VIEWS for view in side), *words.SMALL_TALK])
_SCENES = _numbered(words.SCENES)
_ENDINGS = _numbered([*words.ADVERTS, *words.INVITATIONS])


class Prose:
    def __init__(self, view: np.ndarray, advert: np.ndarray, places: np.ndarray, random: np.random.Generator) -> None:
        """For each post: its number among all sides' views and among the adverts, or -1, and those of two places."""
        count = len(view)
        small_talk = random.integers(len(_OPENINGS) - len(words.SMALL_TALK), len(_OPENINGS), count)
        invitation = random.integers(len(words.ADVERTS), len(_ENDINGS), count)
        self._sentences = np.empty((count, 3), np.int8)
        self._sentences[:, 0] = np.where(view < 0, small_talk, view)
        self._sentences[:, 1] = random.integers(0, len(_SCENES), count)
        self._sentences[:, 2] = np.where(advert < 0, invitation, advert)

        vocabulary: list[str] = []
        self._words = np.empty((count, len(_SLOTS)), np.uint16)
        for slot, choices in enumerate(words.CHOICES.values()):
            self._words[:, slot] = len(vocabulary) + random.integers(0, len(choices), count)
            vocabulary += map(str.strip, choices)
        self._words[:, -2:] = len(vocabulary) + places
        self._vocabulary = np.array([*vocabulary, *map(words.place, range(places.max() + 1))], object)

    def __getitem__(self, post: int) -> str:
        opening, scene, ending = self._sentences[post].tolist()
        filling = self._vocabulary.take(self._words[post]).tolist()
        return f"{_OPENINGS[opening]} {_SCENES[scene]} {_ENDINGS[ending]}".format(*filling)
