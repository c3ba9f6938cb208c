"""A task's predictions, and how far they can be trusted."""

import streamlit as st

from analytics import audit
from analytics.explore.palette import COLOURS
from analytics.features.names import feature_name
from cypher.graph import Graph, Row, accounts
from cypher.graph.accounts import Choice
from cypher.labels import audits, tasks
from cypher.labels.tasks import TaskDefinition
from cypher.output import spreadsheet
from cypher.results.models import ClassScores, Predictions, Scores
from dashboard import charts, markup, parts, running
from dashboard.context import Context
from dashboard.jobs import Job

SHOWN = 15
GROUPS = 10
ORDERS = {
    "Surest first": "surest",
    "Least sure first": "least sure",
    "Most tweets": "tweets",
    "Most followers": "followers",
    "Handle": "handle",
}
LABELS = {"Labelled": "labelled", "Not labelled": "unlabelled", "Label disagrees": "disagreeing"}
COLUMNS = ("id", "screen_name", "prediction", "confidence", "label", "cluster", "ring", "tweets", "followers")


def show(context: Context) -> None:
    task, record, project = context.task, context.predictions, context.graph.project
    with parts.heading(f"Predictions: {task.name}" if task else "Predictions"):
        if task and record and record.sides:
            markup.show(markup.link("Change the seed terms", "sides"))
        elif task:
            running.button(
                project, "Train again" if record else "Train", running.training(task.name, record), primary=not record
            )
    if not task or not record:
        markup.notice(
            "There are no predictions yet. A model needs at least three labelled accounts of each class, and better 25."
        )
        markup.show(markup.link("Label accounts", "label"), " or ", markup.link("start from a few terms", "sides"))
        return
    context.warn_if_stale(context.predictions, context.clusters)
    context.warn_of_rejects()
    for warning in record.warnings:
        markup.notice(warning, "warning")
    if record.seeded:
        markup.notice("These come from seed terms. A confidence here is not the chance of being right.")
    views = {
        "Accounts": _accounts,
        "By group": _by_group,
        "How good is the model": _untested if record.seeded else _quality,
        "Disagreements": _disagreements,
        "Audits": _audits,
    }
    if record.sides:  # where a label takes the prediction's place
        del views["Disagreements"]
    for tab, view in zip(
        st.tabs(list(views), key="view", on_change="rerun", bind="query-params"), views.values(), strict=True
    ):
        if tab.open:
            with tab:
                view(context, task, record)


def _accounts(context: Context, task: TaskDefinition, record: Predictions) -> None:
    counts = accounts.tally(context.graph, f"pred_{task.name}")
    markup.show(markup.mix(counts, context.colours[task.name]))
    clusters = context.cluster_numbers
    boxes = st.columns(5)
    choice = Choice(
        task.name,
        boxes[0].selectbox("Predicted as", record.classes, index=None, placeholder="Any"),
        boxes[1].slider("Confidence of at least", 0, 99, 0, format="%d%%") / 100,
        boxes[2].selectbox("Cluster", clusters, index=None, placeholder="Any"),
        LABELS.get(boxes[3].selectbox("Labels", list(LABELS), index=None, placeholder="Any") or ""),
        ORDERS[boxes[4].selectbox("Order", list(ORDERS))],
    )
    _table(context, choice, record)
    markup.remark(
        "A prediction is a lead, not a finding, and a count of them is no share of the collection. An audit gives that."
    )


def _table(context: Context, choice: Choice, record: Predictions) -> None:
    graph = context.graph
    total, rows = accounts.predictions(graph, choice, SHOWN)
    if not total:
        markup.notice("No account matches.")
        return
    place = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        if skip := parts.paged(total, SHOWN, str(choice)):
            rows = accounts.predictions(graph, choice, SHOWN, skip)[1]
        st.space("stretch")
        name = f"predictions-{choice.task}{'-out-of-date' if record.out_of_date else ''}.csv"
        st.download_button(
            f"Download {markup.counted(total, 'account')}",
            lambda: _csv(graph, choice),
            name,
            "text/csv",
            on_click="ignore",
        )
    with place:
        listed = [
            {"Account": markup.account(row), "Tweets": row["tweets"], "Followers": row["followers"]}
            | context.standing(row)
            for row in rows
        ]
        markup.show(markup.table(listed))


def _csv(graph: Graph, choice: Choice) -> bytes:
    rows = accounts.predictions(graph, choice)[1]
    return spreadsheet.as_csv([*COLUMNS, "model"], ([row[name] for name in (*COLUMNS, "model")] for row in rows))


