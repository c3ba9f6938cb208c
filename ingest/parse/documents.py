"""Cuts whole-document formats, such as archives, into JSON records that their readers take one at a time."""

import re
from collections.abc import Iterable
from typing import Any

from ingest import files
from ingest.files import exports, wrapped
from ingest.files.input_file import Input
from ingest.options import Options
from ingest.parse import mastodon_replies, telegram_export, x_archive_files
from ingest.readers import pan19
from ingest.readers.other_platforms import mastodon_archive
from ingest.records import Origin

Pieces = Iterable[tuple[Any, int]]  # a chunk's content, and how far the file has been read
# A collection, and not a post that has one for its replies.
_OUTBOX = re.compile(r'\s*\{(?:(?!"(?:actor|attributedTo)").){0,10000}?"orderedItems"\s*:\s*\[\s*\{', re.DOTALL)


def read(file: Input, start: str, origin: Origin, options: Options, remarks: list[str]) -> Pieces | None:
    """The file's chunks, or None if the `start` of its text shows that it is not such a document."""
    if pan19.AUTHOR.match(start) or pan19.TRUTH.match(start):
        return [(pan19.as_records(files.whole(file, options.encoding), origin), file.size)]
    if found := exports.X_START.match(start):
        return x_archive_files.pieces(file, found[1], origin.author, options.encoding, remarks)
    if (is_account := bool(exports.TELEGRAM_ACCOUNT.match(start))) or exports.TELEGRAM_CHAT.match(start):
        return telegram_export.pieces(file, is_account, options.encoding, remarks)
    if _OUTBOX.match(start):
        return _activities(file, options.encoding)
    if mastodon_replies.begins_with_status(start):
        return mastodon_replies.pieces(file, options.encoding)
    return None


def _activities(file: Input, encoding: str | None) -> Pieces:
    """The items of an ActivityPub collection, such as the outbox of Mastodon's archive, without its `@context`."""
    names: dict[str, str] = {}
    with files.open_text(file, encoding) as (text, position):
        for path, batch in wrapped.records(files.blocks(text)):
            if path.endswith("orderedItems"):
                yield mastodon_archive.with_names(batch, names), position()
