"""Removes the project's files that may hold a forgotten account. It uses only the hashes, so it can be repeated."""

import json
import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from cypher.project import Project, database, hashes
from cypher.project.files import SCRATCH, clear_abandoned, remove, writing
from cypher.project.outputs import is_ours
from cypher.results import ledger
from cypher.results.records import Report
from ingest import uploads
from ingest.undo import tables
from ingest.undo.gone import Gone

_MODEL = ("model.json", "weights.npz", "text_encoder.parquet", "predictions.parquet")


def holders(project: Project, gone: Gone) -> dict[Path, list[Path]]:
    """The models, reports, exports and studies inside the project that have to go, each with its files."""
    found = {}
    for copy in project.copies():
        if (path := Path(copy.path)).is_relative_to(project.path) and (files := _files_of(copy.kind, path, gone)):
            found[path] = files
    return found


def _files_of(kind: str, path: Path, gone: Gone) -> list[Path]:
    """The files of one output that have to go. The file that marks it as an output comes last."""
    if kind == "model":
        return [path / name for name in reversed(_MODEL)] if _model_holds(path, gone) else []
    if kind == "report":
        beside = Report.files_beside(ledger.kinds())
        return [*(path.with_name(start + name) for start in ("", f"{path.stem}-") for name in beside), path]
    if kind == "export" and (manifest := path / "manifest.json").exists():
        listed = json.loads(manifest.read_text(encoding="utf-8"))["files"]
        return [*(file for file in path.iterdir() if file.name in listed and file != manifest), manifest]
    return [path / name for name in ("table.csv", "plot.png", "study.json")] if kind == "study" else []


def _model_holds(folder: Path, gone: Gone) -> bool:
    def names(words: Iterable[str]) -> bool:
        return any(word in gone.hashes for word in set(words) if word)

    try:
        with np.load(folder / "weights.npz", allow_pickle=False) as arrays:
            if any(names(array.ravel().tolist()) for array in arrays.values() if array.dtype.kind == "U"):
                return True
        columns = (column for path in folder.glob("*.parquet") for column in pq.read_table(path).columns)
        return any(names(column.to_pylist()) for column in columns if column.type in (pa.string(), pa.large_string()))
    except Exception:  # an unreadable model may hold the account; NumPy and Arrow raise many kinds of error
        return True


def purge(project: Project) -> None:
    """Clear everything except the records, the database's rows and the graph, which `erasing.commit` handles."""
    gone, root = Gone(set(), set(), hashes.read(project)), project.path
    for place, files in holders(project, gone).items():
        for path in files:
            # A file that was edited keeps its other rows. A workbook can't be filtered, so it goes whole.
            remove(path) if path.suffix == ".xlsx" or is_ours(path, listed=True) else _drop_rows(path, gone)
        if place.is_dir() and not any(place.iterdir()):
            place.rmdir()
    # People fill these in, so they keep their other rows.
    sheets = [Path(copy.path) for copy in project.copies() if copy.kind in ("audit sheet", "list")]
    for path in {*sheets, *root.glob("audits/audit-*.csv")}:
        if path.is_relative_to(root):
            _drop_rows(path, gone, by_id=True)
    for path in root.glob("own-writes-*.jsonl"):
        _drop_rows(path, gone)
    patterns = ("results/*.parquet", "cache/embeddings-*.sqlite*", f"{database.DAMAGED}*")
    for path in [*project.snapshots(), *_scratch_folders(root), *(p for each in patterns for p in root.glob(each))]:
        remove(path)
    clear_abandoned()
    uploads.discard(project)
    _clear_job(root / "jobs")
    with project.database() as db:
        db.execute("VACUUM")  # or the file would keep what was deleted
        remove(root / database.SAFE_COPY)
        database.keep_safe_copy(db, root)


def _clear_job(folder: Path) -> None:
    """Clear the dashboard's latest job. If that is this process, its state stays, and its open log is emptied."""
    if (log := folder / "latest.log").exists():
        log.write_bytes(b"")
    if os.environ.get("FLOCKLENS_JOB") != str(folder):
        remove(folder / "latest.json")


def _scratch_folders(root: Path) -> list[Path]:
    """All scratch folders, even those in use. Release 0.1 named them after a process id, with mode 700."""
    earlier = (path for path in root.glob("tmp/*") if re.fullmatch(r"\d{1,7}-[a-z0-9_]{8}", path.name))
    ours = [path for path in earlier if stat.S_IMODE(path.stat().st_mode) == 0o700]
    return [path for path in (*ours, *root.rglob(f"{SCRATCH}*")) if path.is_dir()]


def _drop_rows(path: Path, gone: Gone, by_id: bool = False) -> None:
    if path.is_file():
        with writing(path) as staged:
            tables.copy_without(path, gone, staged, by_id=by_id)
