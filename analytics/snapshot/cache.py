"""Caches files that were made from one revision of the graph. They never change, so readers get hard links."""

import hashlib
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock

from cypher.graph import Graph
from cypher.project.files import remove, writing
from cypher.results import ledger

MAX_VARIANTS = 3  # of one kind, such as the features of several encoders
_BOOKKEEPING = Lock()  # for threads that share the project's lock


class Cache:
    """Create it before reading the graph. If the graph changes after that, what is made is not cached."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._sources = graph, ledger.sources(graph, "data", "size", "rebuild")
        self._folder = graph.project.path / "cache" / f"snapshot-{_digest(self._sources)}"

    def has(self, kind: str, key: object) -> bool:
        return (self._folder / f"{kind}-{_digest(key)}").exists()

    def provide(self, target: Path, kind: str, key: object, make: Callable[[Path], None]) -> Path:
        """Put the cached file or folder at `target`. If `kind` and `key` have none, `make` writes it."""
        kept, lock = self._folder / f"{kind}-{_digest(key)}", self._graph.project.lock
        with lock(write=False), _BOOKKEEPING:
            if kept.exists():
                os.utime(kept)
                return link(kept, target)
        make(target)
        with lock(write=False), _BOOKKEEPING:
            if not kept.exists() and not ledger.changed(self._graph, self._sources):
                self._make_room(kind)
                with writing(kept) as staged:
                    link(target, staged)
        return target

    def _make_room(self, kind: str) -> None:
        variants = sorted(self._folder.glob(f"{kind}-*"), key=lambda path: -path.stat().st_mtime)
        others = [path for path in self._graph.project.snapshots() if path != self._folder]
        for path in (*variants[MAX_VARIANTS - 1 :], *others):
            with suppress(PermissionError):  # Windows can't delete an open file; a later call will
                remove(path)


def link(source: Path, target: Path) -> Path:
    """Hard-link a file, or a folder's files. On a file system without links, such as exFAT, copy instead."""
    if source.is_dir():
        return shutil.copytree(source, target, copy_function=lambda a, b: link(Path(a), Path(b)), dirs_exist_ok=True)
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)
    return target


def _digest(key: object) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()[:16]
