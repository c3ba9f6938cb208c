"""One module a format. To add one, write its module and list it here.

A JSON reader has `NAME`, `matches(record)` and `read(record, origin)`. JSON formats are told apart record by record,
so a file may mix them. `matches` claims only what has the format's own shape, damaged or not: any other record is left
to the mapping that tables have. A table's reader is a `layouts.Format`, and is chosen by the header. An export that
needs no code of its own is a file in `ingest/layouts`.
"""

from collections.abc import Iterable
from typing import Any, Protocol

from ingest.readers import (
    any_table,
    bluesky,
    bot_repository,
    congress,
    cresci,
    follows,
    gnip,
    graphql,
    other_platforms,
    pan19,
    private,
    scrapers,
    semeval,
    twarc_csv,
    twibot20,
    twibot22,
    v1,
    v2,
)
from ingest.records import Origin, Record


class Reader(Protocol):
    NAME: str

    def matches(self, record: dict[str, Any]) -> bool: ...

    def read(self, record: dict[str, Any], origin: Origin) -> Iterable[Record]:
        """The records in one JSON object."""


# The first that matches reads the record, or the table.
READERS: tuple[Reader, ...] = (
    private,
    *other_platforms.READERS,
    graphql,
    scrapers,
    v1,
    twibot22,
    v2,
    bluesky,
    twibot20,
    congress,
    gnip,
    pan19,
)
MAPPABLE = (any_table.POSTS, follows.PAIRS, any_table.ACCOUNTS)
TABLE_FORMATS = (
    twarc_csv.POSTS,
    twarc_csv.USERS,
    twibot22.EDGES,
    twibot22.LABELS,
    bot_repository.LABELS,
    cresci.USERS,
    semeval.FORMAT,
    *MAPPABLE,
)
