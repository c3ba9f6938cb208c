"""Loads files into a project: read them, keep their records, and bring the graph into line."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from cypher import labels
from cypher.errors import FlocklensError
from cypher.project import Project
from ingest import store
from ingest.parsing import UNKNOWN
from ingest.reading import Source, read_files
from ingest.sync import synchronise

REJECTS_SHOWN = 100  # for each file; the project keeps them all


@dataclass
class FileReport:
    """`status` is loaded, already loaded, failed, or passed over (a file in a folder that holds other things)."""

    path: str
    status: str
    reason: str | None = None
    formats: dict[str, int] = field(default_factory=dict)  # how many records of each were used
    passed_over: dict[str, int] = field(default_factory=dict)
    rejected: int = 0
    rejects: list[dict[str, Any]] = field(default_factory=list)
    rejects_file: str | None = None


def load(project: Project, paths: Iterable[str | Path], encoding: str | None = None) -> list[FileReport]:
    """Load files and folders. If some file is usable, those that are not are reported; if none is, that is an error."""
    named = [Path(path) for path in paths]
    digests = {path: store.digest(path, encoding) for path in _expand(named, project)}
    with project.scratch() as scratch:
        stored = store.summaries(project)
        fresh = {digest: path for path, digest in reversed(digests.items()) if digest not in stored}
        sources = {digest: Source(fresh[digest], scratch / digest) for digest in digests.values() if digest in fresh}
        read_files(list(sources.values()), encoding)
        stored |= {digest: _summarise(source) for digest, source in sources.items() if source.outcome.formats}

        reports = []
        for path, digest in digests.items():
            if digest in stored:
                report = FileReport(
                    str(path), "loaded" if fresh.get(digest) == path else "already loaded", **stored[digest]
                )
                report.rejects_file = str(store.folder(project, digest) / "rejects.jsonl") if report.rejected else None
            else:
                report = _unusable(sources[digest], path, path in named)
            reports.append(report)
        if not any(report.formats for report in reports):
            raise FlocklensError("\n".join(f"Nothing to load in {r.path}: {r.reason}." for r in reports[:20]))

        with project.lock():
            known = store.summaries(project)  # another command may have loaded some of them meanwhile
            new = [(s.path, s.folder, stored[d]) for d, s in sources.items() if d in stored and d not in known]
            store.add(project, new)
            for digest in (digest for batch in store.waiting(project) for digest in batch):
                _keep_labels(project, digest)
            synchronise(project)
    return reports


def _expand(paths: list[Path], project: Project) -> list[Path]:
    found = []
    for path in paths:
        if path.is_dir():
            inside = [
                file
                for file in sorted(path.rglob("*"))
                if file.is_file()
                and not any(part.startswith(".") for part in file.relative_to(path).parts)
                and not file.resolve().is_relative_to(project.path)
            ]
            if not inside:
                raise FlocklensError(f"The folder {path} holds no files.")
            found += inside
        elif path.is_file():
            found.append(path)
        else:
            raise FlocklensError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    return found


def _summarise(source: Source) -> dict[str, Any]:
    outcome = source.outcome
    rejects = [{"file": str(source.path), "line": line, "reason": reason} for line, reason in outcome.rejects]
    if rejects:
        (source.folder / "rejects.jsonl").write_text("".join(json.dumps(reject) + "\n" for reject in rejects))
    return {
        "formats": dict(outcome.formats),
        "passed_over": dict(outcome.passed_over),
        "rejected": len(rejects),
        "rejects": rejects[:REJECTS_SHOWN],
    }


def _unusable(source: Source, path: Path, asked_for: bool) -> FileReport:
    outcome = source.outcome
    damaged = [(line, reason) for line, reason in outcome.rejects if reason != UNKNOWN]
    if damaged:
        reason = f"{len(outcome.rejects):,} rejected, the first at line {damaged[0][0]}: {damaged[0][1]}"
    elif outcome.passed_over:
        reason = f"it holds {' and '.join(outcome.passed_over)}, and no posts or accounts"
    elif outcome.rejects:
        reason = "its JSON is not API v1.1, API v2, TwiBot-20 or the congresstweets archive"
    else:
        reason = source.unrecognised or "it holds no records"
    status = "failed" if asked_for or damaged else "passed over"
    return FileReport(str(path), status, reason, passed_over=dict(outcome.passed_over), rejected=len(outcome.rejects))


def _keep_labels(project: Project, digest: str) -> None:
    """Import the labels that came with a data set, once."""
    parts = sorted(store.folder(project, digest).glob("labels-*"))
    source = f"records/{digest}"
    if not parts or source in labels.sources(project):
        return
    by_task = defaultdict(list)
    for row in (row for part in parts for row in pq.read_table(part).to_pylist()):
        by_task[row["task"]].append(
            labels.Annotation(row["account"], row["annotator"], row["label"], None, row["split"])
        )
    for task, annotations in by_task.items():
        labels.annotate(project, task, annotations, source)
