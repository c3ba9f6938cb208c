"""Tests pairs of accounts against chance. docs/findings.md states the method."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import binom

from analytics.coordination.rates import on_the_clock, with_rates
from cypher.output.progress import Advance, no_progress

FEWEST_OCCASIONS = 3
OCCASION = 3  # windows; joint actions that follow each other sooner are one occasion
NEIGHBOURS = 40  # how many later actions each one is paired with in the search for candidates
ACTIONS_AT_ONCE = 5_000_000
MOST_COUNTED = 10_000_000
PAIR = ["kind", "a", "b"]


class Outcome(NamedTuple):
    pairs: pd.DataFrame  # the significant ones: kind, a, b, observed, expected, shared, p_value
    together: pd.DataFrame  # their joint actions: kind, a, b, name, post_a, post_b
    tested_kinds: list[str]


def significant_pairs(
    actions: dict[str, pd.DataFrame],
    posts: pd.DataFrame,
    window: int,
    false_discovery_rate: float,
    advance: Advance = no_progress,
) -> Outcome:
    """It advances by 2 for each kind of action."""
    span = int(np.ptp(posts["time"])) if len(posts) else 0
    actions = {kind: with_rates(acts, window, span) for kind, acts in actions.items()}
    advance(len(actions))
    activity, scheduled = np.bincount(posts["account"]), _scheduled(posts, actions)
    pairs, together, hypotheses, tested = [], [], 0, []
    for kind, acts in actions.items():
        # In a collection of a few minutes, everything happens at once.
        testable = _testable_pairs(acts) if span >= 10 * FEWEST_OCCASIONS * window else 0
        hypotheses += testable
        tested += [kind] * bool(testable)
        for a, b in _in_parts(acts, _candidates(acts, window if kind in tested else -1)):
            found, joint = _compare(acts, a, b, window, activity, scheduled)
            pairs.append(found[found["p_value"] <= false_discovery_rate].assign(kind=kind))
            together.append(joint.assign(kind=kind).merge(pairs[-1][PAIR]))
        advance(1)
    ranked = pd.concat(pairs).sort_values(["p_value", *PAIR], ignore_index=True)
    # Benjamini and Hochberg. Pairs that were not compared count as having p = 1.
    passing = np.flatnonzero(ranked["p_value"] * hypotheses <= false_discovery_rate * np.arange(1, len(ranked) + 1))
    significant = ranked[: passing.max(initial=-1) + 1]
    return Outcome(significant, pd.concat(together).merge(significant[PAIR]), tested)


def _scheduled(posts: pd.DataFrame, actions: dict[str, pd.DataFrame]) -> np.ndarray:
    """The accounts that keep to the clock even when they act alone."""
    alone = np.ones(len(posts), bool)
    for acts in actions.values():
        alone[acts["post"][acts["near"] > 0]] = False
    account, time = posts["account"].to_numpy(), posts["time"].to_numpy()
    clocked = np.bincount(account, alone & on_the_clock(time))
    # On a quarter of an hour by chance is 7% of posts.
    return (clocked >= 3) & (binom.sf(clocked - 1, np.bincount(account, alone).astype(int), 66 / 900) < 0.01)


def _regulars(acts: pd.DataFrame) -> pd.DataFrame:
    return acts[np.bincount(acts["account"])[acts["account"]] >= FEWEST_OCCASIONS]


def _testable_pairs(acts: pd.DataFrame) -> int:
    """How many pairs have enough items in common to be tested, or an upper bound where counting would be slow."""
    acts = _regulars(acts)
    sizes, (rows, accounts) = np.bincount(acts["item"]), pd.factorize(acts["account"])
    meetings = int((sizes * (sizes - 1)).sum()) // 2
    if not 0 < meetings <= MOST_COUNTED:
        return min(meetings // FEWEST_OCCASIONS, len(accounts) * (len(accounts) - 1) // 2)
    used = sparse.csr_array((np.ones(len(acts), np.int32), (rows, acts["item"])))
    return (int(((used @ used.T).data >= FEWEST_OCCASIONS).sum()) - len(accounts)) // 2


def _candidates(acts: pd.DataFrame, window: int) -> tuple[np.ndarray, np.ndarray]:
    """The pairs `a < b` that were close neighbours in time on two items or more. The cost is linear in any crowd."""
    acts = _regulars(acts[acts["near"] > 0])
    item, time, account = (acts[name].to_numpy() for name in ("item", "time", "account"))
    met, first = [np.zeros(0, np.int64)], np.arange(len(acts))
    for step in range(1, NEIGHBOURS + 1):
        first = first[first + step < len(acts)]
        first = first[(item[first + step] == item[first]) & (time[first + step] - time[first] <= window)]
        one, other = account[first], account[first + step]
        met.append((np.minimum(one, other) << 32) + np.maximum(one, other))
    keys = np.sort(np.concatenate(met))
    again = np.unique(keys[1:][keys[1:] == keys[:-1]])
    return again >> 32, again & (2**32 - 1)


def _in_parts(acts: pd.DataFrame, pairs: tuple[np.ndarray, np.ndarray]) -> list[tuple[np.ndarray, np.ndarray]]:
    counts = np.bincount(acts["account"])
    work = np.cumsum(np.minimum(counts[pairs[0]], counts[pairs[1]])) // ACTIONS_AT_ONCE
    cuts = np.flatnonzero(np.diff(work)) + 1
    return list(zip(np.split(pairs[0], cuts), np.split(pairs[1], cuts), strict=True))


def _common_items(acts: pd.DataFrame, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each item that both of a pair acted on: the pair's number, a's action and b's."""
    account, item = acts["account"].to_numpy(), acts["item"].to_numpy()
    order = np.argsort((account << 32) + item)
    keys, counts = ((account << 32) + item)[order], np.bincount(account)
    fewer = np.where(counts[a] <= counts[b], a, b)
    pair = np.repeat(np.arange(len(a)), counts[fewer])
    within = np.arange(len(pair)) - np.repeat(np.cumsum(counts[fewer]) - counts[fewer], counts[fewer])
    one = order[(np.cumsum(counts) - counts)[fewer[pair]] + within]
    wanted = ((a + b - fewer)[pair] << 32) + item[one]
    at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    pair, one, other = (array[keys[at] == wanted] for array in (pair, one, order[at]))
    swap = account[one] != a[pair]
    return pair, np.where(swap, other, one), np.where(swap, one, other)


