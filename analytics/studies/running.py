"""Runs a study, and writes its table and plot."""

import json
from pkgutil import resolve_name

from analytics.studies import PLOT, RESULT, STUDIES, TABLE, StudyResult, check_name, plots
from analytics.studies.inquiry import Inquiry
from cypher.errors import FlocklensError
from cypher.output.spreadsheet import write_csv
from cypher.project.files import visible, writing_into


def run(name: str, inquiry: Inquiry) -> StudyResult:
    """Write the study to `inquiry.out`, where an interrupted run has left what it had done."""
    check_name(name)
    out, (make, draw) = inquiry.out, STUDIES[name]
    if visible(out) and not any((out / each).exists() for each in (RESULT, inquiry.DONE)):
        raise FlocklensError(f"{out} holds files that are not a study. Name a new or empty folder.")
    table = resolve_name(f"analytics.studies.{make}")(inquiry)
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    result = StudyResult(name, inquiry.task.name, inquiry.method, rows)
    with writing_into(out, RESULT, [out / TABLE, out / PLOT]) as folder:
        with (folder / TABLE).open("w", newline="", encoding="utf-8-sig") as file:
            write_csv(file, list(table.columns), (list(row.values()) for row in rows))
        plots.save(getattr(plots, draw), table, f"{name}, task {inquiry.task.name}", folder / PLOT)
        (folder / RESULT).write_text(json.dumps(vars(result), indent=1), encoding="utf-8")
    return result
