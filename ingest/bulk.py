"""Writes a whole merge as the CSV files of Neo4j's bulk importer."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from cypher.schema import NODE_KEYS, RELATIONSHIPS

_TYPES = {"VARCHAR": "string", "BIGINT": "long", "BOOLEAN": "boolean"}


def write_tables(db: DuckDBPyConnection, folder: Path) -> list[str]:
    """Write the merge `new` into `folder`, and return the importer's arguments for it.

    Nodes are numbered from 0 across the files, in file order, which spares the importer its own map of ids.
    """
    arguments, first = [], 0
    for label, key in NODE_KEYS.items():
        columns = [f'rowid + {first} AS ":ID"']
        for name, kind, *_ in db.execute(f"DESCRIBE new_{label}").fetchall():
            if name.endswith("_at"):
                columns.append(f"strftime(epoch_ms({name}), '%Y-%m-%dT%H:%M:%S.%gZ') AS \"{name}:datetime\"")
            else:
                columns.append(f'{name} AS "{name}:{_TYPES[kind]}"')
        db.execute(f"CREATE VIEW numbered_{label} AS SELECT {key} AS key, rowid + {first} AS number FROM new_{label}")
        first += _copy(db, f"SELECT {', '.join(columns)} FROM new_{label}", folder / f"{label}.csv")
        arguments.append(f"--nodes={label}={label}.csv")
    for name, (source, target) in RELATIONSHIPS.items():
        rows = f"""SELECT a.number AS ":START_ID", b.number AS ":END_ID" FROM new_rel_{name}
                   JOIN numbered_{source} a ON a.key = source JOIN numbered_{target} b ON b.key = target"""
        _copy(db, rows, folder / f"{name}.csv")
        arguments.append(f"--relationships={name}={name}.csv")
    return arguments


def _copy(db: DuckDBPyConnection, rows: str, path: Path) -> int:
    return db.execute(f"COPY ({rows}) TO ? (FORMAT csv, HEADER true)", [str(path)]).fetchall()[0][0]
