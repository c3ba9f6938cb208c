"""Decision trees as plain arrays. scikit-learn can only pickle its own, and a pickle runs code when it is loaded."""

from typing import NamedTuple

import numpy as np

from analytics.models import State

ROWS_AT_ONCE = 256


class Tree(NamedTuple):
    """Each array has an entry for each node, starting with the root. A leaf's children are 0 or less."""

    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    value: np.ndarray  # nodes x classes


def pack(trees: list[Tree]) -> State:
    sizes = [len(tree.feature) for tree in trees]
    nodes, roots = Tree(*map(np.concatenate, zip(*trees, strict=True))), np.cumsum(sizes) - sizes
    children = np.column_stack([nodes.left, nodes.right]) + np.repeat(roots, sizes)[:, None]
    leaf = nodes.left <= 0
    return {
        "roots": roots,
        "feature": np.where(leaf, 0, nodes.feature),
        "threshold": nodes.threshold,
        "children": np.where(leaf[:, None], np.c_[: len(leaf)], children),  # a leaf leads to itself
        "value": nodes.value.astype(np.float32),
    }


def total(state: State, x: np.ndarray) -> np.ndarray:
    """For each row of `x`, the sum of its leaves' values over all trees. The trees are walked together."""
    sums = []
    for chunk in np.split(np.ascontiguousarray(x), range(ROWS_AT_ONCE, len(x), ROWS_AT_ONCE)):
        starts = np.c_[: len(chunk)] * x.shape[1]
        at = np.tile(state["roots"], (len(chunk), 1))
        for _ in state["feature"]:  # no tree is deeper than it has nodes
            right = chunk.take(starts + state["feature"].take(at)) > state["threshold"].take(at)
            at, before = state["children"].take(2 * at + right), at
            if np.array_equal(at, before):
                break
        sums.append(state["value"].take(at, axis=0).sum(axis=1))
    return np.vstack(sums)
