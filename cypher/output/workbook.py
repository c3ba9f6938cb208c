"""Tables as a workbook, in which ids stay whole and no text is a formula."""

import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from cypher.output.spreadsheet import flat

Table = tuple[Sequence[str], Iterable[Sequence[Any]]]  # the header, and the rows
MAX_NAME = 26  # of a table. Excel allows a sheet 31 characters, and later sheets add a number
ROWS_PER_SHEET = 1_048_575  # Excel's limit, less the header


def as_workbook(tables: Mapping[str, Table], scratch: Path | None = None) -> bytes:
    """Each table gets a sheet of its name. Rows past its limit go on in the next. A cell is cut at 32,767 characters.

    Characters that XML forbids are stored as the format's escapes, such as `_x0001_`, which a spreadsheet reads back.
    Sheets wait in the folder `scratch`, or else in the system's temporary one.
    """
    packed = io.BytesIO()
    options = {"constant_memory": True, "use_zip64": True, "nan_inf_to_errors": True, "tmpdir": scratch}
    with Workbook(packed, options) as book:
        for name, (header, rows) in tables.items():
            sheet = _sheet(book, name[:MAX_NAME], header)
            for number, row in enumerate(rows):
                full_sheets, line = divmod(number, ROWS_PER_SHEET)
                if full_sheets and not line:
                    sheet = _sheet(book, f"{name[:MAX_NAME]} {full_sheets + 1}", header)
                _write(sheet, line + 1, row)
    return packed.getvalue()


def _sheet(book: Workbook, name: str, header: Sequence[str]) -> Worksheet:
    sheet = book.add_worksheet(name)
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
