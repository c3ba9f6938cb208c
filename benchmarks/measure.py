"""What the benchmarks share: timing a step with its peak memory, and naming the machine."""

import os
import platform
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass
class Cost:
    seconds: float = 0
    peak_gb: float = 0


def machine() -> str:
    memory = psutil.virtual_memory().total / 2**30
    return f"{os.cpu_count()} cores, {memory:.0f} GB, {platform.system()} {platform.machine()}"


def against_limit(value: float, limit: float) -> str:
    return f"(at most {limit}: {'met' if value <= limit else 'MISSED'})"


def command(script: str, *arguments: object) -> str:
    """Run one of Flocklens's commands, as a user would."""
    line = [str(Path(sys.executable).with_name(script)), *map(str, arguments)]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout


@contextmanager
def measured(project: Path | None = None) -> Iterator[Cost]:
    """Time the block, and sample the memory of all child processes and of the project's server."""
    result, done = Cost(), threading.Event()

    def watch() -> None:
        while not done.wait(0.5):
            processes = set(psutil.Process().children(recursive=True))
            processes |= {
                p
                for p in psutil.process_iter(["cmdline"])
                if f"--home-dir={project}/neo4j" in (p.info["cmdline"] or ())
            }
            with suppress(psutil.Error):
                result.peak_gb = max(result.peak_gb, sum(p.memory_info().rss for p in processes) / 2**30)

    watcher = threading.Thread(target=watch)
    watcher.start()
    started = time.perf_counter()
    try:
        yield result
    finally:
        result.seconds = time.perf_counter() - started
        done.set()
        watcher.join()
