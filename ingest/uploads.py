"""Files that were handed over through a browser. They are personal data, and are kept only until they are loaded.

They wait under the project's `tmp`, which no backup holds.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from secrets import token_hex

from cypher.project import Project
from cypher.project.files import SCRATCH, WINDOWS_DEVICE, remove, visible, writing

_UNSAFE = re.compile(r"[^\w .,()+@#-]")
_LONGEST = 200  # bytes


def folder(project: Project) -> Path:
    return project.path / "tmp" / "uploads"


def shown(project: Project | None, file: object) -> str:
    """A file as the user knows it: an upload or a DataFrame by its name, and any other file by its path."""
    if project and (path := Path(str(file))).is_relative_to(project.path / "tmp"):
        place, *name = path.relative_to(project.path / "tmp").parts or [""]
        if name and (place == folder(project).name or place.startswith(SCRATCH)):
            return "/".join(name)
    return str(file)


def typed_path(text: str) -> Path:
    """As a shell would take it. File managers copy a path with quotes."""
    expanded = os.path.expanduser(text.strip(" \"'"))  # noqa: PTH111 (`Path`'s raises for an unknown ~user)
    return Path(expanded).absolute()


def safe_name(name: str) -> str:
    """The name of a plain, visible file on any system. It stays near `name`, since some formats go by theirs."""
    last = _UNSAFE.sub("_", re.split(r"[/\\]", name)[-1])
    last = last.encode()[-_LONGEST:].decode(errors="ignore").strip(" .") or "upload"
    return f"_{last}" if WINDOWS_DEVICE.match(last) else last


def keep(project: Project, name: str, content: bytes) -> Path:
    """Let a file wait to be loaded. It replaces no other of its name."""
    stem, dot, endings = safe_name(name).partition(".")
    places = (folder(project) / f"{stem}{f' ({number})' * (number > 1)}{dot}{endings}" for number in count(1))
    place = next(each for each in places if not each.exists() or each.read_bytes() == content)
    with writing(place) as staged:
        staged.write_bytes(content)
    return place


@contextmanager
def passing(project: Project, name: str, content: bytes) -> Iterator[Path]:
    """For a file that is read at once."""
    with project.scratch() as scratch:
        (scratch / safe_name(name)).write_bytes(content)
        yield scratch / safe_name(name)


def keep_request(project: Project, content: bytes) -> Path:
    """A list of what to forget, for a command to read. It goes with the rest when that is done."""
    place = folder(project) / ".requests" / token_hex(8)
    with writing(place) as staged:
        staged.write_bytes(content)
    return place


def waiting(project: Project) -> list[Path]:
    return visible(folder(project))


def holds(path: Path, file: str) -> bool:
    """Whether `file`, as a load names it, is `path`, a file, member or sheet in it, or its set of tensors."""
    if file == str(path.parent / f"*{path.suffix}"):
        return True
    return file == str(path) or file.startswith((f"{path}{os.sep}", f"{path}/", f"{path} ["))


def release(project: Project, files: Iterable[str], but: Iterable[str] = ()) -> None:
    """Delete the uploads that hold one of `files`, and none of `but`."""
    files, but = list(files), list(but)
    for upload in waiting(project):
        if any(holds(upload, file) for file in files) and not any(holds(upload, file) for file in but):
            remove(upload)


def discard(project: Project) -> None:
    remove(folder(project))
