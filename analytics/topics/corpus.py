"""The distinct texts of a collection, as the sets of their terms. A term is the stem of a word."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from analytics.snapshot.memory import release_memory
from analytics.stories.bursts import sorted_unique
from analytics.stories.candidates import DatedPosts
from analytics.text import content, stop_words
from analytics.text.terms import Tokens, Vocabulary

MAX_TEXTS_FOR_STOP_WORDS = 100_000
# A word is part of an account's footer or header if it stands at one place, counted from either end, in so many of the
# account's texts, in this share of them, and in this share of those that have the word.
FOOTER_TEXTS, FOOTER_SHARE, FOOTER_PLACE_SHARE = 10, 0.05, 0.5
FOOTER_TIME_SHARE = 0.1  # of the collection's posts, that must lie between its first and last use. Else it is a burst
FOOTER_WORDS = 12


@dataclass(frozen=True)
class Corpus:
    """Posts with the same terms are one text. Texts are in the order of their first posts."""

    used: sparse.csr_array  # which texts have which terms
    terms: np.ndarray  # sorted
    is_hashtag: np.ndarray  # whether each term is mostly written as one
    text_of: np.ndarray  # for each post; -1 for one that is not searched
    rows: np.ndarray  # for each text, a post that has its words
    authors: np.ndarray  # of those posts
    times: np.ndarray
    carriers: np.ndarray  # the number of accounts that wrote or retweeted each text


def sources_of(posts: DatedPosts) -> np.ndarray:
    """For each post, the row that has its words: its own, its original's, or the first retweet's of a missing one."""
    found = np.where(posts.is_retweet & (posts.target_rows >= 0), posts.target_rows, np.arange(len(posts)))
    orphans = np.flatnonzero(posts.is_retweet & (posts.target_rows < 0))
    targets = pd.factorize(posts.table["target"].array[orphans])[0]
    found[orphans] = orphans[np.unique(targets, return_index=True)[1]][targets]
    return found


def read_corpus(posts: DatedPosts, sources: np.ndarray, parts: Iterable[tuple[np.ndarray, pa.Array]]) -> Corpus:
    """Each of the `parts` has rows of posts and their texts. One part holds all of an account's."""
    vocabulary = Vocabulary(content.content_words)
    rows, words = [], []
    for some, texts in parts:
        rows.append(some)
        words.append(_without_footers(vocabulary.tokenise(content.leads(texts)), posts, some))
        release_memory()
    for part in words:
        part.resize((part.shape[0], len(vocabulary)))
    to_terms, terms, is_hashtag = _terms(words, vocabulary.terms())
    del vocabulary
    used = [words.pop(0) @ to_terms for _ in rows]
    return _distinct(posts, sources, np.concatenate(rows), used, terms, is_hashtag)


def _terms(parts: list[sparse.csr_array], words: np.ndarray) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """A matrix from words to terms, the terms, and which are mostly hashtags. A stop word has no term."""
    stride = 1 + sum(part.shape[0] for part in parts) // MAX_TEXTS_FOR_STOP_WORDS
    sample = sparse.vstack([part[::stride] for part in parts], format="csr")
    counts = np.bincount(sample.indices, minlength=len(words))
    met = np.flatnonzero(counts)
    is_kept = np.array([not stop_words.has_particle(word) for word in words], bool)
    if len(met):
        is_kept[
            met[stop_words.are_stop_words(sample[:, met], np.array([word.lstrip("#") for word in words[met]], object))]
        ] = False
    kept = np.flatnonzero(is_kept)
    numbers, terms = pd.factorize(content.stems(words[kept].tolist()), sort=True)
    signs = np.array([1 if word[0] == "#" else -1 for word in words[kept]], int)
    is_hashtag = np.bincount(numbers, counts[kept] * signs, len(terms)) > 0
    places = kept.astype(np.int32), numbers.astype(np.int32)  # so that the corpus has 32-bit indices
    return sparse.csr_array((np.ones(len(kept), bool), places), (len(words), len(terms))), terms, is_hashtag


def _without_footers(tokens: Tokens, posts: DatedPosts, rows: np.ndarray) -> sparse.csr_array:
    """Which texts have which words, apart from those that an account keeps putting at the start or end of its posts."""
    lengths, width = np.diff(tokens.starts), tokens.numbers.max(initial=0) + 1
    _, author, own_texts = np.unique(posts.accounts[rows], return_inverse=True, return_counts=True)
    text = np.repeat(np.arange(len(rows)), lengths)
    use, keys = pd.factorize(author[text] * width + tokens.numbers)  # of one word by one account
    counts = np.bincount(use, minlength=len(keys))
    needed = np.maximum(np.maximum(FOOTER_TEXTS, FOOTER_SHARE * own_texts[keys // width]), FOOTER_PLACE_SHARE * counts)
    likely, is_footer = np.flatnonzero((counts >= needed)[use]), np.zeros(len(keys), bool)
    from_start = likely - tokens.starts[text[likely]]
    for place in (from_start, lengths[text[likely]] - 1 - from_start):
        uses = pd.DataFrame({"use": use[likely], "place": place, "row": rows[text[likely]]})[place < FOOTER_WORDS]
        found = uses.groupby(["use", "place"])["row"].agg(["size", "min", "max"]).reset_index()
        is_steady = found["max"] - found["min"] >= FOOTER_TIME_SHARE * len(posts)
        is_footer[found["use"][is_steady & (found["size"] >= needed[found["use"]])]] = True
    kept = ~is_footer[use]
    return Tokens(tokens.numbers[kept], np.append(0, np.cumsum(kept))[tokens.starts].astype(np.int32)).presence()


def _distinct(
    posts: DatedPosts,
    sources: np.ndarray,
    rows: np.ndarray,
    parts: list[sparse.csr_array],
    terms: np.ndarray,
    is_hashtag: np.ndarray,
) -> Corpus:
    hashes = np.random.default_rng(0).integers(2**64, size=len(terms), dtype=np.uint64)
    order = np.argsort(rows)
    numbers = pd.factorize(np.concatenate([part @ hashes for part in parts])[order])[0]
    first = order[np.unique(numbers, return_index=True)[1]]
    used = sparse.vstack(parts, format="csr")
    parts.clear()
    by_row = np.full(len(posts), -1)
    by_row[rows[order]] = numbers
    text_of = np.where(posts.is_chosen, by_row[sources], -1)
    stride = posts.accounts.max(initial=0) + 1
    carriers = np.bincount(
        sorted_unique((text_of * stride + posts.accounts)[text_of >= 0]) // stride, minlength=len(first)
    )
    rows = rows[first]
    return Corpus(used[first], terms, is_hashtag, text_of, rows, posts.accounts[rows], posts.times[rows], carriers)
