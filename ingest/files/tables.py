"""The rows of a table as text, whether it is delimited text, Parquet, a sheet or a table of a database."""

import csv
import json
import re
from collections import deque
from collections.abc import Callable, Iterator
from datetime import date, time
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineSheet, CalamineWorkbook

from ingest import files
from ingest.files import databases, encodings
from ingest.files.input_file import TOO_PACKED, Input
from ingest.records import Damaged, reading

DELIMITERS = ",;\t|"
HEADER_WITHIN = 30  # lines; a title and notes may stand above it
MAX_COLUMNS = 16_384  # which is also Excel's
START = 2**18  # characters, from which a file's format is recognised

csv.field_size_limit(files.MAX_RECORD)


class Row(NamedTuple):
    line: int
    cells: list[str]
    fault: str | None = None


class Table:
    def __init__(self, source: Input, encoding: str | None = None) -> None:
        self.source, self._encoding = source, encoding
        self.position: Callable[[], int] = lambda: 0  # in the file, of the latest `rows`

    @cached_property
    def start(self) -> str:
        """The beginning of a text file."""
        with files.open_text(self.source, self._encoding) as (text, _):
            start = next(files.blocks(text, START), (1, ""))[1]
        if len(start) >= START and start.isspace():
            raise Damaged(1, f"the first {START // 2**10} KB are blank, and the rest was not read")
        encodings.check(start, self._encoding)
        return start

    @cached_property
    def head(self) -> list[tuple[str, Row]]:
        """The first lines, as each delimiter would split them."""
        if self.source.kind != "text":
            return [("", row) for row in islice(self.rows("", 0), HEADER_WITHIN)]
        return [
            (delimiter, Row(number, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))))
            for number, line in enumerate(self.start.split("\n")[:HEADER_WITHIN], 1)
            for delimiter in DELIMITERS
            if line.strip()
        ]

    def rows(self, delimiter: str, after: int) -> Iterator[Row]:
        """The rows that are not empty, from below the line `after`."""
        found = self._delimited(delimiter, after) if self.source.kind == "text" else self._typed()
        empty = 0
        for row in found:
            if len(row.cells) > MAX_COLUMNS:
                raise Damaged(row.line, f"a row is over the limit of {MAX_COLUMNS:,} cells, and the rest was not read")
            if any(map(str.strip, row.cells)):
                empty = 0
                if row.line > after:
                    yield row
            elif (empty := empty + 1) > files.MAX_BLANK:
                reason = f"empty rows are over the limit of {files.MAX_BLANK:,}, and the rest was not read"
                raise Damaged(row.line, reason)

    @cached_property
    def _sheet(self) -> CalamineSheet:
        """Merged cells are not filled in: the value stays in the first of them, as in a CSV of the sheet."""
        with self.source.open() as raw:
            return CalamineWorkbook.from_filelike(raw).get_sheet_by_name(self.source.detail, load_merged_cells=False)

    def _typed(self) -> Iterator[Row]:
        left = self.source.most_unpacked()  # these kinds can store a value once, and repeat it without end
        with self.source.open() as raw, reading(1):
            if self.source.kind == "sheet":
                rows: Any = self._sheet.iter_rows() if self._sheet.height else ()
                self.position = lambda: self.source.size
            elif self.source.kind == "database":
                rows = databases.rows(self.source)
            else:
                rows, self.position = _parquet(pq.ParquetFile(raw)), raw.tell
            for number, row in enumerate(rows, 1):
                cells = [as_cell(value) for value in row]
                if (left := left - len(cells) - len("".join(cells))) < 0:
                    raise Damaged(number, TOO_PACKED)
                yield Row(number, cells)

    def _delimited(self, delimiter: str, after: int) -> Iterator[Row]:
        with files.open_text(self.source, self._encoding) as (text, self.position):
            lines = files.lines(files.blocks(text, 2**20))
            header = "".join(deque(islice(lines, after), 1))
            yield from _split(lines, delimiter, after + 1, header)


def _parquet(file: pq.ParquetFile) -> Iterator[Any]:
    yield file.schema_arrow.names
    for batch in file.iter_batches(5000):
        columns = [column.to_pylist() for column in batch.columns]
        for at, field in enumerate(batch.schema):
            if field.type == pa.float32():  # which keeps seven digits
                columns[at] = [f"{value:e}" if value and value >= 2**24 else value for value in columns[at]]
        yield from zip(*columns, strict=True)


def as_cell(value: Any) -> str:
    if type(value) is str:
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float):  # a number of more than 15 digits has lost some, and must look so
        return f"{value:e}" if abs(value) >= 1e15 else str(value).removesuffix(".0")
    if isinstance(value, list | dict):
        try:
            return json.dumps(value, default=str)
        except RecursionError:
            return "[...]"
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _split(lines: Iterator[str], delimiter: str, line: int, header: str) -> Iterator[Row]:
    """Parse CSV rows. A quote that is left open spoils only its own line; the lines after it are read again."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        size = 0
        while text := again.popleft() if again else next(lines, ""):
            size = size + len(text) if taken else 0
            taken.append(text)
            yield text
            # A quote left open in a line that is read again would fail too, and trying takes quadratic time.
            if taken and (again or size > files.MAX_RECORD):
                return

    dialect: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": f"{delimiter} " in header}
    width, reader = len(next(csv.reader([header], **dialect), ())), csv.reader(feed(), strict=True, **dialect)
    while True:
        try:
            cells, fault = next(reader), None
            if delimiter == "\t" and len(taken) > 1 < width and all(each.count("\t") == width - 1 for each in taken):
                raise csv.Error  # whole rows, between two stray quotes in a file that never quotes
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells, fault = _misquoted(taken[0], width, dialect)
            reader = csv.reader(feed(), strict=True, **dialect)
        if not taken[-1].endswith("\n") and (fault or len(cells) < width):
            fault = "the last line is cut short"
        yield Row(line, cells, fault)
        line += len(taken)
        taken.clear()


def _misquoted(text: str, width: int, dialect: dict[str, Any]) -> tuple[list[str], str | None]:
    """Spaces may follow a closing quote, and a file that never quotes may have a cell that begins with one."""
    delimiter = dialect["delimiter"]
    try:
        return next(csv.reader([re.sub(rf'" +(?=[{delimiter}\n]|$)', '"', text)], strict=True, **dialect)), None
    except csv.Error:
        cells = text.removesuffix("\n").split(delimiter)
    plain = len(cells) == width and (text.count('"') % 2 == 0 or (delimiter == "\t" and text.endswith("\n")))
    return cells, None if plain else "a quote is left open, or stands inside a quoted cell without being doubled"
