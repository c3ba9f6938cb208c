"""Writes files and folders beside their place and then renames them, so that none is ever seen half written."""

import os
import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

SCRATCH = ".flocklens-scratch-"
LITTER = (".DS_Store", "Thumbs.db", "desktop.ini", "lost+found", ".gitkeep")  # what systems leave in any folder
PAUSES = (0.05, 0.15, 0.3, 0.5, 1, 1)  # seconds between the tries to rename or delete a file that is in use
# Windows reserves these names for its devices, in every folder and with any extension.
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


@contextmanager
def scratch_in(parent: Path) -> Iterator[Path]:
    """A private, hidden temporary folder. This also deletes the ones that killed commands left in `parent`.

    Each folder has a lock file beside it, which its process holds for as long as it lives.
    """
    parent.mkdir(parents=True, exist_ok=True)
    for left in parent.glob(f"{SCRATCH}*.lock"):
        _clear_if_abandoned(left.with_suffix(""))
    with _owning(parent / f"{SCRATCH}{secrets.token_hex(8)}", wait=True) as folder:
        with suppress(OSError):  # the home folder may be read-only
            _pointer_to(folder).parent.mkdir(0o700, parents=True, exist_ok=True)
            _pointer_to(folder).write_bytes(os.fsencode(parent.resolve()))
        folder.mkdir(0o700)
        yield folder


def _pointer_to(folder: Path) -> Path:
    """The file that says where a scratch folder is, for as long as that exists."""
    return cache_folder() / "scratch" / folder.name


def _clear_if_abandoned(folder: Path) -> None:
    with suppress(OSError), _owning(folder, wait=False):  # the folder is in use, or another user's
        pass


def clear_abandoned() -> None:
    """Delete the scratch folders of this user's killed commands, even those beside an export or a backup."""
    for note in (cache_folder() / "scratch").glob(f"{SCRATCH}*"):
        with suppress(OSError):  # the command has just ended
            if (folder := Path(os.fsdecode(note.read_bytes()), note.name)).exists():
                _clear_if_abandoned(folder)


@contextmanager
def _owning(folder: Path, wait: bool) -> Iterator[Path]:
    lock = FileLock(f"{folder}.lock", blocking=wait, thread_local=False)
    lock.acquire()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()
        with suppress(OSError):
            # Windows can't delete a file that is mapped into memory. The lock file stays, for a later clean-up to find.
            Path(lock.lock_file).touch() if folder.exists() else Path(lock.lock_file).unlink()
        with suppress(OSError):
            if not folder.exists():
                _pointer_to(folder).unlink()


@contextmanager
def writing_into(folder: Path, first: str, replaced: Iterable[Path] = ()) -> Iterator[Path]:
    """Yields a place for a set of files, which then move to `folder` in place of those in `replaced`.

    `folder` never holds files of both sets. `first` names the file that marks a set as ours, such as a manifest. That
    file is present whenever any other file of the set is.
    """
    with scratch_in(folder) as staging:
        yield staging
        for path in replaced:
            if path.name != first:
                _with_retries(path, partial(path.unlink, missing_ok=True))
        for path in sorted(staging.iterdir(), key=lambda path: path.name != first):
            if path.is_dir() and (folder / path.name).is_dir():
                _replace_empty_folder(folder / path.name, path)
            else:
                rename(path, folder / path.name)


def _replace_empty_folder(empty: Path, staged: Path) -> None:
    """An empty folder may have to stay: it has hidden files, it is a mount, or on Windows a terminal is in it."""
    try:
        empty.rmdir()
    except OSError:
        if visible(empty):
            raise
        for path in sorted(staged.iterdir()):
            shutil.move(path, empty / path.name)
    else:
        rename(staged, empty)


def rename(path: Path, target: Path) -> None:
    """Rename `path`. It may replace a file, but not a folder."""
    _with_retries(target if target.exists() else path, partial(path.replace, target))


def _with_retries(path: Path, change: Callable[[], object]) -> None:
    """Windows can't rename or delete an open file. A virus scanner or a reader of ours soon closes it."""
    for pause in PAUSES:
        with suppress(PermissionError):
            change()
            return
        time.sleep(pause)
    try:
        change()
    except PermissionError as error:
        raise PermissionError(
            f"Could not replace or delete {path} ({error.strerror}). If a program has it open, such as a spreadsheet, "
            "a terminal or the dashboard, close that and try again."
        ) from error


@contextmanager
def writing(target: Path) -> Iterator[Path]:
    """Yields the path at which to make one file or folder, which then becomes `target`."""
    target = target.resolve()
    with writing_into(target.parent, target.name) as staging:
        yield staging / target.name


def write_private(path: Path, text: str) -> None:
    """Write a file that only its owner can read."""
    with writing(path) as staged:
        staged.touch(0o600)
        staged.write_text(text, encoding="utf-8")


def visible(folder: Path) -> list[Path]:
    """What is in a folder, if it exists, without the hidden files that we and operating systems leave."""
    return sorted(path for path in folder.glob("[!.]*") if path.name not in LITTER)


def cache_folder() -> Path:
    """The user's cache folder, which all projects share."""
    return Path(os.environ.get("FLOCKLENS_CACHE") or user_cache_path("flocklens")).resolve()


def remove(path: Path) -> None:
    """Delete a file or folder, if it exists. A folder is renamed first, so that it goes whole or not at all."""
    if path.is_dir() and not path.is_symlink():
        with scratch_in(path.parent) as scratch:
            if path.exists():  # a killed command's scratch folder has just gone
                rename(path, scratch / "removed")
                _with_retries(path, partial(shutil.rmtree, scratch / "removed"))  # an erasure must not fail unnoticed
    else:
        _with_retries(path, partial(path.unlink, missing_ok=True))
