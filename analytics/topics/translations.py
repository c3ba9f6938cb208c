"""Joins topics in different languages, and places posts that share no words with their topic, by a sentence encoder.

Encoding is slow without a GPU, so it reads a few texts of each topic, and only the most carried of the other texts.
"""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from analytics.features.text import make_encoder
from analytics.topics.grouping import Grouper, spread_sample
from cypher.project import Project

TEXTS_PER_TOPIC, MAX_UNPLACED = 8, 1000
MAX_LENGTH = 200  # characters of a text
MIN_WORDS = 4  # the embeddings of shorter texts are all alike
MIN_TOPIC_COSINE, MIN_TEXT_COSINE = 0.7, 0.55  # between two topics' mean embeddings, and a text's and its topic's
MAX_SHARED_SPELLING = 0.5  # the cosine of two topics' pairs of letters, above which they are in the same language

Embed = Callable[[list[str]], np.ndarray]


def embedder(project: Project, name: str) -> Embed:
    encoder = make_encoder(name, project.path / "cache")

    def embed(texts: list[str]) -> np.ndarray:
        with project.scratch() as folder:
            pq.write_table(pa.table({"row": np.arange(len(texts)), "text": texts}), folder / "texts")
            return encoder.fit(folder / "texts", len(texts))

    return embed


def joined(
    grouper: Grouper, parts: list[np.ndarray], read: Callable[[np.ndarray], list[str]], embed: Embed
) -> np.ndarray:
    """New labels for the texts. `parts` are the rows of each topic's posts, by rank, and `read` gives rows' texts."""
    from sklearn.feature_extraction.text import HashingVectorizer
    from sklearn.preprocessing import normalize

    corpus, labels, samples = grouper.corpus, np.full(len(grouper.corpus.rows), -1), []
    for number, rows in enumerate(parts):
        labels[corpus.text_of[rows]] = number
        firsts, counts, _ = grouper.texts(rows)
        samples.append(firsts[spread_sample(counts, TEXTS_PER_TOPIC)[0]])
    unplaced = np.flatnonzero((labels < 0) & (np.diff(corpus.used.indptr) >= MIN_WORDS))
    unplaced = unplaced[np.argsort(-corpus.carriers[unplaced], kind="stable")[:MAX_UNPLACED]]
    texts = [text[:MAX_LENGTH] for text in read(np.concatenate([*samples, corpus.rows[unplaced]]))]
    ends = np.cumsum(list(map(len, samples)))
    *by_topic, others = np.split(normalize(embed(texts)), ends)
    centres = normalize([vectors.mean(axis=0) for vectors in by_topic])
    spellings = HashingVectorizer(analyzer="char", ngram_range=(2, 2), n_features=2**14).transform(
        " ".join(some) for some in np.split(np.array(texts, object), ends)[:-1]
    )
    alike = (centres @ centres.T) * ((spellings @ spellings.T).toarray() < MAX_SHARED_SPELLING)
    into = np.arange(len(parts))
    for number in range(1, len(parts)):
        to_heads = alike[number, :number] * (into[:number] == np.arange(number))
        if to_heads.max() >= MIN_TOPIC_COSINE:
            into[number] = to_heads.argmax()
    cosines = others @ centres.T
    labels[unplaced] = np.where(cosines.max(axis=1) >= MIN_TEXT_COSINE, cosines.argmax(axis=1), -1)
    return np.append(into, -1)[labels]
