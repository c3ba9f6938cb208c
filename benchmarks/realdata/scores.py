"""A score, and a row of the benchmark, whose scores are kept in a file once they are measured."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from cypher.project.files import writing


@dataclass(frozen=True)
class Baseline:
    method: str
    value: float
    quoted: bool = False  # taken from the data folder's README, and not measured in this run


@dataclass(frozen=True)
class Score:
    """Values are fractions. A score without a value has a `note` that says why."""

    measure: str
    value: float | None = None
    spread: float | None = None  # the sample's standard deviation over splits
    baseline: Baseline | None = None
    note: str = ""
    details: dict[str, Any] = field(default_factory=dict)  # only in the JSON

    @classmethod
    def share(cls, measure: str, found: Iterable[str], among: Iterable[str], **fields: Any) -> Self:
        """The share of `among` that is in `found`."""
        among = set(among)
        count = len(among.intersection(found))
        return cls(measure, count / len(among) if among else None, note=f"{count:,} of {len(among):,}", **fields)

    def cells(self) -> list[str]:
        """The measure, our score and the baseline, in percent."""
        ours = self.note
        if self.value is not None:
            spread = "" if self.spread is None else f" ± {100 * self.spread:.1f}"
            ours = f"{100 * self.value:.1f}{spread}" + (f" ({self.note})" if self.note else "")
        if not self.baseline:
            return [self.measure, ours, ""]
        source = " (quoted)" if self.baseline.quoted else ""
        return [self.measure, ours, f"{100 * self.baseline.value:.1f}, {self.baseline.method}{source}"]


class Row:
    """A data set, and a function of `(workspace, set_name, **arguments)` that yields its scores."""

    def __init__(self, set_name: str, measure: Callable[..., Iterable[Score]], **arguments: Any) -> None:
        self.set_name, self.measure, self.arguments = set_name, measure, arguments
        settings = (f"{key}={value}" for key, value in arguments.items() if isinstance(value, str | int))
        self.name = " ".join([measure.__name__, *settings])

    def scores(self, workspace: Any) -> list[Score]:
        """The scores that an earlier run kept, or else new ones."""
        file = Path(workspace.folder, "scores", re.sub(r"\W+", "-", f"{self.set_name} {self.name}") + ".json")
        if not file.exists():
            measured = [asdict(score) for score in self.measure(workspace, self.set_name, **self.arguments)]
            file.parent.mkdir(parents=True, exist_ok=True)
            with writing(file) as staged:
                staged.write_text(json.dumps(measured), encoding="utf-8")
        kept = json.loads(file.read_text(encoding="utf-8"))
        return [Score(**each | {"baseline": each["baseline"] and Baseline(**each["baseline"])}) for each in kept]
