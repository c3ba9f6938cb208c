"""The project's own Neo4j server, which outlives the command that started it, since a start takes seconds."""

import json
import re
import secrets
import shutil
import socket
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from cypher.errors import FlocklensError
from cypher.output.progress import step
from cypher.processes import start_detached
from cypher.project import Project
from cypher.project.files import remove, write_private, writing
from cypher.server import java

USERNAME = "neo4j"
ENTRY_POINT = "org.neo4j.server.CommunityEntryPoint"
START_SECONDS = 300  # recovery after a crash can replay a long log
IMPORT_LINES = 80  # the importer has four stages, and prints a line for each 5% of one
# Both files are in the server's working folder, so that Java's option needs no path. See Stopper.java.
STOPPER, STOP_REQUEST = "stopper.jar", "stop"
AGENT = f"-javaagent:{STOPPER}={STOP_REQUEST}"
_OPENED_OR_CLOSED = re.compile(
    r"""Starting 'DatabaseId\{\w+\[neo4j]|\[neo4j/\w+] Checkpoint triggered by "Database shutdown".* (completed)"""
)


@dataclass(frozen=True)
class Running:
    pid: int
    port: int
    browser_port: int | None
    moved: bool = False  # the folder was renamed after the server started, so the server can't write there

    @property
    def uri(self) -> str:
        return f"bolt://127.0.0.1:{self.port}"


