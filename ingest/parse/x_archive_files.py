"""Cuts a file of an X personal archive into records, and adds the owner and long texts from its other files."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from cypher.errors import Option
from ingest import files
from ingest.fields import values
from ingest.files import exports
from ingest.files.input_file import Input
from ingest.parse.chunks import decode
from ingest.records import MALFORMED, BadRecord, Damaged

Numbered = list[tuple[int, str]]
_PUBLIC = ("accountId", "username", "accountDisplayName", "createdAt")  # and not the email address beside them
_CREATED = re.compile(r'"created_at"\s*:\s*"([^"]{1,40})"')


def pieces(
    file: Input, kind: str | None, author: str | None, encoding: str | None, remarks: list[str]
) -> Iterator[tuple[Numbered, int]]:
    if kind not in exports.X_READ:
        raise Damaged(1, exports.X_ONLY)
    remarks.append(exports.X_ONLY)
    if kind == "account":
        yield [(1, json.dumps({"x_archive": kind, "item": _account(file, encoding)}))], file.size
        return
    accounts = [each for each in file.companions if each.parts[-1] == "account.js"]
    owner = _account(accounts[0], encoding)["accountId"] if accounts else author
    if not owner:
        raise Damaged(
            1, "it does not name its owner; put the archive's account.js beside it, or give ", Option("author")
        )
    is_posts = kind in ("tweets", "tweet")
    notes = _notes([each for each in file.companions if is_posts and each not in accounts], encoding, remarks)
    for items, position in _items(file, encoding):
        yield [(line, _record(kind, owner, raw, notes)) for line, raw in items], position


def _record(kind: str, owner: str, raw: str, notes: dict[int, list[Any]]) -> str:
    known: dict[str, Any] = {"x_archive": kind, "owner": owner}
    if notes and (created := _CREATED.search(raw)):
        with suppress(BadRecord):
            second = _second(created[1])
            known["notes"] = [note for near in (second, second - 1, second + 1) for note in notes.get(near, ())][:100]
    return f'{json.dumps(known)[:-1]}, "item": {raw}}}'


def _items(file: Input, encoding: str | None) -> Iterator[tuple[Numbered, int]]:
    with files.open_text(file, encoding) as (text, position):
        blocks = (
            (line, block.partition("=")[2] if at == 0 else block) for at, (line, block) in enumerate(files.blocks(text))
        )
        yield from ((items, position()) for items in files.objects(blocks))


def _account(file: Input, encoding: str | None) -> dict[str, Any]:
    try:
        item = decode(next(raw for items, _ in _items(file, encoding) for _, raw in items))
        account = {key: item.get("account", item).get(key) for key in _PUBLIC}
        return account | {"accountId": values.identifier(account["accountId"], "accountId")}
    except (*MALFORMED, StopIteration):  # their messages could quote private data
        raise Damaged(
            1, "the archive's account.js is damaged; mend it, or remove it and give ", Option("author")
        ) from None


def _notes(sources: list[Input], encoding: str | None, remarks: list[str]) -> dict[int, list[Any]]:
    """The whole texts of long posts, by the second in which they were written, since they have no post id."""
    found = defaultdict(list)
    for source in sources:
        try:
            for items, _ in _items(source, encoding):
                for _, raw in items:
                    note = decode(raw)["noteTweet"]
                    found[_second(note["createdAt"])].append(note["core"])
        except MALFORMED:
            remarks.append(f"{source.parts[-1]} is damaged, so some long posts are cut short")
    return found


def _second(time: str) -> int:
    return (values.moment(time, "the time") or 0) // 1000
