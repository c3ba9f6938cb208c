"""Text encoders: each turns all of an account's posts into one vector."""

from pathlib import Path
from typing import Protocol

import numpy as np

LABSE = "sentence-transformers/LaBSE"


class Encoder(Protocol):
    def fit(self, posts: Path, rows: int) -> np.ndarray:
        """Fit the encoder to a posts.parquet, and return each account's vector."""

    def encode(self, posts: Path, rows: int) -> np.ndarray:
        """A float32 vector for each row; zeros for one without posts."""

    def save(self, path: Path) -> None:
        """Write what was learnt, if anything, as Parquet."""

    def load(self, path: Path) -> None: ...


class Unfitted:
    """The encoder `none`, and the base of those that learn nothing from the collection."""

    def fit(self, posts: Path, rows: int) -> np.ndarray:
        return self.encode(posts, rows)

    def encode(self, posts: Path, rows: int) -> np.ndarray:
        return np.zeros((rows, 0), np.float32)

    def save(self, path: Path) -> None:
        """There is nothing to keep."""

    def load(self, path: Path) -> None:
        """There is nothing to read."""


def make_encoder(name: str, cache: Path | None = None) -> Encoder:
    """The encoder for a `--text` choice. Sentence embeddings are kept in the folder `cache`."""
    if name == "none":
        return Unfitted()
    if name == "lsa":
        from analytics.features.text.lsa import Lsa

        return Lsa()
    from analytics.features.text.pretrained import SentenceMean, TokenMean

    if name == "labse-static":
        return TokenMean(LABSE)
    if name.startswith("static:"):
        return TokenMean(name.removeprefix("static:"))
    return SentenceMean(LABSE if name == "labse" else name, cache)
