"""Finds the accounts that each seed term matches, and the posts or bios that show it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from analytics.groups.record import Account
from analytics.sides import terms
from analytics.sides.record import ERASED, Match, Matches, Seed, TermMatches
from analytics.sides.seeds import BIO, read_excluded, read_seeds
from analytics.snapshot import Snapshot, taken
from analytics.text.excerpts import excerpt
from cypher.errors import Remedy, TooLittleData
from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.labels import renames
from cypher.query import analyst
from cypher.results.scope import Scope

MATCHES_SHOWN = 3  # of each term, and as many again that oppose it
QUOTE_LENGTH = 200


@dataclass(frozen=True)
class Seeding:
    sides: dict[str, list[Seed]]
    excluded: list[Seed]

    @classmethod
    def of(cls, graph: Graph, task: str, seeds: Mapping[str, Iterable[str]], exclude: Iterable[str] = ()) -> "Seeding":
        """Check the terms as the user gave them."""

        def seed(term: str) -> Seed:
            return Seed(term, id_hash=terms.id_hash(analyst.identify(graph, term)) if term.startswith("@") else None)

        current_names, checked = renames.read(graph.project, task), read_seeds(task, seeds)
        sides: dict[str, list[Seed]] = {}
        for name, listed in checked.items():
            sides.setdefault(current_names.get(name, name), []).extend(map(seed, listed))
        return cls(sides, list(map(seed, read_excluded(exclude, checked))))


@dataclass(frozen=True)
class Counted:
    """The tables have a row for each account's id, and a column for each side."""

    seeding: Seeding  # with each term's count
    uses: pd.DataFrame  # how often it uses the side's terms
    barred: pd.DataFrame  # whether it opposes one of them, or matches an excluded term
    in_bio: pd.DataFrame  # whether its bio has one of them
    warnings: list[str]  # one for each seed that matches nobody


class Matcher:
    def __init__(self, graph: Graph, snapshot: Snapshot) -> None:
        if not len(snapshot.rows):
            raise TooLittleData("There are no accounts to place.", remedy=Remedy(("ingest", "load", "PATH"), "first"))
        self._graph, self._snapshot = graph, snapshot

    @cached_property
    def _hashes(self) -> pd.Index:
        return self._snapshot.ids.map(terms.id_hash)

    def account_of(self, seed: Seed) -> int:
        """The number of a seed's account, or -1. An account known only by its handle may have got an id since."""
        known = [seed.id_hash]
        if seed.term != ERASED and seed.id_hash == terms.id_hash(seed.term.lower()):
            known += map(
                terms.id_hash, self._graph.read(statement("accounts/identify"), account=seed.term)[0]["ids"][:1]
            )
        return int(self._hashes.get_indexer(known).max())

    def uses(self, seed: Seed) -> tuple[Seed, np.ndarray] | None:
        """The seed with today's handle and counts, and its `terms.uses`. None if its account is gone."""
        if not seed.id_hash:
            found = terms.uses(self._snapshot, seed.term)
        elif (number := self.account_of(seed)) >= 0:
            found = terms.retweets(self._snapshot, number)
            id, handle = self._snapshot.profiles(np.array([number]), ["id", "screen_name"]).fillna("").iloc[0]
            seed = Seed(f"@{handle or id.removeprefix('@')}", id_hash=self._hashes[number])
        else:
            return None
        return replace(seed, accounts=int((found > 0).sum()), opposed=int((found < 0).sum())), found

    def count(self, seeding: Seeding) -> Counted:
        uses = pd.DataFrame(0, self._snapshot.ids[self._snapshot.rows], list(seeding.sides))
        barred, counted, warnings = uses > 0, Seeding({name: [] for name in seeding.sides}, []), []
        in_bio = barred.copy()
        for name, given in ((name, seed) for name, listed in seeding.sides.items() for seed in listed):
            if not (matched := self.uses(given)):
                warnings.append(f"An account that was a seed of {name} is no longer in the collection.")
                continue
            seed, found = matched
            uses[name] += np.maximum(found, 0)
            barred[name] |= found < 0
            in_bio[name] |= (found > 0) & seed.term.startswith(BIO)
            counted.sides[name].append(seed)
            if not seed.accounts:
                warnings.append(terms.unused(seed))
        for seed, found in filter(None, map(self.uses, seeding.excluded)):
            barred.loc[found > 0] = True
            counted.excluded.append(seed)
        return Counted(counted, uses.mask(barred, 0), barred, in_bio, warnings)

    def are_seeds(self, names: pd.DataFrame, seeding: Seeding) -> np.ndarray:
        """Which of the `Traits.names` stand for a seed term."""
        found = np.zeros(len(names), bool)
        for seed in (seed for listed in seeding.sides.values() for seed in listed):
            term = f"@{self._snapshot.ids[self.account_of(seed)]}" if seed.id_hash else seed.term
            found |= terms.is_trait(names, term).to_numpy(bool)
        return found

    def matches(self, side: str | None, given: Seed) -> TermMatches:
        """A few of the term's accounts at random, so that they show how often it misleads."""
        seed, found = self.uses(given) or (given, np.zeros(0))
        author = self.account_of(seed) if seed.id_hash else None

        def drawn(places: np.ndarray) -> list[Match]:
            numbers = np.sort(np.random.default_rng(0).permutation(self._snapshot.rows[places])[:MATCHES_SHOWN])
            quotes = terms.quotes(self._snapshot, seed.term, numbers, author)
            names = self._snapshot.profiles(numbers, ["id", "screen_name"]).fillna("").itertuples(index=False)
            return [
                Match(Account(id, handle or None), excerpt(quotes.get(number, ""), QUOTE_LENGTH))
                for number, (id, handle) in zip(numbers, names, strict=True)
            ]

        return TermMatches(side, seed, drawn(np.flatnonzero(found > 0)), drawn(np.flatnonzero(found < 0)))


def seed_matches(graph: Graph, seeding: Seeding, scope: Scope | None = None) -> Matches:
    """What each term matches. Nothing is trained or stored."""
    listed = [*seeding.sides.items(), (None, seeding.excluded)]
    by_retweets = any(seed.id_hash for _, seeds in listed for seed in seeds)
    with taken(graph, "posts", "uses", *["RETWEETED"] * by_retweets, scope=scope) as snapshot:
        matcher = Matcher(graph, snapshot)
        return Matches([matcher.matches(side, seed) for side, seeds in listed for seed in seeds])
