"""Records an erasure in one transaction. If the command then stops, the next load or refresh finishes it."""

from collections import defaultdict
from pathlib import Path
from sqlite3 import Connection

from cypher import labels
from cypher.graph import Graph, Row, external_uri
from cypher.project import Project, hashes, integrity, state
from cypher.project.files import remove
from cypher.project.hashes import Hashes
from cypher.results import clearing, ledger, numbering
from ingest import store
from ingest.undo import forgotten, own_writes, purge, tables
from ingest.undo.gone import Gone

_ANNOTATIONS = """FROM annotations WHERE is_gone(account)
                  OR account IN (SELECT handle FROM aliases WHERE is_gone(aliases.account))"""


def count_labels(project: Project, gone: Gone) -> int:
    with project.database() as db:
        db.create_function("is_gone", 1, gone.hashes.__contains__)
        return int(db.execute(f"SELECT count(*) {_ANNOTATIONS}").fetchone()[0])


def commit(project: Project, wanted: Hashes) -> Path | None:
    """Needs the project's lock, and no unfinished load. Returns where the user's additions to the graph went."""
    integrity.require_whole(project)
    folders = [store.folder(project, digest) for digest in store.in_graph(project)]
    for left in {*project.path.glob("records/" + "[0-9a-f]" * 32 + "*")} - {*folders}:  # by killed commands
        remove(left)
    with forgotten.records(project, folders) as records:
        gone = forgotten.find(records, hashes.read(project) | wanted)  # with whatever was loaded since the plan
    suspect = {
        folder.name
        for folder in folders
        if forgotten.clean(folder, gone, folder.with_suffix(".new"), folder.with_suffix(".changed"))[1]
    }
    carried, saved, models, rebuilds = {}, None, purge.holders(project, gone), not external_uri()
    if rebuilds:
        with Graph(project) as graph:
            carried, saved = _memberships(graph, gone), own_writes.save(graph, gone.is_named_in)
    with project.label_lock(), project.database() as db:
        _erase_rows(db, gone, suspect)
        clearing.before_forgetting(db, lambda folder: (project.path / folder) in models, gone.is_named_in)
        state.revise(state.ERASURE, db)
        state.ERASURE_DUE.put(db, False)
        state.CARRIED.put(db, carried)
        names = [folder.name for folder in folders]
        state.REMOVAL.put(db, state.Removal([], names, written=rebuilds, rebuilds=rebuilds, erases=True))
    return saved


def _memberships(graph: Graph, gone: Gone) -> dict[str, Row]:
    """The other accounts' clusters and rings, so that those keep their ids."""
    found: dict[str, Row] = defaultdict(dict)
    for key in (key for kind in ledger.kinds() if kind.KEEPS_IDS for key in kind.PROPERTIES):
        for account, value in graph.user_property(key).items():
            found[account][key] = value
    return {account: values for account, values in found.items() if account not in gone.hashes}


def _erase_rows(db: Connection, gone: Gone, suspect: set[str]) -> None:
    hashes.add(db, gone.hashes)
    db.create_function("is_gone", 1, gone.hashes.__contains__)
    query = f"SELECT DISTINCT task FROM label_imports WHERE id IN (SELECT import {_ANNOTATIONS})"
    for (task,) in db.execute(query).fetchall():
        labels.note_change(db, task, trains=True)
    db.execute(f"DELETE {_ANNOTATIONS}")
    db.execute("DELETE FROM aliases WHERE is_gone(account)")
    # An audit keeps the place in its order, which then counts as skipped.
    db.execute("UPDATE audited SET account = 'forgotten:' || position WHERE is_gone(account)")
    for (group,) in db.execute('SELECT DISTINCT "group" FROM annotations WHERE "group" IS NOT NULL').fetchall():
        if (name := gone.hashes.group_name(group)) != group:
            db.execute('UPDATE annotations SET "group" = ? WHERE "group" = ?', (name, group))
    numbering.erase(db, gone.accounts)
    db.create_function("redacted", 1, gone.redacted)
    db.execute("UPDATE label_imports SET source = redacted(source)")
    for digest, summary in store.summaries(db).items():
        summary.rejects = [each for each in summary.rejects if not gone.is_named_in(str(each["reason"]))]
        for each in summary.rejects:
            each["file"] = gone.redacted(each["file"])
            each["reason"] = tables.unquoted_message(each["reason"]) if digest in suspect else each["reason"]
        summary.rejects_file = summary.rejects_file and gone.redacted(summary.rejects_file)
        query = "UPDATE loads SET path = redacted(path), summary = ? WHERE digest = ?"
        db.execute(query, (summary.stored(), digest))
