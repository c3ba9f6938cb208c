"""The colours of all charts: Okabe and Ito's palette, which colour-blind readers can tell apart."""

from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T", bound=Hashable)

COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000")
GREY = "#9aa3a8"  # for values after the eighth, and for missing values
# Clusters and rings take the colours from the third on, so that the largest are not mistaken for two classes.
GROUP_COLOURS = tuple(COLOURS[at] for at in (2, 3, 4, 5, 0, 1, 6, 7))
_FIXED = {"bot": (0, 5), "stance": (4, 3, 2)}  # these two are often seen side by side, so they share no colour


def in_order(values: Iterable[T], colours: Sequence[str] = COLOURS) -> dict[T, str]:
    return dict(zip(values, colours, strict=False))


def of_classes(task: str, classes: Sequence[str]) -> dict[str, str]:
    return {name: COLOURS[at] for name, at in zip(classes, _FIXED.get(task, range(len(COLOURS))), strict=False)}
