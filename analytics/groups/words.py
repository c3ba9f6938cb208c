"""The words and two-word phrases of texts, without the stop words of the languages that they are written in."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import regex
import stopwordsiso
from scipy import sparse

from analytics.features.text.counting import Vocabulary, terms_of

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]+|\d{4}")  # a year may end a phrase
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}]{2}")
_ENDING = regex.compile(r"\p{Hiragana}")
STOP_SHARE = 0.2  # of a word's uses. A text may mix languages, and that of a short one is easily mistaken


@dataclass(frozen=True)
class Usage:
    used: sparse.csr_array  # 1 where a text has a word or phrase
    names: np.ndarray  # in order, which settles ties


def read(texts: pa.Array) -> tuple[Usage, Usage]:
    """The words, and the phrases."""
    lists = pc.utf8_split_whitespace(texts)
    encoded = lists.flatten().dictionary_encode()
    chunks, chunk, text = encoded.dictionary.to_pylist(), encoded.indices.to_numpy(), pc.list_parent_indices(lists)
    text, vocabulary = text.to_numpy(), Vocabulary()
    terms = vocabulary.split(chunks)
    names = vocabulary.terms()
    owners = np.repeat(np.arange(len(chunks)), [len(some) for some in terms]).astype(int)
    in_chunk = _marks(owners, np.array([term for some in terms for term in some], int), (len(chunks), len(names)))
    used = (_marks(text, chunk, (len(texts), len(chunks))) @ in_chunk).sign()
    telling = np.array([bool(_WORD.fullmatch(name)) for name in names], bool) & ~_stop_words(used, names)
    is_word = telling & np.array([not name.isdigit() for name in names], bool)

    # A phrase is two words that stand side by side, with no punctuation between them.
    only = np.array([some[0] if len(some) == 1 and telling[some[0]] else -1 for some in terms], np.int32)
    opens = (only >= 0) & np.array([not regex.match(r"[\p{P}\p{S}]", each[-1:]) for each in chunks], bool)
    closes = (only >= 0) & np.array([each[:1].isalnum() for each in chunks], bool)
    at = np.flatnonzero(opens[chunk[:-1]] & closes[chunk[1:]] & (text[:-1] == text[1:]))
    pair, pairs = pd.factorize(only[chunk[at]].astype(np.int64) * len(names) + only[chunk[at + 1]])
    first, second = np.divmod(pairs, max(len(names), 1))
    repeated = np.flatnonzero((np.bincount(pair) > 1) & is_word[first] & (first != second))
    phrases = _marks(text[at], pair, (len(texts), len(pairs)))[:, repeated]
    return (
        _in_order(used[:, is_word], names[is_word]),
        _in_order(phrases, names[first[repeated]] + " " + names[second[repeated]]),
    )


def _marks(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape).sign()


def _in_order(used: sparse.csr_array, names: np.ndarray) -> Usage:
    order = np.argsort(names)
    return Usage(used[:, order], names[order])


@cache
def _lists() -> list[frozenset[str]]:
    """Each language's stop words, cut as texts are: "didn't" gives "didn"."""
    return [
        frozenset(term for word in stopwordsiso.stopwords(language) if " " not in word for term in terms_of(word))
        for language in sorted(stopwordsiso.langs())
    ]


def _stop_words(used: sparse.csr_array, names: np.ndarray) -> np.ndarray:
    """A text's language is the one with most stop words in it. All lists at once would take "war" from English."""
    index = pd.Index(names)
    listed = np.column_stack([index.isin(words) for words in _lists()])
    hits = used @ sparse.csr_array(listed, dtype=np.float32)
    language = hits.toarray().argmax(axis=1)
    text, word = used.nonzero()
    stopped = np.bincount(word, listed[word, language[text]], len(names))
    # Scripts without spaces come as pairs of characters, of which one may be a particle.
    particles = frozenset[str]().union(*_lists())
    broken = [
        bool(_UNSPACED.fullmatch(name) and (_ENDING.search(name) or particles.intersection(name))) for name in names
    ]
    return (stopped >= STOP_SHARE * np.bincount(word, minlength=len(names))) | np.array(broken, bool)
