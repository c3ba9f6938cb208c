"""Loads files into a project: reads them, stores their records, and updates the graph."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from cypher import labels, relations
from cypher.errors import FlocklensError, Message, Option, Remedy
from cypher.graph import Graph
from cypher.labels.votes import Annotation
from cypher.output.notebook import Tabular
from cypher.output.progress import say
from cypher.project import Project, integrity, state
from cypher.schema import MAX_OWN_RELATIONS
from ingest import store, uploads
from ingest.files import inputs
from ingest.files.input_file import Input
from ingest.options import Options
from ingest.parse import recognising, rejects
from ingest.parse.chunks import UNKNOWN
from ingest.parse.sources import Source, read_files
from ingest.parse.summary import FileSummary
from ingest.readers import private
from ingest.records import sentence
from ingest.store import accounting, given, matching, rereading, upgrade
from ingest.store.sync import synchronise
from ingest.store.understood import Understood, understood
from ingest.undo import forgotten, history, own_writes
from ingest.undo.tables import unquoted_message


@dataclass
class FileReport(FileSummary):
    """One file of a load. `status` is loaded, would load, already loaded, failed, or passed over (it is not data)."""

    path: str
    name: str  # the path as it is shown: see `uploads.shown`
    status: str
    reason: Message | None = None
    reasons_file: str | None = None
    holds: dict[str, int] = field(
        default_factory=dict
    )  # how many posts, profiles, follows and labels; only in a dry run
    unmatched: dict[str, matching.Unmatched] = field(default_factory=dict)  # accounts that its follows or labels name

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"reason": self.reason and str(self.reason), "rejects": rejects.as_json(self.rejects)}


class Reports(Tabular, list[FileReport]):
    """A report on each file, with totals for the usable ones."""

    understood = Understood()
    rows = accounting.Rows()

    def require_no_failure(self) -> None:
        if failed := [report for report in self if report.status == "failed"]:
            is_dry_run = any(report.status == "would load" for report in self)
            raise _nothing_to_load(failed, f"\nThe other files {'would load' if is_dry_run else 'were loaded'}.")

    def summary(self) -> list[str]:
        counts = ", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in vars(self.rows).items() if count)
        return [f"Rows {counts}." if counts else "There were no new rows."]

    def table_rows(self) -> list[dict[str, Any]]:
        keys = ("path", "status", "reason", "formats", "platform", "columns")
        return [{key: report.as_json()[key] for key in keys} | report.rows for report in self]


def _nothing_to_load(reports: list[FileReport], ending: str = "") -> FlocklensError:
    """An error with a line for each file, and with the first remedy that one of them has."""
    lines = (sentence(f"Nothing to load in {each.name}: ", each.reason) for each in reports if each.reason)
    joined = Message.join(lines, "\n")
    return FlocklensError(*joined.cause, ending, remedy=joined.remedy)


def load(project: Project, paths: Iterable[str | Path], options: Options | None = None) -> Reports:
    """Load files and folders. Unusable files are reported, and are an error only if no file is usable.

    With no paths, it finishes an interrupted load, or rebuilds a graph that was lost.
    """
    options, paths = options or Options(), list(paths)
    if not paths and not store.summaries(project) and not project.has_unfinished_load():
        raise FlocklensError("Name the files or folders to load.")
    _require_free_name(project, options.relation)
    damaged = integrity.damaged(project)
    if state.REMOVAL.get(project) and not damaged:  # or files being unloaded would count as already loaded
        synchronise(project)
    with project.scratch() as scratch:
        reports, fresh = _read(project, paths, options, scratch, damaged, partial(_unload_private, project, options))
        with project.lock():
            given.require_free_rows(project, [source.folder for source in fresh.values()])
            for report, digest in reports:
                if digest in fresh and not damaged:
                    report.remarks = report.remarks + given.remarks_on_names(project, fresh[digest].folder)
            _account_for_rows(project, reports, fresh, scratch, damaged)
            _store_records(project, fresh, {digest: report.rows for report, digest in reports}, damaged, options)
            # The records are enough to finish a load that is stopped from here on.
            failed = [report.path for report, _ in reports if report.status == "failed"]
            uploads.release(project, (report.path for report, _ in reports), but=failed)
            waiting = [digest for batch in store.waiting(project) for digest in batch]
            for digest in waiting:
                _import_bundled_labels(project, digest)
            synchronise(project)
            result = _with_totals(reports, scratch, partial(store.folder, project))
    # Only tables are checked: follows inside a data set's JSON normally lead to accounts outside it.
    tables = {digest for report, digest in reports if report.columns and digest in waiting}
    unmatched = matching.unmatched(project, sorted(tables)) if tables else {}
    for report, digest in reports:
        report.unmatched = unmatched.get(digest, {})
        if report.rejects_file:
            folder = store.folder(project, digest)
            report.rejects_file, report.reasons_file = str(folder / report.rejects_file), str(folder / rejects.REASONS)
    return result


def _require_free_name(project: Project, relation: str | None) -> None:
    """A list of edges can add to a built-in relation or to a loaded one, but not to one that a query defines."""
    own = {each.name: each for each in relations.own(project)}
    if relation in own and own[relation].query:
        remedy = Remedy(("cypher", "define", relation, "--remove"), "to remove that definition")
        raise FlocklensError(f"A query defines the relation {relation}, so give the edges another name.", remedy=remedy)
    if relation and relation not in relations.names(project) and len(own) >= MAX_OWN_RELATIONS:
        raise FlocklensError(f"A project can have at most {MAX_OWN_RELATIONS} relations of its own.")


def _unload_private(project: Project, options: Options, sources: list[Source]) -> None:
    """Unload any file that an earlier release loaded, and that turns out to hold only private messages."""
    files = [each.file for each in sources if not each.outcome.formats and private.NAME in each.outcome.passed_over]
    if files and (older := rereading.earlier_readings(project, files, options)):
        history.unload(project, history.choose(project, (digest[:8] for digest in older)))
        say(f"Unloaded {len(older):,} files that an earlier release had loaded, as they hold only private messages.")


def _store_records(
    project: Project,
    fresh: dict[str, Source],
    rows: dict[str, dict[str, int]],
    damaged: Container[str],
    options: Options,
) -> None:
    """Store the new records as one batch, in the place of any that are damaged or that older readers made."""
    upgrade.records(project)
    with project.database() as db:
        known = store.summaries(db)  # another command may have loaded some of them meanwhile
        store.put_in_place(db, project, [source.folder for digest, source in fresh.items() if digest in damaged])
    new = [source for digest, source in fresh.items() if digest not in known]
    older = rereading.earlier_readings(project, [source.file for source in new], options)
    rebuilds = any(digest in damaged for digest in older)  # damaged records can't say what they added
    if damaged and not rebuilds:
        integrity.require_whole(project)
    if rebuilds:
        with Graph(project) as graph:
            say(f"{own_writes.REBUILD} {own_writes.save(graph) or ''}")
    elif older and (store.waiting(project) or state.REMOVAL.get(project)):
        synchronise(project, quiet=True)
    new_ids = rereading.renamed(project, older, [source.folder for source in new]) if older and not rebuilds else {}
    with project.label_lock(), project.database() as db:
        files = [(each.file, each.folder, replace(each.summary(), rows=rows[each.folder.name])) for each in new]
        store.add(db, project, files, options)
        if older:
            added = tuple(source.folder.name for source in new)
            rereading.retire(db, state.Removal(older, [], rebuilds, added, rebuilds), new_ids)
    if older:
        say(f"Read {len(older):,} files again, in place of an earlier release's reading. {len(new_ids):,} ids changed.")


def _account_for_rows(
    project: Project | None,
    reports: list[tuple[FileReport, str]],
    fresh: dict[str, Source],
    scratch: Path,
    damaged: Container[str],
) -> None:
    """Remove forgotten accounts from the new records, and count in each report what became of the file's rows."""
    read = {digest: accounting.post_rows(source.folder) for digest, source in fresh.items()}
    earlier, new = [], {}
    if project:
        _remove_forgotten(project, fresh, reports)
        earlier = [store.folder(project, digest) for digest in store.summaries(project) if digest not in damaged]
    if any(read.values()):
        new = accounting.new_posts(scratch, [source.folder for source in fresh.values()], earlier)
    for report, digest in reports:
        if source := fresh.get(digest):
            posts = read[digest], accounting.post_rows(source.folder), *new.get(source.folder, ())
            report.rows = asdict(accounting.of_file(source.summary(), *posts))
        elif not report.formats:
            report.rows = asdict(accounting.of_file(report))


