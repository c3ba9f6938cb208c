"""Finds the status that each Mastodon reply answers.

A status is known everywhere by its `uri`, but a reply names its target by the number that the server which was asked
gave it. So the statuses of all files that were given together are listed first.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from weakref import WeakKeyDictionary

from ingest import files
from ingest.files.input_file import Batch, Input
from ingest.files.tables import Table
from ingest.parse.chunks import decode, lines_of
from ingest.readers.other_platforms import mastodon
from ingest.readers.posts import Target
from ingest.records import MALFORMED, Damaged

Targets = dict[str, Target | None]  # None where two servers use the same numbers
_listed: WeakKeyDictionary[Batch, Targets] = WeakKeyDictionary()


def begins_with_status(start: str) -> bool:
    if "in_reply_to_account_id" in start:
        with suppress(ValueError, RecursionError):
            first = json.JSONDecoder().raw_decode(start.lstrip("[ \t\n"))[0]
            return isinstance(first, dict) and mastodon.matches(first)
    return False


def pieces(file: Input, encoding: str | None) -> Iterator[tuple[list[tuple[int, str]], int]]:
    if file.batch not in _listed:
        _listed[file.batch] = _targets(file.batch.files or [file], encoding)
    for records, position in _records(file, encoding):
        yield [(line, _with_targets(raw, _listed[file.batch])) for line, raw in records], position


def _records(file: Input, encoding: str | None) -> Iterator[tuple[list[tuple[int, str]], int]]:
    by_line = re.match(r'\s*\{[ \t]*"[^\n]*\}[, \t]*(\n|$)', Table(file, encoding).start)
    with files.open_text(file, encoding) as (text, position):
        if by_line:  # so that a line that is cut short loses only its own record
            yield from ((lines_of(*piece), position()) for piece in files.whole_lines(files.blocks(text)))
        else:
            yield from ((records, position()) for records in files.objects(files.blocks(text)))


def _targets(given: list[Input], encoding: str | None) -> Targets:
    found: Targets = {}
    for file in given:
        with suppress(Damaged):  # which is reported when the file is read
            if file.kind == "text" and begins_with_status(Table(file, encoding).start):
                for raw in (raw for records, _ in _records(file, encoding) for _, raw in records):
                    with suppress(*MALFORMED):
                        for status in mastodon.statuses_in(mastodon.opened(decode(raw))):
                            key, target = f"{status['account']['id']}/{status['id']}", mastodon.as_target(status)
                            if found.setdefault(key, target) != target:
                                found[key] = None
    return found


def _with_targets(raw: str, targets: Targets) -> str:
    has_target = False
    with suppress(*MALFORMED):
        record = mastodon.opened(decode(raw))
        for status in mastodon.statuses_in(record):
            if target := targets.get(f"{status.get('in_reply_to_account_id')}/{status.get('in_reply_to_id')}"):
                status[mastodon.TARGET], has_target = target, True
        if has_target:
            return json.dumps(record, ensure_ascii=False)
    return raw
