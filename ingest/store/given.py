"""Reads the records that an export takes as they were given, since the graph holds only part of them.

Those are the accounts' own features, which may be long vectors, and the exact edges of a data set of tensors.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from cypher.errors import FlocklensError, Option
from cypher.graph import Graph, batches
from cypher.graph.statements import statement
from cypher.output.progress import step
from cypher.project import Project, integrity, state
from cypher.schema import FEATURE_PREFIX
from cypher.wording import counted
from ingest import feature_names, store
from ingest.store import edges, merge

MAX_PROPERTIES = 200  # of an account's features, in the graph
ACCOUNTS_PER_WRITE = 5000
_TAKEN_ROW = """
    SELECT account FROM new_features WHERE tensor_row IS NOT NULL GROUP BY account
    HAVING count(*) > 1 OR account IN (SELECT id FROM new_profiles UNION SELECT author FROM new_posts)
    ORDER BY account LIMIT 1
"""


@dataclass(frozen=True)
class OwnFeatures:
    names: list[str]
    values: np.ndarray  # float32, a row for each account; NaN is a missing value


def _parts(project: Project, table: str, of_tensors: bool = False) -> list[Path]:
    """The files of one table of records, oldest load first."""
    with project.database() as db:
        digests = db.execute("SELECT digest FROM loads WHERE in_graph ORDER BY rowid").fetchall()
    folders = [store.folder(project, digest) for (digest,) in digests]
    folders = [folder for folder in folders if not of_tensors or is_of_tensors(folder)]
    if parts := [part for folder in folders for part in sorted(folder.glob(f"{table}-*"))]:
        integrity.require_whole(project)
    return parts


def is_of_tensors(folder: Path) -> bool:
    parts = folder.glob("features-*")
    return any(pc.count(pq.read_table(part, columns=["tensor_row"])["tensor_row"]).as_py() for part in parts)


def require_free_rows(project: Project, fresh: Sequence[Path]) -> None:
    """Row 12 of a data set of tensors must not merge with row 12 of another, nor with the real account 12."""
    if not any(map(is_of_tensors, fresh)):
        return
    earlier = store.summaries(project).keys() - {folder.name for folder in fresh}
    with store.engine(project) as (db, _):
        store.attach(db, project, "new", [*earlier, *fresh])
        if taken := db.execute(_TAKEN_ROW).fetchall():
            raise FlocklensError(
                f"Nothing was loaded. The tensors name their accounts by row, and {taken[0][0]} is the id of another "
                "account too. Load each data set into a project of its own, or keep it apart with ",
                Option("platform", "NAME"),
                ".",
            )


def remarks_on_names(project: Project, folder: Path) -> list[str]:
    """For a file that is about to be loaded: whether its features replace any that are loaded already."""
    if not (names := _all_names(sorted(folder.glob("features-*"))[:1])):
        return []
    earlier = (each for each in state.FEATURE_FILES.get(project) if each != folder.name)
    taken = set(_all_names([part for each in earlier for part in store.folder(project, each).glob("features-*")]))
    if not (again := [name for name in names if name in taken]):
        return []
    which = f"{counted(len(again), 'feature')} of an earlier load, such as {again[0]}"
    return [f"For its accounts, it replaces {which}. To keep both, unload it and rename its columns."]


def publish_features(graph: Graph) -> None:
    """Copy each feature outside the embeddings to a property `feature_<name>` of its account, for Cypher."""
    project = graph.project
    names = feature_names.separate(_all_names(_parts(project, "features")))[:MAX_PROPERTIES]
    old, keys = state.FEATURE_KEYS.get(project), [FEATURE_PREFIX + name for name in names]
    if not old and not keys:
        return
    state.FEATURE_KEYS.put(project, sorted({*old, *keys}))  # so that a stopped command leaves none behind
    ids = graph.read(statement("accounts/with_features"), keys=old)[0]["ids"]
    # By way of text, 0.81 in 32 bits becomes 0.81 in 64, and not 0.8100000024.
    values = features(project, pd.Index(ids), names).values.astype(str).astype(float)
    rows = np.where(np.isnan(values), np.array(None), values)
    with step("Writing the features", len(ids)) as advance:
        for part in batches(range(len(ids)), ACCOUNTS_PER_WRITE):
            graph.set_on_users(
                {ids[at]: dict.fromkeys(old) | dict(zip(keys, rows[at], strict=True)) for at in part}, advance
            )
    state.FEATURE_KEYS.put(project, sorted(keys))


def features(project: Project, ids: pd.Index, only: list[str] | None = None) -> OwnFeatures:
    """The features of these accounts. Where several rows give an account the same feature, the last one counts."""
    if not (parts := _parts(project, "features")):
        return OwnFeatures([], np.zeros((len(ids), 0), np.float32))
    with store.engine(project) as (db, _):
        store.attach(db, project, "new", store.in_graph(project))
        merge.holders(db, "new")
        edges.resolve(db, "new")
        meant = dict(db.execute("FROM new_meant WHERE name IN (SELECT account FROM new_features)").fetchall())
    names = pd.Index(_all_names(parts) if only is None else only)
    values = np.full((len(ids), len(names)), np.nan, np.float32)
    for accounts, columns, found in _tables(parts):
        rows = ids.get_indexer([meant.get(account, account) for account in accounts])
        places = names.get_indexer(columns)
        values[np.ix_(rows[rows >= 0], places[places >= 0])] = found[np.ix_(rows >= 0, places >= 0)]
    return OwnFeatures(names.tolist(), values)


def _all_names(parts: list[Path]) -> list[str]:
    return list(dict.fromkeys(name for part in parts for name in _names(part)))


def _names(part: Path) -> list[str]:
    """All records of one file have the same names."""
    first = pq.read_table(part, columns=["names"], read_dictionary=["names"])["names"][:1].to_pylist()
    return first[0].split("\n") if first else []


def _tables(parts: list[Path]) -> Iterator[tuple[list[str], list[str], np.ndarray]]:
    for part in parts:
        if names := _names(part):
            table = pq.read_table(part, columns=["account", "values"])
            yield (
                table["account"].to_pylist(),
                names,
                pc.list_flatten(table["values"]).to_numpy().reshape(-1, len(names)),
            )


def tensor_ids(project: Project) -> list[str]:
    """The accounts of the data sets of tensors, in the order of their rows."""
    parts = _parts(project, "features", of_tensors=True)
    return [id for part in parts for id in pq.read_table(part, columns=["account"])["account"].to_pylist()]


def tensor_edges(project: Project, ids: pd.Index) -> pd.DataFrame:
    """The edges among `ids` that came as tensors, in their order: `relation`, `source`, `target` and `weight`."""
    among, found = pa.array(ids.tolist(), pa.string()), []
    for table in map(pq.read_table, _parts(project, "edges", of_tensors=True)):
        source, target = (pc.index_in(table[end], among) for end in ("account", "target"))
        columns = {"relation": table["relation"], "source": source, "target": target, "weight": table["weight"]}
        found.append(pa.table(columns).drop_null())
    return pa.concat_tables(found).to_pandas(categories=["relation"]) if found else pd.DataFrame()
