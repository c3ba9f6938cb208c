"""How far the annotators agree, and the finished studies."""

from typing import Any

import streamlit as st

from analytics import studies
from analytics.labelling import agreement
from cypher.results import ledger
from cypher.results.records import Study
from dashboard import markup, parts
from dashboard.context import Context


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
    if not records:
        markup.notice(
            f"No study is finished. Run `analytics study NAME --task {task}`, with one of {', '.join(studies.STUDIES)}."
        )
        return
    name = st.pills("Study", list(records), default=next(iter(records)), required=True)
    if changed := records[name].causes:
        markup.notice(
            f"This study is out of date: the {changed} changed since. Run `analytics study {name} --task {task}`.",
            "warning",
        )
    folder = project.path / records[name].folder
    if not (found := studies.read(folder)):
        markup.notice(f"The study's folder {folder} is gone.", "warning")
        return
    st.image((folder / studies.PLOT).read_bytes())
    markup.remark(found.method)
    rows = [{_heading(key): _cell(value) for key, value in row.items()} for row in found.rows]
    markup.show(markup.block("tall", markup.table(rows)))
    st.download_button(
        "Download the table", (folder / studies.TABLE).read_bytes(), f"{name}.csv", "text/csv", on_click="ignore"
    )


def _heading(key: str) -> str:
    words = key.replace("_std", ", spread").replace("_", " ").capitalize()
    return words.replace(" f1", "-F1").replace("Mcc", "MCC").replace("mgtab", "MGTAB")


def _cell(value: Any) -> Any:
    if type(value) is bool:
        return "yes" if value else "no"
    return "/" if value is None else f"{value:,.3f}".removesuffix(".000") if type(value) is float else value


def _annotators(found: agreement.Agreement) -> None:
    markup.show(str(found))
    rows = [
        {
            "Annotator": name,
            "Labels": each.labels,
            "Unsure": each.unsure,
            "Agrees with others": None if each.agreement is None else markup.percent(each.agreement),
            "Right on test questions": f"{markup.percent(each.accuracy)} of {each.questions:,}"
            if each.accuracy is not None
            else None,
            "Votes": "left out" if each.left_out else None,
        }
        for name, each in found.annotators.items()
    ]
    markup.show(markup.block("tall", markup.table(rows)))
