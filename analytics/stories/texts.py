"""Reads the texts that stories quote, and finds the posts that have a title's very words."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analytics.snapshot import Snapshot
from analytics.snapshot.dated import POSTS_PER_BATCH


def read(snapshot: Snapshot, ids: Iterable[str]) -> pa.Table:
    """The `account` and `text` of each of these posts, in their order; null for a post that is not known."""
    wanted = pa.array(list(ids), pa.large_string())
    found = snapshot.at_all_times().read("posts", ["id", "account", "text"], pc.field("id").isin(wanted))
    return found.take(pc.index_in(wanted, found["id"].combine_chunks()))


def containing(texts: pa.ChunkedArray, phrases: Collection[str]) -> dict[str, np.ndarray]:
    """For each phrase, the positions of the texts that have it: case, punctuation, links and handles apart."""
    plain = dict(zip(phrases, _plain(pa.array(phrases, pa.large_string())).to_pylist(), strict=True))
    # A text is searched for a phrase only if it has the phrase's longest word.
    by_word = defaultdict(list)
    for phrase, words in plain.items():
        if words.strip():
            by_word[max(words.split(), key=len)].append(phrase)
    keys, found = pa.array(by_word, pa.large_string()), {phrase: [np.zeros(0, int)] for phrase in phrases}
    for start in range(0, len(texts), POSTS_PER_BATCH):
        some = _plain(texts.slice(start, POSTS_PER_BATCH).combine_chunks())
        lists = pc.split_pattern(some, " ")
        numbers = pc.index_in(lists.flatten(), keys)
        rows = pc.list_parent_indices(lists).filter(numbers.is_valid()).to_numpy()
        numbers = numbers.drop_null().to_numpy()
        for number, sharing in enumerate(by_word.values()):
            likely = np.unique(rows[numbers == number])
            for phrase in sharing:
                has_it = pc.match_substring(some.take(likely), plain[phrase]).to_numpy(zero_copy_only=False)
                found[phrase].append(start + likely[has_it])
    return {phrase: np.concatenate(parts) for phrase, parts in found.items()}


def _plain(texts: pa.Array) -> pa.Array:
    """In lower case, with one space before and after each word."""
    space, nothing = pa.scalar(" ", texts.type), pa.scalar("", texts.type)
    padded = pc.binary_join_element_wise(space, pc.utf8_lower(pc.utf8_normalize(texts, "NFKC")), space, nothing)
    return pc.replace_substring_regex(padded, r"(?:https?://\S+|@\w+|[^\pL\pM\pN#_])+", " ")
