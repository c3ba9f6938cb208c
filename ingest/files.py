"""Opens input files as text, and cuts JSON into its records without parsing it."""

import codecs
import io
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from xopen import xopen

from cypher.errors import FlocklensError
from ingest.records import BadRecord

BLOCK = 4 * 2**20  # characters read, and handed to a worker, at a time
MAX_RECORD = 64 * 2**20

# Everything up to the next brace that is outside a string.
_TO_BRACE = re.compile(r'(?:[^{}"]++|"(?:[^"\\]++|\\.)*+")*+([{}])', re.DOTALL)
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")


class Damaged(BadRecord):
    """The file can't be read past some line."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line


@contextmanager
def _reading(line: int) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each decompressor has errors of its own
        raise Damaged(line, f"the file is cut short or damaged here ({error})") from error


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[tuple[io.TextIOWrapper, Callable[[], int]]]:
    """The file's text, compressed or not, and a function that tells how many bytes of the file have been read.

    Bytes that don't decode become lone surrogates, so that they cost their own record and no other.
    """
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise FlocklensError(f"{encoding!r} is no encoding. Try --encoding cp1252, latin-1 or utf-16.") from None
    # By descriptor, so that xopen goes by the content and not by a name that a browser may have left on it.
    with os.fdopen(os.open(path, os.O_RDONLY), "rb") as raw, xopen(raw, "rb", threads=0) as unpacked:
        stream = raw if unpacked is raw else io.BufferedReader(cast(io.RawIOBase, unpacked))
        with _reading(1):
            encoding = encoding or json.detect_encoding(stream.peek(4)[:4])
        yield io.TextIOWrapper(stream, encoding, errors="surrogateescape"), raw.tell


def blocks(text: io.TextIOWrapper) -> Iterator[tuple[int, str]]:
    """The text in large pieces, each with the number of its first line."""
    line = 1
    while True:
        pieces, size = [], 0
        try:
            # In small steps, since a read that meets a damaged archive returns nothing.
            with _reading(line):
                while size < BLOCK and (piece := text.read(8192)):
                    pieces.append(piece)
                    size += len(piece)
        except Damaged as damage:
            yield line, (block := "".join(pieces))
            damage.line += block.count("\n")
            raise
        if not pieces:
            return
        yield line, (block := "".join(pieces))
        line += block.count("\n")


def whole_lines(pieces: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """`pieces` cut again, at the ends of lines."""
    rest, line, block = "", 1, ""
    for line, block in pieces:
        whole, newline, tail = block.rpartition("\n")
        if newline:
            yield line, rest + whole
            rest = ""
        rest += tail
        _check_size(rest, line)
    if rest:
        yield line + block.count("\n"), rest


def lines(pieces: Iterator[tuple[int, str]]) -> Iterator[str]:
    return (f"{line}\n" for _, text in whole_lines(pieces) for line in text.split("\n"))


def objects(pieces: Iterator[tuple[int, str]]) -> Iterator[list[tuple[int, str]]]:
    """The outermost `{...}` of a JSON array or of indented JSON, with their lines. Stray text is passed on as it is."""
    rest, line = "", 1
    for _, block in pieces:
        text, found = rest + block, []
        start = position = depth = 0
        while brace := _TO_BRACE.match(text, position):
            position = brace.end()
            if brace[1] == "{" and depth == 0:
                gap = text[start : position - 1]
                if not _BETWEEN_RECORDS.fullmatch(gap):
                    found.append((line, gap))
                line, start = line + gap.count("\n"), position - 1
            if brace[1] == "{":
                depth += 1
            elif depth == 1:
                found.append((line, text[start:position]))
                line, start, depth = line + text.count("\n", start, position), position, 0
            elif depth:
                depth -= 1
        rest = text[start:]
        yield found
        _check_size(rest, line)
    if not _BETWEEN_RECORDS.fullmatch(rest):
        line += rest[: len(rest) - len(rest.lstrip(", \t\n["))].count("\n")
        raise Damaged(
            line, f"the last {len(rest):,} characters are no complete record: cut short, or a quote is missing"
        )


def _check_size(unfinished: str, line: int) -> None:
    if len(unfinished) > MAX_RECORD:
        raise Damaged(line, f"a record is over the limit of {MAX_RECORD // 2**20} MB, and the rest was not read")
