"""The errors and notices that users read. They hold values, so that each front end can word them in its own terms."""

import shlex
import sqlite3
from collections.abc import Callable, Iterable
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
    """The command that fixes a problem."""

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

    def after(self, *text: str | Option) -> "Message":
        """This message with `text` before its cause."""
        return Message((*text, *self.cause), self.remedy)

    @staticmethod
    def join(messages: Iterable["Message"], separator: str = " ") -> "Message":
        """One message with every cause, and the first remedy."""
        messages = list(messages)
        cause = [part for message in messages for part in (separator, *message.cause)][1:]
        return Message(tuple(cause), next((message.remedy for message in messages if message.remedy), None))

    def as_error(self) -> "FlocklensError":
        return FlocklensError(*self.cause, remedy=self.remedy)


REFRESH = Remedy(("analytics", "refresh"))


class FlocklensError(Exception):
    """A problem that the user can fix. Its text never spells out a command or an option: those are values."""

    def __init__(self, *cause: str | Option, remedy: Remedy | None = None) -> None:
        super().__init__(*cause)
        self.message = Message(cause, remedy)

    def __str__(self) -> str:
        return str(self.message)


class Stopped(FlocklensError):
    """The database does not answer."""


class TooLittleData(FlocklensError):
    """There are too few accounts, ties or labels to make a result from."""


USER_ERRORS = (FlocklensError, OSError, sqlite3.OperationalError)  # shown as a message, without a traceback


def message_of(error: Exception) -> Message:
    """The message of any of `USER_ERRORS`."""
    return error.message if isinstance(error, FlocklensError) else Message((str(error),))


def unknown_task(task: str, known: list[str]) -> FlocklensError:
    there = f"There are labels for: {', '.join(known)}." if known else "No task has labels yet."
    remedy = Remedy(("ingest", "labels", "FILE", "--task", task), "to add labels")
    return TooLittleData(f"There is no task {task!r}. {there}", remedy=remedy)
