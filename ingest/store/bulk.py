"""Writes a whole merge as the CSV files of Neo4j's bulk importer."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from cypher.output.progress import Advance, no_progress, share_of
from cypher.schema import NODE_KEYS, RELATIONSHIPS, TIED_TO

_TYPES = {"VARCHAR": "string", "BIGINT": "long", "BOOLEAN": "boolean"}
_BY_AUTHOR = """SELECT id AS node, min(posted.source) AS place
                FROM new_Tweet LEFT JOIN new_rel_POSTED posted ON target = id GROUP BY id"""


def write_tables(db: DuckDBPyConnection, folder: Path, advance: Advance = no_progress) -> list[str]:
    """Write the merge `new` into `folder`, and return the importer's arguments for it. Progress totals 1.

    Nodes are numbered from 0 across the files, in file order, which spares the importer its own map of ids. Accounts
    are in the order of their ids, in which later steps read them, and an account's tweets lie together with their
    relationships. Those steps then read the store from front to back, which counts once it outgrows the page cache.
    """
    arguments, first = [], 0
    tables = [*NODE_KEYS, *(f"rel_{name}" for name in RELATIONSHIPS), "ties"]
    advance = share_of(advance, 1, sum(len(db.table(f"new_{table}")) for table in tables))
    for label, key in NODE_KEYS.items():
        keys = _BY_AUTHOR if label == "Tweet" else f"SELECT {key} AS node, 0 AS place FROM new_{label}"
        db.execute(f"""CREATE TABLE numbered_{label} AS
                       SELECT node, row_number() OVER (ORDER BY place, node) + {first - 1} AS number FROM ({keys})""")
        columns = ['number AS ":ID"']
        for name, kind, *_ in db.execute(f"DESCRIBE new_{label}").fetchall():
            if name.endswith("_at"):
                columns.append(f"strftime(epoch_ms({name}), '%Y-%m-%dT%H:%M:%S.%gZ') AS \"{name}:datetime\"")
            else:
                columns.append(f'{name} AS "{name}:{_TYPES[kind]}"')
        rows = f"SELECT {', '.join(columns)} FROM new_{label} JOIN numbered_{label} ON node = {key} ORDER BY number"
        first += _copy(db, rows, folder / f"{label}.csv", advance)
        arguments.append(f"--nodes={label}={label}.csv")
    for name, (source, target) in (RELATIONSHIPS | {TIED_TO: ("User", "User")}).items():
        given = ', relation, weight AS "weight:double" FROM new_ties' if name == TIED_TO else f"FROM new_rel_{name}"
        rows = f"""SELECT a.number AS ":START_ID", b.number AS ":END_ID" {given}
                   JOIN numbered_{source} a ON a.node = source JOIN numbered_{target} b ON b.node = target
                   ORDER BY ALL"""
        _copy(db, rows, folder / f"{name}.csv", advance)
        arguments.append(f"--relationships={name}={name}.csv")
    return arguments


def _copy(db: DuckDBPyConnection, rows: str, path: Path, advance: Advance) -> int:
    count = db.execute(f"COPY ({rows}) TO ? (FORMAT csv, HEADER true)", [str(path)]).fetchall()[0][0]
    advance(count)
    return count
