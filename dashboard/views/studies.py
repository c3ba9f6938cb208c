"""How far the annotators agree, and the finished studies."""

from typing import Any

import streamlit as st

from analytics import studies
from analytics.labelling import agreement
from cypher.results import ledger
from cypher.results.records import Study
from cypher.wording import share
from dashboard import address, downloads, markup, parts, running
from dashboard.context import Context
from dashboard.jobs import Job

ICON = "science"

# The studies that need no further settings.
QUESTIONS = {
    "profile": "how the classes differ",
    "information-gain": "which features are the most informative",
    "features": "which kinds of feature a model needs",
    "relations": "which ties a model needs",
    "training-size": "how many labels a model needs",
}


def show(context: Context) -> None:
    task, project = context.task_name, context.graph.project
    parts.heading(f"Studies: {task}" if task else "Studies")
    if not task:
        markup.notice("Studies need labels.")
        return
    with st.card("Annotators"):
        _annotators(agreement.report(project, task))
    records = {
        name: record for name in studies.STUDIES if (record := ledger.read(context.graph, Study, f"{name}:{task}"))
    }
    _start(context, task)
    if not records:
        markup.notice("No study is finished yet.")
        return
    name = st.pills("Study", list(records), required=True, **address.choice("study", records, next(iter(records))))
    if changed := records[name].causes:
        markup.notice(f"This study is out of date: the {changed} changed since. Run it again.", "warning")
    folder = project.path / records[name].folder
    if not (found := studies.read(folder)):
        markup.notice(f"The study's folder {folder} is gone.", "warning")
        return
    st.image((folder / studies.PLOT).read_bytes())
    markup.remark(found.method)
    rows = [{_heading(key): _cell(value) for key, value in row.items()} for row in found.rows]
    markup.show(markup.block("tall", markup.table(rows)))
    columns = list(found.rows[0]) if found.rows else []
    downloads.table("Download the table", name, lambda: downloads.of_records(found.rows, columns))


def _start(context: Context, task: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Find out", list(QUESTIONS), format_func=lambda name: f"{name}: {QUESTIONS[name]}", width=480
        )
        job = Job(f"Running the study {name}", ["analytics", "study", name, f"--task={task}"])
        running.button(context.graph.project, "Run the study", job)


def _heading(key: str) -> str:
    words = key.replace("_std", ", spread").replace("_", " ").capitalize()
    return words.replace(" f1", "-F1").replace("Mcc", "MCC").replace("mgtab", "MGTAB")


def _cell(value: Any) -> Any:
    if type(value) is bool:
        return "yes" if value else "no"
    if type(value) is float and 0 < abs(value) < 0.001:  # such as a p-value
        return f"{value:.1e}"
    return "/" if value is None else f"{value:,.3f}".removesuffix(".000") if type(value) is float else value


def _annotators(found: agreement.Agreement) -> None:
    markup.show(str(found))
    rows = [
        {
            "Annotator": name,
            "Labels": each.labels,
            "Unsure": each.unsure,
            "Agrees with others": None if each.agreement is None else share(each.agreement, 1),
            "Right on test questions": f"{share(each.accuracy, 1)} of {each.questions:,}"
            if each.accuracy is not None
            else None,
            "Votes": "ignored" if each.left_out else None,
        }
        for name, each in found.annotators.items()
    ]
    markup.show(markup.block("tall", markup.table(rows)))
