"""The made-up language of the synthetic collection: a town that argues over a new dam."""

import numpy as np

COMMON = """the a to of and in is for on that this we it with are be you our not they will at have from about more what
was has but all just now so if who can how new today people city river water plan vote council town week report meeting
time year work need know think make going good still after before here why news read watch local school bridge road
valley weather market morning night home family match music coffee rain summer street public question answer""".split()

# By side: neutral, against, support.
LEANING = (
    "hearing schedule update minutes agenda map survey results forecast notice details session summary draft".split(),
    "stop flood risk fish habitat cost debt protect wetlands refuse petition damage displaced overrun".split(),
    "build jobs power growth clean energy future reservoir invest progress secure supply approve modern".split(),
)
PROMOTION = "win free click follow deal offer giveaway bonus limited trending subscribe instant".split()

NAME_PARTS = (
    "amber quiet north rapid misty copper early tidal lunar mossy".split(),
    "notes signal ledger lantern compass harbour orchard gazette circuit meadow".split(),
)
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def coined(number: int) -> str:
    """A different pronounceable word for each number, for the long tail of a vocabulary."""
    word = ""
    number += len(_SYLLABLES)
    while number:
        number, syllable = divmod(number, len(_SYLLABLES))
        word += _SYLLABLES[syllable]
    return word


def zipf(random: np.random.Generator, items: int, size: int, offset: float = 2.0) -> np.ndarray:
    """Numbers below `items`, with chances that fall as 1 / (number + offset)."""
    drawn = offset * ((items + offset) / offset) ** random.random(size) - offset
    return np.minimum(drawn.astype(np.int64), items - 1)