class LocalServer:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.home = project.path / "neo4j"
        self.log = self.home / "logs" / "neo4j.log"
        self.password_file = project.path / "password"
        self._debug_log = self.home / "logs" / "debug.log"
        self._store = self.home / "data" / "databases" / "neo4j"
        self._pid_file = self.home / "server.json"
        self._signature = f"--home-dir={self.home}"

    @property
    def password(self) -> str:
        if not self.password_file.exists():
            raise FlocklensError(
                f"{self.password_file} is missing. Restore it, or delete {self.home} and load any file again: "
                "the graph is then rebuilt from the project's records."
            )
        return self.password_file.read_text(encoding="utf-8").strip()

    @property
    def has_database(self) -> bool:
        return self._store.exists()

    def running(self) -> Running | None:
        """The server, if it is up. A pid counts only while its process is this project's server."""
        with suppress(OSError, ValueError, TypeError, psutil.Error):
            found = Running(**json.loads(self._pid_file.read_bytes()))
            if self._is_our_server(process := psutil.Process(found.pid)):
                socket.create_connection(("127.0.0.1", found.port), timeout=30).close()
                return replace(found, moved=not self._is_home_of(process))
        return None

    def _is_home_of(self, process: psutil.Process) -> bool:
        """Whether the process's command line names this folder, in any spelling: macOS takes `Data` for `data`."""
        with suppress(OSError, psutil.Error):
            homes = (word.partition("=")[2] for word in process.cmdline() if word.startswith("--home-dir="))
            return any(map(self.home.samefile, homes))
        return False

    def _is_our_server(self, process: psutil.Process) -> bool:
        """A server's working folder follows a rename, while its command line keeps the old name."""
        with suppress(OSError, psutil.Error):
            return ENTRY_POINT in process.cmdline() and self.home.samefile(process.cwd())
        return False

    def start(self, browser: bool = False) -> Running:
        """Start the server unless it is up. Asking for Neo4j Browser restarts one that runs without it."""
        if found := self._usable(browser):
            return found
        with self.project.lock():
            return self._usable(browser) or self._launch(browser)

    def _usable(self, browser: bool) -> Running | None:
        found = self.running()
        return found if found and not found.moved and (found.browser_port or not browser) else None

    def stop(self) -> bool:
        """Stop the server, and say whether it was up."""
        with self.project.lock():
            found = self.running()
            self._pid_file.unlink(missing_ok=True)
            for process in psutil.process_iter(["cmdline"]):
                if self._signature in (process.info["cmdline"] or ()) or self._is_our_server(process):
                    # A server that has moved, or that a killed command or a deleted project left behind, must not write
                    # as it ends, so it is killed. The next start recovers from the log.
                    self._end(process, gently=found is not None and process.pid == found.pid and not found.moved)
            return found is not None

    def close_store(self) -> None:
        """Stop the server, and leave files that need no recovery. After a crash, that takes a start."""
        with self.project.lock():
            self.stop()
            if self.has_database and not self._closed_cleanly():
                self.start()
                self.stop()
                if not self._closed_cleanly():
                    raise FlocklensError(f"Neo4j could not recover its database. {self.why_unavailable()}")

    def _closed_cleanly(self) -> bool:
        log = _read_log(self._debug_log) if self._debug_log.exists() else ""
        return _OPENED_OR_CLOSED.findall(log)[-1:] == ["completed"]

    def _end(self, process: psutil.Process, gently: bool) -> None:
        with suppress(psutil.NoSuchProcess):
            if not gently:
                process.kill()
            elif AGENT in process.cmdline():
                (self.home / STOP_REQUEST).touch()
            else:  # an earlier release started it
                process.terminate()
            deadline = time.monotonic() + 120
            # Not psutil's wait(): a server whose parent has not collected it stays a zombie.
            while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.05)

    def kill(self) -> None:
        """End the server without the lock, which another thread may hold. Its next start recovers from the log."""
        if found := self.running():
            self._end(psutil.Process(found.pid), gently=False)

    def discard(self) -> None:
        """Stop the server, and delete its database and its logs."""
        self.kill()
        self.stop()
        for name in ("data", "logs"):
            remove(self.home / name)

    def bulk_import(self, tables: Path, arguments: Sequence[str]) -> None:
        """Replace the database by the CSV files in `tables`. The caller has checked, under the lock, that it is empty.

        A failed import leaves an unusable store, so it goes to a staging folder that is renamed on success.
        """
        self.stop()
        java.command("server")  # so that a first download is on this thread, where Ctrl-C ends it
        with (
            self.project.scratch() as staging,
            step("Importing", IMPORT_LINES) as advance,
            ThreadPoolExecutor(1) as pool,
        ):
            java.configure(staging)
            password_set = pool.submit(self._set_initial_password, staging)  # the importer starts on one core
            java.admin(
                staging,
                *("database", "import", "full", "neo4j", "--input-type=csv", "--id-type=actual"),
                *("--multiline-fields=true", "--strict=true", f"--max-off-heap-memory={java.memory_share()}m"),
                *arguments,
                cwd=tables,
                advance=advance,
            )
            password_set.result()
            remove(self.home / "data")
            with writing(self.home / "data") as staged:
                shutil.move(staging / "data", staged)

    def _launch(self, browser: bool) -> Running:
        self.stop()
        port, browser_port = _free_ports(2)
        command = java.command(*(["browser"] if browser else []), "server", data=self._store)
        command += [AGENT, ENTRY_POINT, self._signature, f"--config-dir={self.home / 'conf'}"]
        java.configure(self.home, port, browser_port if browser else None)
        with step("Starting Neo4j"):
            if not (self.home / "data" / "dbms" / "auth.ini").exists():  # where neo4j-admin keeps the first password
                self._set_initial_password(self.home)
            self.log.parent.mkdir(exist_ok=True)
            self.log.write_bytes(b"")
            shutil.copyfile(Path(__file__).with_name(STOPPER), self.home / STOPPER)
            (self.home / STOP_REQUEST).unlink(missing_ok=True)
            with self.log.open("ab") as log:  # Neo4j appends to this file too; Java's own errors go here
                process = start_detached(command, cwd=self.home, stdout=log, stderr=log)
            try:
                self._wait_for(process)
            except BaseException:
                process.kill()
                raise
        started = Running(process.pid, port, browser_port if browser else None)
        write_private(self._pid_file, json.dumps(vars(started)))
        return started

    def _set_initial_password(self, home: Path) -> None:
        """The password goes in an argument file, since other users of the machine can read a command line."""
        if not self.password_file.exists():
            write_private(self.password_file, secrets.token_hex(24))
        with self.project.scratch() as scratch:
            write_private(scratch / "arguments", f"-- {json.dumps(self.password, ensure_ascii=False)}")
            java.admin(home, "dbms", "set-initial-password", "@arguments", cwd=scratch)

    def _wait_for(self, process: subprocess.Popen[bytes]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while " Started." not in (log := _read_log(self.log)):
            if process.poll() is not None or time.monotonic() > deadline:
                raise FlocklensError(f"Neo4j did not start. From {self.log}:\n{java.cause(log)}")
            time.sleep(0.05)

    def why_unavailable(self) -> str:
        """What the log says when the server is up but its database is not."""
        return f"From {self._debug_log}:\n{java.cause(_read_log(self._debug_log)[-200_000:])}"


def _read_log(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]
