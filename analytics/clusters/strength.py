"""Whether the groups are real: do groups that are found in some of the ties predict the other ties?

Leiden finds clusters in any network, and in a sparse one they have a high modularity even if the ties are random. But
a tie that was held out falls inside such a cluster no more often than chance gives. docs/findings.md has the method.
"""

import numpy as np
from scipy import sparse

from analytics.clusters.acts import Acts
from analytics.clusters.leiden import leiden, merged
from analytics.clusters.record import HeldOut, Strength, Verdict

FOLDS = 5
TIES_IN_ALL_FOLDS = 200_000  # a large network needs only one fold
MAX_TIES = 300_000
COARSER = (0.6, 0.35, 0.15)  # resolutions. At 1, Leiden cuts a sparse group into pieces that predict nothing
MIN_TIES = 50  # that were held out and could be checked
MIN_Z = 4
WEAK_LEAD, CLEAR_LEAD = 0.03, 0.1  # the share of held-out ties inside a group, less the share that chance gives


def strength(acts: Acts, fit: float, seed: int) -> Strength:
    """`fit` is the modularity of the clusters. It is reported, but does not affect the verdict."""
    random = np.random.default_rng(seed)
    shared = _shared(acts)
    sample = _distinct(_most_tied(shared, random), random)
    fold = np.arange(len(sample)) % FOLDS
    folds = int(np.clip(TIES_IN_ALL_FOLDS // max(len(sample), 1), 1, FOLDS))
    totals, checked = np.zeros((1 + len(COARSER), 3)), np.zeros(len(sample), bool)
    for hidden in (fold == number for number in range(folds if len(sample) >= MIN_TIES else 0)):
        partitions = _partitions(sample[~hidden], seed)
        hidden &= (partitions[0][sample.source] >= 0) & (partitions[0][sample.target] >= 0)
        totals += np.array([_inside(sample[hidden], community) for community in partitions])
        checked |= hidden
    ties = int(checked.sum())
    # Each tie is held out in one fold and shapes the groups of the others, which at most doubles the variance.
    excess, spread = totals[:, 0] - totals[:, 1], np.sqrt(totals[:, 2] * min(folds, 2) + 1)
    best = int(np.argmax(np.where(excess >= MIN_Z * spread, excess, 0)))  # the finest, if none is beyond chance
    inside, expected = (round(float(count) / max(ties, 1), 3) for count in totals[best, :2])
    accounts = len(np.unique(sample.source[np.bincount(sample.source)[sample.source] > 1])) if ties else 0
    test = HeldOut(accounts, ties, inside, expected, round(float(excess[best] / spread[best]), 1))
    if ties >= MIN_TIES and test.z >= MIN_Z and test.lead >= WEAK_LEAD:
        verdict = Verdict.CLEAR if test.lead >= CLEAR_LEAD else Verdict.WEAK
    else:
        # The verdict is NONE only if the test had the power to detect clear groups.
        is_precise = (excess.clip(0) + MIN_Z * spread).max() < CLEAR_LEAD * ties
        verdict = Verdict.NONE if is_precise and 2 * ties * FOLDS >= len(sample) * folds else Verdict.UNKNOWN
    return Strength(round(fit, 3), verdict, test)


def modularity(network: sparse.csr_array, community: np.ndarray, resolution: float) -> float:
    """The share of the ties' strength that lies inside communities, less the share that their sizes would give."""
    inside = np.repeat(community, np.diff(network.indptr)) == community[network.indices]
    shares = np.bincount(community + 1, network.sum(axis=1)) / network.sum()
    return float(network.data[inside].sum() / network.sum() - resolution * (shares**2).sum())


def _shared(acts: Acts) -> Acts:
    """Drops the ties to targets that have no other tie, since those say nothing about groups."""
    return acts[(acts.degrees()[acts.target] > 1) & (acts.source != acts.target)]


def _most_tied(acts: Acts, random: np.random.Generator) -> Acts:
    """At most MAX_TIES ties: all those among the nodes with the most. A random sample would be too sparse to test."""
    if len(acts) <= MAX_TIES:
        return acts
    rank = (acts.degrees() + random.random(acts.nodes)).astype(np.float32)
    return acts[np.argpartition(-np.minimum(rank[acts.source], rank[acts.target]), MAX_TIES)[:MAX_TIES]]


def _distinct(acts: Acts, random: np.random.Generator) -> Acts:
    """One tie for each pair, in random order, since a repeated or returned tie would predict itself."""
    acts = acts[random.permutation(len(acts))]
    nodes, ends = np.unique([acts.source, acts.target], return_inverse=True)
    ends = ends.reshape(2, -1)
    first = np.unique(ends.min(axis=0) * len(nodes) + ends.max(axis=0), return_index=True)[1]
    return Acts(ends[0], ends[1], acts.kind, len(nodes))[random.permutation(first)]


def _partitions(acts: Acts, seed: int) -> list[np.ndarray]:
    network = sparse.csr_array((np.ones(len(acts)), (acts.source, acts.target)), (acts.nodes, acts.nodes))
    network = network + network.T
    community = leiden(network, 1, seed)
    return [community, *merged(network, community, COARSER)]


def _inside(acts: Acts, community: np.ndarray) -> tuple[int, float, float]:
    """How many ties lie inside a community; and the mean and variance of that, if each kind's targets were shuffled."""
    inside, mean, variance = 0, 0.0, 0.0
    for kind in np.unique(acts.kind):
        sources, targets = (community[ends[acts.kind == kind]] for ends in (acts.source, acts.target))
        a, b = (np.bincount(ends, minlength=community.max() + 1) / len(ends) for ends in (sources, targets))
        chance = float(a @ b)
        inside += int(np.count_nonzero(sources == targets))
        mean += len(sources) * chance
        variance += len(sources) * max(chance + chance**2 - float((a * b) @ (a + b)), 0)  # as for Cohen's kappa
    return inside, mean, variance
