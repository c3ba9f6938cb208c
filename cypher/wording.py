"""Counts, shares and lists in words."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def share(part: float, whole: float) -> str:
    """A percentage, which is 100% only for all and 0% only for none."""
    found = part / max(whole, 1)
    return "over 99%" if 0.995 <= found < 1 else "under 1%" if 0 < found <= 0.005 else f"{found:.0%}"


def listed(items: Iterable[object]) -> str:
    """Such as "a, b and c"."""
    words = list(map(str, items))
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
