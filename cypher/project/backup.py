"""A whole project as one zip file."""

import json
import lzma
import sqlite3
import zipfile
import zlib
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from cypher.errors import FlocklensError
from cypher.output.progress import step
from cypher.project import FORMAT_VERSION, Project, check_version, exists, locate
from cypher.project.files import SCRATCH, writing
from cypher.server import LocalServer

MANIFEST = "flocklens-backup.json"
# Of Neo4j, its data alone: a backup must not be able to bring settings or plug-ins.
_LEFT_OUT = ("tmp", "cache", "jobs", "neo4j")


def _belongs(name: str) -> bool:
    passing = name.endswith(".lock") or SCRATCH in name
    return name.startswith("neo4j/data/") or (name.partition("/")[0] not in _LEFT_OUT and not passing)


def backup(project: Project, out: str | Path) -> list[str]:
    """Stops the local server, whose files are whole only then. Returns the names of the files that it kept."""
    out = Path(out).resolve()
    if out.exists() or out.is_relative_to(project.path):
        raise FlocklensError(
            f"{out} {'is there already' if out.exists() else 'is inside the project'}. Name a new file."
        )
    with project.lock(), project.scratch() as scratch, writing(out) as unfinished:
        LocalServer(project).stop()
        files = {
            path.relative_to(project.path).as_posix(): path
            for path in sorted(project.path.rglob("*"))
            if path.is_file()
        }
        files = {name: path for name, path in files.items() if _belongs(name) and not name.startswith("project.sqlite")}
        project.note_copy("backup", out)
        with project.database() as db, closing(sqlite3.connect(scratch / "copy")) as copy:
            db.backup(copy)  # labels may be arriving meanwhile
        files["project.sqlite"] = scratch / "copy"
        with (
            zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive,
            step("Backing up", sum(path.stat().st_size for path in files.values())) as advance,
        ):
            for name, path in files.items():
                archive.write(path, name)
                advance(path.stat().st_size)
            archive.writestr(MANIFEST, json.dumps({"format_version": FORMAT_VERSION, "files": list(files)}))
        unfinished.chmod(0o600)
    return list(files)


def restore(
    file: str | Path, folder: str | Path | None = None, may_replace: Callable[[], bool] | None = None
) -> Path | None:
    """A project that is in the way is moved aside, if `may_replace` agrees. Returns where it went."""
    target, aside = locate(folder), None
    if target.exists() and not exists(target) and any(target.iterdir()):
        raise FlocklensError(f"{target} holds other files and is no project. Give --project a new folder.")
    with writing(target) as unpacked:
        _unpack(Path(file), unpacked)
        unpacked.chmod(0o700)
        Project(unpacked)
        if exists(target):
            if not (may_replace and may_replace()):
                raise FlocklensError(
                    f"{target} is a project already. Give --project a new folder, or --yes to replace it."
                )
            aside = target.with_name(f"{target.name}.replaced-{datetime.now(UTC):%Y%m%d-%H%M%S}")
            old = Project(target)
            with old.lock():
                LocalServer(old).stop()
                target.rename(aside)
    return aside


def _unpack(file: Path, folder: Path) -> None:
    if not file.is_file():
        raise FlocklensError(f"{file} does not exist.")
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            check_version(f"The backup {file}", manifest["format_version"], FORMAT_VERSION)
            names = {"project.json", "project.sqlite", *manifest["files"]}
            members = [
                archive.getinfo(name) for name in sorted(names) if _belongs(name) and ".." not in name.split("/")
            ]
            with step("Restoring", sum(member.file_size for member in members)) as advance:
                for member in members:
                    Path(archive.extract(member, folder)).chmod(0o600)  # which checks its CRC
                    advance(member.file_size)
    except (
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        KeyError,
        ValueError,
        TypeError,
        RuntimeError,
    ) as error:
        raise FlocklensError(f"{file} is damaged, or is no Flocklens backup ({error}). Nothing was changed.") from error
