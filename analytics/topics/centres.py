"""Finds the centres of topics in a sample of the texts, and gives each text the centre that it is near, if any."""

import numpy as np
from scipy import sparse

from analytics.topics import weighting
from analytics.topics.corpus import Corpus
from analytics.topics.weighting import indicator, largest, unit

MAX_SAMPLED_USES = 1_000_000  # of terms, in the texts from which the centres are found
MAX_TERMS, MAX_SEEDS, TERMS_PER_CENTRE = 8000, 300, 25
MIN_TEXTS = 3  # for a term, and for a centre
ROUNDS = 4
TEXTS_PER_BATCH = 50_000
# These were chosen on the collections that docs/topics.md names.
MIN_COSINE = 0.27  # between a text and its centre
MIN_CORE_COSINE = 0.45  # for a text to move its centre. Looser ones would pull it towards the commonest words
MIN_FURTHER_COSINE = 0.04  # the part of that cosine which does not come from a single term
MIN_FREE_SHARE = 0.3  # of a term's texts that are in no core yet, for the term to seed a centre
MIN_FOCUS, MIN_FINAL_FOCUS = 1, 0.5  # of a core, and of all the texts near a centre
MIN_NAME_FOCUS = 6  # a name that is this rare needs nothing else in common
# Two centres are one topic at this cosine, or if this share of one's texts are near the other.
MERGE_COSINE, MERGE_NEAR_SHARE = 0.5, 0.4
# Or at this cosine by plain TF-IDF, which is lower for two bursts at the same time.
MERGE_PLAIN_COSINE, MERGE_EVENT_COSINE = 0.65, 0.45
MIN_EVENT_BURST, SAME_TIME_COSINE = 3, 0.8
# Or if they have the same main subject. A term names a centre if it is in this share of its texts.
NAMING_SHARE, MAIN_SUBJECT_SHARE = 0.6, 0.9  # the second is of the share of its commonest subject
PADDING = 3  # so that a text of one or two common words is near no centre
SHARE_POWER = 0.7  # below 1, so that a centre is not just its commonest term
MIN_CENTRE_SHARE = 0.02  # of a core's texts, and at least two, that a term of its centre is in
CARRIER_POWER = 0.25  # a text that n accounts carried moves a centre n to this power as far


