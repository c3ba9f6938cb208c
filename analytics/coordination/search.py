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
from analytics.coordination.outcome import Outcome, groups_of
from analytics.coordination.pairing import Population
from analytics.coordination.rates import on_the_clock, with_rates
from analytics.snapshot.memory import release_memory
from cypher.output.progress import Advance, no_progress
from cypher.period import DAY
from cypher.precision import precision_of, precisions

FOR_PAIRS = 0.8  # of the error rate. Crowds, rhythm and each kind of overlap, whose signs are stronger, split the rest


@dataclass(frozen=True)
class Found:
    outcome: Outcome
    bursts: list[bursts.Burst]
    tested_kinds: list[str]
    tested_windows: list[int]
    too_coarse: int = 0  # posts whose times can't show what happened within a window


def search(
    actions: dict[str, pd.DataFrame],
    posts: pd.DataFrame,
    windows: Sequence[int],
    error_rate: float,
    advance: Advance = no_progress,
) -> Found:
    """The chance of any false ring is at most `error_rate`. It advances by 1, and empties `actions` to save memory."""
    is_fine = _fine_enough(posts, min(windows))
    times = posts["time"].to_numpy()[is_fine]
    span = int(np.ptp(times)) if len(times) else 0
    share = error_rate * (1 - FOR_PAIRS) / (2 + len(overlap.KINDS))
    shared, pools = _divided(actions, posts["collected"].to_numpy(), is_fine)
    # In a collection of a few minutes, everything happens at once.
    usable = [window for window in windows if span >= 10 * chance.FEWEST_OCCASIONS * window]
    rated = {(kind, window): with_rates(acts, window, times) for window in usable for kind, acts in shared.items()}
    population = _population(posts, [rated[key] for key in rated if key[1] == usable[0]])
    testable = {kind: chance.testable_pairs(acts) for kind, acts in shared.items() if usable}
    timed = [(kind, acts, window) for (kind, window), acts in rated.items() if testable[kind]]
    advance(0.2)

    outcomes = []
    if timed:
        outcomes = [Outcome.merged(chain(*(crowds.compare(*test, population, share / len(timed)) for test in timed)))]
        population = replace(population, crowd=groups_of(outcomes[0].pairs, len(population.crowd)))
        most = chance.Thresholds.sharing(error_rate * FOR_PAIRS / len(usable), sum(testable.values()), shared.values())
        for test in timed:
            outcomes += chance.compare(*test, population, most)
            advance(0.4 / len(timed))
    tested = [kind for kind, pairs in testable.items() if pairs]
    sudden = [burst for (kind, window), acts in rated.items() for burst in bursts.largest(kind, acts, window)]
    del rated, timed
    release_memory()

    causes = _causes(posts, shared)
    del shared
    overlaps = list(_overlaps(pools, population, share))
    release_memory()
    advance(0.2)
    starts = rhythm.sitting_starts(posts[["account", "time"]].assign(collected=posts["collected"] & is_fine))
    if pairs := rhythm.testable_pairs(starts):
        outcomes += rhythm.compare(starts, causes, population, share / pairs)
        tested.append("rhythm")
    if overlaps:
        outcomes += chain(*overlaps)
        tested.append("overlap")
    advance(0.2)
    outcome = _counted_once(Outcome.merged(outcomes).settled(len(population.crowd)))
    return Found(outcome, sudden, tested, usable, len(posts) - len(times))


def _fine_enough(posts: pd.DataFrame, window: int) -> np.ndarray:
    """Which posts' times can show what happened within `window`. Posts with the same bare date would all meet.

    An account that posts only on the hour is tested all the same, since a ring of schedulers looks just so.
    """
    times = posts["time"].to_numpy()
    if precision_of(np.flatnonzero(np.bincount(times % DAY)).tolist()) > window:
        return np.zeros(len(posts), bool)
    return precisions(posts["account"].to_numpy(), times) < DAY


def _divided(
    actions: dict[str, pd.DataFrame], collected: np.ndarray, is_fine: np.ndarray
) -> tuple[dict[str, pd.DataFrame], list[pd.DataFrame]]:
    """What the tests of timing need, by kind, and what those of overlap need."""
    shared, pools = {}, []
    for kind in list(actions):
        acts = actions.pop(kind)
        timed = is_fine[acts["post"]]
        in_common = timed & acts["item"].where(timed, -1).duplicated(keep=False)
        shared[kind] = acts.drop(columns=["source", "offered"], errors="ignore")[in_common]
        if kind in overlap.KINDS:
            # Posts that are known only because others shared them are no fair sample of what their authors share.
            pools.append(acts.drop(columns=["author", "origin"], errors="ignore")[collected[acts["post"]]])
    return shared, pools


def _overlaps(pools: list[pd.DataFrame], population: Population, error_rate: float) -> Iterator[list[Outcome]]:
    """For each pool that can be tested. It empties `pools`."""
    while pools:
        acts = pools.pop(0)
        release_memory()
        if pairs := overlap.testable_pairs(acts):
            yield list(overlap.compare(acts, population, error_rate / pairs))


def _counted_once(outcome: Outcome) -> Outcome:
    """A pair's overlap says nothing new where they shared half of those things at the same time."""
    pairs = outcome.pairs
    timed = (
        pairs["observed"].where(pairs["kind"].isin(overlap.KINDS)).groupby([pairs["a"], pairs["b"]]).transform("max")
    )
    return outcome.only(~((pairs["kind"] == "overlap") & (2 * timed >= pairs["observed"])))


def _population(posts: pd.DataFrame, rated: list[pd.DataFrame]) -> Population:
    alone = np.ones(len(posts), bool)
    for acts in rated:
        alone[acts["post"][acts["near"] > 0]] = False
    account, time = posts["account"].to_numpy(), posts["time"].to_numpy()
    clocked = np.bincount(account, alone & on_the_clock(time))
    # On a quarter of an hour by chance is 7% of posts.
    scheduled = (clocked >= 3) & (binom.sf(clocked - 1, np.bincount(account, alone).astype(int), 66 / 900) < 0.01)
    return Population(np.bincount(account), scheduled, np.arange(len(scheduled)))


def _causes(posts: pd.DataFrame, shared: dict[str, pd.DataFrame]) -> sparse.csr_array:
    """Which things each post shares. It also shares the post that it answers, with that post itself."""
    answers = np.flatnonzero(posts["target"] != "")
    targets, names = pd.factorize(posts["target"].array[answers])
    own = pc.index_in(*(pa.array(ids, pa.large_string()) for ids in (posts["id"], names))).fill_null(-1).to_numpy()
    marks = [(np.concatenate([answers, np.flatnonzero(own >= 0)]), np.concatenate([targets, own[own >= 0]]))]
    marks += [(acts["post"].to_numpy(), acts["item"].to_numpy()) for acts in shared.values()]
    blocks = [
        sparse.coo_array((np.ones(len(rows), bool), (rows, things)), (len(posts), things.max(initial=0) + 1))
        for rows, things in marks
    ]
    return sparse.hstack(blocks, format="csr")
