"""Groups posts into topics, and ranks the topics. docs/topics.md states the method."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analytics.stories.candidates import DatedPosts
from analytics.topics import centres
from analytics.topics.corpus import Corpus
from analytics.topics.record import MIN_ACCOUNTS, Signature, digest

MAX_TOPICS = 200
TERMS_PER_SIGNATURE = 10


@dataclass(frozen=True)
class Group:
    """The posts of one topic."""

    rows: np.ndarray  # oldest first
    centre: dict[str, float]  # the weights of its terms, largest first
    id: str
    signature: Signature
    name: str | None = None  # of a topic that the user defined
    words: str | None = None


class Grouper:
    def __init__(self, posts: DatedPosts, corpus: Corpus) -> None:
        self.posts, self.corpus, self._centres = posts, corpus, centres.find_centres(corpus)
        self.labels, _ = centres.assign(corpus, self._centres)

    def groups(self, labels: np.ndarray) -> list[Group]:
        """The topics that these labels of the texts make, by rank."""
        by_post = np.append(labels, -1)[self.corpus.text_of]
        placed = np.flatnonzero(by_post >= 0)
        placed = placed[np.argsort(by_post[placed], kind="stable")]
        parts = np.split(placed, np.flatnonzero(np.diff(by_post[placed])) + 1)
        parts = sorted(
            (rows for rows in parts if self.posts.count_accounts(rows) >= MIN_ACCOUNTS), key=self.weight, reverse=True
        )
        found: dict[str, Group] = {}
        for rows in parts[:MAX_TOPICS]:
            centre = self.centre(rows)
            ids = (digest(" ".join(sorted(list(centre)[:count])), 10) for count in range(2, len(centre) + 3))
            if centre and (id := next((id for id in ids if id not in found), None)):
                main = list(centre.items())[:TERMS_PER_SIGNATURE]
                length = np.linalg.norm([weight for _, weight in main])
                # A hash this short fits many words, so it does not give away an erased post's.
                signature = {digest(term, 4): round(float(weight / length), 3) for term, weight in main}
                found[id] = Group(rows, centre, id, signature)
        return list(found.values())

    def weight(self, rows: np.ndarray) -> float:
        """The number of posts, where n posts by one account, or n copies of one text, count as the root of n."""
        repeats = np.ones(len(rows))
        for values in (self.posts.accounts[rows], self.corpus.text_of[rows]):
            _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
            repeats *= counts[which]
        return float((repeats**-0.5).sum())

    def texts(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, sparse.csr_array]:
        """The distinct texts of these posts, with their numbers of posts and their vectors."""
        texts, counts = np.unique(self.corpus.text_of[rows], return_counts=True)
        return texts, counts, centres.unit(self.corpus.used[texts][:, self._centres.terms] * self._centres.weights)

    def centre(self, rows: np.ndarray) -> dict[str, float]:
        _, counts, vectors = self.texts(rows)
        found = centres.strongest(sparse.csr_array((np.sqrt(counts) @ vectors)[None]))
        order = np.argsort(-found.data, kind="stable")
        return dict(
            zip(self.corpus.terms[self._centres.terms[found.indices[order]]], found.data[order].tolist(), strict=True)
        )
