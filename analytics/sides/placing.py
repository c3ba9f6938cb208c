"""Decides which of the model's guesses are sound enough to publish. Every other account is undecided.

The check reads only an account's own traits, without the seed terms. Logistic regressions learn those from random
samples of the examples, and each judges only the accounts outside its sample.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from analytics.snapshot.traits import Traits

# People write about their opponents and reply to them, so words and replies count only where there are many.
BIO: dict[tuple[str, ...], float] = {("bio",): 1.0}
ENDORSEMENTS = BIO | {("hashtags", "sites"): 1.0, ("retweets", "follows"): 1.0}
EVERYTHING = ENDORSEMENTS | {("words",): 1.0, ("addresses",): 1.0}
RESAMPLES = 20
SAMPLE_SHARE, MAX_SAMPLE = 0.6, 500  # of each side's examples
MAX_BACKGROUND = 1000  # accounts in a sample that are no examples
INVERSE_PENALTY = 3
MIN_AGREEMENT = 0.8  # of the resamples
# These were chosen on Congress, a stream of a UK election and a sample of a US one. Margins are in log odds.
MIN_CONFIDENCE, HIGH_CONFIDENCE = 0.5, 0.7
MANY_ACTIONS, MANY_DAYS = 5, 3  # one evening's posts are about one event, so they count for little
VERY_MANY_ACTIONS = 50  # enough even within a day, or without times
MIN_RECORDS_AGREED = 2 / 3
MIN_PIECES = 2  # of evidence: posts, follows and a telling bio. One retweet places nobody
MIN_MARGIN, MIN_MARGIN_OF_ENDORSEMENTS, MIN_OVER_BACKGROUND = 0.5, 2, 1


@dataclass(frozen=True)
class Guesses:
    """An entry for each account. A side is a number, and -1 stands for none."""

    example: np.ndarray  # the side that it is an example of
    side: np.ndarray  # the model's guess
    confidence: np.ndarray
    actions: np.ndarray  # its posts and follows
    days: np.ndarray  # on which it posted
    has_seed_in_bio: np.ndarray


@dataclass(frozen=True)
class _Support:
    """How the resamples judge each account's guessed side."""

    is_stable: np.ndarray
    margin: np.ndarray  # over the next side
    over_background: np.ndarray

    def exceeds(self, margin: float, over_background: float) -> np.ndarray:
        return self.is_stable & (self.margin >= margin) & (self.over_background > over_background)


def are_sound(traits: Traits, rows: np.ndarray, everyone: np.ndarray, guesses: Guesses) -> np.ndarray:
    """Whether to place each account of `rows`: for a long record, for its use of seeds, or for what it endorses."""
    endorsed, bio = (_support(traits.vectors(each, everyone)[rows], guesses, True) for each in (ENDORSEMENTS, BIO))
    vectors = traits.vectors(EVERYTHING, everyone)[rows]
    overall = _support(vectors, guesses, with_background=False)
    actions, is_sure = guesses.actions, guesses.confidence >= HIGH_CONFIDENCE
    has_record = (actions >= VERY_MANY_ACTIONS) | ((actions >= MANY_ACTIONS) & (guesses.days >= MANY_DAYS))
    # Where the two models often differ even on long records, the seeds have taught too little to judge by words.
    if (is_sure & overall.is_stable)[has_record].sum() < MIN_RECORDS_AGREED * has_record.sum():
        has_record[:] = False
    bio_tells = guesses.has_seed_in_bio | bio.exceeds(MIN_MARGIN, 0)
    endorses = is_sure & (guesses.example < 0) & endorsed.exceeds(MIN_MARGIN_OF_ENDORSEMENTS, MIN_OVER_BACKGROUND)
    declares = ((guesses.example == guesses.side) | endorses) & (actions + bio_tells >= MIN_PIECES)
    is_strong = (has_record & is_sure) | (declares & (overall.margin >= MIN_MARGIN))
    is_placed = (guesses.confidence >= MIN_CONFIDENCE) & overall.is_stable & is_strong
    # A long record that only one of the two models supports is judged again, by models of all the placed accounts.
    is_close = has_record & (is_sure | overall.is_stable) & ~is_placed
    if is_close.any():
        widened = replace(guesses, example=np.where(is_placed, guesses.side, guesses.example))
        is_placed |= is_close & _support(vectors, widened, with_background=False).is_stable
    return is_placed & (guesses.side >= 0)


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
        is_outside = ~np.isin(accounts, sample)
        # The side with more examples wins too many close cases, unless the held-out examples set the midpoint.
        held_out = [each[is_outside[each]] for each in members[:sides] if len(each)]
        midpoint = np.mean([logits[each].mean(axis=0) for each in held_out], axis=0)
        midpoint[~np.isin(np.arange(sides + 1), y[sample])] = 0
        judged += is_outside
        won += is_outside & (_lead(logits - midpoint, guesses.side) > 0)
        margin += np.where(is_outside, _lead(logits, guesses.side), 0)
        over_background += np.where(is_outside, logits[accounts, guesses.side] - logits[:, sides], 0)
    judged = np.maximum(judged, 1)
    return _Support(won / judged >= MIN_AGREEMENT, margin / judged, over_background / judged)


def _lead(logits: np.ndarray, side: np.ndarray) -> np.ndarray:
    """Each account's lead over the best other side. The last column is the background's."""
    is_own = np.arange(logits.shape[1]) == side[:, None]
    return logits[np.arange(len(side)), side] - np.where(is_own, -np.inf, logits)[:, :-1].max(axis=1)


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
