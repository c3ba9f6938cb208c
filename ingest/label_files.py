"""Imports a table of labels."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from cypher import labels
from cypher.errors import FlocklensError, Message, Option
from cypher.graph import Graph, accounts
from cypher.graph.statements import statement
from cypher.labels import audits, voting
from cypher.labels.votes import ANSWER_KEY, UNSURE, Annotation, Labels
from cypher.output.notebook import Tabular
from cypher.output.spreadsheet import unmarked
from cypher.project import Project, hashes
from cypher.schema import FIXED_CLASSES
from ingest import uploads
from ingest.fields import values
from ingest.files import inputs
from ingest.files.tables import Row, Table
from ingest.options import Options
from ingest.parse.rejects import RejectedLine
from ingest.readers import layouts
from ingest.readers.layouts import Format, Layout
from ingest.records import BadRecord, Damaged, Origin, Record, sentence
from ingest.store import matching


@dataclass(frozen=True)
class LabelReport(Tabular):
    """What an import did. `added`, `changed` and `removed` count the file's accounts by their agreed label.

    An account's label is the one for training, or that of an audit if the file changed only that.
    """

    task: str
    added: int
    changed: int
    removed: int
    unchanged: int
    undecided: list[str]  # a tie, or the file contradicts itself
    unmatched: list[str]  # accounts that are not loaded; their labels apply once they are
    blank: int  # rows without a label
    rejects: list[RejectedLine]
    classes: dict[str, int]  # the whole task's labels for training, afterwards
    audited: int  # accounts that are counted above by their label in an audit

    def summary(self) -> list[str]:
        return [
            f"Labels for {self.task}: {self.added:,} added, {self.changed:,} changed, {self.removed:,} removed.",
            f"Undecided: {len(self.undecided):,}. Of accounts that are not loaded: {len(self.unmatched):,}. "
            f"Rejected rows: {len(self.rejects):,}.",
        ]

    def table_rows(self) -> list[dict[str, Any]]:
        return [{"class": name, "accounts": count} for name, count in self.classes.items()]


class _LabelRow(NamedTuple):
    annotation: Annotation
    purpose: str  # the `counts_for` column of labels that were downloaded from the dashboard
    file: str
    line: int


def import_labels(
    project: Project,
    path: str | Path,
    task: str,
    annotator: str | None = None,
    options: Options | None = None,
    rename: dict[str, str] | None = None,
    all_listed: str | None = None,
    others: str | None = None,
) -> LabelReport:
    """Import a file of labels. `rename` maps the file's own labels to the task's classes.

    With `all_listed`, the file is a list of accounts of that class, and `others` is that of all other collected ones.
    """
    labels.check_task(task)
    path = Path(path)
    if not path.is_file():
        raise FlocklensError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    annotator = annotator or labels.default_annotator()
    try:
        all_listed, others = (name and _class_name(name, task) for name in (all_listed, others))
    except BadRecord as error:
        raise FlocklensError("Nothing was imported: ", *error.message.cause, ".") from error
    if others and all_listed in (None, others):
        raise FlocklensError(Option("others"), " goes with ", Option("all"), ", and names another class.")
    rows, rejects, saw_scores = _read(
        path, uploads.shown(project, path), task, annotator, options or Options(), rename or {}, all_listed
    )
    with project.lock(), Graph(project) as graph:
        forgotten = hashes.read(project)
        rows = [row for row in rows if row.annotation.account not in forgotten]
        handles = {name for row in rows if (name := row.annotation.account)[0] == "u" or "@" in name}
        holders: dict[str, str] = {}

        def find_holders(names: list[str]) -> dict[str, str]:
            holders.update(matching.handle_holders(project, names))
            return dict(holders)

        aliases = labels.resolve_handles(project, find_holders, handles)
        # If a handle has had a second holder, earlier labels keep their account, but a new one is ambiguous.
        shared = {name for name in handles & aliases.keys() if holders.get(name) != aliases[name]}
        reason = "several accounts have held {}, so give the account's id"
        rejects += [
            {"file": row.file, "line": row.line, "reason": Message((reason.format(row.annotation.account),))}
            for row in rows
            if row.annotation.account in shared
        ]
        rows = [row for row in rows if row.annotation.account not in shared]
        annotations = [row.annotation for row in rows]
        if others:
            annotations += [Annotation(id, annotator, others) for id in _unlisted(graph, annotations, aliases, rejects)]
        before = labels.by_purpose(project, task)
        if any(row.purpose for row in rows) and not all_listed:
            marked = defaultdict(list)
            for row in rows:
                marked[row.purpose or labels.TRAINING].append(row.annotation)
            labels.restore(project, task, marked, str(path.resolve()))
        else:
            labels.annotate(project, task, annotations, str(path.resolve()), saw_scores)
        labels.publish(graph, task)
        after = labels.by_purpose(project, task)
        labelled = list(dict.fromkeys(aliases.get(row.account, row.account) for row in annotations if row.label))
        unmatched = graph.read(statement("accounts/absent"), ids=labelled)[0]["ids"]
    purposes = {account: _changed_purpose(before, after, account) for account in labelled}
    moves = [
        (before.get(purpose, Labels()).label(account), after[purpose].label(account))
        for account, purpose in purposes.items()
    ]
    undecided = {purpose: found.undecided() for purpose, found in after.items()}
    return LabelReport(
        task,
        added=sum(not old and bool(new) for old, new in moves),
        changed=sum(bool(old and new) and old != new for old, new in moves),
        removed=sum(bool(old) and not new for old, new in moves),
        unchanged=sum(bool(old) and old == new for old, new in moves),
        undecided=[account for account, purpose in purposes.items() if account in undecided[purpose]],
        unmatched=unmatched,
        blank=sum(not row.label for row in annotations),
        rejects=rejects,
        classes=dict(sorted(Counter(after[labels.TRAINING].agreed().values()).items())),
        audited=sum(purpose != labels.TRAINING for purpose in purposes.values()),
    )


def _changed_purpose(before: dict[str, Labels], after: dict[str, Labels], account: str) -> str:
    """The first purpose whose votes on an account changed, or else the first that has any."""
    with_votes = [purpose for purpose, found in after.items() if found.votes.get(account)]
    changed = [
        purpose
        for purpose in with_votes
        if purpose not in before or before[purpose].votes.get(account) != after[purpose].votes[account]
    ]
    return (changed or with_votes or [labels.TRAINING])[0]


def _read(
    path: Path, name: str, task: str, annotator: str, options: Options, rename: dict[str, str], all_listed: str | None
) -> tuple[list[_LabelRow], list[RejectedLine], bool]:
    """The rows, the lines that could not be read, and whether the file shows scores or earlier labels."""
    rejects: list[RejectedLine] = []
    saw_scores = False
    rows, found = [], []
    rename = {labels.class_name(old): new for old, new in rename.items()}
    for file in inputs.expand([path]):
        try:
            if file.kind == "damaged":
                raise Damaged(1, file.detail)
            table = Table(file, options.encoding)
            if file.kind == "stray" or not (layout := _layout(table, task, options, bool(all_listed))):
                found += [] if file.kind == "stray" else layouts.widest(table)[1].cells
                continue
            saw_scores |= _shows_answers(layout, task)
            for row in layouts.checked(layout, table, options).rows(table):
                try:
                    fields = layout.fields(row) | ({"label": all_listed} if all_listed else {})
                    annotation = _annotation(fields, task, annotator, rename)
                    rows.append(_LabelRow(annotation, _purpose(fields), str(file), row.line))
                except BadRecord as error:
                    rejects.append({"file": str(file), "line": row.line, "reason": error.message})
        except Damaged as damage:
            rejects.append({"file": str(file), "line": damage.line, "reason": damage.message})
    if not rows and not rejects and (found or not path.stat().st_size):
        raise FlocklensError(
            f"{name} needs a header with user_id (or screen_name) and label; group, split and annotator are optional. "
            f"Found: {', '.join(found)[:300] or 'nothing'}. Name other columns as in ",
            Option("map", "label=COLUMN"),
            ". For a list of accounts, give ",
            Option("all", "CLASS"),
            ".",
        )
    if not any(annotation.label or annotation.group or annotation.split for annotation, *_ in rows):
        raise FlocklensError(f"{name} holds no usable labels.", *_first_reject(rejects))
    return rows, rejects, saw_scores


def _first_reject(rejects: list[RejectedLine]) -> tuple[str | Option, ...]:
    return sentence(f" Line {rejects[0]['line']}: ", rejects[0]["reason"]).cause if rejects else ()


def _shows_answers(layout: Layout, task: str) -> bool:
    """Whether the labeller may have seen earlier labels or a model's predictions in this file."""
    header = {cell.strip().lower() for cell in layout.header.cells}
    return header >= set(voting.COLUMNS) or not header.isdisjoint(("prediction", f"pred_{task}", f"conf_{task}"))


