"""Lists what was loaded, and unloads it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from cypher.errors import FlocklensError, Remedy
from cypher.labels import voting
from cypher.project import Project, integrity, state
from ingest import store, uploads
from ingest.parse.summary import FileSummary
from ingest.store import rereading
from ingest.store.sync import synchronise

_LIST_LOADS = Remedy(("ingest", "history"), "to list what is loaded")


@dataclass(frozen=True)
class Entry:
    id: str  # the start of a file's digest, or `labels-<number>`
    at: str
    path: str
    holds: str
    name: str  # the path as it is shown: see `uploads.shown`


def entries(project: Project) -> list[Entry]:
    """The loaded files and label imports, oldest first. Labels given in the dashboard are not listed."""
    with project.database() as db:
        found = []
        for digest, at, path, summary in db.execute("SELECT digest, at, path, summary FROM loads ORDER BY rowid"):
            holds = ", ".join(f"{name}: {count:,}" for name, count in json.loads(summary)["formats"].items())
            found.append(Entry(digest[:8], at, path, holds, uploads.shown(project, path)))
        query = """SELECT id, at, source, task, count(*) FROM label_imports JOIN annotations ON import = id
                   WHERE withdrawn_at IS NULL AND source != ? AND source NOT LIKE 'records/%' GROUP BY id"""
        for number, at, source, task, count in db.execute(query, (voting.SOURCE,)):
            holds = f"labels for {task}: {count:,}"
            found.append(Entry(f"labels-{number}", at, source, holds, uploads.shown(project, source)))
    return sorted(found, key=lambda entry: entry.at)


@dataclass(frozen=True)
class Reading:
    summary: FileSummary
    rejected_records: Path | None  # to mend and load


def readings(project: Project) -> dict[str, Reading]:
    """How each file was read, by its entry's id."""
    return {
        digest[:8]: Reading(each, store.folder(project, digest) / each.rejects_file if each.rejects_file else None)
        for digest, each in store.summaries(project).items()
    }


def choose(project: Project, names: Iterable[str]) -> list[Entry]:
    """The entries for `names`. Each name is an id, or the path of a file or folder that was loaded."""
    known, chosen = entries(project), []
    for name in names:
        place = str(Path(name).resolve())
        found = [entry for entry in known if entry.id == name]
        # A folder stands for the files that were loaded from it. An import of labels goes only if it is named itself.
        inside = [e for e in known if uploads.holds(Path(place), e.path)]
        found = found or [e for e in known if e.path == place or (e in inside and not e.id.startswith("labels-"))]
        if not found:
            raise FlocklensError(f"Nothing that is loaded has the id or path {name}.", remedy=_LIST_LOADS)
        chosen += found
    return list(dict.fromkeys(chosen))


def damaged_among(project: Project, chosen: list[Entry]) -> set[str]:
    return {digest[:8] for digest in integrity.damaged(project)} & {entry.id for entry in chosen}


def unload(project: Project, chosen: list[Entry]) -> None:
    """Leave the graph as if these had never been loaded. If this is interrupted, the next load finishes it."""
    ids = {entry.id for entry in chosen}
    with project.lock():
        # What a file added to the graph can't be told from damaged records.
        rebuilds = bool(damaged_among(project, chosen))
        if not rebuilds:
            integrity.require_whole(project)
            if project.has_unfinished_load():
                synchronise(project)
        pending = state.REMOVAL.get(project) or state.Removal([], [])
        digests = [digest for digest in store.summaries(project) if digest[:8] in ids]
        uploads.release(project, (entry.path for entry in chosen))  # which a stopped or partly failed load has left
        with project.label_lock(), project.database() as db:
            rereading.withdraw_labels(db, digests, ids)
            if digests:
                state.REMOVAL.put(
                    db, replace(pending, unloaded=pending.unloaded + digests, written=rebuilds, rebuilds=rebuilds)
                )
        synchronise(project)
