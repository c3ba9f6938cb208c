"""Notices records that were lost or changed. The graph is rebuilt from them, and `forget` finds accounts in them."""

import zlib
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

from cypher.errors import FlocklensError
from cypher.project import Project, state


def checksums(folder: Path) -> dict[str, int]:
    """Of the Parquet files only: users edit the files of rejects."""
    found = {}
    for path in sorted(folder.glob("*.parquet")):
        with path.open("rb") as file:
            found[path.name] = 0
            while block := file.read(2**20):
                found[path.name] = zlib.crc32(block, found[path.name])
    return found


def seal(db: Connection, folder: Path) -> None:
    state.CHECKSUMS.put(db, checksums(folder), folder.name)


def damaged(project: Project) -> dict[str, str]:
    """By digest, a sentence for each loaded file whose records are not whole."""
    found = {}
    with project.lock(), project.database() as db:
        removal = state.REMOVAL.get(db)
        leaving = {*removal.unloaded, *removal.rewritten} if removal and removal.written else set()
        for digest, original in db.execute("SELECT digest, path FROM loads ORDER BY rowid").fetchall():
            folder = project.path / "records" / digest
            if digest not in leaving and (fault := _fault(db, folder)):
                found[digest] = f"The records of {original} are damaged: {folder / fault} is missing or was changed."
    return found


def _fault(db: Connection, folder: Path) -> str | None:
    now, then = checksums(folder), state.CHECKSUMS.get(db, folder.name)
    if then:
        return min((name for name in now.keys() | then.keys() if now.get(name) != then.get(name)), default=None)
    # Records that were stored without checksums get them now, unless some file lacks Parquet's closing mark.
    cut = (name for name in now if not _ends_well(folder / name))
    fault = next(cut, None) if now else "*.parquet"
    if not fault:
        state.CHECKSUMS.put(db, now, folder.name)
    return fault


def _ends_well(path: Path) -> bool:
    with path.open("rb") as file, suppress(OSError):
        file.seek(-4, 2)
        return file.read() == b"PAR1"
    return False


def require_whole(project: Project) -> None:
    if found := list(damaged(project).values()):
        more = [f"So are those of {len(found) - 10:,} more files."] * (len(found) > 10)
        mend = "Load each file again, with the options of the first time. If it is gone, `ingest unload` it."
        raise FlocklensError("\n".join([*found[:10], *more, mend]))
