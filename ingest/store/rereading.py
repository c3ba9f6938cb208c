"""Replaces the records that an earlier release made of a file with those of today's readers."""

from collections.abc import Container
from pathlib import Path
from sqlite3 import Connection

from cypher import labels
from cypher.project import Project, state
from ingest import store
from ingest.files.input_file import Input
from ingest.options import Options
from ingest.parse.summary import READER
from ingest.store import merge

# A post is known again by its id or, where that has changed too, by its words. An account that is in no record now
# has become the one that wrote all of its posts; one that was several strangers has become none of them.
_RENAMED = """
    WITH old AS (
        SELECT p.id, text, coalesce(h.id, author) AS author FROM old_posts p LEFT JOIN old_holders h ON handle = author
    ), new AS (
        SELECT p.id, text, coalesce(h.id, author) AS author FROM new_posts p LEFT JOIN all_holders h ON handle = author
    ), said_once AS (
        SELECT text, min(author) AS author FROM new WHERE text <> '' GROUP BY text HAVING min(author) = max(author)
    ), pairs AS (
        SELECT old.author AS was, new.author AS now FROM old JOIN new USING (id)
        UNION SELECT old.author, said_once.author FROM old JOIN said_once USING (text) ANTI JOIN new USING (id)
    )
    SELECT was, min(now) FROM pairs
    WHERE was NOT IN (SELECT id FROM all_profiles UNION SELECT author FROM all_posts WHERE author IS NOT NULL)
    GROUP BY was HAVING min(now) = max(now)
"""


def earlier_readings(project: Project, files: list[Input], options: Options) -> list[str]:
    """The digests of the older readings of these files: by content, or with any options at the same, unchanged path."""
    older = {digest for digest, summary in store.summaries(project).items() if summary.reader < READER}
    if not older:
        return []
    same = {digest for reader in range(1, READER) for digest in store.digests(None, files, options, reader).values()}
    changed = {store.name_of(file): file.path.stat().st_mtime for file in files}
    with project.database() as db:
        rows = db.execute("SELECT digest, path, strftime('%s', at) + 1 FROM loads ORDER BY rowid").fetchall()
    return [digest for digest, path, at in rows if digest in older and (digest in same or changed.get(path, at) < at)]


def renamed(project: Project, old: list[str], new: list[Path]) -> dict[str, str]:
    """The accounts in the readings `old` that have another id in the folders of records `new`."""
    with store.engine(project) as (db, _):
        stay = [digest for digest in store.summaries(project) if digest not in old]
        store.attach(db, project, "old", old)
        store.attach(db, project, "new", new)
        store.attach(db, project, "all", [*stay, *new])
        for name in ("old", "all"):
            merge.holders(db, name)
        return dict(db.execute(_RENAMED).fetchall())


def withdraw_labels(db: Connection, digests: Container[str], imports: Container[str] = ()) -> None:
    """Withdraw the labels that came with these files, and the `imports` named as in `ingest history`."""
    for number, task, source in db.execute("SELECT id, task, source FROM label_imports").fetchall():
        if f"labels-{number}" in imports or source.removeprefix("records/") in digests:
            labels.withdraw(db, number)
            labels.note_change(db, task, trains=True)


def retire(db: Connection, removal: state.Removal, moves: dict[str, str]) -> None:
    """Record the old readings' removal, and move labels and audits to the accounts' new ids."""
    state.REMOVAL.put(db, removal)
    withdraw_labels(db, removal.unloaded)
    db.execute("CREATE TEMP TABLE moves (was TEXT PRIMARY KEY, now TEXT)")
    db.executemany("INSERT INTO moves VALUES (?, ?)", moves.items())
    query = "SELECT DISTINCT task FROM label_imports JOIN annotations ON import = id JOIN moves ON was = account"
    for (task,) in db.execute(query).fetchall():
        labels.note_change(db, task, trains=True)
    for table in ("annotations", "audited"):
        db.execute(f"UPDATE OR IGNORE {table} SET account = now FROM moves WHERE was = account")
