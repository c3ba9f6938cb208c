"""Opens input files as text, and cuts JSON into its records without parsing it."""

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ingest.files.input_file import Input
from ingest.records import Damaged, reading

BLOCK = 4 * 2**20  # characters read, and handed to a worker, at a time
MAX_RECORD = 16 * 2**20
MAX_BLANK = 2_000_000  # consecutive characters or rows; Excel may save a million empty rows
MAX_DEPTH = 1024  # which is also orjson's
TOO_DEEP = f"a record is nested deeper than the limit of {MAX_DEPTH:,} levels"
OBJECTS_PER_BATCH = 150_000  # far more than a block holds of real records; of `{}` it holds two million

# Everything up to the next brace that is outside a string.
TO_BRACE = re.compile(r'(?:[^{}"]++|"(?:[^"\\]++|\\.)*+")*+([{}])', re.DOTALL)
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")


@contextmanager
def open_text(file: Input, encoding: str | None = None) -> Iterator[tuple[io.TextIOWrapper, Callable[[], int]]]:
    """The file's text, compressed or not, and a function that tells how many bytes of the file have been read.

    Bytes that don't decode become lone surrogates, so that only their own record is rejected.
    """
    with file.unpacked() as (stream, position):
        with reading(1):
            encoding = encoding or json.detect_encoding(stream.peek(4)[:4])
        # In UTF-16, what does not decode is half an emoji.
        yield io.TextIOWrapper(stream, encoding, "replace" if "16" in encoding else "surrogateescape"), position


def whole(file: Input, encoding: str | None = None) -> str:
    """The text of a file that is one record."""
    with open_text(file, encoding) as (text, _), reading(1):
        check_size(len(content := text.read(MAX_RECORD + 1)), 1)
    return content


def blocks(text: io.TextIOWrapper, min_size: int = BLOCK) -> Iterator[tuple[int, str]]:
    """The text in large pieces, each with the number of its first line."""
    line, blank = 1, 0
    while True:
        pieces, size = [], 0
        try:
            # In small steps, since a read that meets a damaged archive returns nothing.
            with reading(line):
                while size < min_size and (piece := text.read(8192)):
                    if (blank := blank + len(piece) if piece.isspace() else 0) > MAX_BLANK:
                        reason = f"blank space is over the limit of {MAX_BLANK:,} characters, and the rest was not read"
                        raise Damaged(line, reason)
                    pieces.append(piece)
                    size += len(piece)
        except Damaged as damage:
            if pieces:
                yield line, (block := "".join(pieces))
            damage.line = line + (block.count("\n") if pieces else 0)
            raise
        if not pieces:
            return
        yield line, (block := "".join(pieces))
        line += block.count("\n")


def whole_lines(pieces: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """`pieces`, cut again so that each ends with a whole line."""
    rest, line, block = "", 1, ""
    for line, block in pieces:
        check_size(len(rest) + (block.find("\n") + 1 or len(block)), line)
        whole, newline, tail = block.rpartition("\n")
        if newline:
            yield line, f"{rest}{whole}\n"
            rest = ""
        rest += tail
    if rest:
        yield line + block.count("\n"), rest


def lines(pieces: Iterator[tuple[int, str]]) -> Iterator[str]:
    """The lines of `pieces`, each with its newline if it has one."""
    return (line for _, text in whole_lines(pieces) for line in io.StringIO(text, newline="\n"))


def objects(pieces: Iterator[tuple[int, str]]) -> Iterator[list[tuple[int, str]]]:
    """The outermost `{...}` of a JSON array or of indented JSON, with their lines. Stray text is passed on as it is."""
    rest, line, position, depth = "", 1, 0, 0
    for _, block in pieces:
        text, found = rest + block, []
        start = 0
        while brace := TO_BRACE.match(text, position):
            position = brace.end()
            if brace[1] == "{" and depth == 0:
                gap = text[start : position - 1]
                if not _BETWEEN_RECORDS.fullmatch(gap):
                    found.append((line, gap))
                line, start = line + gap.count("\n"), position - 1
            if brace[1] == "{":
                if (depth := depth + 1) > MAX_DEPTH:
                    yield found
                    raise Damaged(line, f"{TOO_DEEP}, and the rest was not read")
            elif depth == 1:
                if position - start > MAX_RECORD:
                    break
                found.append((line, text[start:position]))
                line, start, depth = line + text.count("\n", start, position), position, 0
                if len(found) >= OBJECTS_PER_BATCH:
                    yield found
                    found = []
            elif depth:
                depth -= 1
        rest, position = text[start:], position - start
        yield found
        check_size(len(rest), line)
    if not _BETWEEN_RECORDS.fullmatch(rest):
        line += rest[: len(rest) - len(rest.lstrip(", \t\n["))].count("\n")
        reason = f"the last {len(rest):,} characters are no complete record: cut short, or a quote is missing"
        raise Damaged(line, reason, rest=rest.lstrip(", \t\n["))


def check_size(size: int, line: int) -> None:
    if size > MAX_RECORD:
        raise Damaged(line, f"a record is over the limit of {MAX_RECORD // 2**20} MB, and the rest was not read")
