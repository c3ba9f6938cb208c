import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics.dataset import Task
from analytics.evaluation import splits
from cypher.errors import FlocklensError


def task(y, groups=None, given=None):
    groups = np.arange(len(y)) if groups is None else np.array(groups)
    return Task("t", ["a", "b"], np.array(y), groups, np.array(given or [""] * len(y)))


@given(st.lists(st.tuples(st.integers(-1, 1), st.integers(0, 30))), st.integers(0, 9))
def test_parts_cover_the_labels_and_share_no_group(rows, seed):
    made = task(*zip(*rows, *((number % 2, 100 + number) for number in range(6)), strict=True))
    split = splits.random_split(made, (70, 20, 10), seed)
    assert sorted(np.concatenate(split)) == np.flatnonzero(made.y >= 0).tolist()
    assert sum(len(set(made.groups[part])) for part in split) == len(set(made.groups[made.y >= 0]))
    assert all(set(made.y[part]) == {0, 1} for part in split)


def test_parts_have_their_shares_of_each_class():
    made = task([0] * 800 + [1] * 200)
    assert [np.bincount(made.y[part]).tolist() for part in splits.random_split(made, (70, 20, 10), 0)] == [
        [560, 140],
        [160, 40],
        [80, 20],
    ]


def test_a_given_split_is_kept_unless_a_group_straddles_it():
    given = ["train"] * 4 + ["val", "support", "test", "test"]
    assert [part.tolist() for part in splits.given_split(task([0, 1] * 4, None, given))] == [
        [0, 1, 2, 3],
        [4],
        [6, 7],
    ]
    with pytest.raises(FlocklensError, match="both its test set"):
        splits.given_split(task([0, 1] * 4, [0, 1, 2, 3, 4, 5, 0, 7], given))


@pytest.mark.parametrize(
    ("y", "message"), [([0] * 9, "only the class a"), ([0] * 9 + [1], "too few"), ([-1], "no labels")]
)
def test_labels_that_cannot_train_are_named(y, message):
    with pytest.raises(FlocklensError, match=message):
        splits.random_split(task(y), (70, 20, 10), 0)
