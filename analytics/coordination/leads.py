"""Leads, which are worth a look but are not findings: single bursts, and the pairs that came nearest to passing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from analytics.coordination import chance, overlap, rhythm
from analytics.coordination.hubs import HubFinder
from analytics.coordination.order import Naming
from analytics.coordination.record import Lead, wording
from analytics.coordination.search import SearchResult
from cypher.period import at_most, duration, iso
from cypher.precision import precision_of, stated
from cypher.wording import counted

LEADS_KEPT = 10  # of each type
BURSTS_TRIED = 40  # more than are kept, since those of the same accounts become one lead
ACCOUNTS_NAMED = 10
MAX_P_VALUE = 0.01  # of a listed pair, before any correction for the number of pairs
NOT_ONE_RING = "The test did not find that most of these accounts act together more often than chance explains."


@dataclass(frozen=True)
class _Part:
    """One burst or pair. Its lead has no accounts yet, since only those of the listed leads are looked up."""

    lead: Lead
    accounts: np.ndarray
    posts: np.ndarray  # rows: of the burst, or of the pair's retweets of the same posts


def leads(found: SearchResult, posts: pd.DataFrame, ring_of: np.ndarray, named: Naming, hubs: HubFinder) -> list[Lead]:
    """`ring_of` has each account's ring, or 0. What a ring already shows is left out."""
    misses = found.results.misses
    apart = (ring_of[misses["a"]] != ring_of[misses["b"]]) | (ring_of[misses["a"]] == 0)
    misses = misses[apart & (misses["p_value"] <= MAX_P_VALUE)].drop_duplicates(["a", "b"]).head(LEADS_KEPT)
    parts = list(islice(_bursts(found, posts, ring_of), BURSTS_TRIED))
    for pair in misses.itertuples():
        both = np.array([pair.a, pair.b])
        parts.append(_Part(_miss(pair), both, hubs.in_common(both)))
    groups = _grouped(parts)
    bursts, pairs = ([some for some in groups if some[0].lead.type == type] for type in ("burst", "near miss"))
    return [_joined(some, named, hubs) for some in (*bursts[:LEADS_KEPT], *pairs)]


def _grouped(parts: list[_Part]) -> list[list[_Part]]:
    """Two bursts, or two pairs, join if they share half of the smaller. A pair joins a burst of retweets by both."""
    sets = [set(part.accounts) for part in parts]
    together = np.zeros((len(parts),) * 2, bool)
    for one, other in zip(*np.triu_indices(len(parts), 1), strict=True):
        shared, fewer = len(sets[one] & sets[other]), min(len(sets[one]), len(sets[other]))
        if parts[one].lead.type == parts[other].lead.type:
            together[one, other] = 2 * shared >= fewer
        else:
            together[one, other] = shared == 2 and parts[one].lead.kind == "retweet"
    group = connected_components(together, directed=False)[1] if parts else []
    return [[part for part, at in zip(parts, group, strict=True) if at == each] for each in dict.fromkeys(group)]


def _joined(parts: list[_Part], named: Naming, hubs: HubFinder) -> Lead:
    """The first part is the strongest, and its accounts are listed first."""
    lead, members = parts[0].lead, pd.unique(np.concatenate([part.accounts for part in parts]))
    hub = hubs.among(np.concatenate([part.posts for part in parts]), members)
    lead = replace(lead, size=len(members), accounts=named(members[:ACCOUNTS_NAMED]), hub=hub, parts=len(parts))
    if len(parts) == 1:
        return lead
    bursts = sum(part.lead.type == "burst" for part in parts)
    counts = {"burst": bursts, "pair": len(parts) - bursts}
    kinds = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    what = f"{kinds} with accounts in common, {len(members):,} in all. "
    if bursts:
        return replace(lead, what=f"{what}The sharpest: {lead.what}", why=NOT_ONE_RING)
    return replace(lead, what=f"{what}The strongest pair, the first two listed, {lead.what[0].lower()}{lead.what[1:]}")


def _bursts(found: SearchResult, posts: pd.DataFrame, ring_of: np.ndarray) -> Iterator[_Part]:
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
        lead = Lead(
            type="burst",
            kind=burst.kind,
            size=len(some),
            accounts=[],
            what=f"{len(some):,} accounts {wording(burst.kind).action.lower()} within "
            f"{at_most(int(np.ptp(times)), precision)}, from {stated(iso(int(times[0])), precision)} UTC.",
            why="One burst is not a pattern: most of these accounts were not found to act together again.",
            item=burst.name,
            posts=some["id"].iloc[:ACCOUNTS_NAMED].tolist(),
        )
        yield _Part(lead, accounts, burst.posts)


def _miss(pair: Any) -> Lead:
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
    return Lead("near miss", pair.kind, 2, [], what, why)
