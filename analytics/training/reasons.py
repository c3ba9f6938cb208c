"""Why the default model predicts what it does for one account."""

import numpy as np
import pyarrow.parquet as pq
from scipy import sparse

from analytics.dataset import ENCODER, Dataset
from analytics.features.extra import ACTIVITY
from analytics.features.text.lsa import Lsa
from analytics.models.default import DefaultLearner
from analytics.models.default.adjacencies import FOLLOWS
from analytics.models.default.signals import Inputs, Rows
from analytics.training import mix, wording
from analytics.training.explanation import Contact, Explanation, Neighbour, Reason
from analytics.training.saved import SavedModel
from analytics.training.scoring_cache import ScoringCache
from cypher.errors import FlocklensError

MAX_SHOWN = 5
MIN_EFFECT = 0.02  # in log-odds


def require_reasons(saved: SavedModel) -> DefaultLearner:
    if not isinstance(saved.model.learner, DefaultLearner):
        raise FlocklensError(f"Only the default model gives reasons, and this one is {saved.card.model}.")
    return saved.model.learner


class Explainer:
    """Explains predictions from their scoring cache. From `data` it reads only names, posts and edges."""

    def __init__(self, saved: SavedModel, data: Dataset, cached: ScoringCache) -> None:
        self._saved, self._data, self._cached, self._learner = saved, data, cached, require_reasons(saved)
        self._inputs: Inputs = cached.inputs
        self._folds, self._unlabelled = saved.model.folds(data), mix.unlabelled(saved.model, data)
        self._medians = np.array([np.median(column) for column in self._inputs.table.T])
        self._lsa = Lsa() if saved.card.text.encoder == "lsa" else None
        if self._lsa:
            self._lsa.load(saved.folder / ENCODER)

    def _row_of(self, account: str) -> int:
        row = int(self._inputs.ids.get_indexer([account])[0])
        if row < 0 or not self._cached.known[row]:
            raise FlocklensError(f"There is no prediction for {account}: it has none of the data that the model uses.")
        return row

    def _handles(self, ids: list[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for table, key in ((self._data.targets, "target"), (self._data.users, "id")):
            if "screen_name" in table:
                named = table.loc[table[key].isin(ids), [key, "screen_name"]].drop_duplicates(key).dropna()
                found |= dict(zip(named[key], named["screen_name"], strict=True))
        return found

    def explain(self, account: str) -> Explanation:
        """An account's prediction, and the features, terms, contacts and labelled neighbours that support it most."""
        row, model, shift = self._row_of(account), self._cached.model, self._cached.shift
        states, own = model.models_for(self._folds[row]), self._inputs.rows(np.array([row]))
        tallies = (self._learner.votes(state, self._inputs, np.array([row])) for state in states)
        names, variants = zip(*(self._variants(own.with_columns(tally)) for tally in tallies), strict=True)
        scores = np.mean([self._learner.score_rows(*pair) for pair in zip(states, variants, strict=True)], axis=0)
        logits = model.logits(scores, self._folds[row])
        changed = names[0]
        if shift and self._unlabelled[row]:
            logits = shift.logits(logits)
            logits, changed = np.vstack([logits, logits[0] - shift.offsets]), [*changed, wording.MIX]
        probabilities = model.probabilities(logits[:1])
        chosen = int(model.choose(probabilities)[0])
        best = int(np.searchsorted(model.state["present"], chosen))
        odds = logits[:, best] - np.logaddexp.reduce(np.delete(logits, best, axis=1), axis=1)
        effects = dict(zip(changed, (odds[0] - odds[1:]).tolist(), strict=True))
        strongest = [name for name in sorted(effects, key=lambda name: -effects[name]) if effects[name] >= MIN_EFFECT]
        width = variants[0].own.shape[1]
        weights = np.mean([_margin(state.get("linear/weights"), best, width) for state in states], axis=0)
        labels = np.max([self._learner.labels(state, self._inputs) for state in states], axis=0)
        contacts, neighbours = self._contacts(row, weights, strongest), self._neighbours(row, labels == best)
        handles = self._handles([account, *(id for id, _ in contacts), *neighbours])
        return Explanation(
            id=account,
            screen_name=handles.get(account),
            model=self._saved.card.id,
            prediction=self._saved.card.classes[chosen],
            confidence=float(probabilities[0, chosen]),
            features=self._reasons(row, {name: effects[name] for name in strongest}),
            terms=self._terms(row, weights) if "words" in strongest else [],
            contacts=[Contact(id, handles.get(id), name) for id, name in contacts],
            neighbours=[Neighbour(id, handles.get(id), relations) for id, relations in neighbours.items()],
        )

    def _variants(self, original: Rows) -> tuple[list[str], Rows]:
        """Copies of the account: the original, then one for each input, with that input at its median or emptied."""
        inputs = self._inputs
        names = [*inputs.columns, *inputs.vector_spans, wording.NEIGHBOURS_LABELS]
        rows = original.take(np.zeros(1 + len(names), np.int64))
        numbers = np.arange(len(inputs.columns))
        rows.table[1 + numbers, numbers] = self._medians
        rows.table[-1, len(numbers) :] = 0
        contacts = rows.contacts
        for at, (name, span) in enumerate(inputs.vector_spans.items(), 1 + len(numbers)):
            rows.own[at, span] = rows.smooth[at, span] = 0
            if name == "words":
                rows.grams.data[slice(*rows.grams.indptr[at : at + 2])] = 0
            if name in inputs.contact_spans:
                entries, listed = slice(*contacts.indptr[at : at + 2]), inputs.contact_spans[name]
                columns = contacts.indices[entries]
                contacts.data[entries] *= (columns < listed.start) | (columns >= listed.stop)
        return names, rows

    def _reasons(self, row: int, effects: dict[str, float]) -> list[Reason]:
        """The strongest reasons. If several inputs give the same sentence, only the strongest is listed."""
        found: dict[str, float] = {}
        for name, effect in effects.items():
            if len(found) < MAX_SHOWN:
                found.setdefault(self._sentence(name, row), effect)
        return [Reason(*each) for each in found.items()]

    def _sentence(self, name: str, row: int) -> str:
        columns, table, adjacencies = self._inputs.columns, self._inputs.table, self._inputs.adjacencies
        if name not in columns:
            return wording.VECTORS.get(name, name)
        kind = name.rpartition(":")[0]
        if kind and not adjacencies.ties.get(kind, adjacencies.everyone)[[row]].nnz:
            return wording.without_neighbours(kind)
        for flag in (f"missing_{name}", "missing_posts" if name in ACTIVITY else ""):  # a missing value is stored as 0
            if flag in columns and table[row, columns.index(flag)]:
                return wording.sentence(flag, high=True, beyond=0)
        column = table[:, columns.index(name)]
        high = bool(column[row] > self._medians[columns.index(name)])
        return wording.sentence(name, high, (column < column[row] if high else column > column[row]).mean())

    def _terms(self, row: int, weights: np.ndarray) -> list[str]:
        """The account's terms that weigh most in the linear member. Only LSA's vectors can be traced back to terms."""
        if not (encoder := self._lsa):
            return []
        texts = pq.read_table(self._data.folder / "posts.parquet", columns=["text"], filters=[("row", "=", row)])
        used = encoder.weigh_one(texts["text"].to_pylist())
        strongest = _top_columns(used, encoder.vectors, weights[self._inputs.vector_spans["words"]])
        return [encoder.terms[at] for at in strongest]

    def _contacts(self, row: int, weights: np.ndarray, strongest: list[str]) -> list[tuple[str, str]]:
        """The contacts that weigh most in the linear member: each one's id, and the name of its list."""
        found = []
        for name in strongest:
            if name in self._inputs.contacts:
                fitted, used = self._inputs.fitted[name], self._inputs.contacts[name][[row]]
                ids = fitted["keys"][_top_columns(used, fitted["vectors"], weights[self._inputs.vector_spans[name]])]
                found += [(id, name) for id in ids.tolist()]
        return found

    def _neighbours(self, row: int, alike: np.ndarray) -> dict[str, list[str]]:
        """The closest neighbours that are labelled with the predicted class, and the relations to each."""
        closeness = self._inputs.adjacencies.everyone[[row]].toarray()[0] * alike
        data, found = self._data.with_edges(np.flatnonzero((self._data.edge_index == row).any(axis=0))), {}
        for other in np.argsort(-closeness, kind="stable")[: min(MAX_SHOWN, np.count_nonzero(closeness))]:
            between = {data.relations[number] for number in data.edge_type[data.edge_index.sum(axis=0) == row + other]}
            relations = [name for name in self._saved.card.relations if name in between]
            tied_by = dict.fromkeys("follow" if name in FOLLOWS else name for name in relations)
            found[str(self._inputs.ids[other])] = list(tied_by)
        return found


def _margin(weights: np.ndarray | None, best: int, width: int) -> np.ndarray:
    return np.zeros(width) if weights is None else weights[:, best] - np.delete(weights, best, axis=1).mean(axis=1)


def _top_columns(used: sparse.csr_array, vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The columns of the one-row `used` that add most to the linear member's score."""
    added = used.data * (vectors[used.indices] @ weights)
    return used.indices[np.argsort(-added, kind="stable")[: min(MAX_SHOWN, (added > 0).sum())]]
