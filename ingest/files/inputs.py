"""What a user names, as single files: folders and zips are opened, and a workbook gives each of its sheets."""

import io
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO, cast

from python_calamine import CalamineWorkbook
from xopen import xopen

from cypher.errors import FlocklensError
from ingest.records import Damaged, reading

ZIPS_DEEP = 2  # Cresci-2017 comes as a zip of zips
MAX_WORKBOOK = 2**30  # bytes, unpacked: a sheet is read whole
_STRAY = re.compile(r"\..*|__MACOSX|~\$.*|Thumbs\.db|desktop\.ini|(READ_?ME|LICEN[SC]E).*|.*\.(md|pdf|docx?)", re.I)


@dataclass(frozen=True)
class Input:
    path: Path
    members: tuple[str, ...] = ()  # the way to it, inside zips
    size: int = 0
    named: bool = True  # by the user, and not found in a folder, zip or workbook
    kind: str = "text"  # or parquet, sheet, stray, damaged
    detail: str = ""  # the sheet's name, or what is wrong

    def __str__(self) -> str:
        return "/".join([str(self.path), *self.members]) + (f" [{self.detail}]" if self.kind == "sheet" else "")

    @property
    def parts(self) -> tuple[str, ...]:
        """The names of its folders, and its own."""
        return (*self.path.absolute().parts, *(part for name in self.members for part in PurePosixPath(name).parts))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with ExitStack() as stack:
            # By descriptor, so that xopen goes by the content and not by a name that a browser may have left on it.
            file: IO[bytes] = stack.enter_context(os.fdopen(os.open(self.path, os.O_RDONLY), "rb"))
            for member in self.members:
                with reading(1):
                    file = stack.enter_context(stack.enter_context(zipfile.ZipFile(file)).open(member))
                file.name = ""  # type: ignore[misc]
            yield file

    @contextmanager
    def unpacked(self) -> Iterator[tuple[io.BufferedReader, Callable[[], int]]]:
        """Its bytes, compressed or not, and a function that tells how far the file has been read."""
        with self.open() as raw:
            with reading(1):
                unpacked = xopen(raw, "rb", threads=0)
            with unpacked:
                yield io.BufferedReader(cast(io.RawIOBase, unpacked), 2**16), raw.tell


def expand(paths: Iterable[str | Path], leave_out: Path | None = None) -> list[Input]:
    found: list[Input] = []
    for path in map(Path, paths):
        if path.is_dir():
            if not (inside := list(_folder(path, leave_out, set()))):
                raise FlocklensError(f"The folder {path} holds no files.")
            found += inside
        elif path.is_file():
            found += _file(Input(path, size=path.stat().st_size))
        else:
            raise FlocklensError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    return found


def _folder(folder: Path, leave_out: Path | None, seen: set[Path]) -> Iterator[Input]:
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.resolve() == leave_out or path.resolve() in seen:
            continue
        if _STRAY.fullmatch(path.name) or not (path.is_dir() or path.is_file()):
            yield Input(path, named=False, kind="stray")
        elif path.is_dir():
            yield from _folder(path, leave_out, seen)
        else:
            yield from _file(Input(path, size=path.stat().st_size, named=False))


def _file(file: Input) -> list[Input]:
    try:
        with file.open() as raw, reading(1):
            start = raw.read(4)
            if start == b"PAR1":
                return [replace(file, kind="parquet")]
            members = zipfile.ZipFile(raw).infolist() if start in (b"PK\x03\x04", b"PK\x05\x06") else []
            names = {member.filename for member in members}
            is_old_workbook = start == b"\xd0\xcf\x11\xe0"
            if (
                is_old_workbook
                or names & {"xl/workbook.xml", "xl/workbook.bin"}
                or {"content.xml", "mimetype"} <= names
            ):
                if sum(member.file_size for member in members) > MAX_WORKBOOK:
                    raise Damaged(1, f"the workbook unpacks to over {MAX_WORKBOOK // 2**30} GB; save it as CSV")
                raw.seek(0)
                sheets = CalamineWorkbook.from_filelike(raw).sheet_names
                alone = file.named and len(sheets) == 1
                return [
                    Input(file.path, file.members, file.size // len(sheets), alone, "sheet", name) for name in sheets
                ]
            if members and len(file.members) == ZIPS_DEEP:
                raise Damaged(1, f"zips are opened {ZIPS_DEEP} deep; unpack this one")
    except Damaged as damage:
        return [replace(file, kind="damaged", detail=str(damage))]
    found = []
    for member in sorted(members, key=lambda member: member.filename):
        inner = Input(file.path, (*file.members, member.filename), member.file_size, named=False)
        if not member.is_dir():
            stray = any(_STRAY.fullmatch(part) for part in PurePosixPath(member.filename).parts)
            found += [replace(inner, kind="stray")] if stray else _file(inner)
    return found or [file]
