"""Writes the difference between two merges over Bolt. Every write can be repeated, so an interrupted run can be too."""

from collections.abc import Iterator
from typing import Any

from duckdb import DuckDBPyConnection

from cypher.graph import Graph, in_parallel
from cypher.graph.statements import statement
from cypher.output.progress import step
from cypher.schema import NODE_KEYS, RELATIONSHIPS

ROWS_PER_WRITE = 10_000
Write = tuple[str, list[Any]]  # a query and its rows


def write_changes(db: DuckDBPyConnection, graph: Graph) -> None:
    """Turn the merge `old` into `new`: nodes come before their relationships, and go after them."""

    def send(writes: list[Write]) -> None:
        for query, rows in writes:
            graph.write(query, rows=rows)
            advance(len(rows))

    def tweets_then_their_relationships() -> Iterator[list[Write]]:
        done = ""
        for write in _nodes(db, "Tweet"):
            send([write])
            last = write[1][-1]["id"]
            yield list(_connections(db, done, last))
            done = last
        yield from ([write] for write in _connections(db, done, None))

    with step("Writing to Neo4j", _find_changes(db)) as advance:
        for label in NODE_KEYS.keys() - {"Tweet"}:
            list(in_parallel(send, ([write] for write in _nodes(db, label))))
        # Two writers of relationships would deadlock on hubs. So one thread writes them, a batch behind the tweets.
        list(in_parallel(send, tweets_then_their_relationships(), workers=1))
        for batch in _batches(db, "FROM put_ties"):
            send([(statement("load/edges"), batch)])
        for write in _removals(db):
            send([write])


def _find_changes(db: DuckDBPyConnection) -> int:
    """Make a table of each kind of change, and count their rows."""
    tables = {}
    for label, key in NODE_KEYS.items():
        tables[f"put_{label}"] = f"FROM (FROM new_{label} EXCEPT FROM old_{label}) ORDER BY {key}"
        tables[f"drop_{label}"] = f"SELECT {key} FROM old_{label} EXCEPT SELECT {key} FROM new_{label}"
    # An account that has lost its last record stays if something out of scope refers to it, but without its profile.
    tables["put_User"] = """(FROM new_User EXCEPT FROM old_User) UNION ALL BY NAME
        SELECT id, false AS has_profile, name_in(id) AS screen_name, screen_name AS handle, platform_of(id) AS platform
        FROM (SELECT id FROM old_User EXCEPT SELECT id FROM new_User)"""
    # The old and new links come from every copy of the tweets. One that no tweet here keeps is dropped if unused.
    tables["put_Url"] = "FROM new_Url ORDER BY id"
    tables["drop_Url"] = "SELECT id FROM (FROM old_Url UNION FROM new_Url) EXCEPT SELECT target FROM new_rel_LINKS_TO"
    for name, labels in RELATIONSHIPS.items():
        tweets = [end for end, label in zip(("source", "target"), labels, strict=True) if label == "Tweet"]
        needs = f"greatest({', '.join(tweets)})" if tweets else "NULL::TEXT"
        added = f"FROM new_rel_{name} EXCEPT FROM old_rel_{name}"
        tables[f"connect_{name}"] = f"SELECT *, {needs} AS last_tweet FROM ({added}) ORDER BY last_tweet, source"
        tables[f"disconnect_{name}"] = f"FROM old_rel_{name} EXCEPT FROM new_rel_{name}"
    tables["put_ties"] = """SELECT source, target, relation, new.weight
        FROM new_ties new FULL JOIN old_ties old USING (source, target, relation)
        WHERE new.weight IS DISTINCT FROM old.weight ORDER BY ALL"""
    return sum(db.execute(f"CREATE TABLE {table} AS {rows}").fetchall()[0][0] for table, rows in tables.items())


def _batches(db: DuckDBPyConnection, rows: str, parameters: list[Any] | None = None) -> Iterator[list[Any]]:
    with db.cursor() as cursor:
        cursor.execute(rows, parameters)
        while batch := cursor.fetchmany(ROWS_PER_WRITE):
            yield batch


def _nodes(db: DuckDBPyConnection, label: str) -> Iterator[Write]:
    name = f"load/{label.lower()}s" if label in ("User", "Tweet") else "load/entities"
    query, columns = statement(name, Hashtag=label, tag=NODE_KEYS[label]), db.table(f"put_{label}").columns
    for batch in _batches(db, f"FROM put_{label}"):
        yield query, [dict(zip(columns, row, strict=True)) for row in batch]


def _for_type(query: str, name: str) -> str:
    source, target = RELATIONSHIPS[name]
    return statement(query, TAGGED=name, Tweet=source, Hashtag=target, tag=NODE_KEYS[target])


def _connections(db: DuckDBPyConnection, after: str, upto: str | None) -> Iterator[Write]:
    """The new relationships whose last tweet's id is in this range. Without `upto`, all that remain."""
    wanted = "last_tweet > ? AND last_tweet <= ?" if upto else "last_tweet IS NULL OR last_tweet > ?"
    for name in RELATIONSHIPS:
        rows = f"SELECT source, target FROM connect_{name} WHERE {wanted}"
        for batch in _batches(db, rows, [after, upto] if upto else [after]):
            yield _for_type("load/connect", name), batch


def _removals(db: DuckDBPyConnection) -> Iterator[Write]:
    for name in RELATIONSHIPS:
        for batch in _batches(db, f"FROM disconnect_{name}"):
            yield _for_type("load/disconnect", name), batch
    for label, key in NODE_KEYS.items():
        for batch in _batches(db, f"FROM drop_{label}"):
            yield statement("load/drop_unused", Hashtag=label, tag=key), batch
