import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cypher.period import DAY, HOUR, MINUTE, UNITS, at_most, duration


def seconds_in(words):
    sizes, parts = {name: size for size, name in UNITS.items()}, words.replace(",", "").split()
    return sum(int(count) * sizes[name.removesuffix("s")] for count, name in zip(parts[::2], parts[1::2], strict=True))


@pytest.mark.parametrize(
    ("seconds", "precision", "nearest", "longest"),
    [
        (0, 1, "0 seconds", "1 second"),
        (90, 1, "90 seconds", "90 seconds"),
        (299.6, 1, "5 minutes", "5 minutes"),
        (301, 1, "5 minutes", "6 minutes"),
        (102 * MINUTE, 1, "1 hour 42 minutes", "1 hour 42 minutes"),
        (DAY + 31, 1, "1 day", "25 hours"),
        (36 * HOUR - 1, 1, "36 hours", "36 hours"),
        (1000 * DAY, 1, "1,000 days", "1,000 days"),
        (0, MINUTE, "0 minutes", "1 minute"),
        (2 * MINUTE, MINUTE, "2 minutes", "3 minutes"),
        (0, DAY, "0 days", "1 day"),
        (DAY + 9 * HOUR, DAY, "1 day", "3 days"),
    ],
)
def test_durations_in_words(seconds, precision, nearest, longest):
    assert (duration(seconds, precision), at_most(seconds, precision)) == (nearest, longest)


@settings(derandomize=True)
@given(st.integers(0, 10**8) | st.integers(0, 10**5), st.sampled_from(list(UNITS)))
def test_a_duration_is_near_and_a_bound_is_never_short(seconds, precision):
    nearest, longest = (seconds_in(words(seconds, precision)) for words in (duration, at_most))
    assert abs(nearest - seconds) <= max(seconds / 10, precision / 2)
    assert longest >= seconds + precision - 1
    assert nearest % precision == longest % precision == 0
