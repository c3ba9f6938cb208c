"""Reads what is to be forgotten: ids, handles and links, files of those, and Twitter's compliance and stream events."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from cypher.errors import FlocklensError
from cypher.project import Project
from ingest import files, uploads
from ingest.fields import values
from ingest.files import inputs
from ingest.parse import chunks
from ingest.records import MALFORMED, BadRecord

Request = tuple[str, str, str]  # account or post, how it was named, and the event that asks for it

# The events of the streams, each with what it is of. One such as `user_undelete` takes back an earlier one.
_EVENTS = {"delete": "post", "drop": "post"} | dict.fromkeys(("user_delete", "user_suspend", "user_protect"), "account")
_TAKEN_BACK = {event.replace("user_", "user_un") if "_" in event else f"un{event}": event for event in _EVENTS}


def read(project: Project, given: Iterable[str]) -> tuple[list[str], list[str]]:
    """Accounts as they were written, and posts' ids. Each of `given` is an id, a handle, a profile link or a file."""
    asked: dict[Request, None] = {}
    for name in given:
        is_file = len(name.encode(errors="replace")) < 250 and Path(name).is_file()
        try:
            for kind, id, event in _in_file(name) if is_file else _in_lines([name]):
                if event in _TAKEN_BACK:
                    asked.pop((kind, id, _TAKEN_BACK[event]), None)
                else:
                    asked[kind, id, event] = None
        except MALFORMED as error:
            why = error.message.cause if isinstance(error, BadRecord) else ("it is no compliance file",)
            raise FlocklensError(f"Nothing was erased. In {uploads.shown(project, name)}: ", *why, ".") from error
    if not asked:
        raise FlocklensError("No account or post to erase is named.")
    accounts, posts = ([id for kind, id, _ in asked if kind == wanted] for wanted in ("account", "post"))
    return accounts, posts


def split(typed: str) -> list[str]:
    """The accounts in a text box. A display name is not split at spaces, or its words would pass for handles."""
    found = []
    for line in map(str.strip, typed.splitlines()):
        for part in [line] if line.startswith("name:") else line.split(","):
            words = part.split()
            is_list = all(re.search(r"^\d+$|[@:/]", word) for word in words) and not line.startswith("name:")
            found += words if is_list else [part.strip()]
    return found


def _in_file(path: str) -> Iterator[Request]:
    with files.open_text(inputs.expand([path])[0]) as (text, _):
        blocks = files.blocks(text)
        first = next(blocks, (1, ""))
        if not first[1].lstrip("\ufeff \t\r\n").startswith(("{", "[")):
            yield from _in_lines(files.lines(chain([first], blocks)))
            return
        for _, raw in chain.from_iterable(files.objects(chain([first], blocks))):
            yield from _in_event(chunks.decode(raw))


def _in_lines(lines: Iterable[str]) -> Iterator[Request]:
    for line in (line.strip().lstrip("\ufeff") for line in lines):
        if line not in ("", "id", "user_id"):
            yield "account", values.decoded(line), ""


def _in_event(record: dict[str, Any]) -> Iterator[Request]:
    """A saved stream also holds posts and other notices, which ask for nothing."""
    if record.get("action") == "delete" and record.get("reason") != "scrub_geo":
        # A batch's events look the same for accounts and posts.
        yield from ((kind, values.identifier(record["id"], "id"), "") for kind in ("account", "post"))
    notice = record["data"] if isinstance(record.get("data"), dict) else record  # v2 wraps it
    for event in notice.keys() & {*_EVENTS, *_TAKEN_BACK}:
        if "favorite" not in (body := notice[event]):  # a like that was taken back
            subject = body.get("status") or body.get("tweet") or body.get("user") or body
            id = values.identifier(subject.get("id_str") or subject["id"], "id")
            yield _EVENTS[_TAKEN_BACK.get(event, event)], id, event
