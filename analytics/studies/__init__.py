"""The papers' studies. `running.run` makes one; reading a finished one needs no torch."""

import json
from pathlib import Path
from typing import Any

from cypher.errors import FlocklensError

NAMES = ("information-gain", "relations", "training-size", "features", "encoders", "domains", "transfer", "profile")
TABLE, PLOT, RESULT = "table.csv", "plot.png", "study.json"


def check_name(name: str) -> None:
    if name not in NAMES:
        raise FlocklensError(f"There is no study {name!r}. Choose among {', '.join(NAMES)}.")


def read(folder: Path) -> dict[str, Any] | None:
    return json.loads((folder / RESULT).read_text(encoding="utf-8")) if (folder / RESULT).exists() else None
