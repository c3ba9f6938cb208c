"""Runs a study, and writes its table and plot."""

import json
import re
from pathlib import Path
from pkgutil import resolve_name

from analytics.studies import PLOT, RESULT, STUDIES, TABLE, StudyResult, check_name, plots
from analytics.studies.inquiry import Inquiry
from cypher.errors import FlocklensError
from cypher.output.spreadsheet import as_csv
from cypher.project.files import visible
from cypher.project.outputs import require_ours, writing_output
from cypher.serialise import from_json


def run(name: str, inquiry: Inquiry) -> StudyResult:
    """Write the study to its folder. An interrupted study resumes from the runs that it saved there."""
    check_name(name)
    out, (make, draw) = inquiry.out, STUDIES[name]
    earlier = _earlier_study(out)
    require_ours([out / TABLE, out / PLOT, out / RESULT], "study", earlier)
    table = resolve_name(f"analytics.studies.{make}")(inquiry)
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    result = StudyResult(name, inquiry.task.name, inquiry.method, rows)
    with inquiry.saving(), writing_output(out, RESULT, "study", earlier) as folder:
        (folder / TABLE).write_bytes(as_csv(list(table.columns), (list(row.values()) for row in rows)))
        plots.save(getattr(plots, draw), table, f"{name}, task {inquiry.task.name}", folder / PLOT)
        (folder / RESULT).write_text(json.dumps(vars(result), indent=1), encoding="utf-8")
    return result


def _earlier_study(out: Path) -> list[str]:
    """The names of the files in `out` that a new study replaces. The runs of an interrupted one may be there too."""
    try:
        runs = json.loads((out / Inquiry.RUNS_FILE).read_text()) if (out / Inquiry.RUNS_FILE).exists() else None
        if runs is not None and not re.fullmatch("[0-9a-f]{64}", runs["of"]):
            raise ValueError
        if (out / RESULT).exists() or (runs is None and (visible(out) or out.is_file())):
            from_json(StudyResult, json.loads((out / RESULT).read_text(encoding="utf-8")))
            return [RESULT, TABLE, PLOT]
    except (OSError, ValueError, KeyError, TypeError):
        raise FlocklensError(f"{out} holds files that are not a study. Name a new or empty folder.") from None
    return []
