"""Stores a file's rejected records with their reasons, so that the user can mend them and load them again."""

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, TypedDict

from cypher.errors import Message
from cypher.output.spreadsheet import kept_whole, write_csv
from ingest.readers.layouts import REASON

REASONS = "rejects.jsonl"


class RejectedLine(TypedDict):
    file: str
    line: int
    reason: Message


class Reject(NamedTuple):
    line: int
    reason: Message
    raw: str | list[str] | None  # JSON text or a row's cells; None where the file can't be read


def as_json(rejects: list[RejectedLine]) -> list[dict[str, object]]:
    """With each reason in words."""
    return [{**each, "reason": str(each["reason"])} for each in rejects]


def write_part(folder: Path, number: int, rejects: list[Reject]) -> None:
    if rejects:
        # A page with many bad items is kept once.
        rows = [
            (each.line, str(each.reason), None if at and each.raw is rejects[at - 1].raw else each.raw)
            for at, each in enumerate(rejects)
        ]
        (folder / f"rejected-{number:06}.part").write_text(json.dumps(rows))


def _parts(folder: Path) -> Iterator[Reject]:
    for part in sorted(folder.glob("rejected-*.part")):
        yield from (Reject(line, Message((why,)), raw) for line, why, raw in json.loads(part.read_text()))


def gather(folder: Path, file: str, stem: str, header: list[str] | None) -> str:
    """Join the parts, and return the name of the file of rejected records.

    That name keeps the file's `stem`, from which some formats take a split or a label.
    """
    with (folder / REASONS).open("w") as out:
        out.writelines(
            json.dumps({"file": file, "line": each.line, "reason": str(each.reason)}) + "\n" for each in _parts(folder)
        )
    name = f"{stem[:100]}.rejected.{'csv' if header else 'jsonl'}"  # Windows allows a path 260 characters
    kept = (
        next(same)
        for _, same in groupby((each for each in _parts(folder) if each.raw), lambda each: (each.line, each.raw))
    )
    # Bytes that did not decode are written as they came.
    with (folder / name).open(
        "w", encoding="utf-8-sig" if header else "utf-8", errors="surrogateescape", newline=""
    ) as out:
        if header:
            own = header[1:] if header[0] == REASON else header
            rows = (
                [f"line {each.line}: {each.reason}", *map(kept_whole, (each.raw or "")[len(header) - len(own) :])]
                for each in kept
            )
            write_csv(out, [REASON, *own], rows)
        else:
            out.writelines(str(each.raw).replace("\n", " ").strip() + "\n" for each in kept)
    for part in folder.glob("rejected-*.part"):
        part.unlink()
    return name
