"""Counts each account's terms."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy import sparse

from cypher import workers
from cypher.output.progress import step

POSTS_PER_BATCH = 200_000
Splitter = Callable[[list[str]], Sequence[Sequence[int]]]


def term_matrix(
    texts: pa.Array, owners: np.ndarray, rows: int, split: Splitter, width: Callable[[], int]
) -> sparse.csr_array:
    """How often each owner used each term. `split` numbers the terms in each chunk, and `width` counts all terms.

    Arrow cuts the texts at spaces and finds the distinct chunks, so that `split` sees each word once.
    """
    return _terms(*_chunks((texts, owners, rows)), split, width)


def _chunks(part: tuple[pa.Array, np.ndarray, int]) -> tuple[sparse.csr_array, list[str]]:
    texts, owners, rows = part
    lists = pc.utf8_split_whitespace(texts)
    chunks = lists.flatten().dictionary_encode()
    places = (np.repeat(owners.astype(np.int32), np.diff(lists.offsets)), chunks.indices.to_numpy())
    # Building it by column saves a sort, since the owners are in order.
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
    batches = file.iter_batches(POSTS_PER_BATCH, columns=["row", "text"])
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
            advance(POSTS_PER_BATCH)
    while len(sums) > 1:
        join_last_two()
    return sums[0]


def users_of(counts: sparse.csr_array) -> np.ndarray:
    """How many rows have each column. It counts in parts, since `bincount` makes a copy of twice the size."""
    return np.sum([np.bincount(some, minlength=counts.shape[1]) for some in np.array_split(counts.indices, 8)], axis=0)


def inverse_frequency(counts: sparse.csr_array) -> np.ndarray:
    """Smoothed IDF, each account with posts being one document."""
    documents = np.count_nonzero(np.diff(counts.indptr))
    return (np.log((1 + documents) / (1 + users_of(counts))) + 1).astype(np.float32)
