"""Starting jobs from a page, and watching them and the project for changes."""

import time
from typing import NoReturn

import streamlit as st

from analytics.finding import StoredFinding
from analytics.training.record import Predictions
from cypher.errors import Message
from cypher.period import Period
from cypher.project import Project
from cypher.results import ledger
from cypher.results.records import Result
from dashboard import address, jobs, markup, messages
from dashboard.jobs import Job

RECENT_SECONDS = 3600  # how long after its start a finished job is shown


def training(task: str, earlier: Predictions | None = None) -> Job:
    """A job that trains a model, with the options of the `earlier` predictions if there are any."""
    if earlier and earlier.sides:  # sides are found again from their seed terms and the labels
        return updating(earlier)
    earlier = None if earlier and earlier.outside else earlier
    options = earlier and _options(
        model=earlier.model,
        seed=earlier.seed,
        text=earlier.text.encoder,
        relations=earlier.chosen_relations and ",".join(earlier.chosen_relations),
        accounts=earlier.accounts,
    )
    return Job(
        f"Training for {task}", ["analytics", "train", "--task", task, *(options or ()), *same_accounts(earlier)]
    )


def finding(kind: type[StoredFinding], earlier: StoredFinding | None = None, **options: object) -> Job:
    """A job that makes a finding, for the period and the accounts of the `earlier` one."""
    period = (earlier and earlier.own_period) or Period()
    return Job(f"Finding {kind.KIND}", [*kind.COMMAND, *_options(**options, **vars(period)), *same_accounts(earlier)])


def same_accounts(earlier: Result | None) -> list[str]:
    return earlier.scope.options(Project(checked=False).path) if earlier and earlier.scope else []


def updating(*results: Result) -> Job:
    """A job that updates these results. Without any, it updates all that are out of date."""
    first, *rest = [["analytics", "refresh", f"--only={each.key}"] for each in results] or [["analytics", "refresh"]]
    return Job(f"Updating {' and '.join(each.title for each in results) or 'the project'}", first, rest)


def _options(**given: object) -> list[str]:
    """True gives a flag. None and False give nothing."""
    chosen = {
        name.replace("_", "-"): value for name, value in given.items() if value is not None and value is not False
    }
    return [f"--{name}" if value is True else f"--{name}={value}" for name, value in chosen.items()]


def start(project: Project, job: Job) -> NoReturn:
    """Start the job, and draw the page again with its progress."""
    jobs.start(project, job)
    st.rerun()


def button(project: Project, label: str, job: Job, primary: bool = False) -> None:
    # Not `on_click`: that has the job of the run before, which lacks what was typed just before the click.
    if st.button(label, type="primary" if primary else "secondary", disabled=jobs.is_running(project)):
        start(project, job)


def watch(project: Project, seen: str) -> bool:
    """Show the latest job, and draw the page again when the project's fingerprint differs from `seen`.

    Returns whether to draw the page: not while a job may be restarting the database.
    """
    job = jobs.latest(project)
    running = job is not None and job.state == "running"

    @st.fragment(run_every=1 if running else 2)
    def poll() -> None:
        now = jobs.latest(project)
        ended_or_begun = (now and (now.started, now.state)) != (job and (job.started, job.state))
        # A running job writes many times, so the page is drawn again only when the job ends.
        if ended_or_begun or (not running and ledger.fingerprint(project) != seen):
            st.rerun()
        if now and (running or _is_recent(now)):
            _show(project, now, "sidebar")

    if job and running and job.blocks_pages:
        poll()
        markup.remark("This page comes back by itself when the job is done. You may close it meanwhile.")
        address.visit().number += 1  # the browser forgets the page's widgets, so they must come back as new ones
        return False
    with st.sidebar.container(key="running-job" if running else "job"):
        poll()
    return True


def show_problems(project: Project) -> None:
    """Repeat the last job's error or warnings on the page, since a small screen cuts the sidebar off."""
    job = jobs.latest(project)
    if job and (job.state == "failed" or (job.state == "done" and job.warnings)) and _is_recent(job):
        _show(project, job, "page")


def _is_recent(job: Job) -> bool:
    return time.time() - job.started < RECENT_SECONDS


def _show(project: Project, job: Job, place: str) -> None:
    if job.state == "running":
        markup.progress(job.title, f"{job.step} · {time.time() - job.started:.0f} s", job.share)
        st.button("Stop", size="small", on_click=jobs.stop, args=(project,))
    elif job.state == "failed":
        messages.show(job.error or Message(()), "error", f"{job.title} failed.", place)
    elif job.state == "stopped":
        markup.notice(f"{job.title}: stopped before it was done.", "warning")
    elif job.warnings:
        for number, warning in enumerate(job.warnings):
            messages.show(warning, lead="" if number else f"{job.title}: partly done.", key=f"{place} {number}")
    else:
        markup.notice(f"{job.title}: done.", "done")
