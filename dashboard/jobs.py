"""Long commands, each in a process of its own. The project keeps the latest one's state, so it outlives any page."""

import json
import os
import sys
import time
import traceback
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field, replace
from importlib import import_module
from io import StringIO
from pathlib import Path

import psutil
import typer
from filelock import FileLock

from cypher.errors import USER_ERRORS, FlocklensError, Message, Option, TooLittleData, message_of
from cypher.output import progress
from cypher.processes import start_detached
from cypher.project import Project
from cypher.project.files import write_private
from cypher.serialise import from_json, to_json
from cypher.server import LocalServer


@dataclass(frozen=True)
class Job:
    title: str
    command: list[str]  # as typed in a terminal: `ingest`, `analytics` or `cypher`, and its arguments
    then: list[list[str]] = field(default_factory=list)  # more commands, which run after it in turn
    started: float = 0
    pid: int = 0
    state: str = "running"  # or done, failed, stopped
    step: str = "Starting"
    share: float | None = None  # how much of the step is done
    error: Message | None = None  # why the job failed
    warnings: list[Message] = field(default_factory=list)  # such as why one of several commands made nothing

    @property
    def blocks_pages(self) -> bool:
        """Whether the job may stop the server, or leave the graph incomplete for a while."""
        return any(each[0] == "ingest" or each[:2] == ["cypher", "backup"] for each in (self.command, *self.then))


def _file(project: Project, name: str = "latest.json") -> Path:
    (project.path / "jobs").mkdir(exist_ok=True)
    return project.path / "jobs" / name


def _write(project: Project, job: Job) -> None:
    write_private(_file(project), json.dumps(to_json(job)))


def _read(project: Project) -> Job | None:
    return from_json(Job, json.loads(_file(project).read_bytes())) if _file(project).exists() else None


def _process(job: Job) -> psutil.Process | None:
    with suppress(psutil.Error):
        if __spec__.name in (process := psutil.Process(job.pid)).cmdline():
            return process
    return None


def _lock(project: Project) -> FileLock:
    return FileLock(_file(project, ".lock"))


def latest(project: Project) -> Job | None:
    with _lock(project):
        job = _read(project)
        if job and job.state == "running" and not _process(job):
            return _crashed(project, job, "The job ended early, perhaps for lack of memory.")
    return job


def is_running(project: Project) -> bool:
    job = latest(project)
    return job is not None and job.state == "running"


def _crashed(project: Project, job: Job, cause: str) -> Job:
    return replace(job, state="failed", error=Message((f"{cause} See {_file(project, 'latest.log')}.",)))


def start(project: Project, job: Job) -> None:
    """Only one job runs at a time, since each uses all cores."""
    with _lock(project):
        if (other := _read(project)) and other.state == "running" and _process(other):
            raise FlocklensError(f"Wait until the running job has ended: {other.title}.")
        with _file(project, "latest.log").open("a") as log:  # so that `ingest forget` can empty it while it is open
            log.truncate(0)
            line = [sys.executable, "-P", "-m", __spec__.name, str(project.path)]
            process = start_detached(line, stdout=log, stderr=log)
        _write(project, replace(job, started=time.time(), pid=process.pid))


def stop(project: Project) -> None:
    """Every command is safe to interrupt: a result that is half written is marked as unfinished."""
    with _lock(project):
        if (job := _read(project)) and job.state == "running" and (process := _process(job)):
            with suppress(psutil.NoSuchProcess):
                _end(process, project)
            _write(project, replace(job, state="stopped"))


def _end(process: psutil.Process, project: Project) -> None:
    """End the process and its children, except a running Neo4j server, which the pages need."""
    process.suspend()  # so that it starts no more children
    server = LocalServer(project).running()
    children = [child for child in process.children(recursive=True) if not server or child.pid != server.pid]
    process.kill()
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.terminate()  # joblib's resource tracker survives this, and cleans up after the workers


def _work(project: Project) -> None:
    with _lock(project):
        job = _read(project)
    assert job
    os.environ["FLOCKLENS_JOB"] = str(_file(project).parent)  # so that `ingest forget` spares its state

    def save(now: Job) -> None:
        with _lock(project):
            _write(project, now)

    progress.listeners.append(lambda step, share: save(replace(job, step=step, share=share)))
    try:
        for command in [job.command, *job.then]:
            try:
                _run(project, command)
            except TooLittleData as error:
                if not job.then:
                    raise
                job.warnings.append(error.message)
    except USER_ERRORS as error:
        save(replace(job, state="failed", error=message_of(error)))
    except Exception:
        traceback.print_exc()
        save(_crashed(project, job, "This is a bug in Flocklens."))
    else:
        save(replace(job, state="done"))


def _run(project: Project, command: list[str]) -> None:
    app = import_module(f"{command[0]}.cli").app
    try:
        with redirect_stdout(StringIO()):  # the pages show the result
            app(["--project", str(project.path), *command[1:]], standalone_mode=False)
    except typer.BadParameter as error:
        name = Option(error.param.opts[0].removeprefix("--")) if error.param else "A value"
        raise FlocklensError(name, f" is not valid: {error.message}") from error


if __name__ == "__main__":
    _work(Project(sys.argv[1]))
