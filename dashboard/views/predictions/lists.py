"""The predicted accounts: as a list to filter and download, and counted by group."""

import streamlit as st

from analytics.clusters.record import Clusters
from analytics.training.record import Predictions
from cypher.graph import accounts
from cypher.graph.accounts import PredictionFilter
from cypher.labels import tasks
from cypher.labels.tasks import TaskDefinition
from cypher.wording import counted
from dashboard import address, downloads, markup, parts
from dashboard.context import Context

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
COLUMNS = ("id", "screen_name", "prediction", "confidence", "label", "cluster", "ring", "tweets", "followers", "model")


def filtered(context: Context, task: TaskDefinition, record: Predictions) -> None:
    counts = accounts.tally(context.graph, f"pred_{task.name}")
    markup.show(markup.mix(counts, context.colours[task.name]))
    with st.container(horizontal=True):
        choice = PredictionFilter(
            task.name,
            parts.optional_choice("Predicted as", "class", task.classes, 160),
            st.slider("Confidence of at least", format="%d%%", width=160, **address.whole("confidence", 0, 99, 0))
            / 100,
            parts.optional_choice("Cluster", "cluster", context.cluster_numbers, 160),
            LABELS.get(parts.optional_choice("Labels", "labels", list(LABELS), 160)),
            ORDERS[st.selectbox("Order", list(ORDERS), width=160, **address.choice("order", ORDERS, "Surest first"))],
        )
    _table(context, choice, record)
    markup.remark("A prediction is a reason to look, and no proof. To estimate how common a class is, use an audit.")


def _table(context: Context, choice: PredictionFilter, record: Predictions) -> None:
    graph = context.graph
    total, rows = accounts.predictions(graph, choice, SHOWN)
    if not total:
        markup.notice("No account matches.")
        return
    name = f"predictions-{choice.task}{'-out-of-date' if record.out_of_date else ''}"

    def everything() -> downloads.Table:
        return downloads.of_records(accounts.predictions(graph, choice)[1], COLUMNS)

    label = f"Download {counted(total, 'account')}"
    with parts.paged(total, SHOWN, name, everything, label) as skip:
        listed = [
            {"Account": markup.account(row), "Tweets known": row["tweets"], "Followers": row["followers"]}
            | context.account_columns(row)
            for row in (accounts.predictions(graph, choice, SHOWN, skip)[1] if skip else rows)
        ]
        markup.show(markup.table(listed))


def disagreeing(context: Context, task: TaskDefinition, record: Predictions) -> None:
    basis = "Each account was predicted without the help of its own label."
    if record.outside:
        basis = "This model may repeat the labels that it learnt from, even wrong ones."
    markup.remark(basis, "Where the model is sure of another class, the label deserves a second look.")
    _table(context, PredictionFilter(task.name, labels="disagreeing"), record)


def by_group(context: Context, task: TaskDefinition, record: Predictions) -> None:
    graph = context.graph
    others = [name for name in tasks.names(graph.project) if name != task.name and context.result(Predictions, name)]
    groups = {"By cluster": None} | {f"By predicted {markup.as_label(name)}": name for name in others}
    grid = st.grid(2)
    for title, other in groups.items():
        with grid.card(title):
            found = accounts.crosstab(graph, f"pred_{other}" if other else "cluster", f"pred_{task.name}")
            context.warn_if_stale(Predictions if other else Clusters, task=other)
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
        f"At most the {GROUPS} largest groups are shown. These are counts of predictions, and a model can be wrong "
        "more often in one group than in another."
    )