class Centres:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus, sample = corpus, _sample(corpus)
        counts = np.bincount(corpus.used[sample].indices, minlength=len(corpus.terms))
        self.terms = np.sort(np.argsort(-counts, kind="stable")[: min(MAX_TERMS, np.sum(counts >= MIN_TEXTS))])
        self._used = corpus.used[sample][:, self.terms].astype(np.float32)
        self._all_bins = weighting.time_bins(corpus.times)
        self._bins, self._voices = self._all_bins[sample], corpus.carriers[sample] ** CARRIER_POWER
        self._terms = weighting.weigh_terms(self._used, self._bins, corpus.is_hashtag[self.terms])
        self.weights = self._terms.weights
        texts = self._vectors(self._used)
        self._centres = self._seeds(texts)
        for number in range(ROUNDS):
            if self._centres.shape[0]:
                self._centres = self._refined(texts, merge=number > 0)
        if self._centres.shape[0]:  # a centre's further texts may show that it is vague, or a part of another
            labels, cosines = self._nearest(texts, self._bins, MIN_COSINE)
            members = indicator(labels, self._centres.shape[0])
            joining = _joining(self._merged(members, cosines, MIN_FINAL_FOCUS)) * members.sum(axis=1)
            self._centres = unit(largest(joining @ self._centres, TERMS_PER_CENTRE))

    def labels(self) -> np.ndarray:
        """The number of each text's centre, or -1."""
        used = self._corpus.used
        found = np.full(used.shape[0], -1)
        for start in range(0, len(found) if self._centres.shape[0] else 0, TEXTS_PER_BATCH):
            some = slice(start, start + TEXTS_PER_BATCH)
            found[some] = self._nearest(self._vectors(used[some][:, self.terms]), self._all_bins[some], MIN_COSINE)[0]
        return found

    def _vectors(self, used: sparse.csr_array) -> sparse.csr_array:
        return unit(used * self.weights, PADDING)

    def _seeds(self, texts: sparse.csr_array) -> sparse.csr_array:
        """The mean of the texts with a term, for the weightiest terms whose texts no earlier seed has taken."""
        by_term, is_free, seeds = texts.T.tocsr(), np.ones(texts.shape[0], bool), [texts[:0]]
        for term in np.argsort(-np.diff(by_term.indptr) * self.weights**2, kind="stable")[: 4 * MAX_SEEDS]:
            having = by_term.indices[by_term.indptr[term] : by_term.indptr[term + 1]]
            free = having[is_free[having]]
            if len(free) >= max(MIN_TEXTS, MIN_FREE_SHARE * len(having)) and len(seeds) <= MAX_SEEDS:
                seeds.append(unit(largest(sparse.csr_array([self._voices[free] @ texts[free]]), TERMS_PER_CENTRE)))
                near = seeds[-1] @ by_term
                is_free[near.indices[near.data >= MIN_CORE_COSINE]] = False
        return sparse.vstack(seeds, format="csr")

    def _nearest(self, texts: sparse.csr_array, bins: np.ndarray, min_cosine: float) -> tuple[np.ndarray, np.ndarray]:
        """Each text's centre or -1, and its cosines with all centres."""
        cosines = texts @ self._centres.T.toarray()
        nearest = cosines.argmax(axis=1)
        best = cosines[np.arange(len(nearest)), nearest]
        shared = texts.multiply(self._centres[nearest]).tocoo()
        shared.data *= ~self._terms.is_decisive[bins[shared.row], shared.col]
        by_one_term = shared.max(axis=1).toarray()
        return np.where((best >= min_cosine) & (best - by_one_term >= MIN_FURTHER_COSINE), nearest, -1), cosines

    def _refined(self, texts: sparse.csr_array, merge: bool) -> sparse.csr_array:
        """Move each centre to the mean of its core. With `merge`, drop the vague ones and join those that overlap."""
        labels, cosines = self._nearest(texts, self._bins, MIN_CORE_COSINE)
        cores = indicator(labels, self._centres.shape[0])
        into = np.where(cores.sum(axis=1) >= MIN_TEXTS, np.arange(cores.shape[0]), -1)
        into = self._merged(cores, cosines, MIN_FOCUS) if merge else into
        cores = _joining(into) @ cores
        counts = (cores @ self._used).toarray()
        is_shared = counts >= np.maximum(2, MIN_CENTRE_SHARE * cores.sum(axis=1))[:, None]
        means = ((cores * self._voices) @ texts).multiply(is_shared) * (1 / self.weights)
        return unit(largest((means.power(SHARE_POWER) * self.weights).tocsr(), TERMS_PER_CENTRE))

    def _merged(self, cores: sparse.csr_array, cosines: np.ndarray, min_focus: float) -> np.ndarray:
        """For each centre, the one that it joins, or itself, or -1. None joins through another, so none drifts."""
        voiced = cores * self._voices
        sizes = voiced.sum(axis=1)
        shares = sparse.csr_array(voiced.multiply(1 / sizes.clip(min=1)[:, None]))
        term_shares, between = shares @ self._used, _cosines(self._centres)
        focus, bursts = weighting.focus(cores, self._used), weighting.burstiness(cores, self._bins)
        is_named = (term_shares[:, self._terms.is_decisive.any(axis=0)] >= NAMING_SHARE).sum(axis=1) > 0
        is_named |= weighting.focus(cores, self._used, left_out=0) >= MIN_NAME_FOCUS
        is_focused = focus + np.maximum(np.log(bursts) - 1, 0) >= min_focus
        is_kept = (cores.sum(axis=1) >= MIN_TEXTS) & (is_named | is_focused)
        overlaps = (between >= MERGE_COSINE) | (shares @ (cosines >= MIN_COSINE) >= MERGE_NEAR_SHARE)
        overlaps |= self._same_subject(term_shares) | self._same_words(term_shares, cores, bursts)
        into, heads = np.full(len(sizes), -1), list[int]()
        for centre in np.argsort(-sizes * weighting.importance(focus), kind="stable"):
            if is_kept[centre]:
                near = [head for head in heads if overlaps[centre, head]]
                into[centre] = max(near, key=between[centre].__getitem__, default=centre)
                if not near:
                    heads.append(centre)
        return into

    def _same_subject(self, term_shares: sparse.csr_array) -> np.ndarray:
        shares = term_shares[:, self._terms.is_subject].toarray()
        is_main = shares >= np.maximum(NAMING_SHARE, MAIN_SUBJECT_SHARE * shares.max(axis=1, initial=0))[:, None]
        return is_main @ is_main.T

    def _same_words(self, term_shares: sparse.csr_array, cores: sparse.csr_array, bursts: np.ndarray) -> np.ndarray:
        """The weights set #VeteransDay apart from "Veterans Day", though their plain words and times are the same."""
        is_burst, timelines = bursts >= MIN_EVENT_BURST, sparse.csr_array(weighting.timelines(cores, self._bins))
        together = np.outer(is_burst, is_burst) & (_cosines(timelines) >= SAME_TIME_COSINE)
        plain = _cosines(term_shares * -np.log(weighting.chances(self._used)))
        return plain >= np.where(together, MERGE_EVENT_COSINE, MERGE_PLAIN_COSINE)


def _joining(into: np.ndarray) -> sparse.csr_array:
    """A matrix that adds up the centres which join the same one."""
    return indicator(into, len(into))[np.unique(into[into >= 0])]


def _cosines(rows: sparse.csr_array) -> np.ndarray:
    return (unit(rows) @ unit(rows).T).toarray()


def _sample(corpus: Corpus) -> np.ndarray:
    """The more accounts carried a text, the likelier it is to be drawn."""
    order = np.argsort(np.random.default_rng(0).random(len(corpus.carriers)) / np.sqrt(corpus.carriers))
    return np.sort(order[np.cumsum(np.diff(corpus.used.indptr)[order]) <= MAX_SAMPLED_USES])
