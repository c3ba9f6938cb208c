import subprocess
import sys
import time

import psutil
import pytest
from streamlit.testing.v1 import AppTest

from cypher.errors import FlocklensError
from cypher.project import Project
from cypher.server import LocalServer
from dashboard import jobs
from dashboard.jobs import Job
from dashboard.wording import without_commands

JOB = Job("Projecting", ["cypher", "project"])


def ended(project):
    while (job := jobs.latest(project)).state == "running":
        time.sleep(0.05)
    return job


def test_a_job_that_fails_says_why(graph):
    jobs.start(graph.project, Job("Projecting", ["cypher", "project", "--top-k=-1"]))
    job = ended(graph.project)
    assert (job.state, job.step) == ("failed", "“Max users” must be at least 1, and “Top k” at least 0.")


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("There is nothing to report on. Begin with `ingest load PATH`.", "There is nothing to report on."),
        ("`analytics coordination` finds rings.", "The Rings page finds rings."),
        (
            "Nothing in a.csv: it has no author; give --author ACCOUNT.",
            "Nothing in a.csv: it has no author; give “Author”.",
        ),
        ("give --map id= or --map text=Beitrag", "give “no column” for Post id or “Beitrag” for Text"),
        ("Nothing in my--file.csv or /tmp/--x.csv.", "Nothing in my--file.csv or /tmp/--x.csv."),
    ],
)
def test_messages_quote_no_command(message, shown):
    assert without_commands(message) == shown


def test_one_job_runs_at_a_time_and_can_be_stopped_or_killed(graph):
    project = graph.project
    with project.lock():  # which the job waits for
        jobs.start(project, JOB)
        with pytest.raises(FlocklensError, match="Wait until"):
            jobs.start(project, JOB)
        jobs.stop(project)
        assert jobs.latest(project).state == "stopped"
        jobs.start(project, JOB)
        psutil.Process(jobs.latest(project).pid).kill()
        assert "ended early" in ended(project).step


def test_stopping_ends_the_workers_too(tmp_path):
    worker = "print(flush=True); import time; time.sleep(600)"
    job = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {worker!r}])"
    with subprocess.Popen([sys.executable, "-c", job], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        jobs._end(psutil.Process(process.pid), Project(tmp_path))
        assert process.communicate(timeout=60)[0] == b""  # the pipe closes when both have ended


def test_a_stopped_database_gives_a_message_and_stays_stopped(local_project, monkeypatch):
    monkeypatch.setenv("FLOCKLENS_PROJECT", str(local_project.path))
    page = AppTest.from_string("from dashboard import app\napp.main()", default_timeout=60)
    page.session_state["annotator"] = ""  # which a browser tells first
    assert not page.run().exception
    assert [button.label for button in page.main.button] == ["Start the database"]
    assert not LocalServer(local_project).running()
