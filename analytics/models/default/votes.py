"""The labels of an account's neighbours, as features."""

from itertools import chain

import numpy as np
from scipy import sparse

from analytics.dataset import Task
from analytics.evaluation import splits
from analytics.models import class_shares
from analytics.models.default.adjacencies import OPPOSITES, Adjacencies, are_few, at_rows

FOLDS = 10
PRIOR_VOTES = 2  # pseudo-votes, split by the classes' overall shares, so that one neighbour is not decisive
TWO_HOP_VOTES = 30  # how many votes a two-hop neighbourhood has if all of it is labelled


def tally(
    adjacencies: Adjacencies, labels: np.ndarray, prior: np.ndarray, rows: np.ndarray, by_kind: bool = True
) -> np.ndarray:
    """For `rows`, each class's share among the labelled neighbours of each kind, and two hops away. -1 is no label.

    Without `by_kind`, the result is the mean of those shares.
    """
    known = np.eye(len(prior) + 1, dtype=np.float32)[labels, :-1]
    paths = [(adjacencies.everyone, adjacencies.everyone)]
    for kind, back in OPPOSITES.items():
        if kind in adjacencies.means:
            there, and_back = adjacencies.means[kind], adjacencies.means[back]
            paths += [(there, and_back), (and_back, there)]
    counts = chain(
        (at_rows(ties, known, rows) for ties in adjacencies.ties.values()),
        (TWO_HOP_VOTES * _in_two_hops(first, second, known, rows) for first, second in paths),
    )
    shares = ((count + PRIOR_VOTES * prior) / (count.sum(axis=1, keepdims=True) + PRIOR_VOTES) for count in counts)
    blocks = shares if by_kind else [sum(shares) / (len(adjacencies.ties) + len(paths))]
    first = 1 if len(prior) == 2 else 0  # with two classes, the first share is redundant
    # Subtract the prior, so that an account without labelled neighbours gets 0 in every fold.
    return np.hstack([(block - prior)[:, first:].round(6).astype(np.float32) for block in blocks])


def _in_two_hops(first: sparse.csr_array, second: sparse.csr_array, known: np.ndarray, rows: np.ndarray) -> np.ndarray:
    if not are_few(rows, first):
        return at_rows(first, second @ known, rows)
    near, onward = first[rows], np.zeros(known.shape, known.dtype)
    between = np.flatnonzero(np.bincount(near.indices))
    onward[between] = at_rows(second, known, between)
    return near @ onward


def out_of_fold(adjacencies: Adjacencies, task: Task, train: np.ndarray, seed: int, by_kind: bool = True) -> np.ndarray:
    """The tally of each row of `train`, from the labels of other groups in `train` only."""
    prior = class_shares(task.y[train], len(task.classes))
    folds, found = splits.deal(task, train, [1] * FOLDS, seed), []
    for fold in folds:
        labels = np.full(len(task.y), -1)
        labels[train] = task.y[train]
        labels[fold] = -1
        found.append(tally(adjacencies, labels, prior, fold, by_kind))
    by_row = np.concatenate(found)[np.argsort(np.concatenate(folds))]
    return by_row[np.argsort(np.argsort(train))]
