"""Which texts use which words and two-word phrases, leaving out stop words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import regex
from scipy import sparse

from analytics.text import phrases, stop_words
from analytics.text.terms import Vocabulary, terms_of

_WORD_OR_YEAR = regex.compile(r"\p{L}[\p{L}\p{M}]+|\d{4}")  # a year may end a phrase
_ENDS_IN_PUNCTUATION = regex.compile(r"[\p{P}\p{S}]$")
_BREAK = ""  # a term that stands for punctuation, which no phrase crosses


@dataclass(frozen=True)
class Usage:
    used: sparse.csr_array  # 1 where a text has a word or phrase
    names: np.ndarray  # sorted, so that ties fall the same way in every run


def words_and_phrases(texts: pa.Array) -> tuple[Usage, Usage]:
    """The phrases are those that occur more than once."""
    vocabulary = Vocabulary(_terms_and_breaks, ignores_links=True)
    tokens = vocabulary.tokenise(texts, trim="")
    names, presence = vocabulary.terms(), tokens.presence()
    is_usable = np.array([bool(_WORD_OR_YEAR.fullmatch(n)) and not stop_words.has_particle(n) for n in names], bool)
    is_usable &= ~stop_words.are_stop_words(presence, names)
    is_word = is_usable & np.array([not name.isdigit() for name in names], bool)

    rows, keys = phrases.word_pairs(tokens, is_usable)
    columns, keys = pd.factorize(keys)
    first, second = np.divmod(keys, max(len(names), 1))
    kept = np.flatnonzero((np.bincount(columns) > 1) & is_word[first] & (first != second))
    pairs = sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), (len(texts), len(keys)))
    return _sorted(presence[:, is_word], names[is_word]), _sorted(pairs[:, kept], phrases.spell(keys[kept], names))


def _terms_and_breaks(chunk: str) -> list[str]:
    terms = terms_of(chunk)
    if len(terms) != 1:
        return [_BREAK, *(each for term in terms for each in (term, _BREAK))]
    if not chunk[0].isalnum():
        terms.insert(0, _BREAK)
    return [*terms, _BREAK] if _ENDS_IN_PUNCTUATION.match(chunk[-1]) else terms


def _sorted(used: sparse.csr_array, names: np.ndarray) -> Usage:
    order = np.argsort(names)
    return Usage(used[:, order].astype(np.float32), names[order])
