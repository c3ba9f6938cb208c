"""Runs every test of coordination, and shares the error rate among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import binom

from analytics.coordination import bursts, chance, crowds, overlap, rhythm
from analytics.coordination.outcome import Outcome, groups_of
from analytics.coordination.pairing import Population
from analytics.coordination.rates import on_the_clock, with_rates
from cypher.output.progress import Advance, no_progress

FOR_PAIRS = 0.8  # of the error rate. Crowds, rhythm and each kind of overlap, whose signs are stronger, split the rest


@dataclass(frozen=True)
class Found:
    outcome: Outcome
    bursts: list[bursts.Burst]
    tested_kinds: list[str]
    tested_windows: list[int]


def search(
    actions: dict[str, pd.DataFrame],
    posts: pd.DataFrame,
    windows: Sequence[int],
    error_rate: float,
    advance: Advance = no_progress,
) -> Found:
    """The chance of any false ring is at most `error_rate`. It advances by 1."""
    times = posts["time"].to_numpy()
    span = int(np.ptp(times)) if len(posts) else 0
    share = error_rate * (1 - FOR_PAIRS) / (2 + len(overlap.KINDS))
    shared = {kind: acts[acts["item"].duplicated(keep=False)] for kind, acts in actions.items()}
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

    starts = rhythm.sitting_starts(posts)
    if rhythm.testable_pairs(starts):
        outcomes += rhythm.compare(starts, _causes(posts, shared), population, share)
        tested.append("rhythm")
    advance(0.2)
    # Posts that are known only because others shared them are no fair sample of what their authors share.
    collected = posts["collected"].to_numpy()
    pools = [acts[collected[acts["post"]]] for kind, acts in actions.items() if kind in overlap.KINDS]
    if pools := [acts for acts in pools if overlap.testable_pairs(acts)]:
        outcomes += chain(*(overlap.compare(acts, population, share) for acts in pools))
        tested.append("overlap")
    advance(0.2)
    return Found(_counted_once(Outcome.merged(outcomes).settled(len(population.crowd))), sudden, tested, usable)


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
    own = pd.Index(names).get_indexer(posts["id"])
    marks = [(np.concatenate([answers, np.flatnonzero(own >= 0)]), np.concatenate([targets, own[own >= 0]]))]
    marks += [(acts["post"].to_numpy(), acts["item"].to_numpy()) for acts in shared.values()]
    blocks = [
        sparse.coo_array((np.ones(len(rows), bool), (rows, things)), (len(posts), things.max(initial=0) + 1))
        for rows, things in marks
    ]
    return sparse.hstack(blocks, format="csr")
