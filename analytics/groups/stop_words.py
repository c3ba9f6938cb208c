"""The stop words of the language that a text is in. All lists at once would take "war" from English."""

from functools import cache

import numpy as np
import pandas as pd
import stopwordsiso
from scipy import sparse

from analytics.text.terms import terms_of


@cache
def lists() -> list[frozenset[str]]:
    """Each language's, cut as texts are: "didn't" gives "didn"."""
    return [
        frozenset(term for word in stopwordsiso.stopwords(language) if " " not in word for term in terms_of(word))
        for language in sorted(stopwordsiso.langs())
    ]


def for_words(words: set[str]) -> frozenset[str]:
    """Those of the language with most of them among `words`."""
    return max(lists(), key=lambda some: len(some & words))


def times_stopped(used: sparse.csr_array, names: np.ndarray) -> np.ndarray:
    """In how many texts each word is one of those that `for_words` gives. `used` is 1 where a text has a word."""
    index, listed = pd.Index(names, dtype=object), np.zeros((len(names) + 1, len(lists())), bool)
    for at, words in enumerate(lists()):
        listed[index.get_indexer(pd.Index(list(words), dtype=object)), at] = True  # the last row takes the unused
    listed = listed[:-1]
    language = (used @ sparse.csr_array(listed, dtype=np.float32)).toarray().argmax(axis=1)
    stopped = listed[used.indices, np.repeat(language.astype(np.uint8), np.diff(used.indptr))]
    return np.bincount(used.indices[stopped], minlength=len(names))