def _disagreements(context: Context, task: TaskDefinition, record: Predictions) -> None:
    markup.remark(
        "The model never saw the label of an account that it scores. Where it is sure of another class, the label "
        "deserves a second look."
    )
    _table(context, Choice(task.name, labels="disagreeing"), record)


def _by_group(context: Context, task: TaskDefinition, record: Predictions) -> None:
    graph = context.graph
    others = [name for name in tasks.names(graph.project) if name != task.name and context.predictions_for(name)]
    groups = {"By cluster": None} | {f"By predicted {markup.as_label(name)}": name for name in others}
    grid = st.grid(2)
    for title, other in groups.items():
        with grid.card(title):
            found = accounts.crosstab(graph, f"pred_{other}" if other else "cluster", f"pred_{task.name}")
            context.warn_if_stale(context.predictions_for(other))
            largest = sorted(found, key=lambda group: -sum(found[group].values()))[:GROUPS]
            rows = [
                {
                    "Group": context.chip(str(group), other) if other else context.cluster(int(group)),
                    "Accounts": sum(found[group].values()),
                    "Predicted": markup.mix(found[group], context.colours[task.name]),
                }
                for group in largest
            ]
            markup.show(markup.table(rows) if rows else markup.link("Find clusters first", "clusters"))
    markup.remark(
        f"The {GROUPS} largest groups at most. These are counts of predictions, and a model can err more in one "
        "group than in another."
    )


def _untested(context: Context, task: TaskDefinition, record: Predictions) -> None:
    markup.notice(
        "This model learnt from seed terms, so it has no score: agreeing with the seeds would not make it right. "
        "An audit measures how often it is."
    )
    _audits(context, task, record)


def _quality(context: Context, task: TaskDefinition, record: Predictions) -> None:
    if record.trained_elsewhere:
        markup.notice(
            "This model was trained elsewhere or earlier, and these scores are from then. Audit it to test it here.",
            "warning",
        )
    baselines, feature = record.baselines, record.baselines.stump.feature
    models: dict[str, Scores] = {
        "The model": record,
        "Always the largest class": baselines.majority,
        f"One rule on {feature_name(feature) if feature else 'one feature'}": baselines.stump,
    }
    with st.card(
        "Beside two simple rules", caption=f"On {record.tested:,} labelled accounts that it did not learn from"
    ):
        rows = [
            {
                "": name,
                " ": markup.bar(scores.accuracy, COLOURS[0] if scores is record else None),
                "Accuracy": markup.strong(f"{scores.accuracy:.1%}"),
                "95% interval": "{:.1%} to {:.1%}".format(*scores.accuracy_interval),
                "Macro-F1": f"{scores.macro_f1:.1%}",
            }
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
    left, right = st.columns(2)
    with left.card("What it takes for what", caption="A row for each label, and a column for each prediction"):
        markup.show(markup.table(_confusion(context, record)))
    with right.card(
        "Can its confidence be trusted",
        caption=f"On the line it can. The mean gap is {100 * record.calibration_error:.1f} points",
    ):
        charts.calibration(record.calibration)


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


def _audits(context: Context, task: TaskDefinition, record: Predictions) -> None:
    markup.remark(
        "An audit is a random sample that you label with the scores hidden. Only that tells how common a class is."
    )
    for each in reversed(audits.listed(context.graph.project, task.name)):
        found = audit.assess(context.graph.project, each)
        caption = f"A random {found.sample_in_words}; {found.labelled:,} labelled"
        with st.card(f"Audit {each.id}", caption=caption):
            headings = {
                "prevalence": "Share (95% interval)",
                "precision": "The model's precision",
                "recall": "Its recall",
            }
            rows = [
                {"Class": context.chip(name)} | {headings[key]: str(value) for key, value in row.items()}
                for name, row in found.classes.items()
            ]
            markup.show(markup.table(rows))
            if found.accuracy:
                markup.show(f"Predictions that match the label: {found.accuracy} of {found.accuracy.of:,}.")
            if found.model not in (None, record.id):
                markup.remark(f"These scores are those of the earlier model {found.model}.")
            if found.labelled < found.size:
                markup.show(markup.link("Label its sample", "label", audit=each.id))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = st.number_input("Accounts to draw", 10, 5000, 200, 50, width=160)
        clusters = context.cluster_numbers
        cluster = st.selectbox("From cluster", clusters, index=None, placeholder="All accounts", width=180)
        options = [f"--task={task.name}", f"--size={size}", "--new", *([f"--cluster={cluster}"] if cluster else [])]
        running.button(
            context.graph.project, "Draw a new audit", Job("Drawing a sample", ["analytics", "audit", *options])
        )
