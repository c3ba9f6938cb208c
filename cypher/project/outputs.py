"""Writes where the user says, and never over anything but an earlier output.

An output lists its files, in a manifest or in a report's page. That is not enough for tables: people edit them, and a
single table has no list. So each table's checksum is also kept, by path, in the user's cache folder.
"""

import hashlib
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cypher.errors import FlocklensError
from cypher.project.files import cache_folder, writing_into


def is_ours(path: Path, listed: bool) -> bool:
    """Whether a file is as Flocklens wrote it. `listed` says that an earlier output there names the file."""
    if path.is_symlink() or not path.is_file():
        return False
    known = _checksums_file(path)
    return _checksum(path) in known.read_text("ascii", "replace").split() if known.exists() else listed


def require_ours(paths: Iterable[Path], kind: str, listed: Collection[str] = ()) -> None:
    for path in paths:
        if os.path.lexists(path) and not is_ours(path, path.name in listed):
            raise FlocklensError(
                f"{path} is there already. It is not part of a Flocklens {kind}, or was changed since. "
                "Name another place, or move it away."
            )


@contextmanager
def writing_output(folder: Path, first: str, kind: str, listed: Collection[str] = ()) -> Iterator[Path]:
    """`writing_into` a folder of the user's, in place of the earlier output whose files are `listed`."""
    earlier = [path for path in folder.glob("*") if path.name in listed]
    require_ours(earlier, kind, listed)
    with writing_into(folder, first, earlier) as staging:
        yield staging
        new = sorted(staging.iterdir())
        require_ours([*earlier, *(folder / path.name for path in new)], kind, listed)
        for path in new:
            if len(new) == 1 or path.suffix in (".csv", ".xlsx"):
                _remember(folder / path.name, path)


@contextmanager
def writing_table(path: Path, kind: str, listed: bool = False) -> Iterator[Path]:
    with writing_output(path.parent, path.name, kind, [path.name] if listed else []) as staging:
        yield staging / path.name


def _checksums_file(path: Path) -> Path:
    return cache_folder() / "written" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _remember(path: Path, content: Path) -> None:
    """Add a checksum to the earlier ones. Call this before the rename, so that a kill leaves no file unrecognised."""
    with suppress(OSError):  # if the home folder is read-only, a single table is never replaced
        _checksums_file(path).parent.mkdir(parents=True, exist_ok=True)
        with _checksums_file(path).open("a", encoding="ascii") as record:
            record.write(f"{_checksum(content)}\n")
