"""Gives a topic its title and its terms: runs of words from its posts, spelt as the posts spell them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import regex

from analytics.text import content, stop_words, unspaced
from analytics.text.excerpts import excerpt
from cypher.text import UNSPACED

MAX_TITLE_LENGTH, MAX_QUOTE_LENGTH = 64, 100
MAX_TERMS = 8
MAX_WORDS = 7  # in a phrase
MAX_STOP_WORDS = 2  # in a row, within a phrase
# The share of a topic's texts that must have each word of its title, apart from stop words, and each of its terms.
MIN_TITLE_SHARE, MIN_TERM_SHARE = 0.2, 0.08
WEIGHT_POWER = 0.6  # below 1, so that the common word in "Veterans Day" counts too
MIN_ADDED_WEIGHT = 0.25  # of a title's weight so far, that a further phrase must add
MIN_TEXTS = 2  # with a phrase
MIN_PHRASE_SHARES = 0.045, 0.12, 0.12  # of the texts that have the first phrase of a title word for word, and the next
TITLE_SHARE_POWER = 0.2  # low, since a title's words must be common, and their order need not be
MIN_WHOLE_SHARE = 0.7  # a phrase is only part of a name if this share of its texts have the whole name
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}\ufe0f]]"
_TOKEN = regex.compile(
    rf"(?P<unspaced>[{UNSPACED}]+)|(?P<word>[#£$€]?{_LETTER}+(?:['’_&.-]{_LETTER}+)*)|[^\s]", regex.V1
)
_POSSESSIVE = regex.compile(r"['’]s$")


class _Token(NamedTuple):
    start: int
    end: int
    key: str  # the same for all forms of a word
    terms: frozenset[str]
    is_name: bool  # it may be part of a name, as a capitalised word or a number may


class _Place(NamedTuple):
    """Where a text has a phrase."""

    run: list[_Token]
    first: int
    last: int


@dataclass(frozen=True)
class _Phrase:
    places: dict[int, _Place]  # by text
    terms: frozenset[str]
    weight: float  # of its terms in the topic's centre
    share: float  # of the topic's texts that have it


class Titler:
    """It keeps the terms of the words that it has met, from one topic to the next."""

    def __init__(self) -> None:
        self._read_word = cache(_read_word)

    def describe(
        self, leads: Sequence[str], shares: Sequence[float], centre: Mapping[str, float]
    ) -> tuple[str, list[str]]:
        """A topic's title and terms, from some of its texts, the share that each stands for, and its terms' weights."""
        wording = _Wording(leads, [list(self._runs(lead)) for lead in leads], shares, centre)
        title, weight, used = list[str](), 0.0, set[str]()
        phrases = _ranked(wording.phrases(MIN_TITLE_SHARE), TITLE_SHARE_POWER)
        for min_share in MIN_PHRASE_SHARES:
            phrase = next((each for each in phrases if each.share >= min_share and used.isdisjoint(each.terms)), None)
            if not phrase or phrase.weight < MIN_ADDED_WEIGHT * weight:
                break
            longer = [*title, wording.spelling(phrase)]
            if title and len(", ".join(longer)) > MAX_TITLE_LENGTH:
                break
            title, weight, used = longer, weight + phrase.weight, used | phrase.terms
        spelt = title.copy()
        for phrase in _ranked(wording.phrases(MIN_TERM_SHARE), 1):
            if len(spelt) < MAX_TERMS and phrase.share >= MIN_TERM_SHARE and used.isdisjoint(phrase.terms):
                spelt.append(wording.spelling(phrase))
                used |= phrase.terms
        joined = ", ".join(title)
        return joined[:1].upper() + joined[1:] if joined[:2].islower() else joined, list(dict.fromkeys(spelt))

    def _runs(self, lead: str) -> Iterator[list[_Token]]:
        """The runs of words between punctuation. A hashtag stands alone."""
        run: list[_Token] = []
        for found in _TOKEN.finditer(lead):
            start, said = found.start(), found[0]
            if run and (not found.lastgroup or "#" in (said[0], lead[run[-1].start])):
                yield run
                run = []
            if found.lastgroup:
                for word in unspaced.words_in(said, lead) if found.lastgroup == "unspaced" else [said]:
                    run.append(_Token(start, start := start + len(word), *self._read_word(word)))
        yield run


def _read_word(said: str) -> tuple[str, frozenset[str], bool]:
    """A token's key, its terms, and whether it may be part of a name."""
    terms = content.stems(content.content_words(said)).tolist()
    key = terms[0] if len(terms) == 1 or (terms and said[0] == "#") else _POSSESSIVE.sub("", said.casefold())
    return key, frozenset(terms), said[0].isupper() or said[0].isdigit()


