"""The labels of an account's neighbours, as features."""

import numpy as np
from scipy import sparse

from analytics.dataset import Task
from analytics.evaluation import splits
from analytics.models.default.adjacencies import OPPOSITES, Adjacencies

FOLDS = 10
DOUBT = 2  # votes that go to the classes' overall shares, so that one neighbour is no landslide
TWO_HOPS = 30  # how many votes a two-hop neighbourhood has if all of it is labelled


def tally(adjacencies: Adjacencies, labels: np.ndarray, prior: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For `rows`, each class's share among the labelled neighbours of each kind, and two hops away. -1 is no label."""

    def at_rows(matrix: sparse.csr_array, values: np.ndarray) -> np.ndarray:
        return matrix[rows] @ values if 4 * len(rows) < len(labels) else (matrix @ values)[rows]

    known = np.eye(len(prior) + 1, dtype=np.float32)[labels, :-1]
    counts = [at_rows(ties, known) for ties in adjacencies.ties.values()]
    paths = [(adjacencies.everyone, adjacencies.everyone)]
    for kind, back in OPPOSITES.items():
        if kind in adjacencies.means:
            paths += [
                (adjacencies.means[kind], adjacencies.means[back]),
                (adjacencies.means[back], adjacencies.means[kind]),
            ]
    counts += [TWO_HOPS * at_rows(first, second @ known) for first, second in paths]
    shares = ((count + DOUBT * prior) / (count.sum(axis=1, keepdims=True) + DOUBT) for count in counts)
    # As differences from the prior, so that having no labelled neighbour looks the same in every fold.
    return np.hstack([(share - prior)[:, len(prior) == 2 :].round(6).astype(np.float32) for share in shares])


def out_of_fold(adjacencies: Adjacencies, task: Task, train: np.ndarray, seed: int) -> np.ndarray:
    """The tally of each row of `train`, from the labels of other groups in `train` only."""
    prior = np.bincount(task.y[train], minlength=len(task.classes)) / len(train)
    folds, found = splits.deal(task, train, [1] * FOLDS, seed), []
    for fold in folds:
        labels = np.full(len(task.y), -1)
        labels[train] = task.y[train]
        labels[fold] = -1
        found.append(tally(adjacencies, labels, prior, fold))
    by_row = np.concatenate(found)[np.argsort(np.concatenate(folds))]
    return by_row[np.argsort(np.argsort(train))]
