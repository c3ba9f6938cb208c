"""How an account writes and paces its posts: punctuation, case, emoji, likeness among its posts, and pauses.

No feature is fitted to the data. Characters are counted as UTF-8 bytes, since that takes one pass for all features.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from cypher.text import LINK

MAX_POSTS_PER_ACCOUNT = 30  # the latest of its own posts
MAX_POST_LENGTH = 1000  # characters
POSTS_PER_BATCH = 8192
SKETCH_SIZE = 128  # slots into which an account's words are hashed
BURST_GAP, SITTING_GAP = 60, 1800  # seconds

# Each gives the share of posts that have one of these bytes.
_MARKS = {
    "exclamation_share": b"!",
    "question_share": b"?",
    "comma_share": b",",
    "full_stop_share": b".",
    "colon_share": b":;",
    "dash_share": b"-",
    "bracket_share": b"()[]",
    "apostrophe_share": b"'",
    "quotation_share": b'"',
    "line_break_share": b"\n",
    "digit_share": b"0123456789",
    "symbol_share": b"\xe2",  # begins curly quotes, long dashes, arrows and the like
    "emoji_share": b"\xf0",
}
_KINDS = {**_MARKS, "capitals": bytes(range(65, 91)), "small": bytes(range(97, 123)), "hashes": b"#"}
_KIND_OF_BYTE = np.full(256, len(_KINDS), np.uint8)
for _number, _bytes in enumerate(_KINDS.values()):
    _KIND_OF_BYTE[list(_bytes)] = _number

_MEANS = (
    *_MARKS,
    *"capitals_share capital_start_share small_start_share sentence_end_share".split(),
    *"emoji_a_post hashtags_a_post words_a_post word_length".split(),
)
_SPREADS = {"length_spread": "words_a_post", "capitals_spread": "capitals_share", "word_length_spread": "word_length"}
_PACE = ("gap_least", "gap_greatest", "gap_mean", "burst_share", "sitting_share", "active_hours")
STYLE = (*_MEANS, *_SPREADS, "own_likeness", *_PACE)


def style_features(posts: Path, accounts: int) -> pd.DataFrame:
    """One row for each account, from an export's posts.parquet. A feature is 0 if there are too few posts for it."""
    found = pq.read_table(posts, columns=["row", "time", "kind"], read_dictionary=["kind"], partitioning=None)
    rows = found["row"].to_numpy().astype(np.int32)
    seconds = np.floor(found["time"].cast(pa.int64()).to_numpy() / 1000)  # NaN where there is no time
    own = pc.invert(pc.is_in(found["kind"], pa.array(["retweet"]))).to_numpy()
    del found
    order = np.lexsort((seconds, rows))
    pace = _pace(rows[order], seconds[order], accounts)
    order = order[own[order]]
    ends = np.cumsum(np.bincount(rows[order], minlength=accounts))
    read = np.zeros(len(rows), bool)
    read[order] = ends[rows[order]] - np.arange(len(order)) <= MAX_POSTS_PER_ACCOUNT
    # Rounded, so that an account's numbers don't depend on where the batches fall.
    return pd.DataFrame(_writing(posts, read, accounts) | pace)[list(STYLE)].round(5).astype(np.float32)


