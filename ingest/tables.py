"""Finds the header of a delimited table, as people save them, and reads its rows by column name."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from ingest.files import Damaged
from ingest.records import BadRecord

# Each field, with the names that its column may have: in lower case, letters and digits only, best first.
Columns = dict[str, tuple[str, ...]]

DELIMITERS = ",;\t|"
HEADER_WITHIN = 30  # lines; a title and notes may stand above it


@dataclass(frozen=True)
class Layout:
    header_line: int  # 0 where there is no header
    delimiter: str
    positions: dict[str, int]
    width: int


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
    except csv.Error:
        return []


def _name(cell: str) -> str:
    return re.sub("[^a-z0-9]", "", cell.lower())


def find_layout(head: Sequence[str], columns: Columns, required: Iterable[str]) -> Layout | None:
    """The first of the lines in `head` that names all `required` fields."""
    for number, line in enumerate(head[:HEADER_WITHIN], 1):
        for delimiter in DELIMITERS:
            names = [_name(cell) for cell in _cells(line, delimiter)]
            chosen = {field: next((n for n in known if n in names), None) for field, known in columns.items()}
            if all(chosen[field] for field in required):
                if twice := [name for name in chosen.values() if name and names.count(name) > 1]:
                    raise Damaged(number, f"two columns are named {twice[0]}; rename or remove one")
                positions = {field: names.index(name) for field, name in chosen.items() if name}
                return Layout(number, delimiter, positions, len(names))
    return None


def widest(head: Sequence[str]) -> tuple[str, list[str]]:
    """The delimiter and cells of the first line that splits into most cells: the likeliest header."""
    splits = ((delimiter, _cells(line, delimiter)) for line in head[:HEADER_WITHIN] for delimiter in DELIMITERS)
    return max(splits, key=lambda split: len(split[1]), default=(",", []))


def rows(lines: Iterable[str], layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """The rows below the header that are not empty, each with its first line."""
    reader = csv.reader(islice(lines, layout.header_line, None), delimiter=layout.delimiter, skipinitialspace=True)
    line = layout.header_line + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = layout.header_line + reader.line_num + 1
    except csv.Error as error:
        raise Damaged(line, f"the table can't be read from here on; is a quote left open? ({error})") from error


def fields(cells: list[str], layout: Layout) -> dict[str, str]:
    if any(map(str.strip, cells[layout.width :])):
        raise BadRecord(f"the row has {len(cells)} cells, and the header {layout.width}")
    row = {field: cells[at].strip() if at < len(cells) else "" for field, at in layout.positions.items()}
    for field, value in row.items():
        if "\n" in value:
            raise BadRecord(f"{field} runs over {value.count(chr(10)) + 1} lines; is a quote left open?")
        require_decoded(value)
    return row


def require_decoded(text: str) -> None:
    if not text.isascii() and re.search("[\udc80-\udcff]", text):
        raise BadRecord("the text is not UTF-8; name its encoding, as in --encoding cp1252")
