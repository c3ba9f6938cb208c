"""The default model: five members over what an account is, says and is tied to. `CrossFitted` blends them."""

import numpy as np
import pandas as pd

from analytics.dataset import Dataset, Task
from analytics.models import Setup, State, nest, part
from analytics.models.default import signals, votes
from analytics.models.default.members import MEMBERS
from analytics.models.default.signals import ROWS_AT_ONCE, Inputs, Rows
from cypher.output.progress import Advance


class DefaultLearner:
    knows_accounts = True

    def __init__(self, setup: Setup) -> None:
        self._seed = setup.seed

    def survey(self, data: Dataset) -> State:
        return signals.survey(data)

    def inputs(self, survey: State, data: Dataset) -> Inputs:
        return Inputs(survey, data)

    def fit(self, inputs: Inputs, task: Task, train: np.ndarray) -> State:
        rows = inputs.rows(train).with_columns(votes.out_of_fold(inputs.adjacencies, task, train, self._seed))
        state = {"ids": inputs.ids[train], "y": task.y[train], "classes": np.array(len(task.classes))}
        if len(set(task.y[train])) > 1:
            for name, member in MEMBERS.items():
                state |= nest(name, member.fit(rows, task.y[train], len(task.classes), self._seed))
        return state

    def labels(self, state: State, inputs: Inputs) -> np.ndarray:
        """The label that this fold's model knows for each row, or -1."""
        return np.append(state["y"], -1)[pd.Index(state["ids"]).get_indexer(inputs.ids)]

    def votes(self, state: State, inputs: Inputs, rows: np.ndarray) -> np.ndarray:
        prior = np.bincount(state["y"], minlength=int(state["classes"])) / len(state["y"])
        return votes.tally(inputs.adjacencies, self.labels(state, inputs), prior, rows)

    def score_rows(self, state: State, rows: Rows) -> np.ndarray:
        scores = np.zeros((len(MEMBERS), len(rows.table), int(state["classes"])))
        for at, (name, member) in enumerate(MEMBERS.items()):
            if fitted := part(name, state):
                scores[at] = member.score(fitted, rows)
        return scores

    def scores(
        self, states: list[State], inputs: Inputs, rows: np.ndarray, shares: np.ndarray, advance: Advance
    ) -> np.ndarray:
        tallies = [self.votes(state, inputs, rows) for state in states]
        scores = np.zeros((len(MEMBERS), len(rows), int(states[0]["classes"])))
        for start in range(0, len(rows), ROWS_AT_ONCE):
            found = inputs.rows(rows[start : start + ROWS_AT_ONCE])
            for state, tally, share in zip(states, tallies, shares, strict=True):
                if len(at := start + np.flatnonzero(share[start : start + ROWS_AT_ONCE])):
                    some = found.take(at - start).with_columns(tally[at])
                    scores[:, at] += self.score_rows(state, some) * share[at, None]
            advance(len(found.table))
        return scores
