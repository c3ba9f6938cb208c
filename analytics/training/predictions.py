"""Trains and scores on a project's graph, and writes predictions back to it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from analytics.dataset import Dataset, read_export
from analytics.dataset.export import ExportOptions, exported
from analytics.scope import choose, renewed
from analytics.snapshot.cache import Cache, link
from analytics.training import fitting, saved, scoring, wording
from analytics.training.card import ModelCard
from analytics.training.explanation import Explanation
from analytics.training.reasons import Explainer, require_reasons
from analytics.training.record import Predictions
from analytics.training.saved import SavedModel
from analytics.training.scoring import ScoringReport
from analytics.training.scoring_cache import ScoringCache
from cypher import labels, relations
from cypher.errors import REFRESH, FlocklensError, Remedy, TooLittleData
from cypher.graph import Graph, accounts
from cypher.labels import renames
from cypher.output.progress import step
from cypher.project import Project
from cypher.query import analyst
from cypher.results import ledger
from cypher.results.records import Change
from cypher.results.scope import Scope

SCORING_CACHE = "grounds"  # the scoring cache's folder, in the temporary copy of an export


class ScoringCacheStore:
    """Stores models' scoring caches in the project's cache. Create it before reading the graph."""

    def __init__(self, graph: Graph, options: ExportOptions) -> None:
        self._cache, self._sources = Cache(graph), ledger.sources(graph, *options.sources)
        self._members = options.scope and options.scope.members

    def provide(self, card: ModelCard, target: Path, make: Callable[[Path], Any]) -> Path:
        return self._cache.provide(target, SCORING_CACHE, (card.id, card.checksums, self._sources, self._members), make)

    def add(self, card: ModelCard, written: Path) -> None:
        if written.exists():
            self.provide(card, written.with_suffix(".kept"), partial(link, written))


def train_on_graph(
    graph: Graph,
    task: str,
    options: fitting.TrainingOptions | None = None,
    features: ExportOptions | None = None,
    out: str | Path | None = None,
) -> ModelCard | None:
    """Export the graph, fit a model, save it in the project's `models/<task>`, and write its predictions."""
    project, features = graph.project, features or ExportOptions()
    earlier = ledger.stored(project, Predictions, task)
    if earlier and earlier.seeded and not labels.read(project, task, "training").agreed():
        cause = f"Task {task} has sides from seed terms, but no labels to train on. Label accounts outside its audits."
        raise FlocklensError(cause, remedy=replace(REFRESH, purpose="to use the seed terms again instead"))
    labels.require_task(project, task)
    out = Path(out or project.model_folder(task)).resolve()
    sources = ledger.sources(graph, *features.sources, f"labels:{task}")
    store = ScoringCacheStore(graph, features)
    with exported(graph, features) as folder:
        saving = ledger.unless_erased(graph, sources)
        if card := fitting.train(read_export(folder), task, out, options, saving, folder / SCORING_CACHE):
            store.add(card, folder / SCORING_CACHE)
    if card:
        project.note_copy("model", out)
        result = Predictions(**vars(card), sources=sources, folder=project.place_of(out), scope=features.scope)
        publish(graph, result, pd.read_parquet(out / saved.PREDICTIONS))
    return card


def predict_on_graph(graph: Graph, folder: str | Path, device: str = "auto") -> ScoringReport:
    """Score the project's accounts with a saved model from any project, and write the predictions."""
    project, model = graph.project, saved.load(folder, device)
    labels.check_task(model.card.task)
    sources = ledger.sources(graph, *ExportOptions().sources)
    result = Predictions(**vars(model.card), sources=sources, folder=project.place_of(model.folder.resolve()))
    earlier = ledger.stored(project, Predictions, model.card.task)
    if earlier and earlier.id == result.id and not earlier.trained_elsewhere:
        # This project's own model keeps its set of accounts, and still goes out of date when its labels change.
        sources = earlier.sources | ledger.sources(graph, "data")
        result = replace(result, sources=sources, scope=renewed(graph, earlier) or _scope_of(graph, earlier))
        if earlier.sides:  # the description of the sides holds only for the data that it was made from
            result = replace(result, sources=earlier.sources, sides=earlier.sides, scope=earlier.scope)
    with _data_for(graph, result) as (data, store):
        table, report = scoring.score(model, data, project.path / "cache", data.folder / SCORING_CACHE)
        store.add(model.card, data.folder / SCORING_CACHE)
        ids = pd.Index(data.users["id"])
    if result.sides:  # only the guesses that passed the sides' check count
        table = table.merge(pd.read_parquet(model.folder / saved.PREDICTIONS, columns=["id", "prediction"]))
        table = with_labels(table, labels.read(project, result.task, "training").agreed(), ids)
        report = replace(report, warnings=[], predicted=len(table), unknown=len(ids) - len(table))
    result = replace(result, warnings=report.warnings, predicted=report.predicted, unknown=report.unknown)
    publish(graph, result, table, ids.difference(table["id"]) if result.sides else ())
    return report


