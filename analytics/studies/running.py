"""Runs a study, and writes its table and plot."""

import json
from collections.abc import Callable

import pandas as pd

from analytics.studies import PLOT, RESULT, TABLE, StudyResult, check_name, comparing, describing, plots
from analytics.studies.inquiry import Inquiry
from cypher.errors import FlocklensError
from cypher.output.spreadsheet import write_csv
from cypher.project.files import visible, writing_into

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


def run(name: str, inquiry: Inquiry) -> StudyResult:
    """Write the study to `inquiry.out`, where an interrupted run has left what it had done."""
    check_name(name)
    out, (make, draw) = inquiry.out, STUDIES[name]
    if visible(out) and not any((out / each).exists() for each in (RESULT, inquiry.DONE)):
        raise FlocklensError(f"{out} holds files that are not a study. Name a new or empty folder.")
    table = make(inquiry)
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    result = StudyResult(name, inquiry.task.name, inquiry.method, rows)
    with writing_into(out, RESULT, [out / TABLE, out / PLOT]) as folder:
        with (folder / TABLE).open("w", newline="", encoding="utf-8-sig") as file:
            write_csv(file, list(table.columns), (list(row.values()) for row in rows))
        plots.save(draw, table, f"{name}, task {inquiry.task.name}", folder / PLOT)
        (folder / RESULT).write_text(json.dumps(vars(result), indent=1), encoding="utf-8")
    return result
