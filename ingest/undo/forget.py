"""Erases accounts on request, from everything that the project can rebuild without them."""

import json
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import pyarrow.parquet as pq

from cypher import labels
from cypher.errors import FlocklensError
from cypher.project import Copy, Project, state
from cypher.project.files import writing
from cypher.results.groups import Clusters, Rings
from cypher.results.records import Summary
from ingest import files, store
from ingest.fields import values
from ingest.files import inputs
from ingest.parse import chunks
from ingest.records import MALFORMED, BadRecord, reason
from ingest.store import matching
from ingest.store.sync import synchronise
from ingest.undo import forgotten
from ingest.undo.forgotten import Gone, hashed

_ANNOTATIONS = """FROM annotations WHERE account IN (SELECT id FROM temp.gone)
                  OR account IN (SELECT handle FROM aliases WHERE account IN (SELECT id FROM temp.gone))"""


@dataclass(frozen=True)
class Plan:
    gone: Gone
    named: list[str]  # ids, and handles that have no id
    not_loaded: list[str]  # these too are kept out of later loads
    labels: int


def plan(project: Project, given: Iterable[str]) -> Plan:
    """What would go. Each of `given` is an id, a handle, or a file: of those, or of Twitter's compliance events."""
    accounts, posts = _named(given)
    handles = [name for name in accounts if name.startswith("@")]
    holders = matching.all_holders(project, handles)
    if shared := {handle: ids for handle, ids in holders.items() if len(ids) > 1}:
        handle, ids = shared.popitem()
        raise FlocklensError(f"Several accounts have held {handle}. Give an id: {', '.join(sorted(ids))}.")
    named = list(dict.fromkeys(holders.get(name, [name])[0] for name in accounts))
    names = [*named, *(f"holder of {name}" for name in named if name.startswith("@")), *(f"post {id}" for id in posts)]
    gone = forgotten.find(
        project, set(map(hashed, names)), [store.folder(project, each) for each in store.summaries(project)]
    )
    not_loaded = [name for name in named if name not in gone.accounts and name not in gone.posts]
    gone.accounts.update(named)
    with project.database() as db:
        _list(db, gone)
        return Plan(gone, named, not_loaded, db.execute(f"SELECT count(*) {_ANNOTATIONS}").fetchone()[0])


def _named(given: Iterable[str]) -> tuple[list[str], list[str]]:
    """Accounts, and posts. An id in a compliance file may be either, since its events look the same for both."""
    accounts, posts = [], []
    for name in given:
        is_file = len(name) < 250 and Path(name).is_file()
        if not is_file and (
            "/" in name.replace("at://", "") or name.endswith((".json", ".jsonl", ".txt", ".csv", ".gz"))
        ):
            raise FlocklensError(f"{name} does not exist.")
        try:
            for line in filter(None, map(str.strip, _lines(name) if is_file else [name])):
                if not line.startswith("{"):
                    accounts += [values.id_or_handle(line, "an account")] if line not in ("id", "user_id") else []
                elif (event := chunks.decode(line))["action"] == "delete" and event.get("reason") != "scrub_geo":
                    accounts.append(values.identifier(event["id"], "id"))
                    posts.append(accounts[-1])
        except MALFORMED as error:
            why = reason(error) if isinstance(error, BadRecord) else "it is no compliance file"
            raise FlocklensError(f"Nothing was erased. In {name}: {why}.") from error
    if not accounts:
        raise FlocklensError("No account to erase is named.")
    return accounts, posts


def _lines(path: str) -> list[str]:
    with files.open_text(inputs.expand([path])[0]) as (text, _):
        return list(files.lines(files.blocks(text)))


def _list(db: Connection, gone: Gone) -> None:
    db.execute("CREATE TEMP TABLE gone (id TEXT PRIMARY KEY)")
    db.executemany("INSERT INTO temp.gone VALUES (?)", ((id,) for id in gone.accounts))


def forget(project: Project, chosen: Plan) -> list[Copy]:
    """Returns the copies that may still hold them. If this is interrupted, run it again."""
    with project.lock():
        if project.has_unfinished_load():
            synchronise(project)
        folders = [store.folder(project, digest) for digest in store.in_graph(project)]
        found = forgotten.find(project, chosen.gone.hashes, folders)  # with whatever was loaded since the plan
        gone = Gone(found.accounts | chosen.gone.accounts, found.posts | chosen.gone.posts, found.hashes)
        suspect = set()
        for folder in folders:
            _, in_rejects = forgotten.clean(folder, gone, folder.with_suffix(".new"), folder.with_suffix(".changed"))
            if in_rejects:
                suspect.add(folder.name)
        for name in ("cache", "jobs"):
            shutil.rmtree(project.path / name, ignore_errors=True)
        for path in project.path.glob("results/*.parquet"):
            table = pq.read_table(path).to_pandas()
            with writing(path) as staged:
                table[~table.isin(gone.accounts | gone.posts).any(axis=1)].to_parquet(staged, index=False)
        with project.label_lock(), project.database() as db:
            _erase_rows(db, gone, suspect)
            state.REMOVAL.put(db, state.Removal([], [folder.name for folder in folders]))
        synchronise(project)
        with project.database() as db:
            db.execute("VACUUM")  # or the file would keep what was deleted
    return project.copies()


def _erase_rows(db: Connection, gone: Gone, suspect: set[str]) -> None:
    _list(db, gone)
    db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", ((each,) for each in gone.hashes))
    query = f"SELECT DISTINCT task FROM label_imports WHERE id IN (SELECT import {_ANNOTATIONS})"
    for (task,) in db.execute(query).fetchall():
        labels.note_change(db, task, trains=True)
    db.execute(f"DELETE {_ANNOTATIONS}")
    db.execute("DELETE FROM aliases WHERE account IN (SELECT id FROM temp.gone)")
    # An audit keeps the place in its order, which then counts as skipped.
    db.execute("UPDATE audited SET account = 'forgotten:' || position WHERE account IN (SELECT id FROM temp.gone)")
    for entry in (state.RESULTS[Clusters], state.RESULTS[Rings]):
        entry.put(db, _without(entry.get(db), gone.accounts | gone.posts))
    state.RESULTS[Summary].put(db, None)
    for digest, text in db.execute("SELECT digest, summary FROM loads").fetchall():
        summary = json.loads(text)
        summary["rejects"] = [each for each in summary["rejects"] if not gone.is_named_in(each["reason"])]
        for each in summary["rejects"] if digest in suspect else ():
            each["reason"] = forgotten.unquoted(each["reason"])
        db.execute("UPDATE loads SET summary = ? WHERE digest = ?", (json.dumps(summary), digest))


def _without(value: Any, ids: set[str]) -> Any:
    """A result without the items of its lists that are one of `ids`, or have one as their `id`."""
    if isinstance(value, list):
        return [
            _without(item, ids) for item in value if str(item.get("id") if isinstance(item, dict) else item) not in ids
        ]
    return {key: _without(item, ids) for key, item in value.items()} if isinstance(value, dict) else value