def remake_predictions(graph: Graph, result: Predictions) -> Change:
    """If only the data changed, score it with the same model. After any other change, train a new one."""
    folder = model_folder(graph.project, result)
    kept = [name for name in result.relations if name in relations.names(graph.project)]
    if result.trained_elsewhere or (set(result.changed) <= {"data"} and folder.exists() and kept == result.relations):
        return Change(result, retrained=False, warnings=predict_on_graph(graph, folder).warnings)
    if result.chosen_relations and not kept:
        raise TooLittleData(f"The model was trained on {', '.join(result.relations)}, which the project no longer has.")
    options = fitting.TrainingOptions(result.model, result.chosen_relations and kept, result.seed)
    train_on_graph(graph, result.task, options, ExportOptions.of(result.text.encoder, scope=_scope_of(graph, result)))
    return Change(result, retrained=True, warnings=[])


def _scope_of(graph: Graph, result: Predictions) -> Scope | None:
    return result.scope or choose(graph, result.accounts)


def model_folder(project: Project, result: Predictions) -> Path:
    """The folder of the model behind these predictions. A later training may have moved it aside."""
    folder = project.path / result.folder
    retired = folder.with_name(f"{folder.name}.{result.id}")
    return retired if retired.exists() else folder


def explain_on_graph(graph: Graph, task: str, account: str) -> Explanation:
    """The reasons for the prediction of an account, which is given by id or handle."""
    account = analyst.identify(graph, account)
    with explaining(graph, task) as explainer:
        return explainer.explain(account)


@contextmanager
def explaining(graph: Graph, task: str) -> Iterator[Explainer]:
    """An explainer of the predictions in the graph."""
    result = Predictions.of_task(graph, task)
    if result.outside:
        raise FlocklensError(f"The outside model {result.id} gave only its probabilities, so its reasons are unknown.")
    if not result.can_be_explained:
        raise result.warning.as_error()
    model = saved.load(model_folder(graph.project, result), "cpu")
    if model.card.id != result.id:
        remedy = Remedy(("analytics", "predict", str(model.folder)))
        raise FlocklensError("The model changed after these predictions were made.", remedy=remedy)
    require_reasons(model)
    with _data_for(graph, result) as (data, store):

        def make(folder: Path) -> None:
            with step(f"Reading the model for {task}"):
                scoring.build_cache(model, data, graph.project.path / "cache")[0].write(folder)

        cached = ScoringCache.read(store.provide(model.card, data.folder / SCORING_CACHE, make), model.model, data)
        new_names = renames.read(graph.project, task)
        classes = [new_names.get(name, name) for name in model.card.classes]
        model = replace(model, card=replace(model.card, classes=classes))
        if result.seeded:
            agreed = labels.read(graph.project, task, "training").agreed() if result.sides else {}
            yield _SeededExplainer(model, data, cached, agreed, accounts.undecided(graph, f"pred_{task}"))
        else:
            yield Explainer(model, data, cached)


class _SeededExplainer(Explainer):
    """Explains a model that learnt from seed terms. It never calls an account labelled for using a seed term."""

    def __init__(
        self,
        model: SavedModel,
        data: Dataset,
        cached: ScoringCache,
        agreed: Mapping[str, str],
        undecided: Collection[str],
    ) -> None:
        super().__init__(model, data, cached)
        self._agreed, self._undecided = agreed, undecided

    def explain(self, account: str) -> Explanation:
        if account in self._agreed:
            raise FlocklensError(f"People labelled this account {self._agreed[account]}, which overrides the model.")
        if account in self._undecided:
            raise FlocklensError("This account is undecided: the evidence for any side is too weak or too unstable.")
        found = super().explain(account)
        reworded = {wording.NEIGHBOURS_LABELS: wording.NEIGHBOURS_SEEDS}
        return replace(
            found,
            features=[replace(each, reason=reworded.get(each.reason, each.reason)) for each in found.features],
            neighbours=[each for each in found.neighbours if self._agreed.get(each.id) == found.prediction],
            seeded=True,
        )


@contextmanager
def _data_for(graph: Graph, result: Predictions) -> Iterator[tuple[Dataset, ScoringCacheStore]]:
    """The export to score. It has text features only if they are cached, since the model can encode text itself."""
    options = ExportOptions(result.text.encoder or "none", scope=_scope_of(graph, result))
    store = ScoringCacheStore(graph, options)
    with exported(graph, options, needs_text=False) as folder:
        yield read_export(folder), store


def with_labels(table: pd.DataFrame, agreed: Mapping[str, str], among: pd.Index) -> pd.DataFrame:
    """Replace a seeded model's guesses with people's labels, since it may repeat a seed that they corrected."""
    ids = among[among.isin(agreed.keys())]
    given = pd.DataFrame({"id": ids, "prediction": ids.map(agreed), "confidence": 1.0})
    return pd.concat([table[~table["id"].isin(ids)], given], ignore_index=True)


def publish(graph: Graph, result: Predictions, table: pd.DataFrame, undecided: Iterable[str] = ()) -> None:
    values: dict[str, tuple[Any, ...]] = dict.fromkeys(undecided, (None, None, None, True))
    values |= {id: (name, float(chance), result.id, None) for id, name, chance in table.itertuples(index=False)}
    with ledger.publishing(graph, result):
        graph.replace_on_users(result.properties, values)
