"""Copies tables and files of lines without the rows of forgotten accounts. The rows that stay keep their bytes."""

import csv
import json
import re
from collections.abc import Callable
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any, TextIO

from cypher.errors import Message
from cypher.output.spreadsheet import ID_COLUMNS, unmarked
from ingest.fields import ids
from ingest.parse import rejects
from ingest.undo.gone import Gone


def copy_without(path: Path, gone: Gone, out: Path, *, by_id: bool = False, suspect: bool = False) -> None:
    """Copy a file without the rows that mention a forgotten id or handle anywhere, as rejects have no known layout.

    `by_id` is for a table with a row for each account, in which only the column of ids counts.
    """
    how: dict[str, Any] = {"encoding": "utf-8", "errors": "surrogateescape", "newline": ""}
    with path.open(**how) as old, out.open("w", **how) as new:
        if by_id or path.suffix == ".csv":
            _copy_rows(old, gone, new, by_id)
        elif path.name == rejects.REASONS and suspect:
            for row in (row for row in map(json.loads, old) if not gone.is_named_in(row["reason"])):
                new.write(
                    json.dumps(row | {"file": gone.redacted(row["file"]), "reason": unquoted(row["reason"])}) + "\n"
                )
        else:
            new.writelines(line for line in old if not gone.is_named_in(line))


def unquoted(reason: str) -> str:
    """`reason` without its quoted values, which may come from a forgotten account's record without naming it."""
    return re.sub(r"""(?<!\w)['"].*['"]""", "a value", reason)


def unquoted_message(reason: Message) -> Message:
    return Message(tuple(unquoted(part) if isinstance(part, str) else part for part in reason.cause), reason.remedy)


def _copy_rows(old: TextIO, gone: Gone, new: TextIO, by_id: bool) -> None:
    first = old.readline()
    lines, raw = tee(chain([first], old))
    rows = csv.reader(lines, delimiter=max(",;\t", key=first.count))  # a spreadsheet may have saved it with another
    done, test = 0, None
    for cells in rows:
        row, is_header, done = "".join(islice(raw, rows.line_num - done)), not done, rows.line_num
        if is_header and by_id:
            test = _test_by_id(cells, gone)
            is_header = test is not None  # a list of bare ids has none
        if is_header or not (test(cells) if test else gone.is_named_in(row)):
            new.write(row)


def _test_by_id(header: list[str], gone: Gone) -> Callable[[list[str]], bool] | None:
    names = [cell.strip('\ufeff" ').lower().replace(" ", "_") for cell in header]
    if not (column := next((name for name in ID_COLUMNS if name in names), None)):
        return None

    def is_gone(cells: list[str]) -> bool:
        row = dict(zip(names, (ids.unwrapped(unmarked(cell.strip())) for cell in cells), strict=False))
        id, handle = row.get(column, ""), row.get("screen_name", "").removeprefix("@").lower()
        # Where a spreadsheet has rounded the id, the handle still tells the account.
        is_rounded = ids.is_float(id) or (id.isdigit() and id[15:16] and not id[15:].strip("0"))
        return id in gone.hashes or (bool(is_rounded or not id) and f"@{handle}" in gone.hashes)

    return is_gone