def _with_totals(reports: list[tuple[FileReport, str]], scratch: Path, folder: Callable[[str], Path]) -> Reports:
    result = Reports(report for report, _ in reports)
    result.rows = accounting.total(report.rows for report in result if report.status != "already loaded")
    if usable := {digest for report, digest in reports if report.formats}:
        result.understood = understood(scratch, sorted(map(folder, usable)))
    return result


def _remove_forgotten(project: Project, fresh: dict[str, Source], reports: list[tuple[FileReport, str]]) -> None:
    for folder, (count, suspect) in forgotten.keep_out(project, (source.folder for source in fresh.values())).items():
        source, outcome = fresh[folder.name], fresh[folder.name].outcome
        source.to_mend = source.to_mend and next(path.name for path in folder.glob("*.rejected.*"))
        outcome.rejects = [(line, unquoted_message(why) if suspect else why) for line, why in outcome.rejects]
        for report in (report for report, digest in reports if digest == folder.name and count):
            report.passed_over["records of forgotten accounts"] = count


def dry_run(project: Project | None, paths: Iterable[str | Path], options: Options | None = None) -> Reports:
    """Read the files as `load` would, and keep nothing."""
    with project.scratch() if project else tempfile.TemporaryDirectory() as scratch:
        reports, fresh = _read(project, paths, options or Options(), Path(scratch))
        _account_for_rows(project, reports, fresh, Path(scratch), integrity.damaged(project) if project else ())
        for report, digest in reports:
            report.rejects_file = None
            if report.status == "loaded":
                report.status, report.holds = "would load", _record_counts(fresh[digest].folder)
        stored = project.path / "records" if project else Path(scratch)
        return _with_totals(
            reports, Path(scratch), lambda digest: fresh[digest].folder if digest in fresh else stored / digest
        )


