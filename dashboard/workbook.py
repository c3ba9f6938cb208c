"""A table as a workbook, in which ids stay whole and no text is a formula."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from cypher.output.spreadsheet import flat

ROWS_PER_SHEET = 1_048_575  # Excel's limit, less the header


def as_workbook(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    """Rows past a sheet's limit go on in the next. A cell is cut at Excel's 32,767 characters.

    Characters that XML forbids are stored as the format's escapes, such as `_x0001_`, which a spreadsheet reads back.
    """
    packed = io.BytesIO()
    with Workbook(packed, {"constant_memory": True, "use_zip64": True}) as book:
        sheet = _sheet(book, header)
        for number, row in enumerate(rows):
            if number and not number % ROWS_PER_SHEET:
                sheet = _sheet(book, header)
            _write(sheet, number % ROWS_PER_SHEET + 1, row)
    return packed.getvalue()


def _sheet(book: Workbook, header: Sequence[str]) -> Worksheet:
    sheet = book.add_worksheet()
    sheet.set_column(0, len(header) - 1, 21)  # as wide as an id
    sheet.freeze_panes(1, 0)
    _write(sheet, 0, header)
    return sheet


def _write(sheet: Worksheet, line: int, row: Sequence[Any]) -> None:
    for column, value in enumerate(row):
        if isinstance(value, bool):
            sheet.write_boolean(line, column, value)
        elif isinstance(value, int | float) and abs(value) < 1e15:  # a spreadsheet keeps 15 digits
            sheet.write_number(line, column, value)
        elif value is not None:
            sheet.write_string(line, column, str(flat(value)))
