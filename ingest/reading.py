"""Reads files into folders of Parquet records, on all cores."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed

from cypher.progress import step
from ingest import files, tables
from ingest.files import Damaged
from ingest.parsing import Chunk, Outcome, parse
from ingest.readers import follows

ROWS_A_CHUNK = 100_000
WORTH_WORKERS = 3 * 2**20  # bytes; below this, starting the processes takes longer than the work


@dataclass
class Source:
    """A file, the folder that its records go to, and what it held."""

    path: Path
    folder: Path
    outcome: Outcome = field(default_factory=Outcome)
    unrecognised: str | None = None  # what to tell the user of a file that is neither JSON nor a follow list


def read_files(sources: list[Source], encoding: str | None = None) -> None:
    size = sum(source.path.stat().st_size for source in sources)
    outcomes = {source.folder: source.outcome for source in sources}
    with step("Reading", size) as advance:
        chunks = (chunk for source in sources for chunk in _chunks(source, encoding, advance))
        workers = Parallel(-1 if size > WORTH_WORKERS else 1, return_as="generator_unordered", batch_size=1)
        for folder, outcome in workers(delayed(parse)(chunk) for chunk in chunks):
            outcomes[folder].formats += outcome.formats
            outcomes[folder].passed_over += outcome.passed_over
            outcomes[folder].rejects += outcome.rejects
    for outcome in outcomes.values():
        outcome.rejects.sort()


def _chunks(source: Source, encoding: str | None, advance: Callable[[float], None]) -> Iterator[Chunk]:
    source.folder.mkdir(parents=True)
    done = 0
    try:
        with files.open_text(source.path, encoding) as (text, position):
            for number, (content, layout) in enumerate(_contents(source, files.blocks(text))):
                yield Chunk(source.path.name, source.folder, number, content, layout)
                advance(position() - done)
                done = position()
    except Damaged as damage:
        source.outcome.rejects.append((damage.line, str(damage)))


def _contents(source: Source, blocks: Iterator[tuple[int, str]]) -> Iterator[tuple[Any, tables.Layout | None]]:
    """Tell the file's shape from its first block, and cut it accordingly."""
    first = next(blocks, (1, ""))
    head = first[1].split("\n", tables.HEADER_WITHIN)[: tables.HEADER_WITHIN]
    blocks = chain([first], blocks)
    if re.match(r"\s*(\[\s*[{\]]|\{[ \t]*\n)", first[1]):
        yield from ((found, None) for found in files.objects(blocks))
    elif any(re.match(r'\s*\{\s*"', line) for line in head):
        yield from ((lines, None) for lines in files.whole_lines(blocks))
    elif (layout := tables.find_layout(head, follows.COLUMNS, follows.REQUIRED)) and "relation" not in layout.positions:
        yield from ((batch, layout) for batch in _batches(tables.rows(files.lines(blocks), layout)))
    else:
        source.unrecognised = _describe(head)


def _batches(rows: Iterator[tuple[int, list[str]]]) -> Iterator[list[tuple[int, list[str]]]]:
    batch = []
    try:
        for row in rows:
            batch.append(row)
            if len(batch) == ROWS_A_CHUNK:
                yield batch
                batch = []
    except Damaged:
        yield batch  # the rows before the damage are good
        raise
    yield batch


def _describe(head: list[str]) -> str:
    if not "".join(head).strip():
        return "it is empty"
    cells = tables.widest(head)[1]
    if len(cells) < 2 or not "".join(cells).isprintable():
        return "it is neither JSON nor a table"
    found = f"its columns are {', '.join(cells)[:200]}"
    if "label" in map(str.lower, cells):
        return f"{found}. Labels are loaded by `ingest labels FILE --task NAME`"
    return f"{found}, and a follow list needs a header with follower and followee"