def _unlisted(
    graph: Graph, listed: list[Annotation], aliases: dict[str, str], rejects: list[RejectedLine]
) -> list[str]:
    """The collected accounts that are not listed. A misread row would get the opposite label, so it is an error."""
    if rejects:
        raise FlocklensError(Option("others"), " needs a list without faults.", *_first_reject(rejects))
    named = {aliases.get(row.account, row.account) for row in listed}
    collected, handles = accounts.collected(graph), graph.user_property("handle")
    if named.isdisjoint(collected):
        raise FlocklensError("No account in the list is a collected one, so nothing was imported.")
    # Where several accounts have held a listed handle, none gets a label.
    return [id for id in collected if id not in named and f"@{handles.get(id)}" not in named]


def _names_accounts(fields: set[str], origin: Origin) -> bool:
    return bool(fields & {"user_id", "screen_name"})


def _fits(fields: set[str], origin: Origin) -> bool:
    return bool(fields & {"user_id", "screen_name"} and fields & {"label", "split", "group"})


def _no_records(row: dict[str, str], origin: Origin) -> Iterator[Record]:
    return iter(())


def _layout(table: Table, task: str, options: Options, is_list: bool) -> Layout | None:
    names = layouts.columns(
        user_id="user_id account_id author_id account id id_str user uid",
        screen_name="screen_name handle username",
        label=f"label class {task} label_{task} humorbot",
        group="",
        split="",
        annotator="",
        counts_for="",
    )
    format = Format("labels", names, _names_accounts if is_list else _fits, _no_records, ids=("user_id",))
    delimiter, first = layouts.widest(table)
    layout = layouts.find(table, [format], Origin(), options.columns)
    if is_list:
        if layout and "label" in layout.positions:
            raise FlocklensError(
                f"{table.source.parts[-1]} has labels of its own, so ",
                Option("all"),
                " does not fit. To ignore them, give ",
                Option("map", "label="),
                ".",
            )
        bare = Layout(format, Row(0, ["account"]), ",", {"account": 0}) if len(first.cells) == 1 else None
        return layout or bare
    if not layout and len(first.cells) == 2 and first.cells[0].strip().isdigit():  # as in the Bot Repository
        return Layout(format, Row(0, ["user_id", "label"]), delimiter, {"user_id": 0, "label": 1})
    return layout


