"""A task's predictions, and how far they can be trusted."""

import streamlit as st

from analytics.clusters.record import Clusters
from analytics.training.record import Predictions
from dashboard import address, markup, parts, running
from dashboard.context import Context
from dashboard.views.predictions import audits, lists, quality

ICON = "query_stats"


def show(context: Context) -> None:
    task, record, project = context.task, context.result(Predictions), context.graph.project
    with parts.heading(f"Predictions: {task.name}" if task else "Predictions"):
        if task and record and record.sides:
            markup.show(markup.link("Change the seed terms", "sides"))
        elif task:
            label = "Train" if not record else "Train a model in its place" if record.outside else "Train again"
            running.button(project, label, running.training(task.name, record), primary=not record)
    if not task or not record:
        markup.notice(
            "There are no predictions yet. A model needs at least 3 labelled accounts of each class. Aim for 25."
        )
        markup.show(markup.link("Label accounts", "label"), " or ", markup.link("start from a few terms", "sides"))
        if task:
            st.subheader("Audits", anchor=False)
            audits.show(context, task, None)
        return
    context.warn_if_stale(Predictions, Clusters)
    context.warn_of_rejects()
    for warning in filter(None, [record.weakness, *record.warnings]):
        markup.notice(warning, "warning")
    if record.outside:
        markup.notice(record.headline)
    if record.seeded:
        markup.notice("These predictions come from seed terms, so a confidence is not the chance of being right.")
    views = {
        "Accounts": lists.filtered,
        "By group": lists.by_group,
        "How good is the model": quality.show,
        "Disagreements": lists.disagreeing,
        "Audits": audits.show,
    }
    if record.sides:  # a labelled account's side is its label, so the two never disagree
        del views["Disagreements"]
    tabs = st.tabs(list(views), **address.choice("view", views, "Accounts"))
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                view(context, task, record)
