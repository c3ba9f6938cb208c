"""Runs the queries of mean PMI (queries/relations/pmi_*) in batches, for a relation of shared items.

Nothing is kept in the graph between the steps. plain_pmi.cypher computes the same weights in one query.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from cypher.graph import Graph, Row, in_parallel
from cypher.graph.runs import runs_by_share
from cypher.graph.statements import statement
from cypher.query.analyst import plain
from cypher.relations import definitions
from cypher.relations.pairs import read_pairs
from cypher.results.records import LeftOut, Settings
from cypher.schema import Relation

CANDIDATES_PER_READ = 4_000_000  # a candidate is an account that shares an item with one that is being ranked
PAIRS_PER_READ = 100_000
PAIRS_PER_WRITE = 20_000
# `earlier` and `later` are positions among the sorted ids.
_PAIR = np.dtype([("later", np.int32), ("earlier", np.int32), ("shared", np.int32), ("weight", np.float64)])


@dataclass(frozen=True)
class Pairs:
    """All the pairs whose later account is one of `accounts`, sorted by that account."""

    accounts: range
    pairs: np.ndarray


class MeanPmi:
    """`ids` are sorted. `workers` is how many sessions may read at once."""

    def __init__(self, graph: Graph, ids: list[str], relation: Relation, settings: Settings, workers: int) -> None:
        self._graph, self._ids, self._relation, self._settings, self._workers = graph, ids, relation, settings, workers
        self._popular: list[tuple[str, int]] = []
        self._accounts_cut = 0

    def strongest_pairs(self) -> Iterator[Pairs]:
        """Every account's pairs, in batches of one transaction. A pair is yielded once its later account is ranked."""
        uses = self._uses()
        top_k = self._settings.top_k or len(self._ids)
        candidates = uses.candidates()
        runs = runs_by_share(candidates / CANDIDATES_PER_READ + np.minimum(candidates, top_k) / PAIRS_PER_READ)

        def rank(run: range) -> Row:
            return self._graph.read(self._query("pmi_rank"), top_k=top_k, **uses.parameters(run))[0]

        waiting: dict[int, list[np.ndarray]] = defaultdict(list)  # by the start of a run
        for part in _split_by_run(self._loaded(), runs):  # they come first, and so replace a computed pair
            waiting[part.accounts.start].append(part.pairs)
        for run, row in zip(runs, in_parallel(rank, runs, self._workers), strict=True):
            self._accounts_cut += row["cut"]
            columns = np.maximum(row["i"], row["j"]), np.minimum(row["i"], row["j"]), row["shared"], row["weight"]
            for part in _split_by_run(_sorted_unique(np.rec.fromarrays(columns, _PAIR)), runs):
                waiting[part.accounts.start].append(part.pairs)
            found = _sorted_unique(np.concatenate(waiting.pop(run.start)))
            sizes = 1 + np.bincount(found["later"] - run.start, minlength=len(run))
            yield from _split_by_run(found, runs_by_share(sizes / PAIRS_PER_WRITE, run.start))

    def write(self, part: Pairs) -> None:
        wanted: dict[int, Row] = {position: {} for position in part.accounts}
        for later, earlier, shared, weight in part.pairs.tolist():
            wanted[later][self._ids[earlier]] = {"shared": shared or None, "weight": weight}
        self._graph.write(self._query("pmi_write"), accounts=[[self._ids[at], ends] for at, ends in wanted.items()])

    def left_out(self) -> LeftOut:
        """What the bounds left out. Call this after `strongest_pairs` has finished."""
        names = self._graph.read(self._query("pmi_names"), items=self._popular)[0]["names"] if self._popular else []
        return LeftOut(len(self._popular), names, self._accounts_cut)

    def _loaded(self) -> np.ndarray:
        """The pairs from loaded lists, for which `shared` is unknown."""
        if not self._relation.loaded:
            return np.zeros(0, _PAIR)
        text = statement("relations/loaded_undirected", NAME=self._relation.name)
        edges = read_pairs(self._graph, text, self._ids, self._settings.period, self._workers)
        columns = edges["target"], edges["source"], np.zeros(len(edges)), edges["weight"]
        return _sorted_unique(np.rec.fromarrays(columns, _PAIR))

    def _uses(self) -> "_Uses":
        text, period = definitions.text_of(self._relation), self._settings.period
        numbers: dict[str, int] = {}
        counts, parts = np.zeros(len(self._ids), np.int64), [np.zeros(0, np.int32)]
        position = {id: at for at, id in enumerate(self._ids)}
        for row in definitions.read(self._graph, "pmi_items", text, "account", self._ids, period, self._workers):
            found = sorted((position[id], keys) for id, keys in row["accounts"])
            counts[[at for at, _ in found]] = [len(keys) for _, keys in found]
            texts = (key if type(key) is str else _as_text(key) for _, keys in found for key in keys)
            parts.append(np.array([numbers.setdefault(key, len(numbers)) for key in texts], np.int32))
        items = np.concatenate(parts)
        users, most = np.bincount(items), self._settings.max_users
        self._popular = [(key, n) for key, n in zip(numbers, users.tolist(), strict=True) if n > most]
        return _Uses(counts, items, joins=(users >= 2) & (users <= most))

    def _query(self, name: str) -> str:
        return statement(f"relations/{name}", CO_HASHTAG=self._relation.stored_as)


def _as_text(item: Any) -> str:
    """A key for an item that is a number, a time, a list or a map."""
    return json.dumps(plain(item), ensure_ascii=False, sort_keys=True)


class _Uses:
    """Which account used which item, indexed both ways. Only the items that can join a pair are kept."""

    def __init__(self, counts: np.ndarray, items: np.ndarray, joins: np.ndarray) -> None:
        """`items` lists each account's items in turn, and `counts` says how many each account has."""
        self._total = len(items)
        self._numbers = (counts << 32) + np.arange(len(counts))
        self._accounts = np.repeat(np.arange(len(counts), dtype=np.int32), counts)[joins[items]]
        self._items = items[joins[items]]
        self._sizes = np.bincount(self._items)
        self._ends = np.cumsum(self._sizes)
        self._users = self._numbers[self._accounts[np.argsort(self._items, kind="stable")]]

    def candidates(self) -> np.ndarray:
        """How many candidates each account has."""
        return np.bincount(self._accounts, self._sizes[self._items], len(self._numbers))

    def parameters(self, run: range) -> Row:
        """The parameters of pmi_rank.cypher for the accounts in `run`."""
        bounds = np.searchsorted(self._accounts, range(run.start, run.stop + 1))
        needed, places = np.unique(self._items[bounds[0] : bounds[-1]], return_inverse=True)
        theirs = zip(self._numbers[run].tolist(), np.split(places, bounds[1:-1] - bounds[0]), strict=True)
        spans = zip(self._ends[needed].tolist(), self._sizes[needed].tolist(), strict=True)
        return {
            "total": self._total,
            "accounts": [[number, items.tolist()] for number, items in theirs if len(items)],
            "users": [self._users[end - size : end].tolist() for end, size in spans],
        }


def _sorted_unique(pairs: np.ndarray) -> np.ndarray:
    """Both accounts of a pair may have chosen it."""
    return pairs[np.unique((pairs["later"].astype(np.int64) << 32) + pairs["earlier"], return_index=True)[1]]


def _split_by_run(pairs: np.ndarray, runs: list[range]) -> Iterator[Pairs]:
    return map(Pairs, runs, np.split(pairs, np.searchsorted(pairs["later"], [run.start for run in runs[1:]])))
