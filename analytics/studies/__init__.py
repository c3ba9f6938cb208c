"""The papers' studies. `running.run` runs one. Reading a finished study does not import torch."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cypher.errors import FlocklensError
from cypher.serialise import from_json

# For each study: the function in this package that makes its table, and the one in `plots` that draws it. They are
# named and not imported, so that the dashboard and --help can list the studies without torch.
STUDIES = {
    "information-gain": ("describing:information_gain", "gains"),
    "relations": ("comparing:relations", "scores"),
    "training-size": ("comparing:training_size", "curves"),
    "features": ("comparing:feature_sets", "scores"),
    "encoders": ("comparing:encoders", "scores"),
    "domains": ("comparing:domains", "scores"),
    "transfer": ("comparing:transfer", "scores"),
    "profile": ("describing:profile", "profile"),
}
TABLE, PLOT, RESULT = "table.csv", "plot.png", "study.json"


@dataclass(frozen=True)
class StudyResult:
    study: str
    task: str
    method: str
    rows: list[dict[str, Any]]  # the table, whose columns depend on the study


def check_name(name: str) -> None:
    if name not in STUDIES:
        raise FlocklensError(f"There is no study {name!r}. Choose among {', '.join(STUDIES)}.")


def read(folder: Path) -> StudyResult | None:
    if not all((folder / name).exists() for name in (TABLE, PLOT, RESULT)):
        return None
    return from_json(StudyResult, json.loads((folder / RESULT).read_text(encoding="utf-8")))
