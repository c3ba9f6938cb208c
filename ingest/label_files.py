"""Imports a table of labels."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from cypher import labels
from cypher.errors import FlocklensError
from cypher.graph import Graph
from cypher.labels import Annotation
from cypher.project import Project
from cypher.schema import FIXED_CLASSES
from cypher.spreadsheet import unmarked
from cypher.statements import statement
from ingest import files, merge, tables, values
from ingest.files import Damaged
from ingest.records import BadRecord

COLUMNS: tables.Columns = {
    "id": ("userid", "accountid", "authorid", "account", "id", "idstr", "user", "uid"),
    "handle": ("screenname", "handle", "username"),
    "label": ("label", "class"),
    "group": ("group",),
    "split": ("split",),
    "annotator": ("annotator",),
}


@dataclass(frozen=True)
class LabelReport:
    """Counts are of the accounts in the file. `added`, `changed` and `removed` speak of the agreed label."""

    task: str
    added: int
    changed: int
    removed: int
    unchanged: int
    undecided: list[str]  # a tie, or the file contradicts itself
    unmatched: list[str]  # kept, and applied once the account is loaded
    blank: int  # rows without a label
    rejects: list[dict[str, Any]]
    classes: dict[str, int]  # the whole task, afterwards


def import_labels(
    project: Project, path: str | Path, task: str, annotator: str | None = None, encoding: str | None = None
) -> LabelReport:
    labels.check_task(task)
    path = Path(path)
    if not path.is_file():
        raise FlocklensError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    annotations, rejects = _read(path, task, annotator or labels.default_annotator(), encoding)
    with project.lock(), Graph(project) as graph:
        handles = [row.account for row in annotations if row.account.startswith("@")]
        aliases = labels.resolve_handles(project, partial(merge.handle_holders, project), handles)
        before = labels.read(project, task).agreed()
        labels.annotate(project, task, annotations, str(path.resolve()))
        labels.publish(graph, task)
        after = labels.read(project, task).agreed()
        accounts = list(dict.fromkeys(aliases.get(row.account, row.account) for row in annotations if row.label))
        unmatched = graph.read(statement("store/absent_users"), ids=accounts)[0]["ids"]
    moves = [(before.get(account), after.get(account)) for account in accounts]
    return LabelReport(
        task,
        added=sum(not old and bool(new) for old, new in moves),
        changed=sum(bool(old and new) and old != new for old, new in moves),
        removed=sum(bool(old) and not new for old, new in moves),
        unchanged=sum(bool(old) and old == new for old, new in moves),
        undecided=[account for account in accounts if account not in after],
        unmatched=unmatched,
        blank=sum(not row.label for row in annotations),
        rejects=rejects,
        classes=dict(sorted(Counter(after.values()).items())),
    )


def _read(path: Path, task: str, annotator: str, encoding: str | None) -> tuple[list[Annotation], list[dict[str, Any]]]:
    annotations, rejects = [], []
    try:
        with files.open_text(path, encoding) as (text, _):
            lines = files.lines(files.blocks(text))
            head = list(islice(lines, tables.HEADER_WITHIN))
            layout = _layout(head, task, path)
            for line, cells in tables.rows(chain(head, lines), layout):
                try:
                    annotations.append(_annotation(tables.fields(cells, layout), task, annotator))
                except BadRecord as error:
                    rejects.append({"file": str(path), "line": line, "reason": str(error)})
    except Damaged as damage:
        rejects.append({"file": str(path), "line": damage.line, "reason": str(damage)})
    if not any(row.label or row.group or row.split for row in annotations):
        why = f" Line {rejects[0]['line']}: {rejects[0]['reason']}." if rejects else ""
        raise FlocklensError(f"{path} holds no usable labels.{why}")
    return annotations, rejects


def _layout(head: list[str], task: str, path: Path) -> tables.Layout:
    columns = COLUMNS | {"label": (*COLUMNS["label"], task.replace("_", ""), f"label{task.replace('_', '')}")}
    for required in (("id", "label"), ("handle", "label"), ("id", "split"), ("id", "group")):
        if layout := tables.find_layout(head, columns, required):
            return layout
    delimiter, cells = tables.widest(head)
    if len(cells) == 2:  # the Bot Repository's tables have no header, or one with a name of its own for the label
        if cells[0].isdigit():
            return tables.Layout(0, delimiter, {"id": 0, "label": 1}, 2)
        if cells[1] == "humorbot":
            return tables.Layout(1, delimiter, {"id": 0, "label": 1}, 2)
    raise FlocklensError(
        f"{path} needs a header with user_id (or screen_name) and label; group, split and annotator are optional. "
        f"Found: {', '.join(cells)[:200] or 'nothing'}."
    )


def _annotation(row: dict[str, str], task: str, annotator: str) -> Annotation:
    by_handle = not row.get("id") and "handle" in row
    account = values.account(row["handle" if by_handle else "id"], "the account", by_handle)
    label, group, split = (_present(unmarked(row.get(field, ""))) for field in ("label", "group", "split"))
    if split and split.lower() not in values.SPLITS:
        raise BadRecord(f"split is {split!r:.60}, not train, val, test or support")
    return Annotation(
        account,
        unmarked(row.get("annotator", "")) or annotator,
        _class_name(label, task) if label else None,
        group,
        values.SPLITS[split.lower()] if split else None,
    )


def _present(cell: str) -> str | None:
    return None if cell.lower() in values.MISSING else unicodedata.normalize("NFKC", cell)


def _class_name(label: str, task: str) -> str:
    name = labels.class_name(label)
    fixed = FIXED_CLASSES.get(task)
    if not fixed or name in (*fixed, labels.UNSURE):
        return name
    if name.removesuffix(".0") in map(str, range(len(fixed))):
        return fixed[int(name[0])]
    raise BadRecord(
        f"the label is {label!r:.60}, and task {task} has {', '.join(fixed)}; give other classes another --task name"
    )
