"""Encoders on a sentence-transformers model, given by its name on Hugging Face or by its folder."""

import hashlib
import os
import sqlite3
from contextlib import closing, suppress
from functools import lru_cache, partial
from itertools import tee
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from analytics.features.text import Unfitted
from analytics.features.text.counting import count_terms, inverse_frequency
from analytics.models.device import choose_device, claim_device, explaining_full_gpu, wanted
from cypher import workers
from cypher.errors import FlocklensError, Option
from cypher.output.progress import step

POSTS_PER_COMMIT = 512
MISSING_FILE_ERRORS = (OSError, ValueError, TypeError)  # which one depends on the file
CACHE_IS_KEPT = " The posts that are already embedded are kept."


@explaining_full_gpu(CACHE_IS_KEPT)
def load_model(name: str, device: str = "cpu") -> Any:
    """Load a model. Hugging Face is contacted only if the model is not on this machine yet."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # Otherwise, loading weights in the older format, even from the cache, asks Hugging Face to convert them.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    try:
        from huggingface_hub import constants
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise FlocklensError(
            f"The text encoder {name} needs the `text` extra: run `pip install '.[text]'` in the Flocklens checkout."
        ) from error
    constants.HF_HUB_DISABLE_TELEMETRY = True  # it has read the environment already, if another library imported it
    try:
        if Path(name).is_dir():
            return SentenceTransformer(name, device=device, local_files_only=True)
        with suppress(*MISSING_FILE_ERRORS):  # the download was cut short, and goes on below
            if _layers_are_known(name):
                model = SentenceTransformer(name, device=device, local_files_only=True)
                if not _lacks_words(model):
                    return model
        return SentenceTransformer(name, device=device)
    except MISSING_FILE_ERRORS as error:
        raise FlocklensError(
            f"Could not load the text model {name}: {str(error).splitlines()[0]}\n",
            Option("text"),
            " takes lsa, labse-static, labse, none, or a sentence-transformers name or folder.",
        ) from error


def _layers_are_known(name: str) -> bool:
    """Whether the cache has the model's list of layers, or knows that there is none.

    If another program fetched only the transformer, loading that would give other vectors than the whole model's.
    """
    from huggingface_hub import try_to_load_from_cache

    names = [name] if "/" in name else [name, f"sentence-transformers/{name}"]
    cache = os.environ.get("SENTENCE_TRANSFORMERS_HOME")
    return any(try_to_load_from_cache(each, "modules.json", cache) is not None for each in names)


def _lacks_words(model: Any) -> bool:
    """A tokenizer whose files are missing loads without an error, and has only its special tokens."""
    tokenizer = getattr(model, "tokenizer", None)
    special = getattr(tokenizer, "all_special_tokens", None)
    return tokenizer is not None and special is not None and len(tokenizer) <= len(special)


class TokenMean:
    """The IDF-weighted mean of a model's input token table over all of an account's posts. No network layer runs."""

    idf: np.ndarray

    def __init__(self, name: str) -> None:
        model = load_model(name)
        self._tokenizer = model.tokenizer
        self._table = model[0].auto_model.get_input_embeddings().weight.detach().float().numpy()

    def _count(self, posts: Path, rows: int) -> sparse.csr_array:
        def split(chunks: list[str]) -> list[list[int]]:
            return self._tokenizer(chunks, add_special_tokens=False, verbose=False)["input_ids"] if chunks else []

        return count_terms(posts, rows, split, self._table.__len__)

    def _mean(self, counts: sparse.csr_array) -> np.ndarray:
        counts.data *= self.idf[counts.indices]
        return (counts @ self._table) / np.maximum(counts.sum(axis=1), 1)[:, None]

    def fit(self, posts: Path, rows: int) -> np.ndarray:
        counts = self._count(posts, rows)
        self.idf = inverse_frequency(counts)
        return self._mean(counts)

    def encode(self, posts: Path, rows: int) -> np.ndarray:
        return self._mean(self._count(posts, rows))

    def save(self, path: Path) -> None:
        pq.write_table(pa.table({"idf": self.idf}), path)

    def load(self, path: Path) -> None:
        self.idf = pq.read_table(path)["idf"].to_numpy()


class SentenceMean(Unfitted):
    """The mean of the posts' embeddings. Each text is embedded once and kept, so an interrupted run resumes."""

    def __init__(self, name: str, cache: Path | None) -> None:
        # A cluster's workers do the embedding, and need the GPUs.
        device = "cpu" if workers.is_on_cluster() else str(choose_device(apple=True))
        self._name, self._model = name, load_model(name, device)
        self._cache: Path | str = ""  # SQLite's name for a temporary file
        if cache:
            cache.mkdir(parents=True, exist_ok=True)
            self._cache = cache / f"embeddings-{self._fingerprint()}.sqlite"

    def _fingerprint(self) -> str:
        """The cache is keyed by weights and not by name, since a model in a folder may be trained further."""
        digest = hashlib.sha256(repr(self._model).encode())
        for weights in self._model.parameters():
            digest.update(weights.detach().flatten()[:4096].float().cpu().numpy().tobytes())
        return digest.hexdigest()[:16]

    @explaining_full_gpu(CACHE_IS_KEPT)
    def encode(self, posts: Path, rows: int) -> np.ndarray:
        sums = np.zeros((rows, len(self._model.encode("width", show_progress_bar=False))), np.float32)
        counts = np.zeros(rows, np.float32)
        file = pq.ParquetFile(posts)
        with (
            closing(sqlite3.connect(self._cache, timeout=60)) as db,
            step("Embedding", file.metadata.num_rows) as advance,
        ):
            db.execute("CREATE TABLE IF NOT EXISTS vectors (text_hash BLOB PRIMARY KEY, vector BLOB NOT NULL)")
            batches, asking = tee(file.iter_batches(POSTS_PER_COMMIT, columns=["row", "text"]))
            unknown = (_unknown(db, batch["text"].to_pylist()) for batch in asking)
            on_worker = partial(_embed_on_worker, self._name, wanted.get())
            embed = on_worker if workers.is_on_cluster() else partial(_embed, self._model)
            for batch, fresh in zip(batches, workers.run(embed, unknown), strict=True):
                with db:
                    db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", fresh)
                known = _known(db, texts := batch["text"].to_pylist())
                vectors = np.stack([np.frombuffer(known[_key(text)], np.float32) for text in texts])
                np.add.at(sums, batch["row"].to_numpy(), vectors)
                np.add.at(counts, batch["row"].to_numpy(), 1)
                advance(len(batch))
        return sums / np.maximum(counts, 1)[:, None]


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]


def _known(db: sqlite3.Connection, texts: list[str]) -> dict[bytes, bytes]:
    return dict(
        db.execute(f"SELECT * FROM vectors WHERE text_hash IN ({','.join('?' * len(texts))})", list(map(_key, texts)))
    )


def _unknown(db: sqlite3.Connection, texts: list[str]) -> list[str]:
    known = _known(db, texts)
    return [text for text in dict.fromkeys(texts) if _key(text) not in known]


@lru_cache(maxsize=1)
def _workers_model(name: str, device: str) -> Any:
    return load_model(name, claim_device(device))


def _embed_on_worker(name: str, device: str, texts: list[str]) -> list[tuple[bytes, bytes]]:
    """A worker on a cluster is given the model's name, and loads it once."""
    return _embed(_workers_model(name, device), texts) if texts else []


def _embed(model: Any, texts: list[str]) -> list[tuple[bytes, bytes]]:
    vectors = model.encode(texts, show_progress_bar=False) if texts else []
    return [(_key(text), vector.astype(np.float32).tobytes()) for text, vector in zip(texts, vectors, strict=True)]
