"""Finds the candidates for stories: shared posts, wordings, links, items, hashtags and phrases."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from analytics.snapshot import Snapshot
from analytics.snapshot.dated import FIRST_COPIES, texts_of, with_rows
from analytics.snapshot.memory import release_memory
from analytics.stories.bursts import Burst, bursts, sorted_unique
from analytics.text.copies import same_words
from analytics.text.phrases import spell, word_pairs
from analytics.text.terms import Tokens, Vocabulary, words_of
from cypher.output.progress import Advance, share_of
from cypher.precision import precisions

MIN_ACCOUNTS = 3
MIN_BURST_ACCOUNTS = 5
MAX_PER_KIND = 5000


@dataclass(frozen=True)
class Candidate:
    kind: str
    name: str
    rows: np.ndarray  # its posts, oldest first
    accounts: int
    surprise: float = 0  # the log-likelihood ratio of a burst; 0 for the kinds that are not bursts
    before: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # the posts with it before its burst


class DatedPosts:
    """The rows of `dated_posts`, with the row of the post that each one retweets, quotes or replies to."""

    def __init__(self, table: pd.DataFrame, originals: dict[str, str], chosen: np.ndarray) -> None:
        """`originals` maps a stub that is known only by its words to the post with those words.

        Only the `chosen` accounts are counted. The others' posts stay, to show who was first.
        """
        self.is_matched = table["target"].isin(list(originals)).to_numpy(bool)
        if originals:
            table.loc[self.is_matched, "target"] = table["target"][self.is_matched].map(originals)
        self.table = table
        self.accounts, self.times = table["account"].to_numpy(), table["time"].to_numpy()
        self.is_chosen = chosen[self.accounts]
        self.is_retweet = (table["kind"] == "retweet").to_numpy(bool)
        # Only the posts that are answered are looked up, since a hash table of all ids would be far larger.
        ids, targets = (pa.array(table[name], pa.large_string()) for name in ("id", "target"))
        answered = np.flatnonzero(pc.is_in(ids, targets))
        self.target_rows = np.append(answered, -1)[pc.index_in(targets, ids.take(answered)).fill_null(-1)]

    def __len__(self) -> int:
        return len(self.table)

    def count_accounts(self, rows: np.ndarray) -> int:
        return len(sorted_unique(self.accounts[self.chosen(rows)]))

    def chosen(self, rows: np.ndarray) -> np.ndarray:
        return rows[self.is_chosen[rows]]

    def with_retweets(self, rows: np.ndarray) -> np.ndarray:
        return sorted_unique(np.concatenate([rows, self._retweets[rows].indices]))

    @cached_property
    def precisions(self) -> np.ndarray:
        return precisions(self.accounts, self.times)

    @cached_property
    def _retweets(self) -> sparse.csr_array:
        rows = np.flatnonzero(self.is_retweet & (self.target_rows >= 0))
        return sparse.csr_array((np.ones(len(rows), bool), (self.target_rows[rows], rows)), (len(self),) * 2)


def candidates_in(snapshot: Snapshot, posts: DatedPosts, advance: Advance) -> list[Candidate]:
    """Progress advances by 1."""
    vocabulary = Vocabulary(words_of, ignores_links=True)
    batches = list(map(vocabulary.tokenise, texts_of(snapshot, posts.table, share_of(advance, 0.4, len(posts)))))
    release_memory()
    phrases = _phrases(posts, batches, vocabulary.terms())
    handed_over = (batches.pop(0) for _ in range(len(batches)))  # so that the words are never held twice
    found = _wordings(posts, snapshot.shared(FIRST_COPIES, lambda: same_words(handed_over, advance))) + phrases
    batches.clear()
    found += _answered_posts(posts) + _links_and_hashtags(snapshot, posts)
    advance(0.2)
    return found


def _most_shared(
    posts: DatedPosts, rows: np.ndarray, numbers: np.ndarray, min_accounts: int = MIN_ACCOUNTS
) -> dict[int, np.ndarray]:
    """Each row uses the item with its number. Returns the rows of the items that most accounts used."""
    stride = posts.accounts.max() + 1
    uses = (numbers.astype(np.int64) * stride + posts.accounts[rows])[posts.is_chosen[rows]]
    accounts = np.bincount(sorted_unique(uses) // stride)
    chosen = np.argsort(-accounts, kind="stable")[: min(MAX_PER_KIND, np.count_nonzero(accounts >= min_accounts))]
    kept = np.isin(numbers, chosen)
    numbers, rows = np.divmod(sorted_unique(numbers[kept].astype(np.int64) * len(posts) + rows[kept]), len(posts))
    starts, ends = (np.searchsorted(numbers, chosen, side) for side in ("left", "right"))
    return {number: rows[start:end] for number, start, end in zip(chosen.tolist(), starts, ends, strict=True)}


def _candidate(posts: DatedPosts, kind: str, name: str, rows: np.ndarray) -> Candidate:
    return Candidate(kind, name, rows, posts.count_accounts(rows))


def _answered_posts(posts: DatedPosts) -> list[Candidate]:
    rows = np.flatnonzero(posts.table["target"] != "")
    numbers, targets = pd.factorize(posts.table["target"].iloc[rows])
    found = []
    for number, some in _most_shared(posts, rows, numbers, MIN_ACCOUNTS - 1).items():
        original = posts.target_rows[some[:1]]
        found.append(
            _candidate(posts, "post", targets[number], sorted_unique(np.append(original[original >= 0], some)))
        )
    return [candidate for candidate in found if candidate.accounts >= MIN_ACCOUNTS]


def _wordings(posts: DatedPosts, first_copy: np.ndarray) -> list[Candidate]:
    rows = np.flatnonzero(first_copy >= 0)
    return [
        _candidate(posts, "wording", posts.table["id"].iloc[first], posts.with_retweets(some))
        for first, some in _most_shared(posts, rows, first_copy[rows]).items()
    ]


def _links_and_hashtags(snapshot: Snapshot, posts: DatedPosts) -> list[Candidate]:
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
            found += [
                _candidate(posts, kind, names[at], each) for at, each in _most_shared(posts, rows, numbers).items()
            ]
    return found


def _hashtags(posts: DatedPosts, rows: np.ndarray, numbers: np.ndarray, names: pd.Index) -> list[Candidate]:
    def uses(start: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        some = slice(*np.searchsorted(rows, [start, end]))
        return rows[some], numbers[some]

    found = bursts(uses, posts.accounts, np.flatnonzero(~posts.is_retweet), MAX_PER_KIND)
    return _of_bursts(posts, "hashtag", [f"#{names[burst.term]}" for burst in found], found)


def _phrases(posts: DatedPosts, batches: list[Tokens], words: np.ndarray) -> list[Candidate]:
    """Pairs of neighbouring words. A longer phrase gives several pairs, which `joining` puts together."""
    is_word = np.array([word[0].isalnum() for word in words], bool)  # no hashtag or emoji
    firsts = np.cumsum([0, *map(len, batches)])

    def uses(start: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        rows, keys = [], []
        for first, batch in zip(firsts, batches, strict=False):
            if len(starts := batch.starts[max(start - first, 0) : max(end - first, 0) + 1]):
                some_rows, some_keys = word_pairs(Tokens(batch.numbers, starts), is_word)
                rows.append(some_rows.astype(np.int64) + max(start, first))
                keys.append(some_keys)
        return np.concatenate(rows), np.concatenate(keys)

    found = bursts(uses, posts.accounts, np.flatnonzero(~posts.is_retweet), MAX_PER_KIND)
    return _of_bursts(posts, "phrase", spell(np.array([burst.term for burst in found], int), words).tolist(), found)


def _of_bursts(posts: DatedPosts, kind: str, names: list[str], found: list[Burst]) -> list[Candidate]:
    candidates = []
    for name, burst in zip(names, found, strict=True):
        if posts.count_accounts(burst.rows) >= MIN_BURST_ACCOUNTS:
            rows = posts.with_retweets(burst.rows)
            candidates.append(Candidate(kind, name, rows, posts.count_accounts(rows), burst.surprise, burst.before))
    return candidates
