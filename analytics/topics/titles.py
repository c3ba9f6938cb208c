"""Gives a topic its title and its terms: phrases that its posts share, spelt as they spell them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import regex

from analytics.text import content, stop_words
from analytics.text.excerpts import excerpt
from cypher.text import UNSPACED

MAX_TITLE_LENGTH, MAX_QUOTE_LENGTH = 60, 100
MAX_PHRASES, MAX_TERMS = 3, 8
MAX_WORDS, MAX_CHARACTERS = 5, 10  # in a phrase, with and without spaces
MIN_TITLE_SHARE = 0.2  # of the topic's posts that have each phrase of its title
MIN_TERM_SHARE = 0.08
MIN_WHOLE_SHARE = 0.75  # a phrase is only part of a name if this share of its posts have the whole name
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}\ufe0f]]"
_TOKEN = regex.compile(
    rf"(?P<character>[{UNSPACED}]\p{{M}}*)|(?P<word>[#£$€]?{_LETTER}+(?:['’_&.-]{_LETTER}+)*)|[^\s]", regex.V1
)
_POSSESSIVE = regex.compile(r"['’]s$")


@dataclass(frozen=True)
class Phrase:
    spelling: str
    terms: frozenset[str]
    share: float  # of the topic's posts that have it


@dataclass(frozen=True)
class _Token:
    start: int
    end: int
    key: str  # the same for all forms of a word
    terms: frozenset[str]  # of a character, the pair that it ends
    is_character: bool  # of a script without spaces
    is_name: bool  # it may be part of a name, even if it is a stop word or a number


class Titler:
    def __init__(self) -> None:
        self._terms = cache(lambda word: tuple(content.stems(content.content_words(word))))

    def describe(
        self, leads: Sequence[str], voices: Sequence[float], centre: Mapping[str, float]
    ) -> tuple[str, list[str]]:
        """The title and the terms of a topic, from some of its texts and the weights of its terms."""
        phrases = self._phrases(leads, voices, centre)
        title = _covering([each for each in phrases if each.share >= MIN_TITLE_SHARE] or phrases, centre, MAX_PHRASES)
        while len(title) > 1 and len(", ".join(title)) > MAX_TITLE_LENGTH:
            title.pop()
        return ", ".join(title), _covering(phrases, centre, MAX_TERMS, length_power=0)

    def _runs(self, lead: str) -> Iterator[list[_Token]]:
        """The runs of words between punctuation."""
        run: list[_Token] = []
        for found in _TOKEN.finditer(lead):
            start, end, said = *found.span(), found[0]
            if found.lastgroup == "word":
                terms = self._terms(said)
                key = " ".join(terms) or said
                run.append(_Token(start, end, key, frozenset(terms), False, said[0].isupper() or said[0].isdigit()))
            elif found.lastgroup:
                pair = lead[run[-1].start : end] if run and run[-1].is_character else ""
                run.append(_Token(start, end, said, frozenset([pair]), True, not stop_words.is_particle(said)))
            elif run:
                yield run
                run = []
        yield run

    def _phrases(self, leads: Sequence[str], voices: Sequence[float], centre: Mapping[str, float]) -> list[Phrase]:
        """Each run of words that begins and ends with a term of the centre, with the rest of any name in it."""
        places = defaultdict[tuple[str, ...], dict[int, tuple[list[_Token], int, int]]](dict)
        known = frozenset(centre)
        for text, lead in enumerate(leads):
            for run in self._runs(lead):
                ends = [at for at, token in enumerate(run) if not known.isdisjoint(token.terms)]
                for number, at in enumerate(ends):
                    first, longest = (at - 1, MAX_CHARACTERS) if run[at].is_character else (at, MAX_WORDS)
                    for last in ends[number : number + longest]:
                        if last - first < longest:
                            key = tuple(token.key for token in run[first : last + 1])
                            places[key].setdefault(text, (run, first, last))
        total, found = sum(voices), []
        for by_text in places.values():
            if (share := sum(voices[text] for text in by_text) / total) >= MIN_TERM_SHARE:
                spans = _whole(by_text, voices)
                spellings = Counter[str]()
                for text, (run, first, last) in spans.items():
                    spellings[leads[text][run[first].start : run[last].end]] += voices[text]  # type: ignore[assignment]
                run, first, last = next(iter(spans.values()))
                terms = known.intersection(
                    term for token in run[first + run[first].is_character : last + 1] for term in token.terms
                )
                share = sum(voices[text] for text in spans) / total
                found.append(Phrase(_spelling(spellings), terms, share))
        return found


def _whole(
    spans: dict[int, tuple[list[_Token], int, int]], voices: Sequence[float]
) -> dict[int, tuple[list[_Token], int, int]]:
    """Extend a phrase to the whole of a name: "York" to "New York", and "Galaxy Note" to "Galaxy Note 7"."""
    total = sum(voices[text] for text in spans)
    for step in (-1, 1):
        for _ in range(MAX_WORDS if len(spans) > 1 else 0):
            beside = defaultdict[str, dict[int, tuple[list[_Token], int, int]]](dict)
            for text, (run, first, last) in spans.items():
                at = first - 1 if step < 0 else last + 1
                if 0 <= at < len(run) and run[at].is_name and (at or run[at].is_character or run[at].key == "new"):
                    beside[run[at].key][text] = (run, min(first, at), max(last, at))
            longer = max(beside.values(), key=lambda some: sum(voices[text] for text in some), default={})
            if sum(voices[text] for text in longer) < MIN_WHOLE_SHARE * total:
                break
            spans = longer
    return spans


def _spelling(spellings: Counter[str]) -> str:
    """The commonest spelling. One that is not all in capitals is preferred."""
    best = max(spellings, key=lambda each: spellings[each] * (0.3 if each.isupper() else 1))
    return _POSSESSIVE.sub("", " ".join(best.split()))


def _covering(phrases: list[Phrase], centre: Mapping[str, float], count: int, length_power: float = 1) -> list[str]:
    """Choose phrases one by one, for the weight of their terms and their share of the posts. None repeats a term."""
    chosen: list[str] = []
    while phrases and len(chosen) < count:
        best = max(phrases, key=lambda each: sum(centre[term] for term in sorted(each.terms)) * each.share**0.7)
        chosen.append(best.spelling)
        phrases = [each for each in phrases if each.terms.isdisjoint(best.terms) and each is not best]
    return chosen


def quote(lead: str) -> str:
    """The title of a topic that is mostly one post and its retweets."""
    return excerpt(content.readable(lead), MAX_QUOTE_LENGTH)