def _compare(
    acts: pd.DataFrame, a: np.ndarray, b: np.ndarray, window: int, activity: np.ndarray, scheduled: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame]:
    account, time, rate, near, post = (acts[name].to_numpy() for name in ("account", "time", "rate", "near", "post"))
    pair, of_a, of_b = _common_items(acts, a, b)
    timed = scheduled[account] & on_the_clock(time)
    pair, of_a, of_b = (array[~(timed[of_a] & timed[of_b])] for array in (pair, of_a, of_b))  # the clock explains those
    shared = np.bincount(pair, minlength=len(a))

    close = np.flatnonzero(np.abs(time[of_a] - time[of_b]) <= window)
    close = close[np.lexsort((time[of_a[close]], pair[close]))]
    fresh = (np.diff(pair[close], prepend=-1) > 0) | (np.diff(time[of_a[close]], prepend=0) > OCCASION * window)
    observed = np.bincount(pair[close][fresh], minlength=len(a))

    # Timing: given the items that both acted on, how often would they meet?
    explanations = [(shared, np.bincount(pair, (rate[of_a] + rate[of_b]) / 2, len(a)))]
    # Presence: given the crowds that one acted in, how often would an account as active as the other be there?
    crowds, company = np.bincount(account, near > 0), np.bincount(account, near)
    for one, other in ((a, b), (b, a)):
        share = activity[other] / (activity.sum() - activity[one])
        explanations.append((crowds[one], np.minimum(company[one] * share, crowds[one])))
    # A binomial with the mean rate has a heavier tail than any mix of rates (Hoeffding, 1956).
    tails = [
        binom.sf(observed - 1, trials, (mean / np.maximum(trials, 1)).clip(max=1)) for trials, mean in explanations
    ]
    found = {
        "observed": observed,
        "expected": np.max([mean for _, mean in explanations], axis=0),
        "shared": shared,
        "p_value": np.where(observed >= FEWEST_OCCASIONS, np.max(tails, axis=0), 1),
    }
    joint = {"a": a[pair[close]], "b": b[pair[close]], "name": acts["name"].array[of_a[close]]}
    return pd.DataFrame({"a": a, "b": b} | found), pd.DataFrame(
        joint | {"post_a": post[of_a[close]], "post_b": post[of_b[close]]}
    )
