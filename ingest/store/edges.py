"""Merges the records of edge lists and of features, in DuckDB. No rule here depends on the order of the records.

A merge named `x` gets the tables `x_ties`, with a row for each `TIED_TO` relationship, and `x_listed`, with one for
each account that those records name. Follows among the edges are in the view `x_listed_follows`.
"""

from collections.abc import Iterable
from pathlib import Path

import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from cypher.schema import COUNTED, SHARED, Relation

# A list has no column that tells ids from handles, so a word such as `alice` may be either.
MAY_BE_HANDLE = r"regexp_full_match({0}, '([a-z]\w*:)?\d*[A-Za-z_][\w.-]*')"
AS_HANDLE = r"regexp_replace(lower({0}), '^([a-z]\w*:)?', '\1@')"
NAMED = "SELECT unnest([account, target]) AS name FROM {0}_edges UNION SELECT account FROM {0}_features"


def _names(relations: tuple[Relation, ...]) -> str:
    return ", ".join(f"'{relation.name}'" for relation in relations)


def relations_in(folders: Iterable[Path]) -> list[str]:
    """The relations of the edges in these folders of records."""
    parts = (part for folder in folders for part in folder.glob("edges-*"))
    columns = (pq.read_table(part, columns=["relation"], read_dictionary=["relation"])["relation"] for part in parts)
    return sorted({name for column in columns for name in column.unique().to_pylist()})


def resolve(db: DuckDBPyConnection, x: str) -> None:
    """The table `<x>_meant`: the account that each name stands for, where that is not itself. It needs `<x>_holders`.

    A word is a handle if the profiles and posts know it as one, and not as an id.
    """
    db.execute(f"""
        CREATE TABLE {x}_meant AS SELECT handle AS name, id FROM {x}_holders;
        CREATE OR REPLACE TABLE words AS
        SELECT name, {AS_HANDLE.format("name")} AS handle FROM ({NAMED.format(x)}) WHERE {MAY_BE_HANDLE.format("name")}
    """)
    if db.execute("FROM words LIMIT 1").fetchall():
        db.execute(f"""
            INSERT INTO {x}_meant
            WITH known AS MATERIALIZED (
                SELECT id FROM {x}_profiles UNION SELECT author FROM {x}_posts
                UNION SELECT unnest(mentions) FROM {x}_posts UNION SELECT handle FROM {x}_holders
            )
            SELECT name, coalesce(holder.id, handle) FROM words LEFT JOIN {x}_holders holder USING (handle)
            WHERE EXISTS (FROM known WHERE known.id = words.handle) AND NOT EXISTS (FROM known WHERE known.id = name)
        """)


def meant(x: str, rows: str, *columns: str) -> str:
    """`rows` with the account that each name in `columns` stands for."""
    for column in columns:
        rows = f"""(SELECT r.* REPLACE (coalesce(m.id, r.{column}) AS {column})
                    FROM {rows} r LEFT JOIN {x}_meant m ON m.name = r.{column})"""
    return rows


def merge(db: DuckDBPyConnection, x: str) -> None:
    resolve(db, x)
    db.execute(f"""
        CREATE TABLE {x}_given AS FROM {meant(x, f"{x}_edges", "account", "target")};
        CREATE VIEW {x}_listed_follows AS
        SELECT account AS follower, target AS followee FROM {x}_given WHERE relation = 'friend'
        UNION ALL SELECT target, account FROM {x}_given WHERE relation = 'follower';

        CREATE TABLE {x}_ties AS
        -- Added in one order, so that every merge gives the same last digit.
        SELECT account AS source, target, relation, list_sum(list_sort(list(weight))) AS weight FROM {x}_given
        WHERE account <> target AND relation NOT IN ('friend', 'follower', {_names(SHARED)}) GROUP BY ALL
        -- These have no direction, and a list may give each pair once or both ways.
        UNION ALL SELECT least(account, target), greatest(account, target), relation, max(weight) FROM {x}_given
        WHERE account <> target AND relation IN ({_names(SHARED)}) GROUP BY ALL;

        -- To be retweeted or mentioned does not make an account a collected one, in a list as in a post.
        CREATE TABLE {x}_listed AS
        SELECT id, bool_or(has_edges) AS has_edges, bool_or(has_features) AS has_features, min(tensor_row) AS tensor_row
        FROM (
            SELECT DISTINCT account AS id, true AS has_edges FROM {x}_given
            UNION ALL BY NAME
            SELECT DISTINCT target AS id, nullif(relation NOT IN ({_names(COUNTED)}), false) AS has_edges FROM {x}_given
            UNION ALL BY NAME
            SELECT account AS id, true AS has_features, tensor_row
            FROM {meant(x, f"(SELECT account, tensor_row FROM {x}_features)", "account")}
        ) GROUP BY id
    """)
