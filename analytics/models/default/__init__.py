"""The default model: members that read an account's profile, words and ties. `CrossFitted` blends them."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from analytics.dataset import Dataset, Task
from analytics.models import FEW_CLASSES, Setup, State, class_shares, nest, part
from analytics.models.default import signals, votes
from analytics.models.default.members import (
    FEW_LABELS,
    MEMBERS,
    MEMBERS_FOR_MANY,
    MEMBERS_WITH_GRAMS,
    PRIOR_WEIGHTS,
    Member,
)
from analytics.models.default.signals import ROWS_AT_ONCE, Inputs, Rows
from cypher.output.progress import Advance

THREADS = min(os.cpu_count() or 1, 8)  # for scoring


def _members(state: State) -> dict[str, Member]:
    return MEMBERS_FOR_MANY if "many" in state else MEMBERS_WITH_GRAMS if "grams" in state else MEMBERS


class DefaultLearner:
    knows_accounts = True

    def __init__(self, setup: Setup) -> None:
        self._seed = setup.seed

    def fit_features(self, data: Dataset) -> State:
        return signals.fit_features(data)

    def inputs(self, feature_state: State, data: Dataset, rows: np.ndarray | None = None) -> Inputs:
        return Inputs.of(feature_state, data, rows)

    def fit(self, inputs: Inputs, task: Task, train: np.ndarray) -> State:
        y, classes = task.y[train], len(task.classes)
        state = {"ids": np.array(inputs.ids[train].tolist(), str), "y": y, "classes": np.array(classes)}
        if classes > FEW_CLASSES:  # a flag, since older models have the usual members for any number of classes
            state["many"] = np.array(True)
        elif len(inputs.grams.idf) and task.name != "bot":  # bots' rare words don't carry over to other collections
            state["grams"] = np.array(True)
        tally = votes.out_of_fold(inputs.adjacencies, task, train, self._seed, by_kind="many" not in state)
        rows = inputs.rows(train).with_columns(tally)
        if len(set(y)) > 1:
            for name, member in _members(state).items():
                if name != "boosted" or len(task.labelled) >= FEW_LABELS:  # the same choice in every fold
                    state |= nest(name, member.fit(rows, y, classes, self._seed))
        return state

    def prior_weights(self, state: State) -> list[float]:
        return [PRIOR_WEIGHTS.get(name, 0) for name in _members(state)]

    def labels(self, state: State, inputs: Inputs) -> np.ndarray:
        """The label that this fold's model knows for each row, or -1."""
        rows, labels = inputs.ids.get_indexer(state["ids"]), np.full(len(inputs.ids), -1)
        labels[rows[rows >= 0]] = state["y"][rows >= 0]
        return labels

    def votes(self, state: State, inputs: Inputs, rows: np.ndarray) -> np.ndarray:
        prior = class_shares(state["y"], int(state["classes"]))
        return votes.tally(inputs.adjacencies, self.labels(state, inputs), prior, rows, by_kind="many" not in state)

    def score_rows(self, state: State, rows: Rows, used: np.ndarray | None = None) -> np.ndarray:
        scores = np.zeros((len(_members(state)), len(rows.table), int(state["classes"])))
        for at, (name, member) in enumerate(_members(state).items()):
            if (used is None or used[at]) and (fitted := part(name, state)):
                scores[at] = member.score(fitted, rows)
        return scores

    def scores(
        self,
        states: list[State],
        inputs: Inputs,
        rows: np.ndarray,
        shares: np.ndarray,
        advance: Advance,
        used: np.ndarray | None = None,
    ) -> np.ndarray:
        tallies = [self.votes(state, inputs, rows) for state in states]
        scores = np.zeros((len(_members(states[0])), len(rows), int(states[0]["classes"])))

        def score_from(start: int) -> int:
            found = inputs.rows(rows[start : start + ROWS_AT_ONCE])
            for state, tally, share in zip(states, tallies, shares, strict=True):
                if len(at := start + np.flatnonzero(share[start : start + ROWS_AT_ONCE])):
                    batch = found.take(at - start).with_columns(tally[at])
                    scores[:, at] += self.score_rows(state, batch, used) * share[at, None]
            return len(found.table)

        if len(rows) <= ROWS_AT_ONCE:  # setting up the threads would take longer than the work
            advance(score_from(0))
            return scores
        # NumPy releases the GIL while it walks the trees, so these threads are faster than BLAS's own.
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(THREADS) as pool:
            for done in pool.map(score_from, range(0, len(rows), ROWS_AT_ONCE)):
                advance(done)
        return scores
