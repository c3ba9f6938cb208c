"""Results as text for a terminal."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from analytics.evaluation.scores import ClassScores, Evaluation, Scores
from analytics.features.names import feature_name
from analytics.training.card import ModelCard
from analytics.training.explanation import CONTACTS, Explanation
from analytics.training.record import Predictions
from cypher.commands import show, show_table

if TYPE_CHECKING:  # most of these import torch
    from analytics.audit import Assessment
    from analytics.evaluation.benchmark import Unscored
    from analytics.labelling.agreement import Agreement
    from analytics.labelling.curve import Curve
    from analytics.studies import StudyResult
    from analytics.training.scoring import ScoringReport
    from cypher.labels.tasks import TaskDefinition
    from cypher.results.records import Change


def show_results(results: Sequence["Evaluation | Unscored"]) -> None:
    """Print models' scores on the same splits, followed by those of the baselines."""
    baselines = results[0].baselines
    rows: dict[str, Scores | Unscored] = {result.model: result for result in results} | baselines.by_name()
    show(f"Protocol: {results[0].protocol}\n")
    f1 = "Macro-F1" if baselines.majority.f1_of == "macro" else f"F1 of {baselines.majority.f1_of}"
    show_table(
        ["Model", "Accuracy %", "95% interval", f"{f1} %", "MCC", "AUC", "Calibration error"],
        [(name, *(_cells(row) if isinstance(row, Scores) else ["/"] * 6)) for name, row in rows.items()],
    )
    for result in results:
        if not isinstance(result, Evaluation):
            show(f"{result.model} needs {result.lacks}.")
        elif result.scored:
            show(f"{result.model} scores {result.scored:,} of the labelled accounts; any other gets the largest class.")
    show("")
    scored = {name: row.per_class for name, row in rows.items() if isinstance(row, Scores)}
    classes = list(dict.fromkeys(name for row in scored.values() for name in row))
    show_table(
        ["Precision / recall %", *classes],
        [(name, *(_pair(row.get(each)) for each in classes)) for name, row in scored.items()],
    )
    for result in results:
        if isinstance(result, Evaluation) and result.weakness:
            show(f"\n{result.model}: {result.weakness}" if len(results) > 1 else f"\n{result.weakness}")
    if matched := [each.model for each in results if isinstance(each, Evaluation) and each.matched_by]:
        feature = baselines.stump.feature or ""
        show(
            f"\nOne feature, {feature} ({feature_name(feature)}), does about as well as {', '.join(matched)}. "
            "Check whether the labels came from it."
        )


def _cells(scores: Scores) -> list[str]:
    return [
        _percent(scores.accuracy, scores.accuracy_std),
        " to ".join(map(_percent, scores.accuracy_interval)),
        _percent(scores.f1, scores.f1_std),
        *(f"{score:.3f}" for score in (scores.mcc, scores.auc, scores.calibration_error)),
    ]


def _percent(share: float | None, spread: float | None = None) -> str:
    return "-" if share is None else f"{100 * share:.1f}" + ("" if spread is None else f" ± {100 * spread:.1f}")


def _pair(scores: ClassScores | None) -> str:
    return f"{_percent(scores.precision)} / {_percent(scores.recall)}" if scores else "- / -"


def show_predicted(report: "ModelCard | ScoringReport", model: str) -> None:
    unknown = f"; {report.unknown:,} got none, as they lack the data that it uses" if report.unknown else ""
    show(f"Model {model} scored {report.predicted:,} accounts{unknown}.")


def show_added(added: Predictions) -> None:
    """An outside model's predictions, with their scores if they have any."""
    show(added.headline)
    if added.tested:
        show("")
        show_results([added])
    else:
        show("To score it on the labels, name the accounts whose labels it never saw: --unseen FILE_OR_QUERY, or all.")


