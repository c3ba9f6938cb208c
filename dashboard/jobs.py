"""Long commands, each in a process of its own. The project keeps the latest one's state, so it outlives any page."""

import json
import subprocess
import sys
import time
from contextlib import redirect_stdout, suppress
from dataclasses import asdict, dataclass, replace
from importlib import import_module
from io import StringIO
from pathlib import Path

import psutil
from filelock import FileLock

from cypher import commands
from cypher.errors import FlocklensError
from cypher.output import progress
from cypher.project import Project
from cypher.project.files import write_private


@dataclass(frozen=True)
class Job:
    title: str
    command: list[str]  # as typed in a terminal: `analytics` or `cypher`, and its arguments
    started: float = 0
    pid: int = 0
    state: str = "running"  # or done, failed, stopped
    step: str = "Starting"  # of a job that failed: why
    share: float | None = None  # of the step


def _file(project: Project, name: str = "latest.json") -> Path:
    (project.path / "jobs").mkdir(exist_ok=True)
    return project.path / "jobs" / name


def _write(project: Project, job: Job) -> None:
    write_private(_file(project), json.dumps(asdict(job)))


def _read(project: Project) -> Job | None:
    return Job(**json.loads(_file(project).read_text(encoding="utf-8"))) if _file(project).exists() else None


def _process(job: Job) -> psutil.Process | None:
    with suppress(psutil.Error):
        if __spec__.name in (process := psutil.Process(job.pid)).cmdline():
            return process
    return None


def _guard(project: Project) -> FileLock:
    return FileLock(_file(project, ".lock"))


def latest(project: Project) -> Job | None:
    with _guard(project):
        job = _read(project)
        if job and job.state == "running" and not _process(job):
            log = _file(project, "latest.log")
            return replace(job, state="failed", step=f"It ended early, perhaps for lack of memory. See {log}.")
    return job


def start(project: Project, job: Job) -> None:
    """One at a time: each uses all cores."""
    with _guard(project):
        if (other := _read(project)) and other.state == "running" and _process(other):
            raise FlocklensError(f"Wait until this has ended: {other.title}.")
        with _file(project, "latest.log").open("w") as log:
            line = [sys.executable, "-P", "-m", __spec__.name, str(project.path)]
            process = subprocess.Popen(line, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
        _write(project, replace(job, started=time.time(), pid=process.pid))


def stop(project: Project) -> None:
    """Every command is safe to interrupt: a result that is half written is marked as unfinished."""
    with _guard(project):
        if (job := _read(project)) and job.state == "running" and (process := _process(job)):
            process.kill()
            _write(project, replace(job, state="stopped"))


def _work(project: Project) -> None:
    with _guard(project):
        job = _read(project)
    assert job

    def report(step: str, share: float | None = None, state: str = "running") -> None:
        with _guard(project):
            _write(project, replace(job, step=step, share=share, state=state))

    progress.listeners.append(report)
    try:
        with redirect_stdout(StringIO()):  # the pages show the result
            arguments = ["--project", str(project.path), *job.command[1:]]
            import_module(f"{job.command[0]}.cli").app(arguments, standalone_mode=False)
    except commands.MENDABLE as error:
        report(str(error), state="failed")
    else:
        report("", state="done")


if __name__ == "__main__":
    _work(Project(sys.argv[1]))
