"""Reads files into folders of Parquet records, on all cores."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from cypher import workers
from cypher.errors import Message
from cypher.output.progress import Advance, step
from ingest import files
from ingest.files import tables, tensor_sets
from ingest.files.input_file import Input
from ingest.files.tables import Row, Table
from ingest.options import Options
from ingest.parse import albums, documents, graph_tables, json_records, recognising, rejects, screening, tensor_records
from ingest.parse.chunks import LAST_PART, REJECTS_SHOWN, Chunk, Outcome, drop_after, keep_rejects, parse
from ingest.parse.recognising import Recognised
from ingest.parse.rejects import Reject
from ingest.parse.summary import READER, ColumnFindings, FileSummary
from ingest.readers import cresci, twibot20
from ingest.readers.layouts import Layout
from ingest.records import BadRecord, Damaged, Origin

# Below either threshold, starting the worker processes takes longer than the work.
MIN_BYTES_FOR_WORKERS = 3 * 2**20  # bytes, which may be compressed
MIN_CHUNKS_FOR_WORKERS = 6


@dataclass
class Source:
    """A file, the folder that its records go to, and what it held."""

    file: Input
    folder: Path
    outcome: Outcome = field(default_factory=Outcome)
    layout: Layout | None = None
    mappings: list[Layout] = field(default_factory=list)  # for JSON records of no known format
    mapped: bool = False  # the user's mapping applies to this file
    unrecognised: Message | None = None  # why no reader takes the file
    found: ColumnFindings = field(default_factory=ColumnFindings)
    remarks: list[str] = field(default_factory=list)  # for the user: what was inferred, repaired or is missing
    to_mend: str | None = None  # the name, in `folder`, of the file of rejected records

    def take(self, found: Recognised) -> None:
        self.mapped = self.mapped or found.mapped
        self.found = self.found.joined(found.found)
        self.remarks += [_printable(remark) for remark in found.remarks if remark not in self.remarks]
        self.unrecognised = self.unrecognised or found.refusal

    def take_tensors(self, origin: Origin) -> None:
        try:
            counts, self.remarks = tensor_records.write(self.file, self.folder, origin)
            self.outcome.formats.update(counts)
        except BadRecord as error:
            self.unrecognised = error.message

    def join_albums(self) -> None:
        formats = self.outcome.formats
        if count := albums.join(self.folder):
            name = max(formats, key=formats.__getitem__)
            if formats[name] > count:  # or else its records are pages of several messages
                formats[name] -= count
            self.outcome.passed_over["further parts of albums, each joined to its first part"] = count

    def summary(self) -> FileSummary:
        outcome, columns, unused = self.outcome, dict[str, str](), list(self.found.unused_reasons)
        for layout in [self.layout] if self.layout else self.mappings:
            columns = {field: _printable(layout.column(field)) for field in layout.positions} | columns
            names = () if self.found.platform else enumerate(layout.header.cells)
            unused += [
                _printable(name.strip()) for at, name in names if name.strip() and at not in layout.positions.values()
            ]
        return FileSummary(
            reader=READER,
            formats=dict(outcome.formats),
            columns=columns,
            unused_columns=unused,
            **vars(self.found),
            remarks=self.remarks,
            dropped=dict(outcome.dropped),
            passed_over=dict(outcome.passed_over),
            rejected=outcome.rejected,
            rejects=[{"file": str(self.file), "line": line, "reason": reason} for line, reason in outcome.rejects],
            rejects_file=self.to_mend,
        )


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()


def origin_of(file: Input, options: Options) -> Origin:
    name = file.parts[-1]
    return Origin(
        re.sub(r"[^\w-]", "_", name.partition(".")[0].encode(errors="replace").decode()),
        twibot20.split_of(name),
        cresci.group_of(file.parts),
        options.subject(),
        bool(options.followers_of),
        options.reverse_friend_edges,
        options.platform,
        options.author_id(),
    )


def read_files(sources: list[Source], options: Options | None = None) -> None:
    options = options or Options()
    size = sum(source.file.size for source in sources)
    outcomes = {source.folder: source.outcome for source in sources}
    damage: dict[Path, Reject] = {}
    with step("Reading", size) as advance:
        chunks = (chunk for source in sources for chunk in chunks_of(source, options, advance, damage))
        first = list(islice(chunks, MIN_CHUNKS_FOR_WORKERS))
        in_parallel = size > MIN_BYTES_FOR_WORKERS and len(first) == MIN_CHUNKS_FOR_WORKERS
        wanted = (chunk for chunk in chain(first, chunks) if not outcomes[chunk.folder].given_up)
        for folder, outcome in workers.run(parse, wanted, processes=in_parallel):
            if not outcomes[folder].given_up:
                outcomes[folder].add(outcome)
    for source in sources:
        if source.outcome.given_up:  # what loads must not depend on how far ahead the workers were
            last, damage[source.folder] = source.outcome.given_up
            drop_after(source.folder, last)
        source.join_albums()
        if source.folder in damage:
            end = keep_rejects(source.folder, LAST_PART, [damage[source.folder]])
            del source.outcome.rejects[REJECTS_SHOWN - 1 :]  # leave room for the reject that says where reading stopped
            source.outcome.add(end)
        if source.outcome.rejected and source.outcome.formats:
            origin = origin_of(source.file, options)
            stem = ".".join(filter(None, (origin.stem, origin.group)))
            source.to_mend = rejects.gather(
                source.folder, str(source.file), stem, source.layout.header.cells if source.layout else None
            )


def chunks_of(source: Source, options: Options, advance: Advance, damage: dict[Path, Reject]) -> Iterator[Chunk]:
    source.folder.mkdir(parents=True)
    done, origin = 0, origin_of(source.file, options)
    if source.file.kind == tensor_sets.KIND:
        source.take_tensors(origin)
        advance(source.file.size)
        return
    try:
        for number, (content, position, mapping) in enumerate(_contents(source, origin, options)):
            facts = layout.facts if (layout := source.layout or mapping) else origin.table
            yield Chunk(origin._replace(table=facts), source.folder, number, content, source.layout, mapping)
            advance(position - done)
            done = position
            if source.outcome.given_up:
                break
    except Damaged as error:
        may_be_private = screening.suspect([error.rest or ""])[0]
        damage[source.folder] = Reject(error.line, error.message, None if may_be_private else error.rest)
    advance(source.file.size - done)


def _contents(source: Source, origin: Origin, options: Options) -> Iterator[tuple[Any, int, Layout | None]]:
    """Recognise the file's shape from its start, and cut it into pieces accordingly.

    Each piece comes with the position in the file, and with the mapping of its JSON records.
    """
    table = Table(source.file, options.encoding)
    if options.names_the_kind:
        source.take(found := graph_tables.recognise(table, options))
        source.layout = found.layout
        yield from ((*batch, None) for batch in (_batches(found.layout.rows(table), table) if found.layout else ()))
        return
    start = table.start if source.file.kind == "text" else ""
    if pieces := documents.read(source.file, start, origin, options, source.remarks):
        yield from ((*piece, None) for piece in pieces)
        return
    is_array = bool(re.match(r"\s*(\[[\s\[]*[{\]]|\{[ \t]*\n)", start))
    has_json = is_array or any(re.match(r'\s*\{\s*"', line) for line in start.split("\n")[: tables.HEADER_WITHIN])
    if start.startswith("[" * 1000) and not is_array:
        source.unrecognised = Message((files.TOO_DEEP,))
    elif not is_array and not re.match(r'\s*\{\s*"', start):
        found = recognising.recognise(table, origin, options)
        source.layout = found.layout
        if found.layout or not has_json:
            source.take(found)
    if source.layout:
        yield from ((*batch, None) for batch in _batches(source.layout.rows(table), table))
    elif has_json:
        for content, position, mapped in json_records.read(source.file, is_array, origin, options):
            source.take(mapped)
            if mapped.layout and mapped.layout not in source.mappings:
                source.mappings.append(mapped.layout)
            yield content, position, mapped.layout


def _batches(rows: Iterable[Row], table: Table) -> Iterator[tuple[list[Row], int]]:
    batch, size = [], 0
    try:
        for row in rows:
            batch.append(row)
            if (size := size + 30 + len(row.cells) + sum(map(len, row.cells))) > files.BLOCK:
                yield batch, table.position()
                batch, size = [], 0
    except Damaged:
        yield batch, table.source.size  # the rows before the damage are good
        raise
    yield batch, table.source.size
