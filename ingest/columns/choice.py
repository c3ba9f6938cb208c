"""The columns of one table, and the fields that they have been given so far."""

import re

from cypher.errors import Option
from ingest.columns import names
from ingest.columns.samples import Column
from ingest.fields import ids
from ingest.layouts import LayoutFile
from ingest.readers import any_table
from ingest.readers.layouts import Format, plain_name
from ingest.records import BadRecord, Origin

AUTHOR = ("user_id", "screen_name", "user", "name")


class Conflict(BadRecord):
    """The file contradicts itself. Each of `ways_out` is a mapping that settles it."""

    def __init__(self, what: str, *ways_out: tuple[str, str]) -> None:
        first, second = ((Option("map", mapping), f" {meaning}") for mapping, meaning in ways_out)
        super().__init__(f"{what}; give ", *first, ", or ", *second)


class Choice:
    def __init__(
        self, columns: list[Column], format: Format, given: dict[str, Column | None], origin: Origin, layout: LayoutFile
    ) -> None:
        self.format, self.origin, self.layout = format, origin, layout
        reasons = ((column, layout.why_left_out(column.name)) for column in columns if column not in given.values())
        self.left_out = {column: why for column, why in reasons if why}
        self.columns = [column for column in columns if column not in self.left_out]
        self.given = given  # by the user or a layout, and so not tested. None means that no column is the field
        self.chosen = {field: column for field, column in given.items() if column}
        self.by_values: list[str] = []  # the fields that no name gave away
        self.reasons: dict[Column, str] = {}  # why a column is not what its name says
        self.doubts: dict[str, list[Column]] = {}  # the candidates for a needed field, none of which was proved
        self.thread: Column | None = None  # where the rows are comments: a column of the post that they are under
        self.platform = origin.platform or layout.platform
        self.evidence = "as you said" if origin.platform else "by the layout" if layout.platform else None
        self.proposed = {column: self._proposed(column) for column in columns}

    def _proposed(self, column: Column) -> list[str]:
        known = self.format.columns
        if "object" in names.words(column.name) and "." not in column.name:  # what was shared, in CooRTweet's tables
            return []
        plain = plain_name(column.name).replace(".", "")
        spelled = {plain, re.sub("^(user|author|account)", "", plain)}
        found = [field for field in names.fields(column.name) if field in known]
        if not found and column.ideas and self.format is any_table.ACCOUNTS:
            found = [field for field in names.fields(f"user {column.name}") if field in known]
        found = found or [field for field in any_table.PROFILE if plain_name(field) in spelled]
        if column.is_numbered:
            return [field for field in found if field in any_table.LISTS]
        # In X's API, `retweeted` says whether the one who collected the post has retweeted it.
        return [field for field in found if (plain, field) != ("retweeted", "is_retweet")]

    def free(self) -> list[Column]:
        taken = set(self.chosen.values())
        return [column for column in self.columns if column not in taken]

    def is_open(self, field: str) -> bool:
        return field not in self.chosen and field not in self.given

    def named(self, *fields: str) -> list[Column]:
        """The free columns whose names propose one of `fields`."""
        return [column for column in self.free() if any(field in self.proposed[column] for field in fields)]

    def unnamed(self, *harmless: str) -> list[Column]:
        """The full columns whose names say nothing, or no more than `harmless` ideas."""
        plain = (column for column in self.free() if column.ideas <= {"?", "post", "comment", *harmless})
        return [column for column in plain if column.is_full and column.filled and not column.is_numbered]

    def by_value(self, field: str, found: list[Column]) -> None:
        if found and self.is_open(field):
            self.chosen[field] = found[0]
            self.by_values.append(field)

    @property
    def author(self) -> Column | None:
        """The column that best tells the authors apart."""
        found = (self.chosen[field] for field in AUTHOR if field in self.chosen)
        return next((column for column in found if column.filled and not column.is_rounded), None)

    def id_times(self, id: Column | None = None) -> list[int | None]:
        """Each row's time, if its id is X's."""
        if not id and (links := self.chosen.get("permalink")):
            return [ids.time_of(link.id) if link and link.platform == "x" else None for link in links.links]
        id = id or (self.chosen.get("id") if self.platform in (None, "x") else None)
        return [ids.time_of(ids.nearly(each) or each) for each in id.ids] if id else []
