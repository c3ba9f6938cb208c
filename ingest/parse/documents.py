"""Files that are neither tables nor runs of JSON records. Each kind is cut into JSON records for its reader."""

from collections.abc import Iterable
from typing import Any

from ingest import files
from ingest.files.inputs import Input
from ingest.options import Options
from ingest.readers import pan19
from ingest.records import Origin

Pieces = Iterable[tuple[Any, int]]  # a chunk's content, and how far the file has been read


def read(file: Input, start: str, origin: Origin, options: Options, remarks: list[str]) -> Pieces | None:
    """None if the `start` of its text is that of no such file."""
    if pan19.AUTHOR.match(start) or pan19.TRUTH.match(start):
        return [(pan19.as_records(files.whole(file, options.encoding), origin), file.size)]
    return None
