"""The record of the set of accounts that a result is limited to. `analytics.scope` makes one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any, Self

from cypher.serialise import optional


@dataclass(frozen=True, kw_only=True)
class Scope:
    members: str  # the CSV file of their ids, within the project. Forgetting an account removes its row
    accounts: int  # the collected accounts among them
    of: int  # all collected accounts
    feeds: int | None = optional()  # how many feeds were set aside, if that was asked for
    file: str | None = optional()
    query: str | None = optional()
    fixed: bool = False  # a refresh keeps the members, and does not read their file or query again
    sources: dict[str, str] = field(default_factory=dict)  # that file, or the labels and results that the query reads

    def sentence(self, start: str = "This is", count: Callable[[int], str] = "{:,}".format) -> str:
        """What the reader of a limited result must know. `count` words each number."""
        origin = "in a given list" if self.fixed else ""
        if self.file:
            origin = f"in {PurePath(self.file).name}"
        elif self.query:
            origin = f"that the query “{' '.join(self.query.split())}” returned"
        which = [f"those {origin}"] if origin else []
        if self.feeds is not None:
            which.append(f"{'less' if origin else 'all but'} {count(self.feeds)} that post through a feed service")
        return f"{start} limited to {count(self.accounts)} of the {count(self.of)} accounts: {', '.join(which)}."

    def as_json(self) -> dict[str, Any]:
        shown = {key: getattr(self, key) for key in ("accounts", "of", "feeds", "file", "query")}
        return shown | {"note": self.sentence()}

    def options(self, project: Path | None = None) -> list[str]:
        """The options that give this set again. Without the `project`'s folder, "..." stands for any path."""
        given = self.query or self.file
        if self.file and not project:
            given = "..."
        elif self.fixed or (self.file and not Path(self.file).is_file()):
            given = str(project / self.members) if project else "..."
        return [*(("--accounts", given) if given else ()), *(() if self.feeds is None else ("--without-feeds",))]

    def without_origin(self) -> Self:
        """The same accounts, without the query or the file's name, which may name one of them."""
        return replace(self, file=None, query=None, fixed=True, sources={}) if self.file or self.query else self
