"""Grows a pair of words into the phrase that people wrote."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from analytics.groups import stop_words
from analytics.text.terms import words_of

SHARED_BY = 0.35  # a phrase grows by a word that this share of its posts have there
LEAST_LEFT = 0.2  # while this share of the pair's posts have all of it
MOST_WORDS = 8
_PUNCTUATION = " .,:;!?\"'()[]“”‘’…-–—"
_OPEN_BRACKETS = re.compile(r"^[^( ]*\)|\([^) ]*$")  # a word at either end whose other bracket was stripped


def phrase_in(texts: Sequence[str], pair: str) -> str | None:
    """As one of `texts` spells it. None if it says nothing, as "the polls" and "for Biden" don't."""
    chunks, cut = [text.split() for text in texts], cache(words_of)
    placed = [[(word, at) for at, chunk in enumerate(each) for word in cut(chunk)] for each in chunks]
    words = [[word for word, _ in each] for each in placed]
    phrase = pair.split(" ")
    found = {at: start for at, each in enumerate(words) if (start := _find(each, phrase)) is not None}
    least = max(LEAST_LEFT * len(found), 3)
    while len(phrase) < MOST_WORDS:
        beside = Counter(
            (offset, words[at][start + offset])
            for at, start in found.items()
            for offset in (len(phrase), -1)
            if 0 <= start + offset < len(words[at])
        )
        if max(beside.values(), default=0) < max(least, SHARED_BY * len(found)):
            break
        offset, word = beside.most_common(1)[0][0]
        found = {
            at: start + min(offset, 0)
            for at, start in found.items()
            if start + offset >= 0 and words[at][start + offset : start + offset + 1] == [word]
        }
        phrase = [word, *phrase] if offset < 0 else [*phrase, word]
    common = stop_words.for_words({word for each in words for word in each})
    telling = sum(word not in common for word in phrase)
    if not found or telling < (2 if len(phrase) == 2 else 1):
        return None
    spellings = Counter(
        " ".join(chunks[at][placed[at][start][1] : placed[at][start + len(phrase) - 1][1] + 1]).strip(_PUNCTUATION)
        for at, start in found.items()
    )
    spelled = re.sub(r" https?://\S+", " …", spellings.most_common(1)[0][0])
    return _OPEN_BRACKETS.sub("", spelled).strip(_PUNCTUATION)


def _find(words: list[str], pair: list[str]) -> int | None:
    return next((at for at in range(len(words)) if words[at : at + 2] == pair), None)