def _pace(rows: np.ndarray, seconds: np.ndarray, accounts: int) -> dict[str, np.ndarray]:
    """The posts are in order of account and time."""
    rows, seconds = rows[~np.isnan(seconds)], seconds[~np.isnan(seconds)]
    hours = np.zeros((accounts, 24), bool)
    hours[rows, seconds.astype(np.int64) // 3600 % 24] = True
    same = rows[1:] == rows[:-1]
    rows, gaps = rows[1:][same], np.diff(seconds)[same]
    count, greatest = np.maximum(np.bincount(rows, minlength=accounts), 1), np.zeros(accounts)
    np.maximum.at(greatest, rows, gaps)
    least = greatest.copy()
    np.minimum.at(least, rows, gaps)
    return {
        "gap_least": np.log2(1 + least),
        "gap_greatest": np.log2(1 + greatest),
        "gap_mean": np.bincount(rows, np.log2(1 + gaps), accounts) / count,
        "burst_share": np.bincount(rows, gaps < BURST_GAP, accounts) / count,
        "sitting_share": np.bincount(rows, gaps > SITTING_GAP, accounts) / count,
        "active_hours": hours.sum(axis=1),
    }


def _writing(posts: Path, read: np.ndarray, accounts: int) -> dict[str, np.ndarray]:
    sums = {name: np.zeros(accounts) for name in ("posts", "words", *_MEANS, *_SPREADS)}
    sketches, start = np.zeros(accounts * SKETCH_SIZE, np.int16), 0
    with pq.ParquetFile(posts) as file:
        for whole in file.iter_batches(POSTS_PER_BATCH, columns=["row", "text"]):
            batch = whole.filter(read[start : start + len(whole)]).drop_null()
            start += len(whole)
            if not len(batch):
                continue
            rows = batch["row"].to_numpy()
            found, post_of_word, hashes = _post_features(batch["text"])
            found |= {name: found[of] ** 2 for name, of in _SPREADS.items()}
            for name, values in found.items():
                np.add.at(sums[name], rows, values.astype(float))
            signs = (hashes & 1).astype(np.int16) * 2 - 1
            np.add.at(sketches, rows[post_of_word] * SKETCH_SIZE + (hashes >> 1) % SKETCH_SIZE, signs)

    count, words = np.maximum(sums["posts"], 1), sums["words"]
    found = {name: sums[name] / count for name in _MEANS}
    found |= {name: np.sqrt(np.maximum(sums[name] / count - found[of] ** 2, 0)) for name, of in _SPREADS.items()}
    # A sketch's square estimates the pairs of equal words (Alon, Matias and Szegedy), each word with itself included.
    by_account = sketches.reshape(accounts, SKETCH_SIZE)
    pairs = np.einsum("ij,ij->i", by_account, by_account, dtype=float) - words
    found["own_likeness"] = (count > 1) * np.clip(pairs / np.maximum(words * (count - 1), 1), 0, 1)
    return found


def _post_features(texts: pa.Array) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
    """The features of each post, and the post and hash of each word. Links and handles are left out."""
    texts = pc.replace_substring_regex(pc.utf8_slice_codeunits(texts, 0, MAX_POST_LENGTH), rf"{LINK}|@\w+", "")
    texts = pc.ascii_trim_whitespace(texts)
    sizes = pc.binary_length(texts).to_numpy() + 1
    text = np.frombuffer(b" ".join(texts.cast(pa.binary()).to_pylist()) + b" " * 8, np.uint8)
    post = np.repeat(np.arange(len(texts)), sizes)

    width = len(_KINDS) + 1
    tally = np.bincount(post * width + _KIND_OF_BYTE[text[: len(post)]], minlength=len(texts) * width)
    counts = dict(zip(_KINDS, tally.reshape(-1, width).T, strict=False))
    starts, stops = np.flatnonzero(np.diff(text > 32, prepend=False)).reshape(-1, 2).T
    words = np.bincount(post[starts], minlength=len(texts))
    # A word's first eight bytes, without case, stand for it.
    prefixes = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))[starts] | np.uint64(0x2020202020202020)
    prefixes <<= (8 * np.maximum(8 - (stops - starts), 0)).astype(np.uint64)
    hashes = ((prefixes ^ (prefixes >> 32)) * np.uint64(0x9E3779B97F4A7C15) >> 56).astype(np.uint8)

    first = pc.utf8_slice_codeunits(texts, 0, 1)
    found = {name: counts[name] > 0 for name in _MARKS} | {
        "posts": np.ones(len(texts)),
        "words": words,
        "capitals_share": counts["capitals"] / np.maximum(counts["capitals"] + counts["small"], 1),
        "capital_start_share": pc.utf8_is_upper(first).to_numpy(zero_copy_only=False),
        "small_start_share": pc.utf8_is_lower(first).to_numpy(zero_copy_only=False),
        "sentence_end_share": np.isin(text[np.cumsum(sizes) - 2], list(b".!?")) & (sizes > 1),
        "emoji_a_post": np.log2(1 + counts["emoji_share"]),
        "hashtags_a_post": np.log2(1 + counts["hashes"]),
        "words_a_post": np.log2(1 + words),
        "word_length": np.log2(1 + (sizes - 1) / np.maximum(words, 1)),
    }
    return found, post[starts], hashes
