"""Cuts Telegram Desktop's result.json into messages, each with its chat.

The file is split at its braces, so it may have any size, and the private parts of a whole account are never parsed.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ingest import files
from ingest.files.input_file import Input
from ingest.parse.chunks import decode
from ingest.readers import private
from ingest.readers.other_platforms import telegram_desktop
from ingest.records import MALFORMED, Damaged

_NO_ZONE = (
    "the times have no zone, and were taken as UTC though they are those of the computer that exported them; "
    "export again with today's Telegram Desktop before comparing them with other files"
)
_OWNER_ONLY = (
    "this is the export of a whole account, in which Telegram keeps only the owner's own messages in public channels "
    "and groups; to get everybody's, export each of those chats on its own"
)
# Desktop writes control characters as \xNN, and version 4.1 left a custom emoji's file name without its quotes.
_NOT_JSON = re.compile(r'\\\\|\\x([0-9A-Fa-f]{2})|("document_id": )([^"\s][^"\n]*?)(?=,?\n)')


def pieces(
    file: Input, is_account: bool, encoding: str | None, remarks: list[str]
) -> Iterator[tuple[list[tuple[int, str]], int]]:
    chat: dict[str, Any] | None = None
    topics: set[Any] = set()  # in a forum, each message "replies" to the notice that began its topic
    if not file.named and file.parts[-1] == "result.json":
        remarks.append("the export's folders of attachments, such as files/ and photos/, are not read")
    if is_account:
        remarks.append(_OWNER_ONLY)
    with files.open_text(file, encoding) as (text, position):
        # A whole account has its chats two objects deeper: {"chats": {"list": [...]}}.
        for parts in _heads_and_messages(files.blocks(text), 4 if is_account else 2):
            records = []
            for line, is_head, written in parts:
                raw = _NOT_JSON.sub(_mended, written) if "\\x" in written or "document_id" in written else written
                if is_head:
                    chat, topics = _chat(raw), set()
                elif chat and chat["type"] not in telegram_desktop.PUBLIC:
                    records.append((line, private.PLACEHOLDER))
                elif chat:
                    in_topic = False
                    try:
                        message = decode(raw)
                        if message.get("action") == "topic_created":
                            topics.add(message["id"])
                        in_topic = message.get("reply_to_message_id") in topics
                        if "date" in message and "date_unixtime" not in message and _NO_ZONE not in remarks:
                            remarks.append(_NO_ZONE)
                    except MALFORMED:
                        if is_account:  # what was cut out may run on into a private chat, so it is not kept
                            yield records, position()
                            raise Damaged(line, "a message is not valid JSON, and the rest was not read") from None
                    known = json.dumps({"telegram_chat": chat, "begins_in_topic": in_topic})
                    records.append((line, f'{known[:-1]}, "message": {raw}}}'))
            yield records, position()


def _mended(found: re.Match[str]) -> str:
    return rf"\u00{found[1]}" if found[1] else found[2] + json.dumps(found[3]) if found[2] else found[0]


def _chat(head: str) -> dict[str, Any] | None:
    """The chat described by the text before its first message. None if that text is not a chat's."""
    if re.search(r'"messages"\s*+:\s*+\[\s*+$', head):
        with suppress(*MALFORMED):
            chat = decode(f"{head}]}}")
            return {key: chat.get(key) for key in ("name", "type", "id")}
    return None


def _heads_and_messages(blocks: Iterator[tuple[int, str]], level: int) -> Iterator[list[tuple[int, bool, str]]]:
    """The objects at a `level`, each with its line. Before the first in each parent comes that parent's head."""
    text, line, position, depth, is_first = "", 1, 0, 0, False
    for _, block in blocks:
        text, start, found = text + block, 0, []
        while brace := files.TO_BRACE.match(text, position):
            position, opens = brace.end(), brace[1] == "{"
            depth += opens
            if depth <= level:
                end = position - opens
                if depth == level and (is_first or not opens):
                    found.append((line, opens, text[start:end]))
                line, start, is_first = line + text.count("\n", start, end), end, opens and depth == level - 1
            depth -= not opens
        text, position = text[start:], position - start
        yield found
        if len(text) > files.MAX_RECORD:
            limit = files.MAX_RECORD // 2**20
            raise Damaged(line, f"a message is over the limit of {limit} MB, and the rest was not read")
    if depth:
        raise Damaged(line, "the export is cut short here")
