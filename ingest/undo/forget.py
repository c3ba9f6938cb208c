"""Erases accounts on request, from every file in the project."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection

from cypher import labels
from cypher.errors import FlocklensError
from cypher.graph import Graph, Row, external_uri
from cypher.project import Copy, Project, integrity, others_in, state
from cypher.project.files import remove
from cypher.results import cluster_names, ledger, numbering
from ingest import store
from ingest.store import matching, upgrade
from ingest.store.sync import synchronise
from ingest.undo import forgotten, own_writes, purge, requests
from ingest.undo.forgotten import Gone, hashed

_ANNOTATIONS = """FROM annotations WHERE account IN (SELECT id FROM temp.gone)
                  OR account IN (SELECT handle FROM aliases WHERE account IN (SELECT id FROM temp.gone))"""


@dataclass(frozen=True)
class Plan:
    gone: Gone
    named: list[str]  # ids, and handles that have no id
    not_loaded: list[str]  # these too are kept out of later loads
    labels: int
    removed: list[Path]  # the models, reports and exports in the project that go too
    rebuilds: bool  # the graph, whose files would keep the deleted bytes


def plan(project: Project, given: Iterable[str]) -> Plan:
    """What would go. Each of `given` is an id, a handle, or a file: of those, or of Twitter's events."""
    accounts, posts = requests.read(given)
    upgrade.records(project)
    integrity.require_whole(project)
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
        (annotations,) = db.execute(f"SELECT count(*) {_ANNOTATIONS}").fetchone()
    return Plan(gone, named, not_loaded, annotations, list(purge.holders(project, gone)), not external_uri())


def _list(db: Connection, gone: Gone) -> None:
    db.execute("CREATE TEMP TABLE gone (id TEXT PRIMARY KEY)")
    db.executemany("INSERT INTO temp.gone VALUES (?)", ((id,) for id in gone.accounts))


@dataclass(frozen=True)
class Erased:
    may_still_hold_them: list[Copy]  # outside the project, or not Flocklens's to delete
    own_writes: Path | None  # where the user's additions to the graph went


def forget(project: Project, chosen: Plan) -> Erased:
    """One transaction commits to it. From then on, the next load or refresh finishes what a kill left undone."""
    with project.lock():
        if project.has_unfinished_load():
            synchronise(project, quiet=True)
        integrity.require_whole(project)
        folders = [store.folder(project, digest) for digest in store.in_graph(project)]
        for left in {*project.path.glob("records/" + "[0-9a-f]" * 32 + "*")} - {*folders}:  # by killed commands
            remove(left)
        found = forgotten.find(project, chosen.gone.hashes, folders)  # with whatever was loaded since the plan
        gone = Gone(found.accounts | chosen.gone.accounts, found.posts | chosen.gone.posts, found.hashes)
        suspect = {
            folder.name
            for folder in folders
            if forgotten.clean(folder, gone, folder.with_suffix(".new"), folder.with_suffix(".changed"))[1]
        }
        carried, saved, models = {}, None, purge.holders(project, gone)
        if chosen.rebuilds:
            with Graph(project) as graph:
                carried, saved = _memberships(graph, gone), own_writes.save(graph, gone.is_named_in)
        with project.label_lock(), project.database() as db:
            _erase_rows(db, gone, suspect)
            ledger.void(db, lambda folder: (project.path / folder) in models)
            state.revise(state.ERASURE, db)
            state.CARRIED.put(db, carried)
            names = [folder.name for folder in folders]
            state.REMOVAL.put(
                db, state.Removal([], names, written=chosen.rebuilds, rebuilds=chosen.rebuilds, erases=True)
            )
        synchronise(project, quiet=True)
    return Erased(out_of_reach(project), saved)


def out_of_reach(project: Project) -> list[Copy]:
    kept = [copy for copy in project.copies() if not Path(copy.path).is_relative_to(project.path)]
    return kept + [Copy("your own file", str(path)) for path in others_in(project.path)]


def _memberships(graph: Graph, gone: Gone) -> dict[str, Row]:
    """The other accounts' clusters and rings, so that those keep their ids."""
    found: dict[str, Row] = defaultdict(dict)
    for key in ("cluster", "map_x", "map_y", "ring"):
        for account, value in graph.user_property(key).items():
            found[account][key] = value
    return {account: values for account, values in found.items() if account not in gone.accounts}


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
    for (group,) in db.execute('SELECT DISTINCT "group" FROM annotations WHERE "group" IS NOT NULL').fetchall():
        if group in gone.accounts or f"@{group.lower()}" in gone.accounts:  # the others stay one group
            db.execute('UPDATE annotations SET "group" = ? WHERE "group" = ?', (hashed(group)[:16], group))
    cluster_names.erase(db, gone.is_named_in)
    numbering.erase(db, gone.accounts)
    db.create_function("redacted", 1, gone.redacted)
    db.execute("UPDATE label_imports SET source = redacted(source)")
    for digest, summary in store.summaries(db).items():
        summary.rejects = [each for each in summary.rejects if not gone.is_named_in(each["reason"])]
        for each in summary.rejects:
            each["file"] = gone.redacted(each["file"])
            each["reason"] = forgotten.unquoted(each["reason"]) if digest in suspect else each["reason"]
        summary.rejects_file = summary.rejects_file and gone.redacted(summary.rejects_file)
        query = "UPDATE loads SET path = redacted(path), summary = ? WHERE digest = ?"
        db.execute(query, (json.dumps(vars(summary)), digest))
