"""A task's audits, and drawing another. They need no model."""

import streamlit as st

from analytics import audit
from analytics.training.record import Predictions
from cypher.labels import audits
from cypher.labels.tasks import TaskDefinition
from dashboard import address, markup, parts, running
from dashboard.context import Context
from dashboard.jobs import Job

HEADINGS = {"prevalence": "Share (95% interval)", "precision": "The model's precision", "recall": "The model's recall"}


def show(context: Context, task: TaskDefinition, record: Predictions | None) -> None:
    markup.remark(
        "An audit is a random sample that you label with the predictions hidden. It shows how common each class is."
    )
    for each in reversed(audits.listed(context.graph.project, task.name)):
        found = audit.assess(context.graph.project, each)
        caption = f"A random {found.sample_in_words}; {found.labelled:,} labelled"
        with st.card(f"Audit {each.id}", caption=caption):
            rows = [
                {"Class": context.chip(name)} | {HEADINGS[key]: str(value) for key, value in row.items()}
                for name, row in found.classes.items()
            ]
            markup.show(markup.table(rows))
            if found.accuracy:
                markup.show(f"Predictions that match the label: {found.accuracy} of {found.accuracy.of:,}.")
            if found.widening:
                markup.notice(found.widening, "warning")
            if record and not found.model:
                markup.remark("This audit was drawn before any model was trained, so it measures no model.")
            elif found.model not in (None, record and record.id):
                markup.remark(f"These scores are those of the earlier model {found.model}.")
            if found.labelled < found.size:
                markup.show(markup.link("Label its sample", "label", audit=each.id))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = st.number_input("Accounts to draw", step=50, width=160, **address.whole("size", 10, 5000, 200))
        cluster = parts.optional_choice("From cluster", "from", context.cluster_numbers, 180)
        options = [f"--task={task.name}", f"--size={size}", "--new", *([f"--cluster={cluster}"] if cluster else [])]
        running.button(
            context.graph.project, "Draw a new audit", Job("Drawing a sample", ["analytics", "audit", *options])
        )
