"""What users did to topics: those that they defined, and those that they renamed, merged or hid.

An edit holds its topics' signatures, and no text of any post. It applies to whichever topics are closest to those.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from sqlite3 import Connection

from analytics.topics.record import Signature, digest
from cypher.project import state


@dataclass(frozen=True)
class Edit:
    signatures: list[Signature]  # several for a merge
    title: str | None = None
    hidden: bool = False


@dataclass(frozen=True)
class Edits:
    defined: dict[str, str] = field(default_factory=dict)  # the search of each topic, by its name
    edits: list[Edit] = field(default_factory=list)


STORED = state.Entry("edited_topics", Edits())


def id_of(name: str) -> str:
    """The id of a topic that the user defined."""
    return digest(f"defined {name}", 10)


def erase(db: Connection, names_erased_account: Callable[[str], bool]) -> None:
    stored = STORED.get(db)
    defined = {name: words for name, words in stored.defined.items() if not names_erased_account(f"{name} {words}")}
    edits = [replace(each, title=None) if names_erased_account(each.title or "") else each for each in stored.edits]
    if stored != Edits():
        STORED.put(db, Edits(defined, edits))
