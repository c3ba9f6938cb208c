import numpy as np
import pytest

from cypher.period import DAY, HOUR, MINUTE
from cypher.precision import gap, precision_of, precisions, stated


def collection(unit, accounts=5000, posts=6000):
    random = np.random.default_rng(0)
    return random.integers(0, accounts, posts), random.integers(0, 30 * DAY, posts) // unit * unit


@pytest.mark.parametrize("unit", [1, MINUTE, HOUR, DAY])
def test_a_time_that_is_round_by_chance_keeps_its_collections_precision(unit):
    accounts, times = collection(unit)
    assert set(precisions(accounts, times)) == {unit} == {precision_of(times.tolist())}


def test_a_few_coarser_posts_are_found_among_exact_ones():
    accounts, times = collection(1)
    accounts = np.r_[accounts, np.arange(12), [5001] * 9]
    times = np.r_[times, np.arange(12) * DAY, np.arange(1, 10) * 7 * MINUTE]
    found = precisions(accounts, times)
    assert found[6000:].tolist() == [DAY] * 12 + [MINUTE] * 9
    assert (found[:6000] > 1).sum() <= 3  # accounts whose only post fell on a whole hour


def test_times_and_gaps_are_stated_as_far_as_they_are_known():
    times = ["2024-03-01T00:00:00Z", "2024-03-01T10:05:00Z", "2024-03-01T10:05:09Z"]
    assert list(map(stated, times)) == ["2024-03-01", "2024-03-01 10:05", "2024-03-01 10:05:09"]
    assert stated(times[0], MINUTE) == "2024-03-01 00:00"
    assert [gap(0, MINUTE), gap(0, DAY), gap(120, MINUTE)] == ["same minute", "same day", "+2 minutes"]
