"""One input file, on disk or inside zips, and how to open it within the limits on unpacking."""

import io
import os
import re
import shutil
import tempfile
import weakref
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import IO, Any

from xopen import xopen

from ingest.records import Damaged, reading

ZIPS_DEEP = 2  # Cresci-2017 comes as a zip of zips
# Tweets pack about tenfold. A file may unpack to this many times its size on disk, and to `ANY_RATIO` bytes more.
MAX_RATIO = 200
ANY_RATIO = 32 * 2**20
TOO_PACKED = f"it unpacks to over the limit of {MAX_RATIO} times its size; if it is real data, load it as plain text"


@dataclass(eq=False)
class Batch:
    """The files that were given together."""

    files: list["Input"] = field(default_factory=list)


@dataclass(frozen=True)
class Input:
    path: Path
    members: tuple[str, ...] = ()  # its path inside a zip, and inside a zip in that zip
    size: int = 0
    named: bool = True  # by the user, and not found in a folder, zip or workbook
    kind: str = "text"  # or parquet, sheet, database, tensor, tensors (a whole data set of them), stray, damaged
    detail: str = ""  # the sheet's or table's name, what is wrong, or a digest of `companions`
    share: float = 1  # its share of the file on disk, so that a zip's members share one limit
    companions: tuple["Input", ...] = ()  # files that it can't be understood without
    batch: Batch = field(default_factory=Batch, compare=False, repr=False)

    def __str__(self) -> str:
        name = "/".join([str(self.path), *self.members])
        if self.kind == "tensors":
            return name.removesuffix(self.parts[-1]) + "*.pt"
        return f"{name} [{self.detail}]" if self.kind in ("sheet", "database") else name

    @property
    def parts(self) -> tuple[str, ...]:
        """The names of its folders, and its own."""
        return (*self.path.absolute().parts, *(part for name in self.members for part in PurePosixPath(name).parts))

    def beside(self, names: str) -> tuple["Input", ...]:
        """The files in its folder whose names match a pattern."""
        if not self.members:
            paths = sorted(path for path in self.path.parent.iterdir() if re.fullmatch(names, path.name))
            return tuple(Input(path, size=path.stat().st_size) for path in paths if path.is_file())
        *zips, name = self.members
        pattern = re.compile(f"{re.escape(name.removesuffix(self.parts[-1]))}(?:{names})")
        members = (each for each in open_zip(self.path, tuple(zips)).infolist() if pattern.fullmatch(each.filename))
        return tuple(Input(self.path, (*zips, each.filename), each.file_size) for each in members)

    def most_unpacked(self, part: float = 1) -> float:
        """How many bytes the file may unpack to, or its first `part` (a fraction)."""
        return self.share * (ANY_RATIO + MAX_RATIO * self.path.stat().st_size * part)

    def open(self) -> IO[bytes]:
        """The raw bytes. The stream has no name, so that xopen goes by the content and not by a wrong extension."""
        if not self.members:
            return os.fdopen(os.open(self.path, os.O_RDONLY), "rb")
        with reading(1):
            file = open_zip(self.path, self.members[:-1]).open(self.members[-1])
        file.name = ""  # type: ignore[misc]
        return file

    @contextmanager
    def unpacked(self) -> Iterator[tuple[io.BufferedReader, Callable[[], int]]]:
        """The decompressed bytes, and a function that tells how far the file has been read."""
        with self.open() as raw:
            with reading(1):
                unpacked = xopen(raw, "rb", threads=0)
            with unpacked:
                limited = _Limited(unpacked, lambda: self.most_unpacked(raw.tell() / (self.size or 1)))
                yield io.BufferedReader(limited, 2**16), raw.tell


class _Limited(io.RawIOBase):
    """A stream that ends in an error once it has given more than `most()` bytes."""

    def __init__(self, stream: Any, most: Callable[[], float]) -> None:
        self._stream, self._most = stream, most
        self._given, self._allowed = 0, 0.0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._given += (count := self._stream.readinto(buffer))
        if self._given > self._allowed:
            self._allowed = self._most()
            if self._given > self._allowed:
                raise Damaged(1, TOO_PACKED)
        return count


def open_zip(path: Path, members: tuple[str, ...]) -> zipfile.ZipFile:
    status = path.stat()
    return _cached_zip(path.absolute(), members, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=ZIPS_DEEP)
def _cached_zip(path: Path, members: tuple[str, ...], version: tuple[int, ...]) -> zipfile.ZipFile:
    """Open zips are cached: reading the directory again for each member would take quadratic time."""
    if not members:
        return zipfile.ZipFile(path)
    # Seeking in a nested zip unpacks it from its start each time, so it is copied out first.
    with ExitStack() as stack, Input(path, members).open() as packed:
        shutil.copyfileobj(packed, copy := stack.enter_context(tempfile.TemporaryFile()))
        archive = zipfile.ZipFile(copy)
        weakref.finalize(archive, stack.pop_all().close)
    return archive
