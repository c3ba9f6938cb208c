"""What ties accounts: to each other, and to the targets that several of them share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from analytics.snapshot import Snapshot
from analytics.snapshot.memory import release_memory
from cypher.schema import stored_names

# The weights of answers. They are below a retweet's 1, since people answer their opponents too. Replies also mention.
ANSWERS = {"REPLIED": 0.25, "MENTIONED": 0.25, "QUOTED": 0.5}
ENDORSEMENTS = ("RETWEETED", "FOLLOWS")
FOLLOW_WEIGHT = 0.25  # people follow colleagues and opponents too. Chosen on the congress data
_POST_KINDS = {"reply": "REPLIED", "quote": "QUOTED", "retweet": "RETWEETED"}


@dataclass(frozen=True)
class Ties:
    """The network's first nodes are the collected accounts. The rest are targets, which belong to no cluster.

    A target is a node, instead of a tie for each pair in its audience, so 100,000 repliers cost 100,000 edges.
    """

    network: sparse.csr_array  # symmetric
    answers: sparse.csr_array  # from each collected account to any account, by its number
    retweets: sparse.csr_array  # the same shape as `answers`
    unowned_posts: list[sparse.csr_array]  # to the posts of unknown authors, for each kind of reference
    endorsed: sparse.csr_array  # by retweets and follows: to any account, and then to the posts of unknown authors
    is_loose: np.ndarray  # for each collected account, whether all of its ties, if any, come from shared items


def tie_strengths(snapshot: Snapshot, relations: Sequence[str]) -> sparse.csr_array:
    """Symmetric: the strength of all edges between two collected accounts, without any shared targets."""
    ties = _strengths(snapshot, stored_names(relations))[:, snapshot.rows]
    return ties + ties.T


def ties_of(snapshot: Snapshot, relations: Sequence[str]) -> Ties:
    names, rows = stored_names(relations), snapshot.rows
    answers = _strengths(snapshot, [name for name in names if name in ANSWERS])
    retweets, follows = (_strengths(snapshot, [name] if name in names else []) for name in ENDORSEMENTS)
    chosen = [relation for relation in snapshot.relations if relation.name in relations]
    # Nothing is known of what a user's own directed relation means, so it counts in full, as a retweet does.
    own = _strengths(snapshot, [each.stored_as for each in chosen if each.directed and not each.made_from])
    posts = [
        _unowned_posts(snapshot, kind) * ANSWERS.get(name, 1) for kind, name in _POST_KINDS.items() if name in names
    ]
    shares = _thinned(_strengths(snapshot, sorted(each.stored_as for each in chosen if not each.directed)), rows)
    network = network_of(rows, answers, retweets + own + FOLLOW_WEIGHT * follows, shares, posts)
    shares = shares[:, rows]
    is_loose = np.isclose(network.sum(axis=1)[: len(rows)], shares.sum(axis=0) + shares.sum(axis=1))
    del shares
    release_memory()
    endorsed = sparse.hstack([retweets + follows, *(posts[-1:] if "RETWEETED" in names else [])], "csr")
    return Ties(network, answers, retweets, posts, endorsed, is_loose)


def network_of(
    rows: np.ndarray,
    answers: sparse.csr_array,
    endorsements: sparse.csr_array,
    shares: sparse.csr_array,
    posts: Sequence[sparse.csr_array] = (),
) -> sparse.csr_array:
    """Each matrix has a row for each of `rows`, and a column for each account (or post).

    Accounts that answer an account without a response are tied to a target node that stands for it. Ties to the
    account itself would make it the centre of a cluster of its critics.
    """
    returned = (answers + endorsements)[:, rows].T.astype(bool) @ _columns_at(rows, answers.shape[1])
    one_way = answers - answers.multiply(returned)
    one_way.eliminate_zeros()
    crowd = _audience(one_way) > 1
    direct = (answers - one_way.multiply(crowd) + endorsements + shares).tocsr()[:, rows]
    outside = np.setdiff1d(np.arange(answers.shape[1]), rows)
    targets = sparse.hstack([one_way, endorsements[:, outside], *posts], "csr")
    targets = targets[:, _audience(targets) > 1]
    direct = direct + direct.T
    # SciPy joins the blocks without a copy to COO format only if all of them are CSR.
    nothing = sparse.csr_array((targets.shape[1],) * 2)
    network = sparse.block_array([[direct, targets], [targets.T.tocsr(), nothing]], format="csr")
    network.eliminate_zeros()
    network.sort_indices()
    return network


def _thinned(shares: sparse.csr_array, rows: np.ndarray) -> sparse.csr_array:
    """One hashtag or link ties an account to many others at once. Together, those ties count as about one."""
    among = shares[:, rows].astype(bool)
    scale = 1 / np.sqrt(np.maximum((among + among.T).sum(axis=1), 1))
    return sparse.diags_array(scale) @ shares[:, rows] @ sparse.diags_array(scale) @ _columns_at(rows, shares.shape[1])


def _columns_at(rows: np.ndarray, width: int) -> sparse.csr_array:
    places = np.array([np.arange(len(rows)), rows], np.int32)  # int64 indices would spread to every product
    return sparse.csr_array((np.ones(len(rows)), tuple(places)), (len(rows), width))


def _audience(matrix: sparse.csr_array) -> np.ndarray:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def _strengths(snapshot: Snapshot, names: Sequence[str]) -> sparse.csr_array:
    """From each row to each account, the sum of log(1 + weight), so that no single pair dominates."""
    ties = sparse.csr_array((len(snapshot.rows), len(snapshot.ids)))
    for name in names:
        edges = snapshot.edges(name, snapshot.rows)
        source, target, weight = (edges[key].to_numpy() for key in ("row", "target", "weight"))
        kept = (source != edges["column"].to_numpy()) & (weight > 0)
        strength = np.log1p(weight[kept]) * ANSWERS.get(name, 1)
        ties += sparse.csr_array((strength, (source[kept], target[kept])), ties.shape)
    return ties


def _unowned_posts(snapshot: Snapshot, kind: str) -> sparse.csr_array:
    """From each row to the posts that it referred to and whose author is unknown, which no relation holds."""
    found = snapshot.read("posts", ["account", "target"], (pc.field("kind") == kind) & pc.field("target").is_valid())
    owned = snapshot.at_all_times().read("posts", ["id"], pc.field("id").isin(found["target"].unique()))
    found = found.filter(pc.invert(pc.is_in(found["target"], owned["id"].combine_chunks())))
    posts = found["target"].combine_chunks().dictionary_encode()
    places = (found["account"].to_numpy(), posts.indices.to_numpy())
    counts = sparse.csr_array((np.ones(len(found)), places), (len(snapshot.ids), len(posts.dictionary)))
    return counts[snapshot.rows].log1p()
