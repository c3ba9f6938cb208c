"""Progress bars and notices, on standard error."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar

from rich.console import Console

from cypher.errors import Message

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
Advance = Callable[[float], None]
# Each listener is called as a step starts and advances, with its description and, if known, the share that is done.
listeners: list[Callable[[str, float | None], None]] = []
_check: ContextVar[Callable[[], None] | None] = ContextVar("check", default=None)


def inert(text: str) -> str:
    """`text` with terminal control characters and right-to-left overrides replaced."""
    return _CONTROLS.sub("\ufffd", text)


def say(message: str | Message) -> None:
    _console.print(inert(str(message)))


def no_progress(amount: float) -> None:
    """An `Advance` for work that has no bar."""


def share_of(advance: Advance, share: float, total: float) -> Advance:
    """An `Advance` for a part of a step. The part counts to its own `total`, and moves the step's bar by `share`."""
    return lambda amount: advance(amount * share / max(total, 1))


@contextmanager
def in_background(check: Callable[[], None]) -> Iterator[None]:
    """In the block, this thread's steps have no bar or listeners. They call `check`, which may raise to end them."""
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


@contextmanager
def step(description: str, total: float | None = None) -> Iterator[Advance]:
    """Show a bar while a step runs, and its time afterwards if it was slow. Yields a function that advances it."""
    started, check = time.monotonic(), _check.get()
    with nullcontext(lambda _: check()) if check else _bar(description, total) as advance:
        advance(0)
        yield advance
    if (seconds := time.monotonic() - started) >= 1:
        say(f"{description}: {seconds:.1f} s")


@contextmanager
def _bar(description: str, total: float | None) -> Iterator[Advance]:
    from rich import progress

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn() if total else progress.TimeElapsedColumn(),
        console=_console,
        transient=True,
        speed_estimate_period=3600,  # some steps advance only every few minutes
        redirect_stdout=False,
        disable=not _console.is_terminal,
    )
    with bar:
        task = bar.add_task(inert(description), total=total)

        def advance(amount: float) -> None:
            bar.advance(task, amount)
            for listener in listeners:
                listener(description, min(bar.tasks[0].completed / total, 1) if total else None)

        yield advance
