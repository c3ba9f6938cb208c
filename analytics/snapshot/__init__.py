"""The graph as Parquet tables, which all analyses read. Each is fetched on first use, and cached for that revision.

The tables come from the graph and not from the project's records, since a user's query may have changed the graph.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from analytics import lists
from analytics.snapshot import fetch
from analytics.snapshot.cache import Cache
from cypher import relations
from cypher.graph import Graph, accounts
from cypher.period import Period
from cypher.projection import ensure_projected, settings_for
from cypher.results import ledger
from cypher.results.records import Settings
from cypher.results.scope import Scope
from cypher.schema import RELATIONS, Relation

_POSTS = pa.schema(
    {"row": pa.int64(), "id": pa.string(), "time": pa.timestamp("ms", "UTC"), "kind": pa.string(), "text": pa.string()}
)


def by_accounts(accounts: np.ndarray) -> pc.Expression:
    """A filter for these accounts, which must be sorted. Their range lets the reader skip row groups."""
    account = pc.field("account")
    if not len(accounts):
        return pc.scalar(False)
    return (account >= int(accounts[0])) & (account <= int(accounts[-1])) & account.isin(accounts)


@dataclass(frozen=True)
class Snapshot:
    """The module `fetch` defines the tables' columns. `read` returns only the rows in the settings' period.

    A scope narrows `rows` and `chosen`. The tables still hold every account, since chance and "first" need them all.
    """

    folder: Path
    settings: Settings
    members: Path | None = None  # the list of a scope's accounts
    relations: tuple[Relation, ...] = RELATIONS  # all that the project has
    cache: Cache | None = None

    @cached_property
    def ids(self) -> pd.Index:
        """The id of every account. An account's number is its position here."""
        return pd.Index(self.profiles(columns=["id"])["id"])

    @cached_property
    def chosen(self) -> np.ndarray:
        """Whether each account is in the scope."""
        return self.ids.isin(lists.read(self.members).index) if self.members else np.ones(len(self.ids), bool)

    @cached_property
    def rows(self) -> np.ndarray:
        """The numbers of the collected accounts in the scope, which are an export's rows."""
        return self.all_rows[self.chosen[self.all_rows]]

    @cached_property
    def all_rows(self) -> np.ndarray:
        return self.ids.get_indexer(pd.read_parquet(self.folder / "rows")["id"])

    def profiles(self, numbers: np.ndarray | None = None, columns: list[str] | None = None) -> pd.DataFrame:
        table = pq.read_table(self.folder / "accounts", columns=columns)
        table = table if numbers is None else table.take(numbers)
        return table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}.get)

    def read(self, table: str, columns: list[str] | dict[str, pc.Expression], where: pc.Expression) -> pa.Table:
        if self.settings.period:
            given = self.settings.period.parameters()
            since, until = (int(given[end].timestamp()) * 1000 for end in ("since", "until"))
            where &= (pc.field("time") >= since) & (pc.field("time") < until)
        # With `pre_buffer`, Arrow would hold all that it has read until the end.
        dataset = ds.dataset(self.folder / table, format=ds.ParquetFileFormat(pre_buffer=False))
        return dataset.to_table(columns, where, batch_readahead=2)

    def at_all_times(self) -> "Snapshot":
        """The snapshot without its period, for finding earlier posts that posts in the period refer to."""
        return replace(self, settings=replace(self.settings, since=None, until=None))

    def shared(self, name: str, make: Callable[[], np.ndarray]) -> np.ndarray:
        """An array that several findings need, made once for each revision and period. It must ignore the scope."""
        if not self.cache:
            return make()

        def write(path: Path) -> None:
            np.save(path, make())

        return np.load(self.cache.provide(self.folder / f"{name}.npy", name, self.settings.period, write))

    def edges(self, name: str, rows: np.ndarray) -> pd.DataFrame:
        """The relationships of one type from `rows`: `row`, `target` (a number), `column` (a row or -1), `weight`."""
        row_of = np.full(len(self.ids), -1, np.int32)
        row_of[rows] = np.arange(len(rows))
        found = pd.read_parquet(self.folder / _file_name(name))
        found = found.assign(row=row_of[found.pop("account")], column=row_of[found["target"]])
        return found[found["row"] >= 0]

    def write_posts(self, numbers: np.ndarray, path: Path) -> int:
        """Write an export's posts.parquet for these accounts, which must be sorted. Returns the number of posts."""
        count, runs = 0, fetch.runs_of(self.profiles(numbers, ["posts"])["posts"].to_numpy(np.int64))
        with pq.ParquetWriter(path, _POSTS, compression="zstd") as writer:
            for batch in (numbers[run] for run in runs):
                where = by_accounts(batch) & pc.field("known")
                found = self.read("posts", ["account", *_POSTS.names[1:]], where).combine_chunks()
                rows = np.searchsorted(numbers, found["account"].to_numpy())
                writer.write_table(pa.table([rows, *found.columns[1:]], _POSTS.names).cast(_POSTS))
                count += len(found)
        return count


@contextmanager
def taken(graph: Graph, *tables: str, period: Period | None = None, scope: Scope | None = None) -> Iterator[Snapshot]:
    """The accounts and these `tables` (posts, uses, post_edges, or relationship types), all from one revision.

    Out-of-date relations are projected first. `period` replaces the project's.
    """
    project = graph.project
    with project.scratch() as folder:
        with project.lock(write=False):
            project.require_finished_loads()
            known = relations.of(project)
            projected = {each.stored_as: each for each in known if each.is_projected and each.stored_as in tables}
            if projected:
                ensure_projected(graph, period)
            settings, cache = settings_for(project, period), Cache(graph)
            cache.provide(folder / "accounts", "accounts", None, partial(fetch.accounts, graph))
            cache.provide(folder / "rows", "rows", settings.period, partial(_fetch_rows, graph, settings.period))
            owners = pq.read_table(folder / "accounts", columns=["id", "posts"])
            for name in tables:
                make: Callable[..., None] = _FETCHERS.get(name) or partial(fetch.edges, name)
                key: object = settings if name in projected else None
                if name in projected and projected[name].query:
                    key = settings, ledger.sources(graph, "bounds")
                cache.provide(folder / _file_name(name), _file_name(name), key, partial(make, graph, owners))
        yield Snapshot(folder, settings, project.path / scope.members if scope else None, known, cache)


@contextmanager
def of_accounts(graph: Graph, ids: list[str], period: Period | None = None) -> Iterator[Snapshot]:
    """An uncached snapshot of a few accounts' posts and uses. It has no `rows`."""
    with graph.project.scratch() as folder:
        fetch.accounts(graph, folder / "accounts", ids)
        for name in ("posts", "uses"):
            _FETCHERS[name](graph, pq.read_table(folder / "accounts"), folder / name)
        yield Snapshot(folder, settings_for(graph.project, period))


_FETCHERS = {"posts": fetch.posts, "uses": fetch.uses, "post_edges": fetch.post_edges}


def _file_name(table: str) -> str:
    """A relation of the user's may be called POSTS or NUL, which some file systems take for another file."""
    return table if table in (*_FETCHERS, *(each.stored_as for each in RELATIONS)) else f"relation_{table}"


def _fetch_rows(graph: Graph, period: Period, path: Path) -> None:
    pq.write_table(pa.table({"id": pa.array(accounts.collected(graph, period), pa.string())}), path)
