"""Cuts out the records of JSON that keeps them under keys, as in `{"posts": [...], "users": [...]}`."""

import re
from collections.abc import Iterator

from ingest import files
from ingest.records import Damaged

_TO_BRACKET = re.compile(r'((?:[^{}\[\]"]++|"(?:[^"\\]++|\\.)*+")*+)([{}\[\]])', re.DOTALL)
_LAST_KEY = re.compile(r'"([^"]{0,200})"\s{0,20}:\s{0,200}$')
MAX_KEYS = 50  # keys that hold records; any further ones are treated as one key


def _with_id(record: str, key: str) -> str:
    """Use a record's key as its id, unless the key is short enough to be a row number. An id of its own wins."""
    return f'{{"id": "{key}",{record[1:]}' if len(key) > 7 and key.isdigit() and record[1:-1].strip() else record


def records(pieces: Iterator[tuple[int, str]]) -> Iterator[tuple[str, list[tuple[int, str]]]]:
    """Batches of the objects that are in arrays or keyed by id. Each has one path of keys, and (line, text) pairs."""
    text, line, position, start, depth = "", 1, 0, 0, 0
    around: list[tuple[str, str]] = []  # the open brackets, each with its key
    paths: set[str] = set()
    path = key = ""
    for _, block in pieces:
        text += block
        found: dict[str, list[tuple[int, str]]] = {}
        while bracket := (files.TO_BRACE if depth else _TO_BRACKET).match(text, position):
            position = bracket.end()
            sign = text[position - 1]
            if depth:
                if not (depth := depth + (1 if sign == "{" else -1)):
                    found.setdefault(path, []).append((line, _with_id(text[start:position], key)))
                    if len(found[path]) >= files.OBJECTS_PER_BATCH:
                        yield path, found.pop(path)
            elif sign in "]}":
                del around[-1:]
            else:
                key = named[1] if (named := _LAST_KEY.search(bracket[1][-450:])) else ""
                if sign == "{" and around and (around[-1][0] == "[" or key.isdigit()):
                    path = ".".join(name for _, name in around if name)
                    path = path if path in paths or len(paths) < MAX_KEYS else "other keys"
                    paths.add(path)
                    line, start, depth = line + text.count("\n", start, position), position - 1, 1
                else:
                    around.append((sign, key))
            if depth + len(around) > files.MAX_DEPTH:
                yield from found.items()
                raise Damaged(line, f"{files.TOO_DEEP}, and the rest was not read")
        yield from found.items()
        kept = start if depth else position
        line += text.count("\n", start, kept)
        text, position, start = text[kept:], position - kept, 0
        files.check_size(len(text), line)
    if depth or around:
        raise Damaged(line, "the JSON is cut short here, or a quote is missing", rest=text if depth else None)
