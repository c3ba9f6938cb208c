"""Divides labelled accounts into training, validation and test sets. A group is never split between two sets."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from analytics.dataset import Task
from analytics.similar import FROM_ONE_CLASS
from cypher.errors import FlocklensError, Option, Remedy, TooLittleData

Ratio = tuple[float, float, float]
DEFAULT_RATIO: Ratio = (70, 20, 10)
MIN_GROUPS_PER_CLASS = 3


class Split(NamedTuple):
    """The row numbers of each set."""

    train: np.ndarray
    val: np.ndarray
    test: np.ndarray


def parse_ratio(text: str) -> Ratio:
    try:
        train, val, test = map(float, text.split(":"))
    except ValueError:
        train = val = test = 0
    if not (train > 0 and val >= 0 and test > 0 and np.isfinite(train + val + test)):
        raise FlocklensError(Option("split"), f" takes train:validation:test, such as 70:20:10, not {text!r}.")
    return train, val, test


def groups_by_class(task: Task) -> dict[str, int]:
    """How many labelled groups each class has. A class without any is left out."""
    groups = {name: len(set(task.groups[task.y == number])) for number, name in enumerate(task.classes)}
    return {name: count for name, count in groups.items() if count}


def check_labels(task: Task) -> None:
    """Two classes need enough labels. Any further class may have fewer."""
    present = groups_by_class(task)
    if len(present) < 2:
        has = (
            f"only the class {next(iter(present))}, and a model needs two"
            if present
            else "no labels on loaded accounts"
        )
        remedy = Remedy(("ingest", "labels", "FILE", "--task", task.name), "to label at least two classes")
        raise TooLittleData(f"Task {task.name} has {has}.", remedy=FROM_ONE_CLASS if present else remedy)
    name = sorted(present, key=present.__getitem__)[-2]
    if present[name] < MIN_GROUPS_PER_CLASS:
        raise TooLittleData(
            f"Task {task.name} has too few labels: {present[name]} of class {name} (a group counts as one). "
            f"Label at least {MIN_GROUPS_PER_CLASS} accounts in each of two classes, and preferably 25."
        )


def deal(task: Task, rows: np.ndarray, shares: list[float], seed: int) -> list[np.ndarray]:
    """Partition `rows` by group into parts of about these shares, stratified by class."""
    groups, group_of_row = np.unique(task.groups[rows], return_inverse=True)
    counts = np.zeros((len(groups), len(task.classes)), np.int64)
    np.add.at(counts, (group_of_row, task.y[rows]), 1)
    wanted = np.array(shares) / sum(shares)
    part_of_group = np.zeros(len(groups), np.int64)
    random = np.random.default_rng(seed)
    class_of_group = counts.argmax(axis=1)
    for number in np.unique(class_of_group):
        members = random.permutation(np.flatnonzero(class_of_group == number))
        sizes = counts[members].sum(axis=1)
        # The groups are laid end to end from 0 to 1, and each goes to the part that holds its midpoint.
        parts = np.searchsorted(np.cumsum(wanted)[:-1], (np.cumsum(sizes) - sizes / 2) / sizes.sum())
        for part in np.flatnonzero(wanted):  # an empty part takes a group from the largest, if that has two
            largest = np.bincount(parts).argmax()
            if part not in parts and (parts == largest).sum() > 1:
                parts[np.flatnonzero(parts == largest)[-1]] = part
        part_of_group[members] = parts
    return [rows[part_of_group[group_of_row] == part] for part in range(len(shares))]


def has_given_split(task: Task) -> bool:
    return {"train", "test"} <= set(task.given_split[task.y >= 0])


def default_ratio(task: Task) -> Ratio | None:
    """None if the data set has a split of its own, which is then the default."""
    return None if has_given_split(task) else DEFAULT_RATIO


def make_split(task: Task, ratio: Ratio | None, seed: int) -> Split:
    """A random split, or without a `ratio` the data set's own."""
    check_labels(task)
    return divide(task, ratio, seed)


def divide(task: Task, ratio: Ratio | None, seed: int) -> Split:
    """Like `make_split`, however few the labels are."""
    return Split(*deal(task, task.labelled, list(ratio), seed)) if ratio else _own_split(task)


def random_split(task: Task, ratio: Ratio, seed: int) -> Split:
    return make_split(task, ratio, seed)


def given_split(task: Task) -> Split:
    return make_split(task, None, 0)


def with_few_labels(task: Task, split: Split, count: int, seed: int) -> Split:
    """The same test set, and `count` other accounts to train on. No further labels are used for validation.

    The classes are in proportion, except that each gets `MIN_GROUPS_PER_CLASS` groups first. For one seed, a larger
    draw holds every smaller one.
    """
    rows = np.random.default_rng(seed).permutation(np.union1d(split.train, split.val))
    table = pd.DataFrame({"y": task.y[rows], "group": task.groups[rows]})
    is_new_group, by_class = ~table.duplicated(), table.groupby("y")["y"]
    is_needed = is_new_group & (is_new_group.groupby(table["y"]).cumsum() <= MIN_GROUPS_PER_CLASS)
    if not is_needed.sum() <= count <= len(rows):
        raise FlocklensError(
            Option("labels"),
            f" must be from {is_needed.sum()} ({MIN_GROUPS_PER_CLASS} of each class) to {len(rows):,} (all labelled "
            f"accounts outside the test set), not {count}.",
        )
    place = ((by_class.cumcount() + 0.5) / by_class.transform("size")).mask(is_needed, 0)
    return Split(np.sort(rows[np.argsort(place.to_numpy(), kind="stable")[:count]]), rows[:0], split.test)


def _own_split(task: Task) -> Split:
    """Labels that came without a split, such as an analyst's own, join the training set."""
    if not has_given_split(task):
        raise FlocklensError(f"Task {task.name} has no split of its own. Give ", Option("split", "70:20:10"), ".")
    train, val, test = (np.flatnonzero((task.y >= 0) & (task.given_split == part)) for part in Split._fields)
    if straddling := set(task.groups[test]) & set(task.groups[np.concatenate([train, val])]):
        raise FlocklensError(
            f"Task {task.name}'s own split puts {len(straddling)} groups in both its test set and another. "
            "Correct the split column, and import the labels again."
        )
    held_out = np.isin(task.groups, task.groups[np.concatenate([val, test])])
    return Split(np.union1d(train, np.flatnonzero((task.y >= 0) & (task.given_split == "") & ~held_out)), val, test)
