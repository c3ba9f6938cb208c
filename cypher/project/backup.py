"""A whole project as one zip file."""

import glob
import json
import lzma
import os
import re
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from cypher.errors import FlocklensError, Option
from cypher.output.progress import say, step
from cypher.project import (
    FORMAT_VERSION,
    Project,
    check_version,
    database,
    exists,
    hashes,
    integrity,
    locate,
    others_in,
    state,
)
from cypher.project.files import LITTER, SCRATCH, remove, rename, scratch_in, writing
from cypher.server import LocalServer

MANIFEST = "flocklens-backup.json"
_ELSEWHERE = ("Choose a new folder with ", Option("project"))
REPLACED, REPLACED_KIND = ".replaced-", "project that a restore replaced"
_UNREADABLE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, KeyError, ValueError, TypeError, RuntimeError)
# Of Neo4j's folder, only `data` is kept: a backup must not be able to bring settings or plug-ins.
_LEFT_OUT = ("tmp", "cache", "jobs", "neo4j", "dashboard-token")


def _is_backed_up(name: str) -> bool:
    is_temporary = name.endswith(".lock") or SCRATCH in name
    return name.startswith("neo4j/data/") or (name.partition("/")[0] not in _LEFT_OUT and not is_temporary)


def _files(project: Project, with_graph: bool) -> dict[str, Path]:
    """The files to back up, by their names in the backup. Links are followed, since people move large folders."""
    found, seen = dict[str, Path](), set()
    for folder, inside, names in os.walk(project.path, followlinks=True, onerror=_raise):
        seen.add(Path(folder).resolve())
        inside[:] = sorted(name for name in inside if Path(folder, name).resolve() not in seen)
        found |= {Path(folder, name).relative_to(project.path).as_posix(): Path(folder, name) for name in sorted(names)}
    left_out = re.compile(r"project\..*sqlite" if with_graph else r"project\..*sqlite|neo4j/")
    return {name: path for name, path in found.items() if _is_backed_up(name) and not left_out.match(name)}


def _close_graph(project: Project) -> bool:
    """Whether the graph's files can be backed up. A graph that can't be recovered must not block the labels' backup."""
    try:
        LocalServer(project).close_store()
    except FlocklensError as error:
        say(f"{error}\nSo the backup holds all but the graph, which the next load writes again from the records.")
        return False
    return True


def _raise(error: OSError) -> None:
    raise error


def _verify(file: Path, project: Project) -> None:
    """Read the backup again, and compare it with what the project says that it holds."""
    with project.database() as db:
        wanted = {
            f"records/{digest}/{name}": crc
            for digest in state.CHECKSUMS.names(db)
            for name, crc in state.CHECKSUMS.get(db, digest).items()
        }
    with zipfile.ZipFile(file) as archive, step("Checking the backup"):
        held = {member.filename: member.CRC for member in archive.infolist()}
        wrong = archive.testzip() or next((name for name, crc in wanted.items() if held.get(name) != crc), None)
    if wrong:
        raise FlocklensError(f"The backup's copy of {wrong} differs from the project's, so it was not kept. Try again.")


def backup(project: Project, out: str | Path) -> list[str]:
    """Write the backup, and return the names of its files. The local server is stopped, so that its files are whole."""
    out = Path(out).resolve()
    if out.exists():
        raise FlocklensError(f"{out} is there already. Name a new file.")
    if out.is_relative_to(project.path):
        raise FlocklensError(f"{out} is inside the project. Name a new file outside it.")
    with project.lock(), project.scratch() as scratch, writing(out) as unfinished:
        # An unfinished removal may still hold the records of a forgotten account.
        if state.REMOVAL.get(project) or state.ERASURE_DUE.get(project):
            project.require_finished_loads()
        integrity.require_whole(project)
        files = _files(project, with_graph=_close_graph(project))
        project.note_copy("backup", out)
        with project.database() as db:
            db.execute("VACUUM INTO ?", (str(scratch / "copy"),))  # labels may be arriving meanwhile
        files["project.sqlite"] = scratch / "copy"
        with (
            zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive,
            step("Backing up", sum(path.stat().st_size for path in files.values())) as advance,
        ):
            for name, path in files.items():
                archive.write(path, name)
                advance(path.stat().st_size)
            archive.writestr(MANIFEST, json.dumps({"format_version": project.format_version, "files": list(files)}))
        unfinished.chmod(0o600)
        _verify(unfinished, project)
    return list(files)


