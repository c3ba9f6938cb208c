"""A dry run of the start of each file. It is quick enough to repeat after each correction, whatever the size."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from cypher.graph import Row
from cypher.project import Project
from ingest import store, uploads
from ingest.columns import samples
from ingest.files import inputs
from ingest.files.input_file import Input
from ingest.files.tables import Table
from ingest.loader import FileReport, unusable
from ingest.options import Options
from ingest.parse import chunks, recognising, screening
from ingest.parse.chunks import Chunk
from ingest.parse.rejects import Reject
from ingest.parse.sources import Source, chunks_of
from ingest.readers import MAPPABLE
from ingest.readers.layouts import Format
from ingest.records import MALFORMED, Damaged
from ingest.store.understood import Understood, understood

MAX_BYTES_PER_FILE = 2**20  # on disk; the chunk that passes a limit is still read
MAX_BYTES = 4 * 2**20
MAX_FILES = 50
POSTS_SHOWN = 4
_EXAMPLE_ROWS = 50
_POSTS = f"""
    SELECT id, text, author, (SELECT min(screen_name) FROM new_profiles WHERE id = author) AS screen_name,
           strftime(epoch_ms(created_at), '%Y-%m-%dT%H:%M:%SZ') AS time,
           CASE WHEN coalesce(retweet_id, retweet_author) IS NOT NULL THEN 'retweet'
                WHEN coalesce(reply_id, reply_author) IS NOT NULL THEN 'reply'
                WHEN coalesce(quote_id, quote_author) IS NOT NULL THEN 'quote' END AS kind
    FROM (SELECT * FROM new_posts WHERE collected LIMIT {POSTS_SHOWN}) ORDER BY created_at, id
"""


@dataclass(frozen=True)
class FilePreview:
    report: FileReport
    columns: dict[str, str] = field(default_factory=dict)  # the columns to choose from, each with an example
    format: Format | None = None  # the kind of table that those columns were read as
    is_corrected: bool = False  # the user's choice of columns applies to this file
    posts: list[Row] = field(default_factory=list)  # the first few


@dataclass(frozen=True)
class Preview:
    files: list[FilePreview]
    understood: Understood
    is_whole: bool
    unread: list[str]  # files that were not looked at

    def worth_loading(self, paths: Iterable[Path]) -> list[Path]:
        """The `paths` that hold a readable file, or a file that was not previewed."""
        return _paths_of(paths, [*(each.report.path for each in self.files if each.report.formats), *self.unread])

    def like(self, file: FilePreview, paths: Iterable[Path]) -> list[Path]:
        """The `paths` with the same columns as `file`. A correction of `file` could spoil the reading of others."""
        alike = [each for each in self.files if each is file or (file.columns and [*each.columns] == [*file.columns])]
        return _paths_of(paths, [each.report.path for each in alike])


def _paths_of(paths: Iterable[Path], files: list[str]) -> list[Path]:
    return [path for path in paths if any(uploads.holds(path, file) for file in files)]


def preview(project: Project, paths: Iterable[Path], options: Options) -> Preview:
    """Preview the files. An unusable file is reported, and raises no error."""
    recognising.check_mapping(options)
    files = inputs.expand(paths, project.path)
    found, usable, read, is_whole = list[FilePreview](), list[Path](), list[float](), True
    with project.scratch() as scratch:
        for number, file in enumerate(files[:MAX_FILES]):
            if sum(read) >= MAX_BYTES:
                break
            name = uploads.shown(project, file)
            if file.kind in ("stray", "damaged"):
                found.append(FilePreview(unusable(file, name, None)))
                continue
            source = Source(file, scratch / str(number))
            first, has_ended = _read(source, options, read)
            source.join_albums()
            is_whole &= has_ended
            usable += [source.folder] if source.outcome.formats else []
            found.append(_described(source, name, first, options, scratch))
        unread = [str(file) for file in files[len(found) :]]
        return Preview(found, understood(scratch, usable), is_whole and not unread, unread)


def _read(source: Source, options: Options, read: list[float]) -> tuple[Chunk | None, bool]:
    """Returns the first chunk, and whether the whole file was read. The bytes read are appended to `read`."""
    first, before, damage = None, sum(read), dict[Path, Reject]()
    for chunk in chunks_of(source, options, read.append, damage):
        if sum(read) - before >= MAX_BYTES_PER_FILE:
            return first, False
        first = first or chunk
        source.outcome.add(chunks.parse(chunk)[1])
    source.outcome.add(chunks.keep_rejects(source.folder, chunks.LAST_PART, list(damage.values())))
    return first, True


def _described(source: Source, name: str, first: Chunk | None, options: Options, scratch: Path) -> FilePreview:
    if not source.outcome.formats:
        return FilePreview(unusable(source.file, name, source), _columns(source.file, first, options))
    report = FileReport(str(source.file), name, "would load", **vars(source.summary()))
    with store.engine_in(scratch) as db:
        store.show(db, "new", [source.folder])
        rows = db.execute(_POSTS).fetchall()
        posts = [dict(zip((column[0] for column in db.description), row, strict=True)) for row in rows]
    layout = source.layout or next(iter(source.mappings), None)
    format = next((each for each in MAPPABLE if layout and each.name == layout.format.name), None)
    columns = _columns(source.file, first, options) if format or options.names_the_kind else {}
    return FilePreview(report, columns, format, source.mapped, posts)


def _columns(file: Input, first: Chunk | None, options: Options) -> dict[str, str]:
    if not first or first.layout:
        return table_columns(file, options.encoding)
    records = []
    for _, raw in islice(chunks.public_json(first.content), _EXAMPLE_ROWS):
        with suppress(*MALFORMED):
            records.append(dict(chunks.decode(raw)))
    keys = list(dict.fromkeys(key for record in records for key in record))
    return _with_examples(keys, [[record.get(key) for key in keys] for record in records])


def table_columns(file: Input, encoding: str | None) -> dict[str, str]:
    """A table's columns, each with an example value. Empty if the file is not a table."""
    with suppress(Damaged):
        table = Table(file, encoding)
        delimiter, header = recognising.find_header(table)
        is_json = file.kind == "text" and table.start.lstrip().startswith(("{", "["))
        if not is_json and not recognising.why_no_table(table, header):
            rows = screening.rows(header.cells, islice(table.rows(delimiter, header.line), _EXAMPLE_ROWS))
            return _with_examples(header.cells, [row.cells for row in rows])
    return {}


def _with_examples(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> dict[str, str]:
    return {
        column.name: next(iter(column.filled), "").encode(errors="replace").decode()
        for column in samples.columns(names, rows)
        if column.name and column.name.isprintable()
    }
