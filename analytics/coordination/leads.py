"""Leads, which are worth a look but are not findings: single bursts, and the pairs that came nearest to passing."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from analytics.coordination import chance, overlap, rhythm
from analytics.coordination.record import Lead, wording
from analytics.coordination.search import SearchResult
from analytics.groups.record import Account
from cypher.period import at_most, duration, iso
from cypher.precision import precision_of, stated

LEADS_KEPT = 10  # of each type
ACCOUNTS_NAMED = 10
MAX_P_VALUE = 0.01  # of a listed pair, before any correction for the number of pairs
Naming = Callable[[np.ndarray], list[Account]]


def leads(found: SearchResult, posts: pd.DataFrame, ring_of: np.ndarray, named: Naming) -> list[Lead]:
    """`ring_of` has each account's ring, or 0. What a ring already shows is left out."""
    misses = found.results.misses
    apart = (ring_of[misses["a"]] != ring_of[misses["b"]]) | (ring_of[misses["a"]] == 0)
    misses = misses[apart & (misses["p_value"] <= MAX_P_VALUE)].drop_duplicates(["a", "b"]).head(LEADS_KEPT)
    return [
        *islice(_bursts(found, posts, ring_of, named), LEADS_KEPT),
        *(_miss(pair, named) for pair in misses.itertuples()),
    ]


def _bursts(found: SearchResult, posts: pd.DataFrame, ring_of: np.ndarray, named: Naming) -> Iterator[Lead]:
    listed, seen = np.zeros(len(posts), bool), set()
    for burst in sorted(found.bursts, key=lambda burst: -burst.surprise):
        some = posts.iloc[burst.posts]
        accounts, times = some["account"].to_numpy(), some["time"].to_numpy()
        in_one_ring = np.bincount(ring_of[accounts])[1:].max(initial=0)
        if 2 * max(in_one_ring, listed[burst.posts].sum()) > len(some) or (burst.kind, burst.name) in seen:
            continue
        listed[burst.posts] = True
        seen.add((burst.kind, burst.name))
        precision = precision_of(times.tolist())
        yield Lead(
            type="burst",
            kind=burst.kind,
            size=len(some),
            accounts=named(accounts[:ACCOUNTS_NAMED]),
            what=f"{len(some):,} accounts {wording(burst.kind).action.lower()} within "
            f"{at_most(int(np.ptp(times)), precision)}, from {stated(iso(int(times[0])), precision)} UTC.",
            why="One burst is not a pattern: most of these accounts were not found to act together again.",
            item=burst.name,
            posts=some["id"].iloc[:ACCOUNTS_NAMED].tolist(),
        )


def _miss(pair: Any, named: Naming) -> Lead:
    within = "" if pair.kind in ("overlap", "rhythm") else f" within {duration(pair.window)}"
    what = f"{wording(pair.kind).action}{within} {pair.observed:,} times"
    what += f", where chance would give {f'{pair.expected:,.1f}' if pair.expected >= 0.1 else 'under 0.1'}."
    if pair.enough:
        why = "Among so many pairs, chance alone could give one that acts together this often."
    elif pair.kind != "overlap":
        why = f"The test needs {rhythm.MIN_MEETINGS if pair.kind == 'rhythm' else chance.MIN_OCCASIONS} occasions."
    elif pair.observed < overlap.MIN_RATIO * pair.expected:
        why = f"That is under {overlap.MIN_RATIO} times what fans of the same sources would share."
    else:
        why = f"That is under {overlap.MIN_SHARE:.0%} of what either of them shared."
    return Lead("near miss", pair.kind, 2, named(np.array([pair.a, pair.b])), what, why)
