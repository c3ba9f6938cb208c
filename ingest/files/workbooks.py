"""The limits on a workbook. They are checked before it is opened, since each sheet is read into memory whole."""

import re
import zipfile
from typing import IO

from ingest.records import Damaged

MAX_SIZE = 2**30  # bytes, unpacked
MAX_SHEETS = 1000  # the workbook is opened again for each
# Calamine sets memory aside for every cell up to the farthest, and ends the whole process where there is too little.
MAX_CELLS = 100_000_000
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,7})([0-9]{1,10})"[^<>]{0,200}+(?<!/)>')


def is_workbook(start: bytes, names: set[str]) -> bool:
    """By a file's first four bytes and, if it is a zip, the names in it."""
    is_old_excel = start == b"\xd0\xcf\x11\xe0"
    return is_old_excel or bool(names & {"xl/workbook.xml", "xl/workbook.bin"}) or {"content.xml", "mimetype"} <= names


def check(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_SIZE:
        raise Damaged(1, f"the workbook unpacks to over {MAX_SIZE // 2**30} GB; save it as CSV")
    for member in archive.infolist():
        if member.filename.startswith("xl/worksheets/"):
            with archive.open(member) as xml:
                _check_extent(xml)


def _check_extent(xml: IO[bytes]) -> None:
    """By the cells themselves, since the extent that a sheet declares also takes in those that are only formatted."""
    column, row, overlap = b"", 0, b""
    while block := xml.read(2**20):
        if cells := _FILLED_CELL.findall(overlap + block):
            columns, rows = map(set, zip(*cells, strict=True))
            column = max(column, *columns, key=lambda letters: (len(letters), letters))
            row = max(row, *map(int, rows))
        overlap = block[-256:]
    width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(column)))
    if width * row > MAX_CELLS:
        raise Damaged(
            1,
            f"a sheet reaches to column {column.decode()} and row {row:,}, which is over the limit of {MAX_CELLS:,} "
            "cells; delete what stands far from the table, or save it as CSV",
        )
