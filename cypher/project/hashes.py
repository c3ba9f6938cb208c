"""The salted hashes by which a project knows the accounts and posts that were erased from it.

A row of the table `forgotten` is `salt:digest`, so the rows of two projects combine, whatever their salts. The digest
is the SHA-256 of the salt and of the name's plain SHA-256. Formats 1 and 2 stored that plain hash, which can therefore
be salted without knowing the name.
"""

import hashlib
import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from sqlite3 import Connection

from cypher.project import Project, state

_SALTED = re.compile(r"[0-9a-f]{32}:[0-9a-f]{64}")
_PLAIN = "SELECT hash FROM forgotten WHERE length(hash) = 64"
GROUP_LENGTH = 16  # characters of the hash that replaces a label group's name, if that names a forgotten account


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _row(salt: str, plain: str) -> str:
    return f"{salt}:{_sha256(salt + plain)}"


@dataclass(frozen=True)
class Hashes:
    """A set of names, stored as hashes: it can say whether it holds a name, but can't list them."""

    rows: frozenset[str]
    salts: tuple[str, ...]  # the first is for new rows

    def __bool__(self) -> bool:
        return bool(self.rows)

    def __contains__(self, name: str) -> bool:
        plain = _sha256(name)
        return any(_row(salt, plain) in self.rows for salt in self.salts)

    def __or__(self, other: "Hashes") -> "Hashes":
        salts = [*(self.salts if self else ()), *(other.salts if other else ())]
        return Hashes(self.rows | other.rows, tuple(dict.fromkeys(salts)) or self.salts)

    def adding(self, names: Iterable[str]) -> "Hashes":
        return Hashes(self.rows | {_row(self.salts[0], _sha256(name)) for name in names}, self.salts)

    def group_name(self, name: str) -> str:
        """A group of labels that is named after a forgotten account stays one group, under another name."""
        is_forgotten = name in self or f"@{name.lower()}" in self
        return _row(self.salts[0], _sha256(name))[-GROUP_LENGTH:] if is_forgotten else name

    def as_sql(self, name: str, table: str) -> str:
        """A DuckDB condition that the expression `name` is in this set, where `table` holds the set's rows."""
        tests = (f"'{salt}:' || sha256('{salt}' || sha256({name})) IN (FROM {table})" for salt in self.salts)
        return f"({' OR '.join(tests)})"


def read(where: Project | Connection) -> Hashes:
    with state.transaction(where) as db:
        rows = {row for (row,) in db.execute("SELECT hash FROM forgotten") if _SALTED.fullmatch(row)}
        salts = tuple(sorted({row.partition(":")[0] for row in rows})) or (secrets.token_hex(16),)
        return Hashes(frozenset(rows | {_row(salts[0], plain) for (plain,) in db.execute(_PLAIN)}), salts)


def add(db: Connection, hashes: Hashes) -> None:
    db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", ((row,) for row in hashes.rows))


def salt(project: Project) -> None:
    """Replace the plain hashes of formats 1 and 2."""
    with project.database() as db:
        if not (plain := {each[:GROUP_LENGTH]: each for (each,) in db.execute(_PLAIN)}):
            return
        db.execute("PRAGMA secure_delete = ON")  # or the file would keep the deleted rows
        add(db, hashes := read(db))
        db.execute(f"DELETE FROM forgotten WHERE hash IN ({_PLAIN})")
        for group in plain.keys() & {group for (group,) in db.execute('SELECT DISTINCT "group" FROM annotations')}:
            salted = _row(hashes.salts[0], plain[group])[-GROUP_LENGTH:]
            db.execute('UPDATE annotations SET "group" = ? WHERE "group" = ?', (salted, group))
