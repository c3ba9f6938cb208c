"""Ranks accounts by their likeness to examples, tests the ranking against chance, and finds what each account shares.

Likeness is the dot product of two accounts' vectors of traits. A score is an account's mean likeness to the examples,
divided by its mean likeness to everyone. Without that division, accounts that post a little of everything head every
list.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import smirnov

from analytics.snapshot.traits import ACCOUNT_KINDS, Traits

# Chosen on the IRA's accounts. Timing is light, since teams that work the same hours can differ in all else.
WEIGHTS = {
    ("words",): 2,
    ("bio",): 0.5,
    ("hashtags",): 1,
    ("sites",): 0.5,
    ACCOUNT_KINDS: 1,
    ("items", "posts"): 1,
    ("times",): 0.4,
    ("hours",): 0.1,
}
SMOOTHING = 0.1  # times the mean likeness is added to each divisor, so that one rare trait can't put an account on top
REJECTED_FOR_HALF = 5  # with this many rejected accounts, likeness to them is half of the divisor
MIN_TO_HOLD_OUT = 3  # fewer examples are compared with random ones instead
TRIALS = 20  # held-out examples at most, or sets of random ones
SIGNIFICANCE = 0.02
MAX_BY_CHANCE = 0.1  # the share of a list's top that random examples may be expected to match
ACTIVITY_RATIO, MIN_NEIGHBOURS = 3, 50  # a random example has about as many posts as the one that it stands in for
KINDS_SHOWN, TRAITS_SHOWN = 3, 4


@dataclass(frozen=True)
class Ranking:
    accounts: np.ndarray  # their numbers, the most alike first
    scores: np.ndarray
    above_chance: int  # how many accounts at the top
    held_out: list[int]  # the ranks of examples that were left out in turn


class Ranker:
    """Accounts are given by their numbers in the snapshot. `everyone` has the collected ones."""

    def __init__(self, traits: Traits, everyone: np.ndarray, posts: np.ndarray) -> None:
        self.names, self.vectors = traits.names, traits.vectors(WEIGHTS, everyone)
        self._kinds = pd.factorize(self.names["kind"])[0]
        self._posts, self._by_posts = posts, everyone[np.argsort(posts[everyone], kind="stable")]
        self._average = self._mean_of(everyone)
        self._usual = self.vectors @ self._average
        # Each account is one of everyone. Its likeness to itself would count against it in a small collection.
        self._usual[everyone] -= self.vectors.power(2).sum(axis=1)[everyone] / len(everyone)
        self._smoothing = max(SMOOTHING * self._usual[everyone].mean(), 1e-9)

    def has_traits(self, accounts: np.ndarray) -> np.ndarray:
        return np.diff(self.vectors.indptr)[accounts] > 0

    def _mean_of(self, accounts: np.ndarray) -> np.ndarray:
        return self.vectors[accounts].sum(axis=0) / np.float32(max(len(accounts), 1))

    def rank(self, examples: np.ndarray, rejected: np.ndarray, among: np.ndarray) -> Ranking:
        """Rank the accounts `among`, without the examples and the rejected."""
        examples, among = np.sort(examples), among[~np.isin(among, [*examples, *rejected])]
        excess = np.maximum(self.vectors @ self._mean_of(rejected) - self._usual, 0)
        divisor = self._usual + excess * len(rejected) / (len(rejected) + REJECTED_FOR_HALF) + self._smoothing
        scores = (self.vectors @ self._mean_of(examples) / divisor)[among]
        order = np.argsort(-scores, kind="stable")
        if len(examples) >= MIN_TO_HOLD_OUT:
            held_out = self._held_out_ranks(examples, divisor, among)
            above_chance = min(_by_held_out(held_out, len(among)), int((scores > 1).sum()))
            return Ranking(among[order], scores[order], above_chance, held_out.tolist())
        random_scores = self._random_scores(examples, divisor)[among]
        return Ranking(among[order], scores[order], _by_random_examples(scores[order], random_scores), [])

    def _held_out_ranks(self, examples: np.ndarray, divisor: np.ndarray, among: np.ndarray) -> np.ndarray:
        """The rank that each example gets from the others, in ascending order. It comes last among equal scores."""
        tried = np.random.default_rng(0).permutation(examples)[:TRIALS]
        rest = self.vectors[examples].sum(axis=0)[:, None] - self.vectors[tried].T.toarray(order="C")
        scores = self.vectors @ rest / divisor[:, None]
        return np.sort((scores[among] >= scores[tried, np.arange(len(tried))]).sum(axis=0) + 1)

    def _random_scores(self, examples: np.ndarray, divisor: np.ndarray) -> np.ndarray:
        """A column of scores for each set of random examples, which have about as many posts as the real ones."""
        counts, own = self._posts[self._by_posts], self._posts[examples]
        middle = np.searchsorted(counts, own)
        low = np.minimum(np.searchsorted(counts, own / ACTIVITY_RATIO), middle - MIN_NEIGHBOURS).clip(0)
        high = np.maximum(np.searchsorted(counts, own * ACTIVITY_RATIO, "right"), middle + MIN_NEIGHBOURS)
        sets = self._by_posts[np.random.default_rng(0).integers(low, high.clip(max=len(counts)), (TRIALS, len(own)))]
        scores = self.vectors @ np.column_stack([self._mean_of(each) for each in sets]) / divisor[:, None]
        scores[sets.T, np.arange(TRIALS)] = 0
        return scores

    def shared(self, examples: np.ndarray, accounts: np.ndarray) -> pd.DataFrame:
        """The traits that raise each account's score most, best first: `at` (in `accounts`), `kind` and `name`."""
        lift = np.maximum(self._mean_of(examples) - self._average, 0)
        found = (self.vectors[accounts] @ sparse.diags_array(lift)).tocoo()
        parts = pd.DataFrame({"at": found.row, "trait": found.col, "kind": self._kinds[found.col], "part": found.data})
        parts = parts[parts["part"] > 0].sort_values(["part", "trait"], ascending=[False, True])
        parts = parts.groupby(["at", "kind"]).head(TRAITS_SHOWN)
        kinds = parts.groupby(["at", "kind"])["part"].sum().sort_values(ascending=False, kind="stable")
        best = kinds.groupby("at").head(KINDS_SHOWN).index.to_frame(index=False).merge(parts)
        return self.names.iloc[best["trait"]].assign(at=best["at"].to_numpy())


def _by_held_out(ranks: np.ndarray, size: int) -> int:
    """The top of a list that has most held-out examples beyond its share by chance, if that passes a one-sided KS test.

    The last example in that top is seldom the last account of its kind, so the top is extended by one mean gap.
    """
    excess = np.arange(1, len(ranks) + 1) / len(ranks) - ranks / (size + 1)
    last = int(excess.argmax())
    if smirnov(len(ranks), max(excess[last], 0)) > SIGNIFICANCE:
        return 0
    ahead = int(ranks[last]) - 1
    return min(ahead + ahead // (last + 1), size)


def _by_random_examples(scores: np.ndarray, random_scores: np.ndarray) -> int:
    """The longest top of the descending `scores` in which the estimated false discovery rate is low enough."""
    pooled = np.sort(random_scores, axis=None)
    expected = (len(pooled) - np.searchsorted(pooled, scores) + 1) / (TRIALS + 1)
    passed = np.flatnonzero((expected <= MAX_BY_CHANCE * np.arange(1, len(scores) + 1)) & (scores > 1))
    return int(passed.max(initial=-1)) + 1
