"""Counts each account's terms."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import regex
from scipy import sparse

from cypher import workers
from cypher.output.progress import step

POSTS_AT_ONCE = 200_000
_NORMALISED_AT_ONCE = 1000  # characters, since it takes quadratic time on a run of accents
Splitter = Callable[[list[str]], Sequence[Sequence[int]]]

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_TERM = regex.compile(
    rf"([{_UNSPACED}]+)|([#@]?[[\p{{L}}\p{{M}}\p{{N}}_]--[{_UNSPACED}\ufe0f]]{{1,60}}|\p{{Extended_Pictographic}})",
    regex.V1,
)
_ASCII_TERM = re.compile(r"[#@]?[a-z0-9_]{1,60}")  # _TERM, for text that needs none of its tables
_LINK = re.compile(r"https?://(?:www\.)?([a-z0-9.-]*)[!-~]*")


def terms_of(chunk: str) -> list[str]:
    """The terms in a run of characters without spaces: words, tags, handles, emoji and the sites of links.

    Scripts that put no spaces between words give each pair of neighbouring characters.
    """
    if chunk.isascii():
        if chunk.isalpha():
            return [chunk.lower()]
        if "://" not in chunk:
            return _ASCII_TERM.findall(chunk.lower())
        if (link := _LINK.fullmatch(chunk.lower())) and link[1]:
            return [link[1]]
    chunk = _normalised(chunk).casefold()
    terms = [site for site in _LINK.findall(chunk) if site]
    for unspaced, word in _TERM.findall(_LINK.sub(" ", chunk) if terms else chunk):
        terms += [word] if word else [unspaced[at : at + 2] for at in range(max(1, len(unspaced) - 1))]
    return terms


def _normalised(chunk: str) -> str:
    if len(chunk) <= _NORMALISED_AT_ONCE:
        return unicodedata.normalize("NFKC", chunk)
    return "".join(
        _normalised(chunk[at : at + _NORMALISED_AT_ONCE]) for at in range(0, len(chunk), _NORMALISED_AT_ONCE)
    )


class Vocabulary:
    """Numbers terms in the order in which it first meets them. `cut` gives the terms in a chunk of text."""

    def __init__(self, cut: Callable[[str], Iterable[str]] = terms_of) -> None:
        self._cut, self._numbers = cut, dict[str, int]()

    def __len__(self) -> int:
        return len(self._numbers)

    def split(self, chunks: list[str]) -> list[list[int]]:
        numbers = self._numbers
        return [[numbers.setdefault(term, len(numbers)) for term in self._cut(chunk)] for chunk in chunks]

    def terms(self, dtype: type = object) -> np.ndarray:
        return np.array(list(self._numbers), dtype)


def term_matrix(
    texts: pa.Array, owners: np.ndarray, rows: int, split: Splitter, width: Callable[[], int]
) -> sparse.csr_array:
    """How often each owner used each term. `split` gives the term numbers in each chunk, and `width` their bound.

    Arrow cuts the texts at spaces and finds the distinct chunks, so that `split` sees each word once.
    """
    return _terms(*_chunks((texts, owners, rows)), split, width)


def _chunks(part: tuple[pa.Array, np.ndarray, int]) -> tuple[sparse.csr_array, list[str]]:
    texts, owners, rows = part
    lists = pc.utf8_split_whitespace(texts)
    chunks = lists.flatten().dictionary_encode()
    places = (np.repeat(owners.astype(np.int32), np.diff(lists.offsets)), chunks.indices.to_numpy())
    # By column, owners that are in order need no sorting.
    uses = sparse.csc_array((np.ones(len(chunks), np.float32), places), (rows, len(chunks.dictionary))).tocsr()
    return uses, chunks.dictionary.to_pylist()


def _terms(uses: sparse.csr_array, chunks: list[str], split: Splitter, width: Callable[[], int]) -> sparse.csr_array:
    terms = split(chunks)
    numbers = np.fromiter((number for chunk in terms for number in chunk), np.int32)
    starts = np.cumsum([0, *map(len, terms)], dtype=np.int32)
    return uses @ sparse.csr_array((np.ones(len(numbers), np.float32), numbers, starts), (len(terms), width()))


def count_terms(posts: Path, rows: int, split: Splitter, width: Callable[[], int]) -> sparse.csr_array:
    """The `term_matrix` of a posts.parquet, which is read a part at a time."""
    file = pq.ParquetFile(posts)
    batches = file.iter_batches(POSTS_AT_ONCE, columns=["row", "text"])
    sums = [sparse.csr_array((rows, width()), dtype=np.float32)]

    def join_last_two() -> None:
        last = sums.pop()
        sums[-1].resize(last.shape)
        sums[-1] = sums[-1] + last

    parts = workers.run(_chunks, ((each["text"], each["row"].to_numpy(), rows) for each in batches))
    # A second thread reads and cuts the next part, which needs little of Python, while this one finds the terms.
    with step("Counting terms", file.metadata.num_rows) as advance, ThreadPoolExecutor(1) as reader:
        coming: Iterable[Future[Any]] = (reader.submit(next, parts, None) for _ in count())
        for uses, chunks in takewhile(bool, workers.results_in_order(coming, 1)):
            sums.append(_terms(uses, chunks, split, width))
            while len(sums) > 1 and sums[-1].nnz * 1.5 >= sums[-2].nnz:  # one running sum would take quadratic time
                join_last_two()
            advance(POSTS_AT_ONCE)
    while len(sums) > 1:
        join_last_two()
    return sums[0]


def users_of(counts: sparse.csr_array) -> np.ndarray:
    """How many rows have each column. In parts, since NumPy counts in a copy of twice the size."""
    return np.sum([np.bincount(some, minlength=counts.shape[1]) for some in np.array_split(counts.indices, 8)], axis=0)


def inverse_frequency(counts: sparse.csr_array) -> np.ndarray:
    """Smoothed IDF, each account with posts being one document."""
    documents = np.count_nonzero(np.diff(counts.indptr))
    return (np.log((1 + documents) / (1 + users_of(counts))) + 1).astype(np.float32)
