"""Matches the accounts that labels and follow lists name with those that are loaded."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypedDict

import pyarrow as pa

from cypher.output.progress import step
from cypher.project import Project, integrity
from ingest import store
from ingest.store import edges, merge

_HOLDERS = """
    FROM new_holders SEMI JOIN names USING (handle)
    -- A table of labels may give another platform's handle bare, where nobody else has held it.
    UNION ALL SELECT '@' || name_in(handle) AS bare, min(id) FROM new_holders WHERE bare IN (FROM names)
    GROUP BY 1 HAVING count(*) = 1 AND min(handle) NOT LIKE '@%'
    UNION ALL SELECT handle, handle[2:] FROM names
    WHERE handle LIKE 'u%' AND handle[2:] IN (SELECT id FROM new_profiles)
      AND handle NOT IN (SELECT id FROM new_profiles)
"""
_KNOWN = "SELECT id FROM new_profiles UNION SELECT author FROM new_posts UNION SELECT handle FROM new_holders"
_FOLLOWING = (
    "SELECT unnest([follower, followee]) FROM new_follows UNION SELECT unnest([account, target]) FROM new_edges"
)


class Unmatched(TypedDict):
    named: int
    unmatched: int
    example: str


def handle_holders(project: Project, names: list[str]) -> dict[str, str]:
    """The id behind each `@handle` that exactly one id has held, and behind each of TwiBot-22's ids such as `u12`."""
    integrity.require_whole(project)
    with store.engine(project) as (db, _):
        store.attach(db, project, "new", store.in_graph(project))
        merge.holders(db, "new")
        db.register("names", pa.table({"handle": pa.array(names, pa.string())}))
        return dict(db.execute(_HOLDERS).fetchall())


def unmatched(project: Project, digests: Sequence[str]) -> dict[str, dict[str, Unmatched]]:
    """For the follows, edges, features and labels of each file: the accounts that they name, and nothing else does."""
    found: dict[str, dict[str, Unmatched]] = defaultdict(dict)
    kinds = {
        "follows": ("follower, followee", _KNOWN),
        "edges": ("account", _KNOWN),
        "features": ("account", f"{_KNOWN} UNION {_FOLLOWING}"),
        "labels": ("account", f"{_KNOWN} UNION {_FOLLOWING} UNION SELECT account FROM new_features"),
    }
    with store.engine(project) as (db, _), step("Matching the accounts", 1 + len(kinds)) as advance:
        store.attach(db, project, "new", store.in_graph(project))
        merge.holders(db, "new")
        edges.resolve(db, "new")
        for table, (ends, known) in kinds.items():
            advance(1)
            having = [digest for digest in digests if any(store.folder(project, digest).glob(f"{table}-*"))]
            if having:
                db.execute(f"CREATE OR REPLACE TABLE known AS {known} UNION SELECT name FROM new_meant")
            for digest in having:
                store.attach(db, project, "one", [digest])
                named, lost, example = db.execute(f"""
                    SELECT count(*), count(*) FILTER (id IS NULL), min(account) FILTER (id IS NULL)
                    FROM (SELECT DISTINCT unnest([{ends}]) AS account FROM one_{table}) LEFT JOIN known ON id = account
                """).fetchall()[0]
                if lost:
                    found[digest][table] = {"named": named, "unmatched": lost, "example": example}
    return found
