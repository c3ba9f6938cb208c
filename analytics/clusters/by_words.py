"""Places the accounts that have no ties by what they post, where that is clear. docs/findings.md has the method."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from analytics.clusters.leiden import leiden, members_of
from analytics.features.text.counting import inverse_frequency, users_of
from analytics.features.text.lsa import tf_idf
from analytics.groups.profiles import sampled_posts
from analytics.snapshot import Snapshot
from analytics.snapshot.parts import counts_by_account
from analytics.text.usage import words_and_phrases
from cypher.output.progress import step

MIN_POSTS = 10  # with words
MAX_ACCOUNTS = 4000  # without ties, the busiest first; and as many with ties, at random
NEIGHBOURS, MIN_AGREEING = 5, 4
MIN_PRECISION = 0.9  # of the rule on the accounts whose cluster is known from their ties
MIN_SHARE_OF_CLUSTER = 1 / 3  # that must lie in a circle, for the circle to be of that cluster
# The mean cosine within a new cluster must be this many times, and this much more than, that with the other accounts.
MIN_LIFT, MIN_MARGIN = 2, 0.05
ROWS_PER_BATCH = 1000


@dataclass(frozen=True)
class Membership:
    """What the ties say of each account."""

    community: np.ndarray  # -1 without ties
    is_loose: np.ndarray  # it has no ties, or only those of shared hashtags and links
    real: int  # the communities from this number on are too small to be clusters
    unused: int  # the first number that no community has

    def of(self, rows: np.ndarray) -> "Membership":
        return replace(self, community=self.community[rows], is_loose=self.is_loose[rows])


def place(snapshot: Snapshot, known: Membership, min_size: int, seed: int) -> np.ndarray:
    """For each of the snapshot's rows, the community that its words give it, or -1. That may be a new community."""
    found, is_tied = np.full(len(snapshot.rows), -1), known.community >= 0
    posts = counts_by_account(snapshot, "posts", pc.field("known") & (pc.field("text") != ""))[snapshot.rows]
    untied, tied = (np.flatnonzero(some & (posts >= MIN_POSTS)) for some in (~is_tied, is_tied))
    if not len(untied) or len(untied) + len(tied) <= NEIGHBOURS:
        return found
    untied = untied[np.argsort(-posts[untied], kind="stable")[:MAX_ACCOUNTS]]
    rows = np.sort(np.append(untied, np.random.default_rng(seed).permutation(tied)[:MAX_ACCOUNTS]))
    with step("Comparing the words of accounts without ties"):
        found[rows] = by_likeness(_vectors(snapshot, snapshot.rows[rows]), known.of(rows), min_size, seed)
    return found


def _vectors(snapshot: Snapshot, accounts: np.ndarray) -> sparse.csr_array:
    """The TF-IDF of these accounts, which are sorted, over the words that several of them use."""
    posts = sampled_posts(snapshot, accounts)
    words, _ = words_and_phrases(posts["text"].combine_chunks())
    author = np.searchsorted(accounts, posts["account"].to_numpy())
    counts = (members_of(author, len(accounts)) @ words.used).tocsr()
    # The rows get length 1 first, so that an account whose words nobody shares is like nobody.
    return tf_idf(counts.copy(), inverse_frequency(counts))[:, users_of(counts) > 1]


def by_likeness(vectors: sparse.csr_array, known: Membership, min_size: int, seed: int) -> np.ndarray:
    """As `place`, for accounts with these vectors."""
    community, real, number = known.community, known.real, known.unused
    found, (nearest, cosines) = np.full(len(community), -1), _nearest(vectors)
    row, at = np.nonzero(cosines > 0)
    if not len(row):
        return found
    ties = sparse.csr_array((cosines[row, at].astype(float), (row, nearest[row, at])), (len(community),) * 2)
    circle = leiden(ties + ties.T, 1, seed)  # of accounts that post alike, with ties or without
    is_clear = ((circle[nearest] == circle[:, None]) & (cosines > 0)).sum(axis=1) > NEIGHBOURS / 2
    vote = _trusted_votes(np.where(cosines > 0, community[nearest], -1), community, real)
    for members in (circle == each for each in np.unique(circle[is_clear & (community < 0)])):
        untied = members & is_clear & (community < 0)
        # The clusters that post like this circle. One that has only a fringe in it does not.
        shares = np.bincount(community[members] + 1, minlength=community.max() + 2) / np.bincount(community + 1).clip(1)
        alike = np.flatnonzero(shares[1 : real + 1] >= MIN_SHARE_OF_CLUSTER)
        if len(alike):
            joining = untied & np.isin(vote, alike)
            found[joining] = vote[joining]
        elif untied.sum() >= max(min_size, NEIGHBOURS) and _stands_apart(vectors, np.flatnonzero(untied)):
            found[members & is_clear & known.is_loose], number = number, number + 1
    return found


def _trusted_votes(theirs: np.ndarray, community: np.ndarray, real: int) -> np.ndarray:
    """The cluster that each account's neighbours agree on, if such a vote is right for those with ties. Or else -1."""
    vote = np.sort(theirs)[:, NEIGHBOURS // 2]  # a value that has the majority is the median
    vote[((theirs == vote[:, None]).sum(axis=1) < MIN_AGREEING) | (vote >= real)] = -1
    checked = (vote >= 0) & (community >= 0)
    right, votes = (np.bincount(vote[some], minlength=real) for some in (checked & (vote == community), checked))
    return np.where(np.append(right >= np.maximum(MIN_PRECISION * votes, NEIGHBOURS), False)[vote], vote, -1)


def _nearest(vectors: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Each account's NEIGHBOURS most similar others, and their cosines."""
    nearest, cosines = [], []
    for start in range(0, vectors.shape[0], ROWS_PER_BATCH):
        block = (vectors[start : start + ROWS_PER_BATCH] @ vectors.T).toarray()
        np.fill_diagonal(block[:, start:], -1)
        nearest.append(np.argpartition(-block, NEIGHBOURS - 1)[:, :NEIGHBOURS])
        cosines.append(np.take_along_axis(block, nearest[-1], 1))
    return np.concatenate(nearest), np.concatenate(cosines)


def _stands_apart(vectors: sparse.csr_array, members: np.ndarray) -> bool:
    """Whether these accounts are far more like each other than like the rest. Leiden finds circles even in noise."""
    own, others = vectors[members], vectors.shape[0] - len(members)
    total = own.sum(axis=0)
    inside = (total @ total - own.power(2).sum()) / (len(members) * (len(members) - 1))
    outside = total @ (vectors.sum(axis=0) - total) / (len(members) * max(others, 1))
    return bool(others and inside >= max(MIN_LIFT * outside, outside + MIN_MARGIN))
