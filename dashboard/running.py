"""Starting jobs from a page, and watching them and the project for changes."""

import time
from typing import Any

import streamlit as st

from cypher.project import Project
from dashboard import jobs, markup
from dashboard.jobs import Job

REMEMBERED = 3600  # seconds for which the end of a job is shown


def training(task: str, record: dict[str, Any] | None = None) -> Job:
    """With the options that made the predictions in `record`, if there are any."""
    earlier = record and record | {"text": record["text"]["encoder"], "relations": record["chosen_relations"]}
    return Job(
        f"Training for {task}",
        ["analytics", "train", "--task", task, *_options(earlier, "model seed text relations accounts")],
    )


def clustering(settings: dict[str, Any] | None = None) -> Job:
    return Job(
        "Finding clusters", ["analytics", "clusters", *_options(settings, "relations resolution seed since until")]
    )


def coordination(settings: dict[str, Any] | None = None) -> Job:
    return Job("Finding rings", ["analytics", "coordination", *_options(settings, "window since until")])


def again(project: Project, key: str, record: dict[str, Any]) -> Job:
    """The job that makes a result again as it was made."""
    if key == "clusters":
        return clustering(record["settings"])
    if key == "coordination":
        return coordination(record["settings"])
    if key == "projection":
        options = _options(record["report"]["settings"], "max_users top_k since until")
        return Job("Building the relations", ["cypher", "project", *options])
    if "labels" not in record["revisions"]:  # the model was trained elsewhere
        return Job(f"Predicting {record['task']}", ["analytics", "predict", str(project.path / record["folder"])])
    return training(record["task"], record)


def _options(settings: dict[str, Any] | None, names: str) -> list[str]:
    given = {name: value for name in names.split() if (value := (settings or {}).get(name)) is not None}
    return [
        f"--{name.replace('_', '-')}={','.join(value) if isinstance(value, list) else value}"
        for name, value in given.items()
    ]


def button(project: Project, label: str, job: Job, key: str | None = None, primary: bool = False) -> None:
    latest = jobs.latest(project)
    busy = latest is not None and latest.state == "running"
    kind: Any = "primary" if primary else "secondary"
    st.button(label, key=key, type=kind, disabled=busy, on_click=jobs.start, args=(project, job))


def offer(project: Project, warning: str, job: Job) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        markup.notice(warning, "warning")
        button(project, "Update", job, key=f"update {job.title}")


def watch(project: Project, seen: list[int]) -> None:
    """Show the latest job, and draw the page again when the project is no longer as `seen`."""
    job = jobs.latest(project)
    running = job is not None and job.state == "running"

    @st.fragment(run_every=1 if running else 2)
    def look() -> None:
        now = jobs.latest(project)
        ended_or_begun = (now and (now.started, now.state)) != (job and (job.started, job.state))
        # A job writes many times, and its end is soon enough to show them.
        if ended_or_begun or (not running and project.fingerprint() != seen):
            st.rerun()
        if now and (running or time.time() - now.started < REMEMBERED):
            _show(project, now)

    look()


def _show(project: Project, job: Job) -> None:
    if job.state == "running":
        markup.progress(job.title, f"{job.step} · {time.time() - job.started:.0f} s", job.share)
        st.button("Stop", size="small", on_click=jobs.stop, args=(project,))
    elif job.state == "failed":
        markup.notice(f"{job.title} failed. {job.step}", "error")
    else:
        markup.notice(f"{job.title}: {job.state}.", "done")
