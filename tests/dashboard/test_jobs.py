import subprocess
import sys
import time

import psutil
import pytest
from streamlit.testing.v1 import AppTest

from cypher.errors import FlocklensError, Option
from cypher.project import Project
from cypher.server import LocalServer
from dashboard import jobs
from dashboard.jobs import Job

JOB = Job("Projecting", ["cypher", "project"])


def ended(project):
    while (job := jobs.latest(project)).state == "running":
        time.sleep(0.05)
    return job


@pytest.mark.parametrize("value", ["-1", "many"])
def test_a_job_that_fails_hands_over_its_error_as_values(graph, value):
    jobs.start(graph.project, Job("Projecting", ["cypher", "project", f"--top-k={value}"]))
    job = ended(graph.project)
    assert job.state == "failed"
    assert Option("top-k") in job.error.cause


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
        assert "ended early" in str(ended(project).error)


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
