"""Why the default model predicts what it does for one account."""

import numpy as np
import pyarrow.parquet as pq
from scipy import sparse
from scipy.special import logsumexp, softmax

from analytics.dataset import ENCODER, Dataset
from analytics.features.names import feature_name
from analytics.features.text.lsa import Lsa
from analytics.models import part
from analytics.models.crossfit import FOLDS
from analytics.models.default import DefaultLearner
from analytics.models.default.adjacencies import FOLLOWS
from analytics.models.default.signals import Inputs, Rows
from analytics.training import mix, reliance
from analytics.training.explanation import Contact, Explanation, Neighbour, Reason
from analytics.training.saved import SavedModel
from cypher.errors import FlocklensError
from cypher.output.progress import step

SHOWN = 5
LEAST_EFFECT = 0.02  # in log-odds
NEIGHBOURS_LABELS = "the labels of its neighbours"
MIX = "this class seems more common in the collection than among the labels"
VECTORS = {
    "words": "the words that it and its neighbours use",
    "mentions": "whom it and its neighbours mention",
    "retweets": "whom it and its neighbours retweet",
    "friends": "whom it and its neighbours follow",
    "followers": "who follows it and its neighbours",
    "bio": "the words in its bio and its neighbours'",
}


class Explainer:
    """Explains predictions on `data`, which has been through `scoring.as_trained`."""

    def __init__(self, saved: SavedModel, data: Dataset) -> None:
        if not isinstance(saved.model.learner, DefaultLearner):
            raise FlocklensError(f"Only the default model gives reasons, and this one is {saved.card.model}.")
        self._saved, self._data, self._learner = saved, data, saved.model.learner
        self._survey, self._folds, self._of_fold = part("survey", saved.model.state), saved.model.folds(data), []
        with step(f"Reading the model for {saved.card.task}", 3 * FOLDS + 1) as advance:
            self._model = reliance.check(saved.card.reliance, saved.model, data)[0]
            advance(1)
            self._inputs: Inputs = saved.model.inputs(data)
            advance(2 * FOLDS)
            for state in self._model.models_for(-1):
                votes = self._learner.votes(state, self._inputs, np.arange(len(data)))
                self._of_fold.append((state, self._learner.labels(state, self._inputs), votes))
                advance(1)
        self._lsa = Lsa() if saved.card.text.encoder == "lsa" else None
        if self._lsa:
            self._lsa.load(saved.folder / ENCODER)
        self._known = reliance.known_rows(data, saved.card.reliance)
        self._shifted = mix.unlabelled(self._model, data) & self._known
        self._shift = mix.find_shift(self._model, saved.card.classes, data, self._inputs, np.flatnonzero(self._shifted))
        self._usual = np.array([np.median(column) for column in self._inputs.table.T])
        named = [data.targets.drop_duplicates("target").rename(columns={"target": "id"}), data.users]
        self._handles = {
            id: name
            for table in named
            if "screen_name" in table
            for id, name in table[["id", "screen_name"]].dropna().to_numpy()
        }

    def _row_of(self, account: str) -> int:
        rows = np.flatnonzero((self._inputs.ids == account) & self._known)
        if not len(rows):
            raise FlocklensError(f"There is no prediction for {account}: nothing that the model uses is loaded for it.")
        return int(rows[0])

    def explain(self, account: str) -> Explanation:
        """An id's prediction, and the features, terms, contacts and labelled neighbours that speak for it most."""
        row, model = self._row_of(account), self._model
        folds = [self._of_fold[self._folds[row]]] if self._folds[row] >= 0 else self._of_fold
        states = [state for state, _, _ in folds]
        own = self._inputs.rows(np.array([row]))
        names, variants = zip(*(self._variants(own.with_columns(votes[[row]])) for _, _, votes in folds), strict=True)
        scores = np.mean([self._learner.score_rows(*pair) for pair in zip(states, variants, strict=True)], axis=0)
        logits = model.logits(scores, self._folds[row])
        changed = names[0]
        if self._shift and self._shifted[row]:
            logits = self._shift.logits(logits)
            logits, changed = np.vstack([logits, logits[0] - self._shift.offsets]), [*changed, MIX]
        best = int(logits[0].argmax())
        odds = logits[:, best] - logsumexp(np.delete(logits, best, axis=1), axis=1)
        effects = dict(zip(changed, (odds[0] - odds[1:]).tolist(), strict=True))
        strongest = [name for name in sorted(effects, key=lambda name: -effects[name]) if effects[name] >= LEAST_EFFECT]
        weights = np.mean(
            [_margin(state.get("linear/weights"), best, variants[0].own.shape[1]) for state in states], axis=0
        )
        return Explanation(
            id=str(self._inputs.ids[row]),
            screen_name=self._handles.get(self._inputs.ids[row]),
            model=self._saved.card.id,
            prediction=self._saved.card.classes[model.state["present"][best]],
            confidence=float(softmax(logits[0])[best]),
            features=[Reason(self._say(name, row), effects[name]) for name in strongest[:SHOWN]],
            terms=self._terms(row, weights) if "words" in strongest else [],
            contacts=self._contacts(row, weights, strongest),
            neighbours=self._neighbours(row, np.max([labels for _, labels, _ in folds], axis=0) == best),
        )

    def _variants(self, original: Rows) -> tuple[list[str], Rows]:
        """The account as it is, and then with each number, each vector and its neighbours' labels made ordinary."""
        inputs = self._inputs
        names = [*inputs.columns, *inputs.vector_spans, NEIGHBOURS_LABELS]
        rows = original.take(np.zeros(1 + len(names), np.int64))
        numbers = np.arange(len(inputs.columns))
        rows.table[1 + numbers, numbers] = self._usual
        rows.table[-1, len(numbers) :] = 0
        contacts = rows.contacts
        for at, (name, span) in enumerate(inputs.vector_spans.items(), 1 + len(numbers)):
            rows.own[at, span] = rows.smooth[at, span] = 0
            if name in inputs.contact_spans:
                entries, listed = slice(*contacts.indptr[at : at + 2]), inputs.contact_spans[name]
                contacts.data[entries] *= (contacts.indices[entries] < listed.start) | (
                    contacts.indices[entries] >= listed.stop
                )
        return names, rows

    def _say(self, name: str, row: int) -> str:
        if name not in self._inputs.columns:
            return VECTORS.get(name, name)
        column = self._inputs.table[:, self._inputs.columns.index(name)]
        if np.isin(column, (0, 1)).all():
            return f"{feature_name(name)}: {'yes' if column[row] else 'no'}"
        above = column[row] > np.median(column)
        share = (column < column[row] if above else column > column[row]).mean()
        word = ("earlier", "later")[int(above)] if name.endswith("created_at") else ("lower", "higher")[int(above)]
        return f"{feature_name(name)}: {word} than for {int(100 * share)}% of accounts"

    def _terms(self, row: int, weights: np.ndarray) -> list[str]:
        """The account's own terms that the linear member finds most telling. Only LSA's vectors lead back to terms."""
        if not (encoder := self._lsa):
            return []
        texts = pq.read_table(self._data.folder / "posts.parquet", columns=["text"], filters=[("row", "=", row)])
        used = encoder.weigh_one(texts["text"].to_pylist())
        return [
            encoder.terms[at]
            for at in _most_telling(used, encoder.vectors, weights[self._inputs.vector_spans["words"]])
        ]

    def _contacts(self, row: int, weights: np.ndarray, strongest: list[str]) -> list[Contact]:
        found = []
        for name in strongest:
            if name in self._inputs.contact_spans:
                fitted, used = part(name, self._survey), self._inputs.contacts[name][[row]]
                ids = fitted["keys"][_most_telling(used, fitted["vectors"], weights[self._inputs.vector_spans[name]])]
                found += [Contact(id, self._handles.get(id), name) for id in ids.tolist()]
        return found

    def _neighbours(self, row: int, alike: np.ndarray) -> list[Neighbour]:
        """The closest neighbours among those that the model knew to have the predicted label."""
        closeness = self._inputs.adjacencies.everyone[[row]].toarray()[0] * alike
        data, found = self._data.with_edges(np.flatnonzero((self._data.edge_index == row).any(axis=0))), []
        for other in np.argsort(-closeness, kind="stable")[: min(SHOWN, np.count_nonzero(closeness))]:
            between = data.edge_index.sum(axis=0) == row + other
            relations = [data.relations[number] for number in np.unique(data.edge_type[between])]
            id = str(self._inputs.ids[other])
            tied_by = list(dict.fromkeys("follow" if name in FOLLOWS else name for name in relations))
            found.append(Neighbour(id, self._handles.get(id), tied_by))
        return found


def _margin(weights: np.ndarray | None, best: int, width: int) -> np.ndarray:
    return np.zeros(width) if weights is None else weights[:, best] - np.delete(weights, best, axis=1).mean(axis=1)


def _most_telling(used: sparse.csr_array, vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The columns of the one-row `used` that add most to the linear member's score."""
    added = used.data * (vectors[used.indices] @ weights)
    return used.indices[np.argsort(-added, kind="stable")[: min(SHOWN, (added > 0).sum())]]