def _annotation(row: dict[str, str], task: str, annotator: str, rename: dict[str, str]) -> Annotation:
    by_handle = not row.get("user_id") and "screen_name" in row
    cell = row["screen_name" if by_handle else "account" if "account" in row else "user_id"]
    account = (
        values.id_or_handle(cell, "the account") if "account" in row else values.account(cell, "the account", by_handle)
    )
    label, group, split = (_optional_cell(unmarked(row.get(field, ""))) for field in ("label", "group", "split"))
    if split and split.lower() not in values.SPLITS:
        raise BadRecord(f"split is {split!r:.60}, not train, val, test or support")
    return Annotation(
        account,
        annotator if annotator == ANSWER_KEY else unmarked(row.get("annotator", "")) or annotator,
        _class_name(rename.get(labels.class_name(label).removesuffix(".0"), label), task) if label else None,
        group,
        values.SPLITS[split.lower()] if split else None,
    )


def _purpose(row: dict[str, str]) -> str:
    purpose = labels.class_name(_optional_cell(row.get(voting.PURPOSE, "")) or "")
    if purpose not in ("", labels.TRAINING, labels.TEST_QUESTION) and not purpose.startswith(audits.NAME_PREFIX):
        raise BadRecord(f"{voting.PURPOSE} is {purpose!r:.60}, not training, test question or an audit's name")
    return purpose


def _optional_cell(cell: str) -> str | None:
    if len(cell) > values.MAX_RAW_KEY:
        raise BadRecord(f"a label, group or split is over the limit of {values.MAX_RAW_KEY:,} characters")
    return None if cell.lower() in values.MISSING else unicodedata.normalize("NFKC", cell)


def _class_name(label: str, task: str) -> str:
    name = labels.class_name(label)
    fixed = FIXED_CLASSES.get(task)
    if not fixed or name in (*fixed, UNSURE):
        return name
    if name.removesuffix(".0") in map(str, range(len(fixed))):
        return fixed[int(name[0])]
    if re.fullmatch(r"-?\d+(\.0)?", name):  # then the file's 0 and 1 may not be ours either
        raise FlocklensError(
            f"A label is {name}, and task {task} numbers its classes from 0 to {len(fixed) - 1}, so nothing was "
            "imported. Say what each number means, as in ",
            Option("class", f"0={fixed[0]}"),
            " ",
            Option("class", f"{name}={UNSURE}"),
            ".",
        )
    raise BadRecord(
        f"the label is {label!r:.60}, and task {task} has {', '.join(fixed)}; give other classes another ",
        Option("task"),
        " name",
    )