def _read(
    project: Project | None,
    paths: Iterable[str | Path],
    options: Options,
    scratch: Path,
    damaged: Container[str] = (),
    when_read: Callable[[list[Source]], None] = lambda _: None,
) -> tuple[list[tuple[FileReport, str]], dict[str, Source]]:
    """Returns a (report, digest) pair for each file, and the usable files that are new or `damaged`, by digest."""
    recognising.check_mapping(options)
    files = list(dict.fromkeys(inputs.expand(paths, project.path if project else None)))
    digests = store.digests(project, [file for file in files if file.kind not in ("stray", "damaged")], options)
    stored = {
        digest: held for digest, held in (store.summaries(project) if project else {}).items() if digest not in damaged
    }
    sources: dict[str, Source] = {}
    for file, digest in digests.items():
        if digest not in stored:
            sources.setdefault(digest, Source(file, scratch / digest))
    read_files(list(sources.values()), options)
    when_read(list(sources.values()))
    fresh = {digest: source for digest, source in sources.items() if source.outcome.formats}
    stored |= {digest: source.summary() for digest, source in fresh.items()}

    reports = []
    for file in files:
        name = uploads.shown(project, file)
        if (digest := digests.get(file, "")) in stored:
            status = "loaded" if digest in fresh and fresh[digest].file == file else "already loaded"
            reports.append((FileReport(str(file), name, status, **vars(stored[digest])), digest))
        else:
            reports.append((unusable(file, name, sources.get(digest)), digest))
    if reports and not any(report.formats for report, _ in reports):
        worst_first = sorted((report for report, _ in reports), key=lambda report: report.status != "failed")
        raise _nothing_to_load(worst_first[:20])
    option = "map" if options.columns else "layout" if options.layout else None
    if option and len(sources) == len(set(digests.values())) and not any(s.mapped for s in sources.values()):
        headers = [(s.file, s.layout.header.cells) for s in sources.values() if s.layout][:3]
        tables = (f" {uploads.shown(project, file)} has {', '.join(cells)}." for file, cells in headers)
        raise FlocklensError(
            "No table has all of the columns that ", Option(option), " names, so nothing was loaded.", *tables
        )
    return reports, fresh


def _record_counts(folder: Path) -> dict[str, int]:
    def count(table: str, key: str | None, only: Any = None) -> int:
        if not (parts := sorted(folder.glob(f"{table}-*"))):
            return 0
        rows = ds.dataset(parts)
        return pc.count_distinct(rows.to_table([key], only)[key]).as_py() if key else rows.count_rows()

    return {
        "collected posts": count("posts", "id", pc.field("collected")),
        "profiles": count("profiles", "id", pc.field("has_profile")),
        "follows": count("follows", None),
        "edges": count("edges", None),
        "accounts with features": count("features", "account"),
        "labels": count("labels", None),
    }


def unusable(file: Input, name: str, source: Source | None) -> FileReport:
    """The report on a file that gave no records. Without a `source`, the file was not even opened."""
    if not source:
        status = "failed" if file.kind == "damaged" or file.named else "passed over"
        return FileReport(str(file), name, status, Message((file.detail or "it is not a data file",)))
    outcome = source.outcome
    if damaged := [(line, reason) for line, reason in outcome.rejects if reason != UNKNOWN]:
        line, first = damaged[0]
        many = f"{outcome.rejected:,} rejected, the first at " if outcome.rejected > 1 else ""
        reason = first.after(f"{many}line {line}: ")
    elif outcome.passed_over:
        reason = Message((f"it holds {' and '.join(outcome.passed_over)}, and no posts or accounts",))
    else:
        reason = source.unrecognised or Message(
            (recognising.UNKNOWN_JSON if outcome.rejects else "it holds no records",)
        )
    status = "failed" if file.named or damaged else "passed over"
    return FileReport(str(file), name, status, reason, passed_over=dict(outcome.passed_over), rejected=outcome.rejected)


def _import_bundled_labels(project: Project, digest: str) -> None:
    """Import the labels that came with a data set, once."""
    parts = sorted(store.folder(project, digest).glob("labels-*"))
    source = f"records/{digest}"
    if not parts or source in labels.sources(project):
        return
    by_task = defaultdict(list)
    for row in (row for part in parts for row in pq.read_table(part).to_pylist()):
        by_task[row["task"]].append(Annotation(row["account"], row["annotator"], row["label"], None, row["split"]))
    for task, annotations in by_task.items():
        labels.annotate(project, task, annotations, source)
