"""CSV that a spreadsheet opens as text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from cypher.output.progress import inert

MISSING = ("", "na", "n/a", "#n/a", "nan", "null")  # how R, pandas, SQL and Excel write an empty cell
ID_COLUMNS = ("user_id", "id", "account")  # in a table with a row for each account, the first of these holds the ids


def flat(value: Any) -> Any:
    """Lists and maps as JSON, so that they fit in a cell."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write CSV. A file or pipe gets every character, while a terminal gets no control characters."""
    cell = _for_terminal if file.isatty() else _harmless
    writer = csv.writer(file)
    writer.writerow(map(cell, header))
    writer.writerows(map(cell, row) for row in rows)


def as_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    """A file to download. Its byte order mark tells Excel that it is UTF-8."""
    text = io.StringIO(newline="")
    write_csv(text, header, rows)
    return text.getvalue().encode("utf-8-sig")


def kept_whole(id: str) -> str:
    """An id with an apostrophe before it if it is a number of more than 15 digits, which a spreadsheet would round."""
    return f"'{id}" if id.isdigit() and len(id) > 15 else id


def unmarked(cell: str) -> str:
    """The text that `write_csv` was given for this cell."""
    return re.sub(r"^'(?=\s*[=+@-])", "", cell)


def _for_terminal(cell: Any) -> Any:
    cell = _harmless(cell)
    return inert(cell) if isinstance(cell, str) else cell


def _harmless(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(cell, str) and (cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))):
        return f"'{cell}"
    return flat(cell)
