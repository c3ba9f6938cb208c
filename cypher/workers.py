"""Runs many tasks: in this process, on this machine's cores, or on a Dask cluster. The results are the same."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from cypher.errors import FlocklensError, Option, Remedy

T = TypeVar("T")
R = TypeVar("R")
_client: ContextVar[Any] = ContextVar("client", default=None)


@contextmanager
def on_cluster(scheduler: str | None) -> Iterator[None]:
    """Inside the block, `run` uses the Dask scheduler at this address, if one is given."""
    if not scheduler:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise FlocklensError(
            Option("scheduler"),
            " needs the `cluster` extra.",
            remedy=Remedy(("pip", "install", ".[cluster]"), "in the checkout"),
        ) from error
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FlocklensError(
            f"No Dask scheduler answers at {scheduler} ({error}).", remedy=Remedy(("dask", "scheduler"), "to start one")
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError as error:
            remedy = Remedy(("dask", "worker", scheduler), "to start some")
            raise FlocklensError("The scheduler has no workers.", remedy=remedy) from error
        token = _client.set(client)
        try:
            yield
        finally:
            _client.reset(token)


def is_on_cluster() -> bool:
    return _client.get() is not None


def run(task: Callable[[T], R], items: Iterable[T], processes: bool = False) -> Iterator[R]:
    """Like `map`, with few results buffered. A task may run twice, since a cluster repeats those of a dead worker."""
    if client := _client.get():
        return _on_dask(client, task, items)
    if not processes:
        return map(task, items)
    from joblib import Parallel, delayed

    return Parallel(-1, return_as="generator", batch_size=1)(delayed(task)(item) for item in items)


def results_in_order(futures: Iterable[Future[R]], ahead: int) -> Iterator[R]:
    """The futures' results, in order. `futures` must submit lazily, so that only `ahead` tasks run in advance."""
    pending: deque[Future[R]] = deque()
    for future in futures:
        pending.append(future)
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _on_dask(client: Any, task: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    from distributed import KilledWorker

    # In a closure, so that Dask neither looks inside the item nor leaves its only copy on a worker.
    futures = (client.submit(lambda item=item: task(item), pure=False) for item in items)
    try:
        yield from results_in_order(futures, 2 * sum(client.nthreads().values()))
    except KilledWorker as error:
        raise FlocklensError("One task killed several workers in turn. Give them more memory.") from error
    except FileNotFoundError as error:
        raise FlocklensError(f"Every worker must see the project's folder under the same path. {error}") from error
