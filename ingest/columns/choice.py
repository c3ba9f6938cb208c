"""The columns of one table, and the fields that they have been given so far."""

import re
from collections.abc import Callable, Iterable

from ingest.columns import evidence, names
from ingest.columns.samples import Column
from ingest.readers import any_table
from ingest.readers.layouts import Format, plain_name
from ingest.records import BadRecord

AUTHOR = ("user_id", "screen_name", "user", "name")
LISTS = ("urls", "hashtags", "mentions")
TARGETS = ("reply_id", "quote_id", "retweet_id", "thread_id")


class Conflict(BadRecord):
    """The file contradicts itself."""


class Choice:
    def __init__(
        self, columns: list[Column], format: Format, given: dict[str, Column | None], has_author: bool
    ) -> None:
        self.columns, self.format, self.given = columns, format, given
        self.has_author = has_author  # by --author
        self.chosen = {field: column for field, column in given.items() if column}
        self.by_values: list[str] = []  # the fields that no name gave away
        self.refused: dict[Column, str] = {}  # why a column is not what its name says
        self.guesses: dict[str, Column] = {}  # for missing fields; too unsure to use without asking
        self.named = {column: self._proposed(column) for column in columns}

    def _proposed(self, column: Column) -> dict[str, float]:
        """A usual name counts for more than one that is pieced together, and both for less than being filled."""
        plain, known = plain_name(column.name).replace(".", ""), self.format.columns
        whose = "user " if self.format is any_table.ACCOUNTS else ""
        said = names.fields(whose + column.name) or names.fields(column.name)
        found = {field: 1 - rank / 5 for rank, field in enumerate(said) if field in known}
        for field, usual in known.items():
            if plain in usual and field != "user":
                found[field] = found.get(field, 1) + 0.1 - usual.index(plain) / 1000
        if "expanded" in names.ideas(column.name) and "urls" in found:
            found["urls"] += 0.2
        if "object" in names.words(column.name) and "." not in column.name:  # what was shared, in CooRTweet's tables
            return {}
        if re.search(r"(?<![^./])\d+[./]", column.name) or column.is_numbered:
            return {field: score for field, score in found.items() if field in LISTS}  # one of many
        if plain == "retweeted":  # in X's API, whether the one who collected the post has retweeted it
            found.pop("is_retweet", None)
        return found

    def free(self) -> list[Column]:
        taken = set(self.chosen.values())
        return [column for column in self.columns if column not in taken]

    def is_named(self, column: Column, field: str) -> bool:
        return field in self.named[column]

    def is_open(self, field: str) -> bool:
        return field not in self.chosen and field not in self.given

    def by_name(self, fields: Iterable[str], proof: Callable[[Column], float | None] = lambda _: 0) -> None:
        """`proof` adds to a column's score, or refuses it with None."""
        wanted, scored = set(filter(self.is_open, fields)), []
        for column in self.free():
            for field in sorted(wanted & self.named[column].keys()):
                if not evidence.could_be(field, column):
                    self.refused.setdefault(column, f"its name suggests {field}, but its values do not")
                elif (added := proof(column)) is not None:
                    scored.append((self.named[column][field] + added + 2 * bool(column.filled), field, column))
        for _, field, column in sorted(scored, key=lambda each: -each[0]):
            if self.is_open(field) and column not in self.chosen.values():
                self.chosen[field] = column

    def unnamed(self, *harmless: str) -> list[Column]:
        """The full columns whose names say nothing, or no more than `harmless` ideas."""
        return [
            column
            for column in self.free()
            if column.is_full
            and column.filled
            and not column.is_numbered
            and names.ideas(column.name) <= {"?", "post", *harmless}
        ]

    def by_value(self, field: str, found: list[Column]) -> None:
        if found and self.is_open(field):
            self.chosen[field] = found[0]
            self.by_values.append(field)

    def id_times(self) -> list[int | None]:
        return evidence.id_times(self.chosen.get("id"), self.chosen.get("permalink"))
