"""CSV that a spreadsheet opens as text."""

import csv
import json
from collections.abc import Iterable, Sequence
from typing import Any, TextIO


def flat(value: Any) -> Any:
    """Lists and maps as JSON, so that they fit in a cell."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(file)
    writer.writerow(map(_harmless, header))
    writer.writerows(map(_harmless, row) for row in rows)


def _harmless(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(cell, str) and (cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))):
        return f"'{cell}"
    return flat(cell)
