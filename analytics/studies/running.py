"""Runs a study, and writes its table and plot."""

import json
from collections.abc import Callable
from typing import Any

import pandas as pd

from analytics.studies import PLOT, RESULT, TABLE, check_name, comparing, describing, plots
from analytics.studies.inquiry import Inquiry
from cypher.errors import FlocklensError
from cypher.output.spreadsheet import write_csv

# What makes each study's table, and what draws that.
STUDIES: dict[str, tuple[Callable[[Inquiry], pd.DataFrame], plots.Plot]] = {
    "information-gain": (describing.information_gain, plots.gains),
    "relations": (comparing.relations, plots.scores),
    "training-size": (comparing.training_size, plots.curves),
    "features": (comparing.feature_sets, plots.scores),
    "encoders": (comparing.encoders, plots.scores),
    "domains": (comparing.domains, plots.scores),
    "transfer": (comparing.transfer, plots.scores),
    "profile": (describing.profile, plots.profile),
}


def run(name: str, inquiry: Inquiry) -> dict[str, Any]:
    """Write the study to `inquiry.out`, where an interrupted run has left what it had done."""
    check_name(name)
    out, (make, draw) = inquiry.out, STUDIES[name]
    if out.exists() and any(out.iterdir()) and not any((out / each).exists() for each in (RESULT, inquiry.DONE)):
        raise FlocklensError(f"{out} holds files that are not a study. Name a new or empty folder.")
    out.mkdir(parents=True, exist_ok=True)
    table = make(inquiry)
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    with (out / TABLE).open("w", newline="", encoding="utf-8-sig") as file:
        write_csv(file, list(table.columns), (list(row.values()) for row in rows))
    plots.save(draw, table, f"{name}, task {inquiry.task.name}", out / PLOT)
    result = {"study": name, "task": inquiry.task.name, "method": inquiry.method, "rows": rows}
    (out / RESULT).write_text(json.dumps(result, indent=1), encoding="utf-8")
    return result
