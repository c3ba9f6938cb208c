"""Runs every test of coordination, and shares the error rate among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.stats import binom

from analytics.coordination import bursts, chance, crowds, overlap, rhythm
from analytics.coordination.pairing import Population
from analytics.coordination.rates import ON_THE_CLOCK_BY_CHANCE, on_the_clock, with_rates
from analytics.coordination.results import PairResults, groups_of
from analytics.snapshot.memory import release_memory
from cypher.output.progress import Advance, no_progress
from cypher.period import DAY
from cypher.precision import precision_of, precisions

PAIRS_SHARE = 0.8  # of the error rate. Crowds, rhythm and each kind of overlap split the rest
MIN_SPAN = 30  # windows. In a collection of a few minutes, everything happens at once


@dataclass(frozen=True)
class SearchResult:
    results: PairResults
    bursts: list[bursts.ItemBurst]
    tested_kinds: list[str]
    tested_windows: list[int]
    too_coarse: int = 0  # posts whose times can't show what happened within a window


def search(
    actions: dict[str, pd.DataFrame],
    posts: pd.DataFrame,
    windows: Sequence[int],
    error_rate: float,
    advance: Advance = no_progress,
    chosen: np.ndarray | None = None,
) -> SearchResult:
    """The chance of any false ring is at most `error_rate`. Progress sums to 1. Empties `actions` to save memory.

    Only the `chosen` accounts are tested, but chance and the thresholds come from all. Among a few suspects alone,
    their own posts would be the baseline, and an analyst may have picked them because they look alike.
    """
    is_fine = _fine_enough(posts, min(windows))
    times = posts["time"].to_numpy()[is_fine]
    span = int(np.ptp(times)) if len(times) else 0
    share = error_rate * (1 - PAIRS_SHARE) / (2 + len(overlap.KINDS))
    shared, pools = _divided(actions, posts["collected"].to_numpy(), is_fine)
    usable = [window for window in windows if span >= MIN_SPAN * window]
    rated = {(kind, window): with_rates(acts, window, times) for window in usable for kind, acts in shared.items()}
    population = _population(posts, [rated[key] for key in rated if key[1] == usable[0]], chosen)
    testable = {kind: chance.testable_pairs(acts) for kind, acts in shared.items() if usable}
    timed = [(kind, acts, window) for (kind, window), acts in rated.items() if testable[kind]]
    advance(0.2)

    parts = []
    if timed:
        parts = [PairResults.merged(chain(*(crowds.compare(*test, population, share / len(timed)) for test in timed)))]
        population = replace(population, crowd=groups_of(parts[0].pairs, len(population.crowd)))
        per_window = error_rate * PAIRS_SHARE / len(usable)
        limits = chance.Thresholds.sharing(per_window, sum(testable.values()), shared.values())
        for test in timed:
            parts += chance.compare(*test, population, limits)
            advance(0.4 / len(timed))
    tested = [kind for kind, pairs in testable.items() if pairs]
    sudden = [
        burst
        for (kind, window), acts in rated.items()
        for burst in bursts.largest(kind, acts, window, population.chosen)
    ]
    del rated, timed
    release_memory()

    causes = _causes(posts, shared)
    del shared
    overlaps = list(_overlaps(pools, population, share))
    release_memory()
    advance(0.2)
    starts = rhythm.session_starts(posts[["account", "time"]].assign(collected=posts["collected"] & is_fine))
    if pairs := rhythm.testable_pairs(starts):
        parts += rhythm.compare(starts, causes, population, share / pairs)
        tested.append("rhythm")
    if overlaps:
        parts += chain(*overlaps)
        tested.append("overlap")
    advance(0.2)
    results = _counted_once(PairResults.merged(parts).settled(len(population.crowd)))
    return SearchResult(results, sudden, tested, usable, len(posts) - len(times))


def _fine_enough(posts: pd.DataFrame, window: int) -> np.ndarray:
    """Which posts' times can show what happened within `window`. Posts with the same bare date would all meet.

    An account that posts only on the hour is still tested, since a ring of schedulers looks the same.
    """
    times = posts["time"].to_numpy()
    if precision_of(np.flatnonzero(np.bincount(times % DAY)).tolist()) > window:
        return np.zeros(len(posts), bool)
    return precisions(posts["account"].to_numpy(), times) < DAY


def _divided(
    actions: dict[str, pd.DataFrame], collected: np.ndarray, is_fine: np.ndarray
) -> tuple[dict[str, pd.DataFrame], list[pd.DataFrame]]:
    """The actions for the tests of timing, by kind, and the pools of actions for the tests of overlap."""
    shared, pools = {}, []
    for kind in list(actions):
        acts = actions.pop(kind)
        timed = is_fine[acts["post"]]
        in_common = timed & acts["item"].where(timed, -1).duplicated(keep=False)
        shared[kind] = acts.drop(columns=["source", "offered"], errors="ignore")[in_common]
        if kind in overlap.KINDS:
            # Posts that are known only because others shared them are a biased sample of what their authors share.
            pools.append(acts.drop(columns=["author", "origin"], errors="ignore")[collected[acts["post"]]])
    return shared, pools


def _overlaps(pools: list[pd.DataFrame], population: Population, error_rate: float) -> Iterator[list[PairResults]]:
    """The results for each pool that can be tested. Empties `pools` to save memory."""
    while pools:
        acts = pools.pop(0)
        release_memory()
        if pairs := overlap.testable_pairs(acts):
            yield list(overlap.compare(acts, population, error_rate / pairs))


def _counted_once(results: PairResults) -> PairResults:
    """Drops a pair's overlap if a test of timing has already counted half of those items."""
    pairs = results.pairs
    timed = (
        pairs["observed"].where(pairs["kind"].isin(overlap.KINDS)).groupby([pairs["a"], pairs["b"]]).transform("max")
    )
    return results.only(~((pairs["kind"] == "overlap") & (2 * timed >= pairs["observed"])))


def _population(posts: pd.DataFrame, rated: list[pd.DataFrame], chosen: np.ndarray | None) -> Population:
    alone = np.ones(len(posts), bool)
    for acts in rated:
        alone[acts["post"][acts["near"] > 0]] = False
    account, time = posts["account"].to_numpy(), posts["time"].to_numpy()
    clocked = np.bincount(account, alone & on_the_clock(time))
    p_value = binom.sf(clocked - 1, np.bincount(account, alone).astype(int), ON_THE_CLOCK_BY_CHANCE)
    scheduled = (clocked >= 3) & (p_value < 0.01)
    return Population(
        np.bincount(account),
        scheduled,
        np.arange(len(scheduled)),
        np.ones(len(scheduled), bool) if chosen is None else chosen,
    )


def _causes(posts: pd.DataFrame, shared: dict[str, pd.DataFrame]) -> sparse.csr_array:
    """A matrix of posts by the items that they share. A post and an answer to it share that post."""
    answers = np.flatnonzero(posts["target"] != "")
    targets, names = pd.factorize(posts["target"].array[answers])
    own = pc.index_in(*(pa.array(ids, pa.large_string()) for ids in (posts["id"], names))).fill_null(-1).to_numpy()
    marks = [(np.concatenate([answers, np.flatnonzero(own >= 0)]), np.concatenate([targets, own[own >= 0]]))]
    marks += [(acts["post"].to_numpy(), acts["item"].to_numpy()) for acts in shared.values()]
    blocks = [
        sparse.coo_array((np.ones(len(rows), bool), (rows, items)), (len(posts), items.max(initial=0) + 1))
        for rows, items in marks
    ]
    return sparse.hstack(blocks, format="csr")
