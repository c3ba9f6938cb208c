"""One module a format. A JSON reader has `NAME`, `matches(record)` and `read(record, file)`.

Formats are told apart record by record, so a file may mix them. To add one, write its module and list it here.
"""

from collections.abc import Iterable
from typing import Any, Protocol

from ingest.readers import congress, twibot20, v1, v2
from ingest.records import Record


class Reader(Protocol):
    NAME: str

    def matches(self, record: dict[str, Any]) -> bool: ...

    def read(self, record: dict[str, Any], file: str) -> Iterable[Record]:
        """The records in one JSON object. `file` is the file's name."""


# The first that matches reads the record.
READERS: tuple[Reader, ...] = (twibot20, v2, congress, v1)
