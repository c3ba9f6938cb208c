"""Notices records that were lost or changed. The graph is rebuilt from them, and `forget` finds accounts in them."""

import zlib
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

from cypher.errors import FlocklensError, Remedy
from cypher.project import Project, state
from cypher.wording import counted

MAX_FILES_NAMED = 10


def checksums(folder: Path) -> dict[str, int]:
    """The CRC-32 of each Parquet file. The files of rejects have none, since users edit them."""
    found = {}
    for path in sorted(folder.glob("*.parquet")):
        with path.open("rb") as file:
            found[path.name] = 0
            while block := file.read(2**20):
                found[path.name] = zlib.crc32(block, found[path.name])
    return found


def seal(db: Connection, folder: Path) -> None:
    """Store the checksums against which a folder of records is checked."""
    state.CHECKSUMS.put(db, checksums(folder), folder.name)


def damaged(project: Project) -> dict[str, str]:
    """By digest, a sentence for each loaded file whose records are not whole."""
    found = {}
    with project.lock(), project.database() as db:
        removal = state.REMOVAL.get(db)
        leaving = {*removal.unloaded, *removal.rewritten} if removal and removal.written else set()
        for digest, original in db.execute("SELECT digest, path FROM loads ORDER BY rowid").fetchall():
            folder = project.path / "records" / digest
            if digest not in leaving and (name := _damaged_file(db, folder)):
                found[digest] = f"The records of {original} are damaged: {folder / name} is missing or was changed."
    return found


def _damaged_file(db: Connection, folder: Path) -> str | None:
    now, then = checksums(folder), state.CHECKSUMS.get(db, folder.name)
    if then:
        return min((name for name in now.keys() | then.keys() if now.get(name) != then.get(name)), default=None)
    # Records that were stored without checksums get them now, unless some file lacks Parquet's footer.
    cut = (name for name in now if not _has_footer(folder / name))
    fault = next(cut, None) if now else "*.parquet"
    if not fault:
        state.CHECKSUMS.put(db, now, folder.name)
    return fault


def _has_footer(path: Path) -> bool:
    with path.open("rb") as file, suppress(OSError):
        file.seek(-4, 2)
        return file.read() == b"PAR1"
    return False


def require_whole(project: Project) -> None:
    if found := list(damaged(project).values()):
        lines = found[:MAX_FILES_NAMED]
        if rest := found[MAX_FILES_NAMED:]:
            lines.append(f"So are those of {counted(len(rest), 'more file')}.")
        lines.append("Load each file again, with the same options as before.")
        raise FlocklensError("\n".join(lines), remedy=Remedy(("ingest", "unload", "FILE"), "for a file that is gone"))
