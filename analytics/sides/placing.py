"""Decides which of the model's guesses are sound enough to publish. Every other account is undecided.

The check reads only an account's own traits, without the seed terms. Logistic regressions learn those from random
samples of the examples, and each judges only the accounts outside its sample.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from analytics.snapshot.traits import Traits

# People write about their opponents and reply to them, so words and replies count only where there are many.
ENDORSEMENTS = {("bio",): 1.0, ("hashtags", "sites"): 1.0, ("retweets", "follows"): 1.0}
EVERYTHING = ENDORSEMENTS | {("words",): 1.0, ("addresses",): 1.0}
RESAMPLES = 25
SAMPLE_SHARE, MAX_SAMPLE = 0.6, 500  # of each side's examples
MAX_BACKGROUND = 1000  # accounts in a sample that are no examples
INVERSE_PENALTY = 3
MIN_AGREEMENT = 0.85  # of the resamples
# These were chosen on Congress, a stream of a UK election and a sample of a US one. Margins are in log odds.
MANY_POSTS, HIGH_CONFIDENCE = 5, 0.8
MIN_CONFIDENCE = 0.5
MIN_MARGIN, MIN_MARGIN_OF_FEW, MIN_MARGIN_OF_ENDORSEMENTS = 0.1, 0.5, 2


@dataclass(frozen=True)
class Guesses:
    """An entry for each account. A side is a number, and -1 stands for none."""

    example: np.ndarray  # the side that it is an example of
    side: np.ndarray  # the model's guess
    confidence: np.ndarray
    posts: np.ndarray


@dataclass(frozen=True)
class _Support:
    """How the resamples judge each account's guessed side."""

    is_stable: np.ndarray
    margin: np.ndarray  # over the next side
    over_background: np.ndarray


def are_sound(traits: Traits, rows: np.ndarray, everyone: np.ndarray, guesses: Guesses) -> np.ndarray:
    """Whether to place each account of `rows`."""
    overall = _support(traits.vectors(EVERYTHING, everyone)[rows], guesses, with_background=False)
    endorsed = _support(traits.vectors(ENDORSEMENTS, everyone)[rows], guesses, with_background=True)
    endorses = endorsed.is_stable & (endorsed.margin >= MIN_MARGIN_OF_ENDORSEMENTS) & (endorsed.over_background > 0)
    leans = endorsed.is_stable & (endorsed.margin >= MIN_MARGIN)
    uses_seeds = guesses.example == guesses.side
    by_many = (
        leans & (guesses.posts >= MANY_POSTS) & (guesses.confidence >= HIGH_CONFIDENCE) & (overall.margin >= MIN_MARGIN)
    )
    by_few = (uses_seeds | (endorses & (guesses.example < 0))) & (overall.margin >= MIN_MARGIN_OF_FEW)
    return (guesses.side >= 0) & overall.is_stable & (guesses.confidence >= MIN_CONFIDENCE) & (by_many | by_few)


def _support(vectors: sparse.csr_array, guesses: Guesses, with_background: bool) -> _Support:
    """The background is one more class, of accounts that are no examples. Without it, a model has no intercept."""
    random, accounts = np.random.default_rng(0), np.arange(len(guesses.side))
    sides = int(max(guesses.example.max(), guesses.side.max())) + 1
    y = np.where(guesses.example >= 0, guesses.example, sides)
    limits = [MAX_SAMPLE] * sides + [MAX_BACKGROUND] * with_background
    members = [np.flatnonzero(y == number) for number in range(len(limits))]
    sizes = [min(limit, int(SAMPLE_SHARE * len(each))) for each, limit in zip(members, limits, strict=True)]
    judged, won, margin, over_background = np.zeros((4, len(accounts)))
    for _ in range(RESAMPLES):
        sample = np.concatenate([random.permutation(each)[:size] for each, size in zip(members, sizes, strict=True)])
        logits = _logits(vectors, sample, y[sample], sides + 1, with_background)
        own = logits[accounts, guesses.side]
        logits[accounts, guesses.side] = -np.inf
        lead, is_outside = own - logits[:, :sides].max(axis=1), ~np.isin(accounts, sample)
        judged += is_outside
        won += is_outside & (lead > 0)
        margin += np.where(is_outside, lead, 0)
        over_background += np.where(is_outside, own - logits[:, sides], 0)
    judged = np.maximum(judged, 1)
    return _Support(won / judged >= MIN_AGREEMENT, margin / judged, over_background / judged)


def _logits(vectors: sparse.csr_array, sample: np.ndarray, y: np.ndarray, classes: int, intercept: bool) -> np.ndarray:
    """A row for each of `vectors`. A class that the sample lacks is far less likely than any other."""
    seen = vectors[sample]
    columns, weights = np.unique(seen.indices), np.zeros((vectors.shape[1], classes), np.float32)
    biases = np.where(np.isin(np.arange(classes), y), 0.0, -100)
    if len(columns):
        model = LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced", fit_intercept=intercept, max_iter=1000)
        model.fit(seen[:, columns], y)
        fitted = model.classes_[-len(model.coef_) :]  # two classes have one output, for the second
        weights[np.ix_(columns, fitted)], biases[fitted] = model.coef_.T, model.intercept_
    return vectors @ weights + biases
