"""How good a model is, and whether more labels would make it better."""

from collections.abc import Sequence

import streamlit as st

from analytics.evaluation.scores import ClassScores, Scores
from analytics.explore.palette import COLOURS
from analytics.features.names import feature_name
from analytics.labelling import curve
from analytics.training.record import Predictions
from cypher.graph import Row
from cypher.labels.tasks import TaskDefinition
from cypher.wording import counted
from dashboard import charts, markup
from dashboard.context import Context
from dashboard.views.predictions import audits

TRAININGS = 10


def show(context: Context, task: TaskDefinition, record: Predictions) -> None:
    if record.outside and not record.tested:  # the page has said why
        audits.show(context, task, record)
        return
    if record.seeded:
        markup.notice(
            "This model learnt from seed terms, so it has no score: agreeing with the seeds would not make it right. "
            "An audit measures how often it is right."
        )
        audits.show(context, task, record)
        return
    if record.trained_elsewhere:
        markup.notice(
            "This model was trained elsewhere or earlier, and its scores are from then. An audit tests it here.",
            "warning",
        )
    baselines, feature = record.baselines, record.baselines.stump.feature
    models: dict[str, Scores] = {
        "The model": record,
        "Always the largest class": baselines.majority,
        f"One rule on {feature_name(feature)}"
        if feature
        else "One rule (no feature tells the classes apart)": baselines.stump,
    }
    with st.card("Beside two baselines", caption=f"On {record.tested:,} labelled accounts that it did not learn from"):
        rows = [
            {"": name}
            | _accuracy(scores.accuracy, scores.accuracy_interval, COLOURS[0] if scores is record else None)
            | {"Macro-F1": f"{scores.macro_f1:.1%}"}
            for name, scores in models.items()
        ]
        markup.show(markup.table(rows))
        if record.matched_by:
            markup.notice(
                f"One feature, {feature_name(record.matched_by)}, does about as well. Check whether the labels "
                "came from it.",
                "warning",
            )
        markup.remark(f"Model {record.id}; {record.protocol}.")
    if not (record.trained_elsewhere or record.outside):
        with st.card("Do more labels help?"):
            _curve(curve.read(context.graph.project, task.name))
    left, right = st.columns(2)
    with left.card("Confusion matrix", caption="A row for each label, and a column for each prediction"):
        markup.show(markup.table(_confusion(context, record)))
    with right.card(
        "Can the confidence be trusted?",
        caption=f"Yes, where dots lie on the line. They are {100 * record.calibration_error:.1f} points off on average",
    ):
        charts.calibration(record.calibration)


def _accuracy(accuracy: float, interval: Sequence[float], colour: str | None) -> Row:
    bar, figure = markup.bar(accuracy, colour), markup.strong(f"{accuracy:.1%}")
    return {" ": bar, "Accuracy": figure, "95% interval": "{:.1%} to {:.1%}".format(*interval)}


def _curve(found: curve.Curve) -> None:
    markup.show(str(found))
    if len(found.trainings) < 2:
        return
    rows = [
        {"Trained with": counted(each.labels, "label")} | _accuracy(each.accuracy, each.interval, COLOURS[0])
        for each in found.trainings[-TRAININGS:]
    ]
    markup.show(markup.table(rows))
    markup.remark(
        "Each row is tested on its own labels. The queue picks hard accounts, so these scores can fall while the model "
        "improves."
    )


def _confusion(context: Context, record: Predictions) -> list[Row]:
    rows = []
    for name, counts in zip(record.classes, record.confusion, strict=True):
        cells = {
            context.chip(other): markup.shaded(count, count / (sum(counts) or 1))
            for other, count in zip(record.classes, counts, strict=True)
        }
        scores = {
            score.title(): "" if share is None else f"{share:.1%}"
            for score, share in vars(record.per_class.get(name, ClassScores(None, None))).items()
        }
        rows.append({"Label": context.chip(name)} | cells | scores)
    return rows
