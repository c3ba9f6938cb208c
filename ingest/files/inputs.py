"""Expands the paths that a user names into single files. Folders and zips are opened; a sheet or table is a file."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from python_calamine import CalamineWorkbook

from cypher.errors import FlocklensError
from ingest.files import databases, exports, tensor_sets, workbooks
from ingest.files.input_file import TOO_PACKED, ZIPS_DEEP, Batch, Input, open_zip
from ingest.records import Damaged, reading

# Telethon's `.session` is a database of its user's own login and contacts.
_STRAY = re.compile(
    r"\..*|__MACOSX|~\$.*|Thumbs\.db|desktop\.ini|(READ_?ME|LICEN[SC]E).*|.*\.(md|pdf|docx?|session)", re.IGNORECASE
)
_OLD_TORCH = b"\x80\x02\x8a\x0a"  # how PyTorch's files began before they became zips


def expand(paths: Iterable[str | Path], leave_out: Path | None = None) -> list[Input]:
    found: list[Input] = []
    for path in map(Path, paths):
        if path.is_dir():
            if not (inside := list(_folder(path, leave_out, set()))):
                raise FlocklensError(f"The folder {path} holds no files.")
            found += inside
        elif path.is_file():
            found.append(Input(path, size=path.stat().st_size))
        else:
            raise FlocklensError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    batch = Batch()
    batch.files = [replace(file, batch=batch) for file in tensor_sets.joined(_expanded(found))]
    return list(batch.files)


def _expanded(files: list[Input]) -> list[Input]:
    kept = exports.without_private(files)
    return [each for file in kept for each in (_expand_file(file) if file.kind == "text" else [file])]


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
            yield Input(path, size=path.stat().st_size, named=False)


def _parts(file: Input, kind: str, names: list[str]) -> list[Input]:
    if not names:
        raise Damaged(1, "it has no table with rows")
    if len(names) > workbooks.MAX_SHEETS:
        raise Damaged(1, f"it is over the limit of {workbooks.MAX_SHEETS:,} sheets or tables")
    alone = file.named and len(names) == 1
    return [replace(file, size=file.size // len(names), named=alone, kind=kind, detail=name) for name in names]


def _expand_file(file: Input) -> list[Input]:
    try:
        if file.size > file.most_unpacked():
            raise Damaged(1, TOO_PACKED)
        with file.open() as raw, reading(1):
            start = raw.read(4)
            if start == b"PAR1":
                return [replace(file, kind="parquet")]
            is_zip = start in (b"PK\x03\x04", b"PK\x05\x06")
            members = open_zip(file.path, file.members).infolist() if is_zip else []
            if start == _OLD_TORCH or any(member.filename.endswith("/data.pkl") for member in members[:1]):
                return [replace(file, kind="tensor")]
            if workbooks.is_workbook(start, {member.filename for member in members}):
                if sum(member.file_size for member in members) > file.most_unpacked():
                    raise Damaged(1, TOO_PACKED)
                if is_zip:
                    workbooks.check(open_zip(file.path, file.members))
                raw.seek(0)
                return _parts(file, "sheet", CalamineWorkbook.from_filelike(raw).sheet_names)
            if not is_zip and databases.is_database(file):
                return _parts(file, "database", databases.tables(file))
            if members and len(file.members) == ZIPS_DEEP:
                raise Damaged(1, f"zips are opened {ZIPS_DEEP} deep; unpack this one")
    except Damaged as damage:
        return [replace(file, kind="damaged", detail=str(damage))]
    found = []
    packed = sum(member.compress_size for member in members) or 1
    for member in sorted(members, key=lambda member: member.filename):
        share = file.share * member.compress_size / packed
        inner = Input(file.path, (*file.members, member.filename), member.file_size, named=False, share=share)
        if not member.is_dir():
            stray = any(_STRAY.fullmatch(part) for part in PurePosixPath(member.filename).parts)
            found.append(replace(inner, kind="stray") if stray else inner)
    return _expanded(found) or [file]
