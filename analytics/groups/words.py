"""The words and two-word phrases of texts, without the stop words of the languages that they are written in."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import regex
from scipy import sparse

from analytics.features.text.counting import users_of
from analytics.groups import stop_words
from analytics.text.terms import Vocabulary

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
    chunks, chunk, starts = encoded.dictionary, encoded.indices.to_numpy(), lists.offsets.to_numpy()
    del lists
    text, vocabulary = np.repeat(np.arange(len(texts), dtype=np.int32), np.diff(starts)), Vocabulary()
    terms = pa.array(vocabulary.split(chunks.to_pylist()), pa.list_(pa.int32()))
    names, term, first_term = vocabulary.terms(), terms.flatten().to_numpy(), terms.offsets.to_numpy()
    used = _rows(chunk, starts, len(chunks)) @ _rows(term, first_term, len(names))
    used.data[:] = 1
    telling = np.array([bool(_WORD.fullmatch(name)) for name in names], bool) & ~_stop_words(used, names)
    is_word = telling & np.array([not name.isdigit() for name in names], bool)

    # A phrase is two words that stand side by side, with no punctuation between them.
    only, single = np.full(len(chunks), -1, np.int32), np.diff(first_term) == 1
    only[single] = np.where(telling[term], term, -1)[first_term[:-1][single]]
    opens = (only >= 0) & ~np.asarray(pc.match_substring_regex(pc.utf8_slice_codeunits(chunks, -1), r"[\pP\pS]"))
    closes = (only >= 0) & np.asarray(pc.utf8_is_alnum(pc.utf8_slice_codeunits(chunks, 0, 1)))
    at = np.flatnonzero(opens[chunk[:-1]] & closes[chunk[1:]] & (text[:-1] == text[1:]))
    pair, pairs = pd.factorize(only[chunk[at]].astype(np.int64) * len(names) + only[chunk[at + 1]])
    first, second = np.divmod(pairs, max(len(names), 1))
    repeated = np.flatnonzero((np.bincount(pair) > 1) & is_word[first] & (first != second))
    phrases = _marks(text[at], pair, (len(texts), len(pairs)))[:, repeated]
    return (
        _in_order(used[:, is_word], names[is_word]),
        _in_order(phrases, names[first[repeated]] + " " + names[second[repeated]]),
    )


def _rows(columns: np.ndarray, starts: np.ndarray, width: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(starts) - 1, width))


def _marks(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape).sign()


def _in_order(used: sparse.csr_array, names: np.ndarray) -> Usage:
    order = np.argsort(names)
    return Usage(used[:, order], names[order])


def _stop_words(used: sparse.csr_array, names: np.ndarray) -> np.ndarray:
    # Scripts without spaces come as pairs of characters, of which one may be a particle.
    particles = frozenset[str]().union(*stop_words.lists())
    broken = [
        bool(_UNSPACED.fullmatch(name) and (_ENDING.search(name) or particles.intersection(name))) for name in names
    ]
    return (stop_words.times_stopped(used, names) >= STOP_SHARE * users_of(used)) | np.array(broken, bool)
