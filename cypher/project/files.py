"""Writes files and folders beside their place and then renames them, so that none is ever seen half written."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

SCRATCH = ".flocklens-scratch-"


@contextmanager
def scratch_in(parent: Path) -> Iterator[Path]:
    """A private, hidden folder that goes afterwards. Those that killed commands left in `parent` go now.

    Each has a lock file beside it, which its process holds for as long as it lives.
    """
    parent.mkdir(parents=True, exist_ok=True)
    for left in parent.glob(f"{SCRATCH}*.lock"):
        with suppress(OSError), _owning(left.with_suffix(""), wait=False):  # it is in use, or another user's
            pass
    with _owning(parent / f"{SCRATCH}{secrets.token_hex(8)}", wait=True) as folder:
        folder.mkdir(0o700)
        yield folder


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
            Path(lock.lock_file).unlink()


@contextmanager
def writing_into(folder: Path, first: str, replaced: Iterable[Path] = ()) -> Iterator[Path]:
    """Yields a place for a set of files, which then move to `folder` in place of those in `replaced`.

    `folder` never holds files of both sets. `first` names the file by which a set is known for ours, so it is never
    absent while any other is there.
    """
    with scratch_in(folder) as staging:
        yield staging
        for path in replaced:
            if path.name != first:
                path.unlink(missing_ok=True)
        for path in sorted(staging.iterdir(), key=lambda path: path.name != first):
            if path.is_dir() and (folder / path.name).is_dir():
                (folder / path.name).rmdir()  # only an empty one gives way
            path.replace(folder / path.name)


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
    return sorted(folder.glob("[!.]*"))


def cache_folder() -> Path:
    """The user's own, which all projects share."""
    return Path(os.environ.get("FLOCKLENS_CACHE") or user_cache_path("flocklens")).resolve()


def remove(path: Path) -> None:
    """A file or folder, if it exists. A folder is renamed first, so that it goes whole or not at all."""
    if path.is_dir() and not path.is_symlink():
        with scratch_in(path.parent) as scratch:
            path.rename(scratch / "removed")
    else:
        path.unlink(missing_ok=True)
