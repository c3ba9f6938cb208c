"""Stores audits. An audit holds its whole population in a random order, with the predictions at the time."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from sqlite3 import Connection
from typing import NamedTuple, NotRequired, TypedDict

from cypher.labels import renames
from cypher.project import Project

NAME_PREFIX = "audit "
_DELETED = "(deleted)"  # replaces the task of a deleted task's audits


class Draw(TypedDict):
    population: int
    cluster: int | None
    seed: int
    model: str | None  # whose predictions were frozen
    period: NotRequired[str]  # in words, if the project's period limited the population


class Audit(NamedTuple):
    id: int
    task: str
    at: str
    size: int  # the sample is this many from the start of the population
    details: Draw

    @property
    def name(self) -> str:
        """Marks the audit's answers in the downloaded labels. The time tells it from another project's audit."""
        return f"{NAME_PREFIX}{self.id} of {self.at[:10]} {self.at[11:19]}"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def add(project: Project, task: str, size: int, details: Draw, population: Iterable[tuple[str, str | None]]) -> Audit:
    """`population` is (account, prediction) in the order drawn. Later labels of the sample answer the audit."""
    drawn_at = now()
    with project.lock(), project.database() as db:
        (last_import,) = db.execute("SELECT coalesce(max(id), 0) FROM label_imports").fetchone()
        row = (task, drawn_at, size, json.dumps(details), last_import)
        number = db.execute("INSERT INTO audits VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid or 0
        db.executemany(
            "INSERT INTO audited VALUES (?, ?, ?, ?)", ((number, at, *row) for at, row in enumerate(population))
        )
    return Audit(number, task, drawn_at, size, details)


def withdraw(db: Connection, task: str) -> None:
    """Hide a task's audits. The rows stay, or a later audit would reuse a number, and with it an old sheet."""
    db.execute("UPDATE audits SET task = ? WHERE task = ?", (_DELETED, task))


def listed(project: Project, task: str | None = None) -> list[Audit]:
    """The audits of one task or of all, oldest first."""
    with project.database() as db:
        query = (
            "SELECT id, task, at, size, details FROM audits WHERE task = coalesce(?, task) AND task != ? ORDER BY id"
        )
        rows = db.execute(query, (task, _DELETED))
        return [Audit(number, task, at, size, json.loads(details)) for number, task, at, size, details in rows]


def sampled(project: Project, task: str) -> set[str]:
    """The accounts that any audit of the task has drawn."""
    return {account for audit in listed(project, task) for account in sample(project, audit)}


def sample(project: Project, audit: Audit) -> dict[str, str | None]:
    """The sampled accounts in the order drawn, each with its frozen prediction."""
    with project.database() as db:
        query = "SELECT account, prediction FROM audited WHERE audit = ? AND position < ? ORDER BY position"
        today = renames.read(db, audit.task)
        return {account: today.get(name, name) for account, name in db.execute(query, (audit.id, audit.size))}
