"""Finds the accounts that are most like some examples, and says what they share."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.coordination.record import Rings
from analytics.groups.names import named
from analytics.scope import Accounts, table_of
from analytics.similar.ranking import Ranker
from analytics.similar.record import DEFAULT_LIMIT, Candidate, Similar
from analytics.snapshot import taken, traits
from analytics.snapshot.cache import Cache
from analytics.snapshot.traits import ACCOUNT_KINDS, Traits
from analytics.text import stop_words
from analytics.text.excerpts import excerpt
from cypher.errors import FlocklensError, Option, Remedy, TooLittleData
from cypher.graph import Graph, accounts
from cypher.query import analyst
from cypher.results import ledger
from cypher.results.scope import Scope

QUOTE_LENGTH = 60


def names_in(graph: Graph, given: Accounts) -> list[str]:
    """The accounts of a list, a file or a query. Any other text is the name of one account."""
    if given is None:
        return []
    is_name = isinstance(given, str) and len(given.split()) == 1 and not Path(given).is_file()
    return [str(given)] if is_name else table_of(graph, given).index.tolist()


def ring_members(graph: Graph, number: int) -> list[str]:
    found = ledger.read(graph, Rings)
    for ring in found.rings if found else ():
        if ring.ring == number:
            return ring.members
    raise FlocklensError(f"There is no ring {number}.", remedy=Remedy(Rings.COMMAND, "to list the rings"))


class Searcher:
    """Holds every account's traits in memory, so that each further search is quick."""

    def __init__(self, graph: Graph, scope: Scope | None = None) -> None:
        cache = Cache(graph)
        with taken(graph, *traits.TABLES, scope=scope) as snapshot:
            if not len(snapshot.rows):
                raise TooLittleData(
                    "There are no accounts to rank.", remedy=Remedy(("ingest", "load", "PATH"), "first")
                )
            posts = snapshot.profiles(columns=["posts"])["posts"].to_numpy(np.int64)
            self._ranker = Ranker(Traits.cached(cache, snapshot), snapshot.all_rows, posts)
            self._ids, self._among, self._scope = snapshot.ids, snapshot.rows, scope

    def find(
        self, graph: Graph, examples: Iterable[str], rejected: Iterable[str] = (), limit: int = DEFAULT_LIMIT
    ) -> Similar:
        """Accounts are given by id, handle or link. An account that is both an example and rejected is rejected."""
        if limit < 1:
            raise FlocklensError(Option("limit"), " must be at least 1.")
        (liked, unknown), (disliked, more) = self._numbers(graph, examples), self._numbers(graph, rejected)
        liked = liked[~np.isin(liked, disliked)]
        is_usable = self._ranker.has_traits(liked)
        left_out = [*unknown, *map(str, named(graph, self._ids[liked[~is_usable]]).values()), *more]
        if not is_usable.any():
            why = f" {left_out[0]} is not in the project, or shares nothing with any other." if left_out else ""
            raise TooLittleData(f"Give at least one account as an example.{why}")
        liked = liked[is_usable]
        ranking = self._ranker.rank(liked, disliked, self._among)
        top = ranking.accounts[:limit]
        names = named(graph, self._ids[[*top, *liked, *disliked]])
        shared: list[dict[str, list[str]]] = [{} for _ in top]
        for kind, name, at in _worded(graph, self._ranker.shared(liked, top)).itertuples(index=False):
            shared[at].setdefault(kind, []).append(name)
        candidates = [
            Candidate(**vars(names[id]), score=float(score), above_chance=at < ranking.above_chance, shared=shared[at])
            for at, (id, score) in enumerate(zip(self._ids[top], ranking.scores, strict=False))
        ]
        return Similar(
            accounts=candidates,
            examples=[names[id] for id in self._ids[liked]],
            rejected=[names[id] for id in self._ids[disliked]],
            ranked=len(ranking.accounts),
            above_chance=ranking.above_chance,
            held_out=ranking.held_out,
            left_out=left_out,
            scope=self._scope,
        )

    def _numbers(self, graph: Graph, given: Iterable[str]) -> tuple[np.ndarray, list[str]]:
        """The accounts' numbers, and the names that stand for no one account."""
        ids = {name: name for name in given}
        for name in (name for name in ids if name not in self._ids):
            with suppress(FlocklensError):
                ids[name] = analyst.identify(graph, name)
        numbers = self._ids.get_indexer(list(ids.values()))
        return pd.unique(numbers[numbers >= 0]), [name for name, at in zip(ids, numbers, strict=True) if at < 0]


def _worded(graph: Graph, shared: pd.DataFrame) -> pd.DataFrame:
    """The traits with names that a reader knows: a handle for an account's id, and a quote for a post's.

    Stop words are left out.
    """
    is_word = shared["kind"].isin(["words", "bio"])
    shared = shared[~(is_word & shared["name"].isin(stop_words.among(shared.loc[is_word, "name"])))]
    people = named(graph, shared.loc[shared["kind"].isin(ACCOUNT_KINDS), "name"])
    posts = accounts.texts(graph, shared.loc[shared["kind"] == "posts", "name"].unique().tolist())

    def worded(kind: str, name: str) -> str:
        if kind in ACCOUNT_KINDS:
            return str(people[name])
        if kind == "posts":
            text = posts.get(name, {}).get("text")
            return f"“{excerpt(text, QUOTE_LENGTH)}”" if text else "a post that was not collected"
        if kind == "times":
            return f"{datetime.fromtimestamp(int(name) / 1000, UTC):%Y-%m-%d %H:%M}"
        return {"hashtags": f"#{name}", "hours": f"{name:0>2}:00"}.get(kind, name)

    names = list(map(worded, shared["kind"], shared["name"]))
    return shared.assign(name=names).drop_duplicates()[["kind", "name", "at"]]
