"""Imports a table of labels."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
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

# Other names of the fixed classes, as SemEval-2016 and the stance sets since then write them.
_SYNONYMS = {
    "stance": {
        **dict.fromkeys(("favor", "favour", "in favor", "in favour", "pro"), "support"),
        **dict.fromkeys(("anti", "con", "oppose"), "against"),
        **dict.fromkeys(("none", "neither"), "neutral"),
    }
}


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
    named = _classes((labels.class_name(name) for name in (all_listed, others) if name), task)
    all_listed, others = (name and named[labels.class_name(name)] for name in (all_listed, others))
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
    rows, found, written = list[_LabelRow](), [], list[str]()
    rename = {labels.class_name(old): labels.class_name(new) for old, new in rename.items()}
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
                    written += filter(None, [label := _label(fields, task, rename)])
                    rows.append(_LabelRow(_annotation(fields, label, annotator), _purpose(fields), str(file), row.line))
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
    classes = _classes(written, task)
    rows = [
        row._replace(annotation=row.annotation._replace(label=classes.get(row.annotation.label or ""))) for row in rows
    ]
    usable = {UNSURE, *(row.annotation.label for row in rows)}
    # A label that stands once may be a stray row, such as a total.
    if lost := [label for label, count in Counter(written).items() if count > 1 and classes[label] not in usable]:
        raise FlocklensError(
            f"No row of the class {lost[0]} is usable, so nothing was imported.", *_first_reject(rejects)
        )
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
    format = Format(
        "labels", names, _names_accounts if is_list else _fits, _no_records, texts=("label",), ids=("user_id",)
    )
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


def _label(row: dict[str, str], task: str, rename: dict[str, str]) -> str | None:
    """Python writes an empty cell as `None`, but that is read as a class wherever the task can have one."""
    cell = unmarked(row.get("label", "").strip())
    if "\n" in cell:
        raise BadRecord("the label runs over several lines; is a quote left open?")
    can_be_none = task not in FIXED_CLASSES or "none" in {*_SYNONYMS.get(task, ()), *rename}
    if not (label := _optional_cell(cell)) or (cell in values.EMPTY_CELLS and not (cell == "None" and can_be_none)):
        return None
    name = labels.class_name(label)
    return rename.get(name.removesuffix(".0"), name)


def _annotation(row: dict[str, str], label: str | None, annotator: str) -> Annotation:
    by_handle = not row.get("user_id") and "screen_name" in row
    cell = row["screen_name" if by_handle else "account" if "account" in row else "user_id"]
    account = (
        values.id_or_handle(cell, "the account") if "account" in row else values.account(cell, "the account", by_handle)
    )
    group, split = (_optional_cell(unmarked(row.get(field, ""))) for field in ("group", "split"))
    if split and split.lower() not in values.SPLITS:
        raise BadRecord(f"split is {split!r:.60}, not train, val, test or support")
    return Annotation(
        account,
        annotator if annotator == ANSWER_KEY else unmarked(row.get("annotator", "")) or annotator,
        label,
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


def _classes(written: Iterable[str], task: str) -> dict[str, str]:
    """The task's class for each label. One label without a class refuses all, or a model would learn from a part."""
    counts = Counter(written)
    if not (fixed := FIXED_CLASSES.get(task)):
        return {label: label for label in counts}
    # A file that has both `neutral` and `none` means two things by them.
    known = {label: name for label, name in _SYNONYMS.get(task, {}).items() if name not in counts}
    known |= {spelling: name for at, name in enumerate(fixed) for spelling in (name, str(at), f"{at}.0")} | {
        UNSURE: UNSURE
    }
    if unknown := [label for label, _ in counts.most_common() if label not in known]:
        listed = ", ".join(f"{label!r:.60} (rows: {counts[label]:,})" for label in unknown[:10])
        classes = ", ".join(f"{name} ({at})" for at, name in enumerate(fixed))
        raise FlocklensError(
            f"Nothing was imported. Task {task} has the classes {classes}, but the file also has {listed}. "
            "Say what each of those means, as in ",
            Option("class", f"{unknown[0][:60].removesuffix('.0')}={UNSURE}"),
            ", or keep the file's own classes under another ",
            Option("task"),
            " name.",
        )
    return {label: known[label] for label in counts}
