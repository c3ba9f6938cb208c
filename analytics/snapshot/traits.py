"""Counts each account's traits: the words, hashtags, sites, accounts, items and times in what it did itself.

What others did to an account is no trait of it. A reporter whom one side retweets has not joined that side.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy import sparse

from analytics.features.text.counting import term_matrix, users_of
from analytics.snapshot import Snapshot, by_accounts
from analytics.snapshot.cache import Cache
from analytics.snapshot.parts import counts_by_account, runs_of_accounts
from analytics.text.terms import Vocabulary, words_of
from cypher.output.progress import step

_TARGETS = {"retweets": ["RETWEETED"], "addresses": ["MENTIONED", "REPLIED", "QUOTED"], "follows": ["FOLLOWS"]}
TABLES = ("posts", "uses", *(name for names in _TARGETS.values() for name in names))  # for `snapshot.taken`
ACCOUNT_KINDS = tuple(_TARGETS)  # their names are ids of accounts
HOUR, SLOT = 3_600_000, 600_000  # in milliseconds

_Block = tuple[sparse.csr_array, pa.Array]  # counts, and the names of their columns


@dataclass(frozen=True)
class Traits:
    counts: sparse.csr_array  # a row for each account of the snapshot, by number
    names: pd.DataFrame  # a row for each column of `counts`: its `kind`, and its `name`

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        """A trait that only one account has is left out."""
        blocks, names = [], []
        with step("Reading what the accounts share"):
            for kind, (counts, keys) in _blocks(snapshot):
                shared = np.flatnonzero(users_of(counts) > 1)
                blocks.append(counts[:, shared])
                names.append(pd.DataFrame({"kind": kind, "name": keys.take(shared).cast(pa.string()).to_pandas()}))
        return cls(sparse.hstack(blocks, format="csr"), pd.concat(names, ignore_index=True))

    @classmethod
    def cached(cls, cache: Cache, snapshot: Snapshot) -> Self:
        """The traits are counted once for each revision and period. `cache` must be older than `snapshot`."""

        def write(folder: Path) -> None:
            found = cls.of(snapshot)
            folder.mkdir()
            sparse.save_npz(folder / "counts.npz", found.counts, compressed=False)
            found.names.to_parquet(folder / "names")

        return cls.read(cache.provide(snapshot.folder / "traits", "traits", snapshot.settings, write))

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(sparse.csr_array(sparse.load_npz(folder / "counts.npz")), pd.read_parquet(folder / "names"))

    def without(self, is_dropped: np.ndarray) -> Self:
        return type(self)(self.counts[:, np.flatnonzero(~is_dropped)], self.names[~is_dropped].reset_index(drop=True))

    def vectors(self, weights: Mapping[tuple[str, ...], float], everyone: np.ndarray) -> sparse.csr_array:
        """TF-IDF, with the shape of `counts`. Rarity is measured among the accounts `everyone`.

        Each group of kinds is scaled to a squared length of nearly its weight, so that many words can't drown a few
        links. A group with only a trait or two stays shorter, since that is little evidence.
        """
        group_of = {kind: number for number, kinds in enumerate(weights) for kind in kinds}
        groups = self.names["kind"].map(group_of).fillna(len(weights)).to_numpy(np.int8)
        lengths = np.sqrt([*weights.values(), 0])
        idf = np.log((1 + len(everyone)) / (1 + users_of(self.counts[everyone]))).astype(np.float32) + 1
        found = self.counts.copy()
        found.data = (1 + np.log(found.data)) * idf[found.indices]
        rows = np.repeat(np.arange(found.shape[0], dtype=np.int32), np.diff(found.indptr))
        cells = rows * len(lengths) + groups[found.indices]
        squares = np.bincount(cells, found.data**2) + np.log(1 + len(everyone)) ** 2  # as if of one more rare trait
        found.data *= (np.resize(lengths, len(squares)) / np.sqrt(squares)).astype(np.float32)[cells]
        found.eliminate_zeros()
        return found


def _blocks(snapshot: Snapshot) -> Iterator[tuple[str, _Block]]:
    field, size = pc.field, len(snapshot.ids)

    def tally(table: str, name: pc.Expression, where: pc.Expression) -> _Block:
        found = snapshot.read(table, {"account": field("account"), "name": name}, where)
        keys = found["name"].combine_chunks().dictionary_encode()
        places = (found["account"].to_numpy(), keys.indices.to_numpy())
        return sparse.csr_array(
            (np.ones(len(found), np.float32), places), (size, len(keys.dictionary))
        ), keys.dictionary

    batches = runs_of_accounts(counts_by_account(snapshot, "posts", field("known")))
    posts = (snapshot.read("posts", ["account", "text"], by_accounts(some) & field("known")) for some in batches)
    yield "words", _words(((each["text"], each["account"].to_numpy()) for each in posts), size, _plain_words)
    bios = pq.read_table(snapshot.folder / "accounts", columns=["description"])["description"].fill_null("")
    yield "bio", _words([(bios, np.arange(size))], size, words_of)
    yield "hashtags", tally("uses", field("item"), field("kind") == "hashtag")
    yield "sites", tally("uses", field("domain"), (field("kind") == "link") & (field("domain") != ""))
    yield "items", tally("uses", field("item"), field("kind") != "hashtag")
    yield "posts", tally("posts", field("target"), field("target") != "")
    for kind, types in _TARGETS.items():
        edges = pd.concat(snapshot.edges(name, np.arange(size)) for name in types)
        edges = edges[edges["row"] != edges["target"]]
        counts = (np.maximum(edges["weight"].to_numpy(np.float32), 1), (edges["row"], edges["target"]))
        yield kind, (sparse.csr_array(counts, (size, size)), pa.array(snapshot.ids.tolist(), pa.string()))
    time, dated = field("time"), field("time").is_valid() & field("known")
    hours = pc.subtract(pc.divide(time, HOUR), pc.multiply(pc.divide(time, 24 * HOUR), 24))
    yield "hours", tally("posts", hours, dated)
    yield "times", tally("posts", pc.multiply(pc.divide(time, SLOT), SLOT), dated)


def _words(batches: Iterable[tuple[pa.ChunkedArray, np.ndarray]], size: int, cut: Callable[[str], list[str]]) -> _Block:
    vocabulary, total = Vocabulary(cut), sparse.csr_array((size, 0), dtype=np.float32)
    for texts, owners in batches:
        counts = term_matrix(texts.combine_chunks(), owners, size, vocabulary.split, vocabulary.__len__)
        total.resize(counts.shape)
        total = total + counts
    return total, pa.array(vocabulary.terms().tolist(), pa.string())


def _plain_words(chunk: str) -> list[str]:
    return [word for word in words_of(chunk) if word[0] != "#"]