def show_reasons(found: Explanation) -> None:
    show("\n".join(found.summary()))
    for reason in found.features:
        show(f"  {reason.effect:+.2f}  {reason.reason}")
    if found.terms:
        show(f"Terms: {', '.join(found.terms)}")
    for name, heading in CONTACTS.items():
        if contacts := [str(contact) for contact in found.contacts if contact.list == name]:
            show(f"{heading}: {', '.join(contacts)}")
    if found.neighbours:
        neighbours = (f"{other} ({', '.join(other.relations)})" for other in found.neighbours)
        show(f"Neighbours labelled {found.prediction}: {', '.join(neighbours)}")


def show_audit(found: "Assessment", sheet: Path) -> None:
    show(found.summary()[0])
    if found.classes:
        headings = ["Share (95% interval)", "The model's precision", "Its recall"]
        rows = [(name, *map(str, row.values())) for name, row in found.classes.items()]
        show_table(["Class", *headings[: len(rows[0]) - 1]], rows)
    if found.accuracy:
        show(f"Predictions that match the label: {found.accuracy} of {found.accuracy.of:,}.")
    if found.widening:
        show(found.widening)
    if found.labelled < found.size:
        show(
            f"Fill in {sheet} from the top, load it with `ingest labels FILE --task {found.task}`, and run this again."
        )


def show_task(task: "TaskDefinition", earlier_names: dict[str, str], curve: "Curve") -> None:
    show(f"Task {task.name}: {task.question or 'it has no question'}\nClasses: {', '.join(task.classes)}")
    if earlier_names:
        show(f"Earlier names: {', '.join(f'{old} (now {new})' for old, new in earlier_names.items())}")
    show(f"\n{curve}")
    if curve.gain:
        rows = [(t.labels, _percent(t.accuracy), " to ".join(map(_percent, t.interval))) for t in curve.trainings]
        show_table(["Labels", "Accuracy on them %", "95% interval"], rows)


def show_agreement(found: "Agreement") -> None:
    show(f"{found}\n")
    rows = []
    for name, each in found.annotators.items():
        agrees, right, note = _percent(each.agreement), _percent(each.accuracy), "left out" if each.left_out else ""
        rows.append((name, each.labels, each.unsure, agrees, each.questions, right, note))
    show_table(["Annotator", "Labels", "Unsure", "Agrees with others %", "Test questions", "Right %", ""], rows)


def show_study(found: "StudyResult") -> None:
    show(f"Study {found.study}, task {found.task}. {found.method}\n")
    cells = (
        ["/" if value is None else round(value, 4) if type(value) is float else value for value in row.values()]
        for row in found.rows
    )
    show_table(list(found.rows[0]), cells)


def show_changes(changes: list["Change"], only: str | None) -> None:
    if not changes:
        show("That is up to date." if only else "Everything is up to date.")
    for change in changes:
        title = change.result.title.removeprefix("the ").capitalize()
        if change.removed:
            show(f"{title} were removed. {change.removed}")
        elif change.edges:
            counts = ", ".join(f"{count:+,} {name}" for name, count in change.edges.items() if count)
            show(f"Edges: {counts or 'as many as before'}")
        elif change.retrained is not None:
            model = "a new model" if change.retrained else "the same model"
            show(f"{title}, by {model}: {change.new_accounts:,} new, {change.changed_accounts:,} changed")
        elif change.new is None and not change.failed:
            show(f"{title}: found for {change.new_accounts:,} more accounts, {change.changed_accounts:,} changed")
        elif not change.failed:
            new, gone = (
                ", ".join(map(str, ids[:20])) + (" ..." if len(ids) > 20 else "") if ids else "none"
                for ids in (change.new, change.gone)
            )
            moves = f"{change.new_accounts:,} accounts joined, {change.changed_accounts:,} moved"
            show(f"{title}: new {new}; gone {gone}" + (f"; {moves}" if change.result.properties else ""))
        for warning in change.warnings or ():
            show(f"  Warning: {warning}")
