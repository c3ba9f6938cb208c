"""Finds the stop words in texts, by the language of each text. All lists at once would take "war" from English."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import regex
import stopwordsiso
from scipy import sparse

from analytics.text.terms import terms_of
from cypher.text import UNSPACED

# The share of a word's texts in which it must be a stop word. It is low, since a text may mix languages, and the
# language of a short text is easily mistaken.
MIN_STOP_SHARE = 0.2
_UNSPACED_PAIR = regex.compile(f"[{UNSPACED}]{{2}}")
_HIRAGANA = regex.compile(r"\p{Hiragana}")


@cache
def date_words() -> dict[str, set[str]]:
    """The names of months and weekdays, by language. They count as stop words."""
    lines = Path(__file__).with_name("date_words.txt").read_text(encoding="utf-8").splitlines()[1:]
    return {language: set(words) for language, *words in map(str.split, lines)}


@cache
def _lists() -> tuple[pd.Index, np.ndarray]:
    """Every stop word, and which languages list it. The table's last row, for any other word, is all False."""
    by_language = [
        # The lists are cut as texts are, so "didn't" gives "didn".
        {term for word in stopwordsiso.stopwords(language) if " " not in word for term in terms_of(word)}
        | date_words().get(language, set())
        for language in sorted(stopwordsiso.langs())
    ]
    words = pd.Index(list(set[str]().union(*by_language)), dtype=object)
    return words, np.column_stack([np.append(words.isin(listed), False) for listed in by_language])


def are_stop_words(presence: sparse.csr_array, words: np.ndarray) -> np.ndarray:
    """`presence` tells which texts have which `words`. A text's language is the one with most stop words in it."""
    all_words, languages = _lists()
    listed = languages[all_words.get_indexer(pd.Index(words, dtype=object))]
    language = (presence @ sparse.csr_array(listed, dtype=np.float32)).toarray().argmax(axis=1).astype(np.uint8)
    is_stopped = listed[presence.indices, np.repeat(language, np.diff(presence.indptr))]
    stopped = np.bincount(presence.indices[is_stopped], minlength=len(words))
    return stopped >= MIN_STOP_SHARE * np.bincount(presence.indices, minlength=len(words))


def among(words: Iterable[str]) -> set[str]:
    """The stop words among the words of one text."""
    distinct = np.array(list(set(words)), object)
    return set(distinct[are_stop_words(sparse.csr_array(np.ones((1, len(distinct)))), distinct)])


def is_hiragana(word: str) -> bool:
    """Whether a word is in the script of Japanese particles and endings."""
    return bool(_HIRAGANA.match(word))


def has_particle(term: str) -> bool:
    """Whether a pair of characters in a script without spaces includes a particle or a Japanese ending."""
    return bool(_UNSPACED_PAIR.fullmatch(term)) and any(is_hiragana(each) or each in _lists()[0] for each in term)
