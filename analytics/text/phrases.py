"""Phrases: pairs of neighbouring words, the longer phrase around a pair, and the texts that contain a phrase."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analytics.text import stop_words
from analytics.text.terms import Tokens, words_of
from cypher.text import LINK, without_links

MIN_SHARE_OF_NEXT_WORD = 0.35  # a phrase grows by a word that this share of its texts have beside it
MIN_SHARE_OF_PAIR = 0.2  # but only while this share of the pair's texts have the whole phrase
MIN_TEXTS = 3
MAX_WORDS = 8
TEXTS_PER_BATCH = 200_000
_PUNCTUATION = " .,:;!?\"'()[]“”‘’…-–—"
_OPEN_BRACKETS = re.compile(r"^[^( ]*\)|\([^) ]*$")  # a word at either end whose other bracket was stripped


def word_pairs(tokens: Tokens, is_usable: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The text and the key of each pair of neighbouring terms that are both usable. `spell` reads the keys."""
    rows = np.repeat(np.arange(len(tokens), dtype=np.int32), np.diff(tokens.starts))
    terms = tokens.numbers[tokens.starts[0] : tokens.starts[-1]]
    usable = is_usable[terms]
    at = np.flatnonzero((rows[1:] == rows[:-1]) & usable[1:] & usable[:-1])
    return rows[at], terms[at].astype(np.int64) * len(is_usable) + terms[at + 1]


def spell(keys: np.ndarray, terms: np.ndarray) -> np.ndarray:
    return terms[keys // max(len(terms), 1)] + " " + terms[keys % max(len(terms), 1)]


def phrase_in(texts: Sequence[str], pair: str) -> str | None:
    """Grow a pair of words into the phrase that `texts` share, in its commonest spelling.

    Returns None if the phrase is mostly stop words, as "the polls" and "for Biden" are, or if it is a date.
    """
    chunks, cut = [text.split() for text in texts], cache(words_of)
    words = [[word for chunk in each for word in cut(chunk)] for each in chunks]
    phrase, starts = _grown(words, pair.split(" "))
    common = stop_words.among(word for each in words for word in each)
    if not set[str]().union(*stop_words.date_words().values()).isdisjoint(phrase):
        common |= {word for word in phrase if word[0].isdigit()}
    if not starts or sum(word not in common for word in phrase) < (2 if len(phrase) == 2 else 1):
        return None
    spellings = Counter[str]()
    for text, start in starts.items():
        chunk_of = [at for at, chunk in enumerate(chunks[text]) for _ in cut(chunk)][start : start + len(phrase)]
        spellings[" ".join(chunks[text][chunk_of[0] : chunk_of[-1] + 1]).strip(_PUNCTUATION)] += 1
    return _OPEN_BRACKETS.sub("", without_links(spellings.most_common(1)[0][0], "…")).strip(_PUNCTUATION)


def _grown(texts: list[list[str]], phrase: list[str]) -> tuple[list[str], dict[int, int]]:
    """Add words at either end while enough texts agree. Returns the phrase, and its start in each text that has it."""
    starts = {at: start for at, words in enumerate(texts) if (start := _find(words, phrase)) is not None}
    min_texts = max(MIN_SHARE_OF_PAIR * len(starts), MIN_TEXTS)
    while len(phrase) < MAX_WORDS:
        beside = Counter(
            (offset, texts[at][start + offset])
            for at, start in starts.items()
            for offset in (len(phrase), -1)
            if 0 <= start + offset < len(texts[at])
        )
        if max(beside.values(), default=0) < max(min_texts, MIN_SHARE_OF_NEXT_WORD * len(starts)):
            break
        offset, word = beside.most_common(1)[0][0]
        starts = {
            at: start + min(offset, 0)
            for at, start in starts.items()
            if start + offset >= 0 and texts[at][start + offset : start + offset + 1] == [word]
        }
        phrase = [word, *phrase] if offset < 0 else [*phrase, word]
    return phrase, starts


def _find(words: list[str], pair: list[str]) -> int | None:
    return next((at for at in range(len(words)) if words[at : at + 2] == pair), None)


def containing(texts: pa.ChunkedArray, phrases: Collection[str]) -> dict[str, np.ndarray]:
    """For each phrase, the positions of the texts that contain it, ignoring case, punctuation, links and handles."""
    plain = dict(zip(phrases, _plain(pa.array(phrases, pa.large_string())).to_pylist(), strict=True))
    # A text is searched for a phrase only if it has the phrase's longest word.
    by_word = defaultdict(list)
    for phrase, words in plain.items():
        if words.strip():
            by_word[max(words.split(), key=len)].append(phrase)
    keys, found = pa.array(by_word, pa.large_string()), {phrase: [np.zeros(0, int)] for phrase in phrases}
    for start in range(0, len(texts), TEXTS_PER_BATCH):
        some = _plain(texts.slice(start, TEXTS_PER_BATCH).combine_chunks())
        lists = pc.split_pattern(some, " ")
        numbers = pc.index_in(lists.flatten(), keys)
        rows = pc.list_parent_indices(lists).filter(numbers.is_valid()).to_numpy()
        numbers = numbers.drop_null().to_numpy()
        for number, sharing in enumerate(by_word.values()):
            likely = np.unique(rows[numbers == number])
            for phrase in sharing:
                has_it = pc.match_substring(some.take(likely), plain[phrase]).to_numpy(zero_copy_only=False)
                found[phrase].append(start + likely[has_it])
    return {phrase: np.concatenate(parts) for phrase, parts in found.items()}


def _plain(texts: pa.Array) -> pa.Array:
    """The texts in lower case, with one space before and after each word."""
    space, nothing = pa.scalar(" ", texts.type), pa.scalar("", texts.type)
    padded = pc.binary_join_element_wise(space, pc.utf8_lower(pc.utf8_normalize(texts, "NFKC")), space, nothing)
    return pc.replace_substring_regex(padded, rf"(?:{LINK}|@\w+|[^\pL\pM\pN#_])+", " ")
