"""Makes several results at once, so that Python computes while Neo4j writes. The results don't depend on the schedule.

The calling thread makes what needs the relations, which is the longest chain. Meanwhile other threads make what needs
only the posts. All of them share the project's lock, and write one at a time.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from threading import Event, RLock, Semaphore
from typing import Generic, TypeVar

from analytics.findings import FINDINGS
from cypher.graph import SESSIONS, Graph
from cypher.graph.statements import statement
from cypher.output import progress
from cypher.project import writing_in_turn
from cypher.results.records import IN_LINE

T = TypeVar("T")
# Sizes in nodes. Below the first there is nothing to gain, and above the second the findings together outgrow 8 GB.
MIN_NODES, MAX_NODES = 10_000, 2_000_000
SWITCH_SECONDS = 0.0005  # with Python's 0.005, each message to Neo4j would wait that long for a thread that computes


@dataclass(frozen=True)
class Job(Generic[T]):
    """`needs` are tables of the snapshot or "relations". A job that may read any other result has IN_LINE."""

    work: Callable[[], T]
    needs: tuple[str, ...]


def run(graph: Graph, jobs: Sequence[Job[T]]) -> list[T]:
    """The jobs' results. The jobs must be in an order in which they could run one after another."""
    early = {at: job for at, job in enumerate(jobs) if job.needs != IN_LINE}
    background = {at: job for at, job in early.items() if "relations" not in job.needs}
    done: dict[int, T] = {}
    if background and len(early) > 1 and SESSIONS > 1 and _has_fitting_size(graph):
        with _in_background(graph, background, done):
            done |= {at: job.work() for at, job in early.items() if at not in background}
    return [done[at] if at in done else job.work() for at, job in enumerate(jobs)]


def _has_fitting_size(graph: Graph) -> bool:
    return bool(MIN_NODES <= graph.read(statement("database/size"))[0]["nodes"] <= MAX_NODES)


@contextmanager
def _in_background(graph: Graph, jobs: dict[int, Job[T]], done: dict[int, T]) -> Iterator[None]:
    """Run the jobs during the block, and put their results in `done`. No job outlives the block, even on Ctrl-C."""
    from analytics.snapshot import taken

    for name in (f"{kind.package()}.method" for kind in FINDINGS if getattr(kind, "NEEDS", IN_LINE) != IN_LINE):
        import_module(name)  # two threads that import parts of one package, such as SciPy, can deadlock
    threads = _Threads()
    with graph.project.lock(), ExitStack() as stack:
        with taken(graph, *sorted({table for job in jobs.values() for table in job.needs})):
            pass  # the tables are now cached, so no two jobs fetch the same one
        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(SWITCH_SECONDS)
        stack.enter_context(writing_in_turn(threads.turn))
        pool = stack.enter_context(ThreadPoolExecutor(len(jobs)))
        stack.callback(threads.cancelled.set)
        futures = {pool.submit(threads.work, job): at for at, job in jobs.items()}
        try:
            yield
            threads.cores.release()  # that of the calling thread
            with progress.step("Finishing the other findings", len(jobs)) as advance:
                for future in as_completed(futures):
                    done[futures[future]] = future.result()
                    advance(1)
        except KeyboardInterrupt:
            progress.say("Stopping after the step that is running...")
            raise


class _Threads:
    """What the threads share. A job holds a core until it is ready to write, and the next job then starts."""

    def __init__(self) -> None:
        self.cores, self.cancelled, self._writing = Semaphore(SESSIONS - 1), Event(), RLock()

    def work(self, job: Job[T]) -> T:
        self.cores.acquire()
        free_core = cache(self.cores.release)
        try:
            self._check()
            with writing_in_turn(partial(self.turn, free_core)), progress.in_background(self._check):
                return job.work()
        finally:
            free_core()

    @contextmanager
    def turn(self, before_waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
        before_waiting()
        with self._writing:
            self._check()
            yield

    def _check(self) -> None:
        if self.cancelled.is_set():
            raise CancelledError
