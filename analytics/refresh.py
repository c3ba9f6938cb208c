"""The one "make it again": brings results up to date with the options that made them, and tells what is new."""

from dataclasses import dataclass, replace
from typing import Any

from cypher import labels
from cypher.errors import FlocklensError, Stopped, TooLittleData
from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.project import FORMAT_VERSION, Project, state
from cypher.projection import ensure_projected
from cypher.results import ledger, numbering
from cypher.results.groups import Clusters
from cypher.results.models import Predictions
from cypher.results.records import ProjectionReport, Relations, Result, Settings
from cypher.results.rings import Rings, own_period
from cypher.results.signs import Signs
from cypher.results.stories import Stories


@dataclass(frozen=True)
class Change:
    """What differs in a result that was made again."""

    result: Result  # as it was
    new_accounts: int = 0
    changed_accounts: int = 0
    edges: dict[str, int] | None = None  # of the relations: how many more each has
    new: list[int] | list[str] | None = None  # ids of clusters, rings or stories
    gone: list[int] | list[str] | None = None
    retrained: bool | None = None
    warnings: list[str] | None = None
    removed: str | None = None  # why it can no longer be made
    failed: str | None = None  # why it is still out of date


def finish_loads(project: Project) -> None:
    """Finish a load, unload or forget that was stopped, rebuild a lost graph, or upgrade. It may restart the server."""
    if not project.has_unfinished_load() and project.format_version == FORMAT_VERSION:
        with Graph(project) as graph:
            is_ours = state.GRAPH.get(project) == graph.identity() and graph.read(statement("database/size"))[0]["ours"]
        if is_ours or not project.loads():
            return
    from ingest.store.sync import synchronise

    synchronise(project, quiet=True)


def refresh(graph: Graph, only: str | None = None) -> list[Change]:
    """Make again what is out of date: all, or that of this kind or key. One that fails does not stop the rest."""
    labels.catch_up(graph)
    results = ledger.in_graph(graph)
    if not ledger.names(graph.project, Relations):
        results.insert(0, Relations(ProjectionReport(Settings(), {}, {}), unfinished=True))
    chosen = [result for result in results if only in (None, result.KIND, result.key)]
    if not chosen:
        raise FlocklensError(f"There is no result {only!r}. There are: {', '.join(each.key for each in results)}.")
    changes = []
    for result in (result for result in chosen if result.out_of_date):
        try:
            changes.append(remake(graph, result))
        except Stopped:
            raise
        except FlocklensError as error:
            changes.append(Change(result, failed=str(error)))
    return changes


def require_current(graph: Graph) -> None:
    """Make again every stored result that is out of date, and fail if one of them can't be made."""
    if any(result.out_of_date for result in ledger.in_graph(graph)):
        require_success(refresh(graph))


def require_success(changes: list[Change]) -> None:
    if failed := [f"Could not make {each.result.title} again. {each.failed}" for each in changes if each.failed]:
        raise FlocklensError("\n".join(failed))


def remake(graph: Graph, result: Result) -> Change:
    """A result that has lost what it was made from, such as all its labels, is removed."""
    if isinstance(result, Relations):
        old = state.CHOSEN_EDGES.get(graph.project)
        return Change(result, edges={name: n - old.get(name, 0) for name, n in ensure_projected(graph).edges.items()})
    if isinstance(result, Stories):
        return _stories(graph, result)
    key, is_numbered = result.properties[0], isinstance(result, Clusters | Rings)
    before = numbering.completed(graph, key).numbers if is_numbered else graph.user_property(key)
    try:
        change = _make(graph, result)
    except TooLittleData as error:
        ledger.withdraw(graph, result)
        return Change(result, removed=str(error))
    after = graph.user_property(key)
    moved = sum(id in before and before[id] != value for id, value in after.items())
    change = replace(change, new_accounts=len(after.keys() - before.keys()), changed_accounts=moved)
    if isinstance(result, Predictions | Signs):
        return change
    earlier, later = set(before.values()), set(after.values())
    return replace(change, new=sorted(later - earlier), gone=sorted(earlier - later))


def _make(graph: Graph, result: Result) -> Change:
    """The imports wait, so that a refresh with nothing to do is quick."""
    if isinstance(result, Predictions) and result.sides:
        from analytics.sides import remake_sides

        return Change(result, retrained=True, warnings=remake_sides(graph, result).warnings)
    if isinstance(result, Predictions):
        return _predict(graph, result)
    if isinstance(result, Clusters):
        from analytics.clusters import make_clusters

        how = result.settings
        make_clusters(graph, how.relations, how.resolution, how.seed, own_period(result))
    elif isinstance(result, Rings):
        from analytics.coordination import make_rings

        make_rings(graph, result.settings.chosen_window, own_period(result))
    elif isinstance(result, Signs):
        from analytics.signs import make_signs

        make_signs(graph, result.own_period)
    return Change(result)


def _stories(graph: Graph, result: Stories) -> Change:
    from analytics.stories import make_stories

    earlier, later = ({story.id for story in each.stories} for each in (result, make_stories(graph)))
    return Change(result, new=sorted(later - earlier), gone=sorted(earlier - later))


def _predict(graph: Graph, result: Predictions) -> Change:
    """New data is scored by the same model, if that is still there. Any other change is to what it learnt from."""
    from analytics.dataset.export import ExportOptions
    from analytics.training.fitting import TrainingOptions
    from analytics.training.predictions import model_folder, predict_on_graph, train_on_graph

    folder = model_folder(graph.project, result)
    if result.trained_elsewhere or (set(result.changed) <= {"data"} and folder.exists()):
        report = predict_on_graph(graph, folder)
        return Change(result, retrained=False, warnings=report.warnings)
    options = TrainingOptions(result.model, result.chosen_relations, result.seed)
    train_on_graph(graph, result.task, options, ExportOptions.of(result.text.encoder, accounts=result.accounts))
    return Change(result, retrained=True, warnings=[])


def as_json(changes: list[Change]) -> dict[str, Any]:
    """By kind of result, and for predictions by task too."""
    news: dict[str, Any] = {}
    for change in changes:
        found = change.edges or {key: value for key, value in vars(change).items() if value is not None}
        found.pop("result", None)
        kind, name = change.result.KIND, change.result.name
        news[kind] = news.get(kind, {}) | {name: found} if name else found
    return news
