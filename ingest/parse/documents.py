"""Files whose records can't be read one by one as they stand. Each kind is cut into JSON records for its reader."""

from collections.abc import Iterable
from typing import Any

from ingest import files
from ingest.files import exports
from ingest.files.inputs import Input
from ingest.options import Options
from ingest.parse import mastodon_replies, telegram_export, x_archive_files
from ingest.readers import pan19
from ingest.records import Origin

Pieces = Iterable[tuple[Any, int]]  # a chunk's content, and how far the file has been read


def read(file: Input, start: str, origin: Origin, options: Options, remarks: list[str]) -> Pieces | None:
    """None if the `start` of its text is that of no such file."""
    if pan19.AUTHOR.match(start) or pan19.TRUTH.match(start):
        return [(pan19.as_records(files.whole(file, options.encoding), origin), file.size)]
    if found := exports.X_START.match(start):
        return x_archive_files.pieces(file, found[1], origin.author, options.encoding, remarks)
    if (is_account := bool(exports.TELEGRAM_ACCOUNT.match(start))) or exports.TELEGRAM_CHAT.match(start):
        return telegram_export.pieces(file, is_account, options.encoding, remarks)
    if mastodon_replies.begins(start):
        return mastodon_replies.pieces(file, options.encoding)
    return None
