"""Finds the things that several accounts passed on: posts, wordings, links, items, hashtags and phrases."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from analytics.snapshot import Snapshot
from analytics.snapshot.dated import texts_of, with_rows
from analytics.snapshot.memory import release_memory
from analytics.stories.bursts import Burst, bursts, distinct
from analytics.text.copies import same_words
from analytics.text.terms import Tokens, Vocabulary, words_of
from cypher.output.progress import Advance, share_of
from cypher.precision import precisions

FEWEST_ACCOUNTS = 3
FEWEST_IN_A_BURST = 5
MOST_OF_A_KIND = 5000  # things


@dataclass(frozen=True)
class Thing:
    kind: str
    name: str
    rows: np.ndarray  # its posts, oldest first
    accounts: int
    surprise: float = 0  # of a hashtag or phrase
    before: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # the posts with it before its burst


class Posts:
    """The rows of `dated_posts`, and which of them answers which."""

    def __init__(self, table: pd.DataFrame, originals: dict[str, str]) -> None:
        """`originals` has the post that each stub stands for, where retweets carry only its words."""
        self.is_matched = table["target"].isin(list(originals)).to_numpy(bool)
        if originals:
            table.loc[self.is_matched, "target"] = table["target"][self.is_matched].map(originals)
        self.table = table
        self.accounts, self.times = table["account"].to_numpy(), table["time"].to_numpy()
        self.is_retweet = (table["kind"] == "retweet").to_numpy(bool)
        # Only the posts that are answered are looked up, since a hash table of all ids would be far larger.
        ids, targets = (pa.array(table[name], pa.large_string()) for name in ("id", "target"))
        answered = np.flatnonzero(pc.is_in(ids, targets))
        self.target_rows = np.append(answered, -1)[pc.index_in(targets, ids.take(answered)).fill_null(-1)]

    def __len__(self) -> int:
        return len(self.table)

    def count_accounts(self, rows: np.ndarray) -> int:
        return len(distinct(self.accounts[rows]))

    def with_retweets(self, rows: np.ndarray) -> np.ndarray:
        return distinct(np.concatenate([rows, self._retweets[rows].indices]))

    @cached_property
    def precisions(self) -> np.ndarray:
        return precisions(self.accounts, self.times)

    @cached_property
    def _retweets(self) -> sparse.csr_array:
        rows = np.flatnonzero(self.is_retweet & (self.target_rows >= 0))
        return sparse.csr_array((np.ones(len(rows), bool), (self.target_rows[rows], rows)), (len(self),) * 2)


def things_in(snapshot: Snapshot, posts: Posts, advance: Advance) -> list[Thing]:
    """It advances by 1."""
    vocabulary = Vocabulary(words_of)
    runs = list(map(vocabulary.tokenise, texts_of(snapshot, posts.table, share_of(advance, 0.4, len(posts)))))
    release_memory()
    phrases = _phrases(posts, runs, vocabulary.terms())
    handed_over = (runs.pop(0) for _ in range(len(runs)))  # so that the words are never held twice
    found = _wordings(posts, same_words(handed_over, advance)) + phrases
    found += _answered(posts) + _used(snapshot, posts)
    advance(0.2)
    return found


def _widest(
    posts: Posts, rows: np.ndarray, numbers: np.ndarray, fewest: int = FEWEST_ACCOUNTS
) -> dict[int, np.ndarray]:
    """The rows of each of the numbers that most accounts have."""
    stride = posts.accounts.max() + 1
    accounts = np.bincount(distinct(numbers.astype(np.int64) * stride + posts.accounts[rows]) // stride)
    chosen = np.argsort(-accounts, kind="stable")[: min(MOST_OF_A_KIND, np.count_nonzero(accounts >= fewest))]
    kept = np.isin(numbers, chosen)
    numbers, rows = np.divmod(distinct(numbers[kept].astype(np.int64) * len(posts) + rows[kept]), len(posts))
    starts, ends = (np.searchsorted(numbers, chosen, side) for side in ("left", "right"))
    return {number: rows[start:end] for number, start, end in zip(chosen.tolist(), starts, ends, strict=True)}


def _thing(posts: Posts, kind: str, name: str, rows: np.ndarray) -> Thing:
    return Thing(kind, name, rows, posts.count_accounts(rows))


def _answered(posts: Posts) -> list[Thing]:
    rows = np.flatnonzero(posts.table["target"] != "")
    numbers, targets = pd.factorize(posts.table["target"].iloc[rows])
    found = []
    for number, some in _widest(posts, rows, numbers, FEWEST_ACCOUNTS - 1).items():
        original = posts.target_rows[some[:1]]
        found.append(_thing(posts, "post", targets[number], distinct(np.append(original[original >= 0], some))))
    return [thing for thing in found if thing.accounts >= FEWEST_ACCOUNTS]


def _wordings(posts: Posts, first_copy: np.ndarray) -> list[Thing]:
    rows = np.flatnonzero(first_copy >= 0)
    return [
        _thing(posts, "wording", posts.table["id"].iloc[first], posts.with_retweets(some))
        for first, some in _widest(posts, rows, first_copy[rows]).items()
    ]


def _used(snapshot: Snapshot, posts: Posts) -> list[Thing]:
    found = []
    for kind in ("hashtag", "item", "link"):
        uses = pa.concat_tables(with_rows(snapshot, posts.table, "uses", ["item"], pc.field("kind") == kind))
        if not len(uses):
            continue
        rows, (numbers, names) = uses["row"].to_numpy(), pd.factorize(uses["item"].to_pandas(), sort=True)
        order = np.argsort(rows, kind="stable")
        rows, numbers = rows[order], numbers[order]
        if kind == "hashtag":
            found += _hashtags(posts, rows[~posts.is_retweet[rows]], numbers[~posts.is_retweet[rows]], names)
        else:
            found += [_thing(posts, kind, names[at], each) for at, each in _widest(posts, rows, numbers).items()]
    return found


def _hashtags(posts: Posts, rows: np.ndarray, numbers: np.ndarray, names: pd.Index) -> list[Thing]:
    def uses(start: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        some = slice(*np.searchsorted(rows, [start, end]))
        return rows[some], numbers[some]

    found = bursts(uses, posts.accounts, np.flatnonzero(~posts.is_retweet), MOST_OF_A_KIND)
    return _taken_up(posts, "hashtag", [f"#{names[burst.term]}" for burst in found], found)


def _phrases(posts: Posts, runs: list[Tokens], words: np.ndarray) -> list[Thing]:
    """Pairs of neighbouring words. A longer phrase is several of those, which then travel together."""
    is_word = np.array([word[0].isalnum() for word in words], bool)  # no hashtag or emoji
    firsts = np.cumsum([0, *(len(run.starts) - 1 for run in runs)])

    def uses(start: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        rows, numbers = [], []
        for first, run in zip(firsts, runs, strict=False):
            starts = run.starts[max(start - first, 0) : max(end - first, 0) + 1]
            if len(starts):
                rows.append(np.repeat(np.arange(len(starts) - 1) + max(start, first), np.diff(starts)))
                numbers.append(run.numbers[starts[0] : starts[-1]])
        row, word = np.concatenate(rows), np.concatenate(numbers).astype(np.int64)
        usable = is_word[word]
        paired = (row[1:] == row[:-1]) & usable[1:] & usable[:-1]
        return row[1:][paired], (word[:-1] * len(words) + word[1:])[paired]

    found = bursts(uses, posts.accounts, np.flatnonzero(~posts.is_retweet), MOST_OF_A_KIND)
    return _taken_up(posts, "phrase", [" ".join(words[list(divmod(burst.term, len(words)))]) for burst in found], found)


def _taken_up(posts: Posts, kind: str, names: list[str], found: list[Burst]) -> list[Thing]:
    things = []
    for name, burst in zip(names, found, strict=True):
        if posts.count_accounts(burst.rows) >= FEWEST_IN_A_BURST:
            rows = posts.with_retweets(burst.rows)
            things.append(Thing(kind, name, rows, posts.count_accounts(rows), burst.surprise, burst.before))
    return things