class _Wording:
    """Some texts of one topic, as runs of tokens."""

    def __init__(
        self, leads: Sequence[str], runs: list[list[list[_Token]]], shares: Sequence[float], centre: Mapping[str, float]
    ) -> None:
        self._leads, self._runs, self._shares, self._centre = leads, runs, shares, centre
        self._term_shares, said = defaultdict[str, float](float), dict[str, str]()
        for lead, some, share in zip(leads, runs, shares, strict=True):
            tokens = [token for run in some for token in run]
            said |= {lead[token.start : token.end].casefold(): token.key for token in tokens}
            for term in centre.keys() & frozenset[str]().union(*(token.terms for token in tokens)):
                self._term_shares[term] += share
        self._stop_words = {said[word] for word in (*stop_words.among(said), *filter(stop_words.is_hiragana, said))}

    def phrases(self, min_share: float) -> list[_Phrase]:
        """The runs of words that begin and end with a term that has this share, and hold only those and stop words."""
        common = frozenset(term for term, share in self._term_shares.items() if share >= min_share)
        places = defaultdict[str, dict[int, _Place]](dict)
        for text, runs in enumerate(self._runs):
            for run in runs:
                for first, last in self._spans(run, common):
                    key = "".join(token.key for token in run[first : last + 1])
                    places[key].setdefault(text, _Place(run, first, last))
        found = []
        for by_text in places.values():
            if len(by_text) >= min(MIN_TEXTS, len(self._runs)):
                # One spelling of a hashtag may show its words, and another not.
                tokens = {token.terms for run, first, last in by_text.values() for token in run[first : last + 1]}
                terms = common & frozenset[str]().union(*tokens)
                weights = sorted((self._centre[term] ** WEIGHT_POWER for term in terms), reverse=True)
                words = max(last - first + 1 for _, first, last in by_text.values())
                found.append(_Phrase(by_text, terms, sum(weights[:words]), self._share(by_text)))
        return found

    def _spans(self, run: list[_Token], common: frozenset[str]) -> Iterator[tuple[int, int]]:
        for first in (at for at, token in enumerate(run) if not common.isdisjoint(token.terms)):
            seen, previous = frozenset[str](), first
            for last, token in enumerate(run[first : first + MAX_WORDS], first):
                if not common.isdisjoint(token.terms) and seen.isdisjoint(token.terms):
                    seen, previous = seen | token.terms, last
                    yield first, last
                elif last - previous > MAX_STOP_WORDS or token.key not in self._stop_words:
                    break

    def _share(self, places: dict[int, _Place]) -> float:
        return sum(self._shares[text] for text in places)

    def spelling(self, phrase: _Phrase) -> str:
        """The commonest spelling of the phrase, with the rest of any name in it. Capitals throughout count less."""
        spellings = defaultdict[str, float](float)
        for text, (run, first, last) in self._whole(phrase.places).items():
            said = " ".join(self._leads[text][run[first].start : run[last].end].split())
            spellings[said] += self._shares[text] / (3 if said.isupper() else 1)
        return _POSSESSIVE.sub("", max(spellings, key=spellings.__getitem__))

    def _whole(self, places: dict[int, _Place]) -> dict[int, _Place]:
        """Extend "York" to "New York", and "Galaxy Note" to "Galaxy Note 7"."""
        needed = MIN_WHOLE_SHARE * self._share(places)
        for step in (-1, 1):
            for _ in range(MAX_WORDS):
                beside = defaultdict[str, dict[int, _Place]](dict)
                for text, (run, first, last) in places.items():
                    at = first - 1 if step < 0 else last + 1
                    if 0 <= at < len(run) and run[at].is_name:
                        beside[run[at].key][text] = _Place(run, min(first, at), max(last, at))
                longer = max(beside.values(), key=self._share, default={})
                if len(longer) < 3 or self._share(longer) < needed:
                    break
                places = longer
        return places


def _ranked(phrases: list[_Phrase], share_power: float) -> list[_Phrase]:
    return sorted(phrases, key=lambda each: -each.weight * each.share**share_power)


def quote(lead: str) -> str:
    """The title of a topic that is mostly one post and its retweets."""
    return excerpt(content.readable(lead), MAX_QUOTE_LENGTH)
