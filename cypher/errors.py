"""The errors and notices that users read. They hold values, so that each front end can word them in its own terms."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Option:
    """An option that a message names: `--window` in a terminal, a box on a page, a keyword in the library."""

    name: str  # without its dashes
    value: str | None = None

    def __str__(self) -> str:
        return f"--{self.name}" if self.value is None else f"--{self.name} {shlex.quote(self.value)}"


@dataclass(frozen=True)
class Remedy:
    """The command that mends a problem."""

    command: tuple[str, ...]  # an argument in capitals, such as PATH, is for the user to fill in
    purpose: str = ""  # ends the sentence, such as "to finish the load"

    def __str__(self) -> str:
        return f"Run `{shlex.join(self.command)}` {self.purpose}".rstrip() + "."


@dataclass(frozen=True)
class Message:
    """A cause, as text and options to be joined, and perhaps its remedy. `str` words it for a terminal."""

    cause: tuple[str | Option, ...]
    remedy: Remedy | None = None

    def worded(self, option: Callable[[Option], str] = str, remedy: Callable[[Remedy], str] = str) -> str:
        cause = "".join(part if isinstance(part, str) else option(part) for part in self.cause)
        return f"{cause} {remedy(self.remedy)}" if self.remedy else cause

    def __str__(self) -> str:
        return self.worded()


REFRESH = Remedy(("analytics", "refresh"))


class FlocklensError(Exception):
    """A problem that the user can mend. Its text never spells out a command or an option: those are values."""

    def __init__(self, *cause: str | Option, remedy: Remedy | None = None) -> None:
        super().__init__(*cause)
        self.message = Message(cause, remedy)

    def __str__(self) -> str:
        return str(self.message)


class Stopped(FlocklensError):
    """The database does not answer."""


class TooLittleData(FlocklensError):
    """There are too few accounts, ties or labels to make a result from."""


def unknown_task(task: str, known: list[str]) -> FlocklensError:
    there = f"There are labels for: {', '.join(known)}." if known else "No task has labels yet."
    remedy = Remedy(("ingest", "labels", "FILE", "--task", task), "to add labels")
    return TooLittleData(f"There is no task {task!r}. {there}", remedy=remedy)
