"""Groups posts into topics, and ranks the topics. docs/topics.md states the method."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analytics.stories.candidates import DatedPosts
from analytics.text.copies import same_words
from analytics.text.terms import Tokens
from analytics.topics import weighting
from analytics.topics.centres import TERMS_PER_CENTRE, Centres
from analytics.topics.corpus import Corpus
from analytics.topics.record import Signature, digest

MAX_TOPICS = 200
MIN_ACCOUNTS = 3
MIN_VIRAL_ACCOUNTS = 5  # for a text that is near no centre to be a topic by itself
FEED_ACCOUNTS, FEED_SHARE = 2, 0.75  # a group is a feed's output if so few accounts have more than this share of it
ACCOUNT_POWER, COPY_POWER = 0.5, 0.7  # n posts by one account, or n copies of one text, count as n to this power
TERMS_PER_SIGNATURE = 10
RARE_TERM_WEIGHT = 0.5


@dataclass(frozen=True)
class Group:
    """The posts of one topic."""

    rows: np.ndarray  # oldest first
    id: str
    signature: Signature
    name: str | None = None  # of a topic that the user defined
    words: str | None = None


class Grouper:
    def __init__(self, posts: DatedPosts, corpus: Corpus) -> None:
        self.posts, self.corpus = posts, corpus
        self._weights = np.full(len(corpus.terms), RARE_TERM_WEIGHT, np.float32)
        self._chances = weighting.chances(corpus.used)

    def labels(self) -> np.ndarray:
        """A number for each text's group, or -1."""
        centres, used = Centres(self.corpus), self.corpus.used
        self._weights[centres.terms] = centres.weights
        labels = centres.labels()
        # A text that many accounts carried is a topic even if nobody put it in other words.
        viral = np.flatnonzero((labels < 0) & (self.corpus.carriers >= MIN_VIRAL_ACCOUNTS))
        viral = viral[np.argsort(-self.corpus.carriers[viral], kind="stable")[: 5 * MAX_TOPICS]]
        copies = same_words([Tokens(used[viral].indices, used[viral].indptr)])
        labels[viral] = np.where(copies >= 0, labels.max(initial=0) + 1 + copies, -1)
        return labels

    def members(self, labels: np.ndarray) -> list[np.ndarray]:
        """The rows of the posts of each topic that these labels of the texts make, by rank."""
        by_post = np.append(labels, -1)[self.corpus.text_of]
        placed = np.flatnonzero(by_post >= 0)
        placed = placed[np.argsort(by_post[placed], kind="stable")]
        parts = list(filter(self._is_shared, np.split(placed, np.flatnonzero(np.diff(by_post[placed])) + 1)))
        return [parts[at] for at in self.ranking(parts)[:MAX_TOPICS]]

    def _is_shared(self, rows: np.ndarray) -> bool:
        counts = np.sort(np.unique(self.posts.accounts[rows], return_counts=True)[1])
        return len(counts) >= MIN_ACCOUNTS and counts[-FEED_ACCOUNTS:].sum() <= FEED_SHARE * len(rows)

    def ranking(self, parts: list[np.ndarray]) -> np.ndarray:
        """The order of these sets of posts: by their voices, times how much they have in common in words and time."""
        corpus = self.corpus
        texts = [corpus.text_of[rows] for rows in parts]
        part = np.repeat(np.arange(len(parts)), list(map(len, parts)))
        places = part, np.concatenate([np.zeros(0, int), *texts])
        counts = sparse.csr_array((np.ones(len(part), np.float32), places), (len(parts), len(corpus.rows)))
        focus = weighting.focus(counts.sqrt(), corpus.used)
        bursts = weighting.burstiness(counts.sign(), weighting.time_bins(corpus.times))
        voices = np.array([_voices(self.posts.accounts[rows], some) for rows, some in zip(parts, texts, strict=True)])
        return np.argsort(-voices * weighting.importance(focus) * (1 + np.log(bursts)), kind="stable")

    def groups(self, parts: list[np.ndarray]) -> list[Group]:
        """Give each set of posts an id and a signature, from its main terms."""
        found: dict[str, Group] = {}
        for rows in parts:
            main = dict(list(self.centre(rows).items())[:TERMS_PER_SIGNATURE])
            ids = (digest(" ".join(sorted(list(main)[:count])), 10) for count in range(2, len(main) + 3))
            if id := next((id for id in ids if id not in found), None):
                length = np.linalg.norm(list(main.values()))
                # A hash this short fits many words, so it does not give away those of an erased post.
                signature = {digest(term, 4): round(float(weight / length), 3) for term, weight in main.items()}
                found[id] = Group(rows, id, signature)
        return list(found.values())

    def texts(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, sparse.csr_array]:
        """The distinct texts of these posts, as the row of a post with each, its number of posts, and its vector.

        The post is the first with that text that is no retweet, if there is one.
        """
        own_first = rows[np.argsort(self.posts.is_retweet[rows], kind="stable")]
        texts, firsts, counts = np.unique(self.corpus.text_of[own_first], return_index=True, return_counts=True)
        used = self.corpus.used[texts]
        vectors = sparse.csr_array((self._weights[used.indices], used.indices, used.indptr), used.shape)
        return own_first[firsts], counts, weighting.unit(vectors)

    def centre(self, rows: np.ndarray) -> dict[str, float]:
        """The weights of these posts' main terms, largest first. A term that all topics have weighs less."""
        _, counts, vectors = self.texts(rows)
        voices = np.repeat(np.sqrt(counts) / np.sqrt(counts).sum(), np.diff(vectors.indptr))
        terms, term = np.unique(vectors.indices, return_inverse=True)
        sums = np.bincount(term, voices * vectors.data) * np.log1p(np.bincount(term, voices) / self._chances[terms])
        main = np.argsort(-sums, kind="stable")[:TERMS_PER_CENTRE]
        return dict(
            zip(self.corpus.terms[terms[main]], (sums[main] / np.linalg.norm(sums[main])).tolist(), strict=True)
        )


def _voices(accounts: np.ndarray, texts: np.ndarray) -> float:
    """The number of posts, where repeats by one account and copies of one text count less."""
    voices = np.ones(len(accounts))
    for values, power in ((accounts, ACCOUNT_POWER), (texts, COPY_POWER)):
        _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
        voices *= counts[which] ** (power - 1)
    return float(voices.sum())


def spread_sample(counts: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """At most `size` of the texts with these numbers of posts, evenly spread, and the share that each stands for."""
    voices = np.sqrt(counts)
    if len(voices) <= size:
        return np.arange(len(voices)), voices / max(voices.sum(), 1)
    marks = (np.arange(size) + 0.5) * voices.sum() / size
    drawn, times = np.unique(np.searchsorted(np.cumsum(voices), marks), return_counts=True)
    return drawn, times / size