def restore(
    file: str | Path, folder: str | Path | None = None, may_replace: Callable[[], bool] | None = None
) -> Path | None:
    """Restore a backup. A project that is in the way is moved aside if `may_replace` agrees, and its place is returned.

    What was forgotten in that project stays forgotten. If the backup may hold any of it, the restored project has
    `state.ERASURE_DUE`, and counts as unfinished until a load or a refresh has erased it again.
    """
    target, aside = locate(folder), None
    is_project = (target / database.FILE).exists() or exists(target)
    others = others_in(target) if is_project else [path for path in target.glob("*") if path.name not in LITTER]
    if others:  # they would be moved aside with it
        raise FlocklensError(f"{target} holds other files, such as {others[0].name}. ", *_ELSEWHERE, ".")
    is_mounted = os.path.ismount(target)
    with (_writing_into_mount if is_mounted else writing)(target) as unpacked:
        unpacked.mkdir(0o700)
        _unpack(Path(file), unpacked)
        restored = Project(unpacked)
        if is_project:
            if not (may_replace and may_replace()):
                raise FlocklensError(
                    f"{target} is a project already. ", *_ELSEWHERE, ", or replace it with ", Option("yes"), "."
                )
            aside = unpacked.parents[1] / f"{target.name}{REPLACED}{datetime.now(UTC):%Y%m%d-%H%M%S}"
            LocalServer(Project(target, checked=False)).stop()  # which waits for any command that is writing
            _inherit(restored, target, aside)
            # Not under the lock: Windows renames no folder in which a file is open.
            (_move_out_of_mount if is_mounted else rename)(target, aside)
    target.chmod(0o700)  # it may be the empty folder that was there
    return aside


def _inherit(restored: Project, replaced: Path, aside: Path) -> None:
    """Take over what the replaced project had forgotten, and its list of the copies that a later forget must name."""
    file = next(filter(database.is_whole, (replaced / database.FILE, replaced / database.SAFE_COPY)), None)
    with restored.database() as db:
        if file:
            with closing(sqlite3.connect(file, timeout=60)) as old:
                forgotten, copies = hashes.read(old), old.execute("SELECT path, kind FROM copies").fetchall()
            db.executemany("REPLACE INTO copies VALUES (?, ?)", [row for row in copies if Path(row[0]).is_absolute()])
            if not forgotten.rows <= hashes.read(db).rows:
                hashes.add(db, forgotten)
                state.ERASURE_DUE.put(db, True)
        else:
            say(
                f"The database of {replaced} can't be read. If you forgot accounts since the backup, forget them again."
            )
    restored.note_copy(REPLACED_KIND, aside)


def replaced_folders(project: Project) -> list[Path]:
    """The folders beside the project that restores moved aside. Formats 1 and 2 did not note these as copies."""
    return sorted(project.path.parent.glob(f"{glob.escape(project.path.name)}{REPLACED}*"))


@contextmanager
def _writing_into_mount(target: Path) -> Iterator[Path]:
    """A mounted folder, such as Docker's volume, can't be renamed, and nothing can be made beside it."""
    if Path.cwd().is_relative_to(target):
        raise FlocklensError(f"{target} is a mounted folder. Run this from a folder outside it.")
    with scratch_in(Path.cwd()) as scratch:
        yield scratch / target.name
        shutil.copytree(scratch / target.name, target, dirs_exist_ok=True)


def _move_out_of_mount(target: Path, aside: Path) -> None:
    with writing(aside) as staged:
        shutil.copytree(target, staged, symlinks=True, ignore=shutil.ignore_patterns(*LITTER))
    for path in [path for path in target.iterdir() if path.name not in LITTER]:
        remove(path)


def _unpack(file: Path, folder: Path) -> None:
    if not file.is_file():
        raise FlocklensError(f"{file} does not exist.")
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            check_version(f"The backup {file}", manifest["format_version"], FORMAT_VERSION)
            names = {"project.json", "project.sqlite", *manifest["files"]}
            members = [
                archive.getinfo(name) for name in sorted(names) if _is_backed_up(name) and ".." not in name.split("/")
            ]
            with step("Restoring", sum(member.file_size for member in members)) as advance:
                for member in members:
                    Path(archive.extract(member, folder)).chmod(0o600)  # which checks its CRC
                    advance(member.file_size)
    except _UNREADABLE as error:
        raise FlocklensError(f"{file} is damaged, or is no Flocklens backup ({error}). Nothing was changed.") from error
