"""How each platform marks a record as private. `parse/screening.py` takes such records out before any reader runs.

As a reader, this module counts the placeholders that are left in their place.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ingest.records import BadRecord, Origin, PassedOver, Post, Profile, Record

NAME = "private messages"
PLACEHOLDER = '{"flocklens_private": "whole"}'
DAMAGED_PLACEHOLDER = '{"flocklens_private": "damaged"}'
DAMAGED = "the record is damaged and may be private, so its text was not kept"

TEXT = r"(full_?)?text|content|body|message|caption"
VISIBILITY = r"visibility|privacy_?status"
_ANY, _TRUE = "", r"(true|yes|1)\b"
_PRIVATE_CHATS = r"((personal|bot)_chat|saved_messages|private_(channel|(super)?group)|verification_codes|replies)\b"

# Each mark is a set of fields, with the start of each field's value. A record is private if it has all fields of one
# mark. The first field is the most distinctive one, and must be a pattern that RE2 can run as well.
MARKS: tuple[dict[str, str], ...] = (
    # Mastodon and the servers that share its API, Misskey, and any table. `private` means followers only.
    {VISIBILITY: r"(direct|private|limited|specified|followers|mutuals?|friends)(\b|_?only)"},
    {r"(is_?)?(private|dm|direct_?message)": _TRUE, TEXT: _ANY},
    # X: API v2, API v1.1, the archive, the web client, older APIs, and posts to a Circle.
    {r"dm_?conversation(_?id)?|message_?create|trusted_friends_info_result": _ANY},
    {r"event_?type": r"MessageCreate\b"},
    {r"message_data": _ANY, r"conversation_id": _ANY},
    {r"recipient(_?id|_?screen_?name)?": _ANY, r"sender(_?id|_?screen_?name)?": _ANY, TEXT: _ANY},
    # Telegram: Telethon, Desktop, and the Bot API with its libraries.
    {r"(peer|to)_id(\._)?": r".{0,20}Peer(User|Chat)\b", r"message": _ANY},
    {r"(peer|to)_id\.(user|chat)_id": _ANY, r"message": _ANY},
    {r"type": _PRIVATE_CHATS, r"messages": _ANY},
    {r"chat[._]?type": rf"(ChatType\.)?(private|group|bot)\b|{_PRIVATE_CHATS}"},
    {r"chat": r"[^}]*\Wtype\W{1,9}(ChatType\.)?(private|group|bot)\b"},
    # Reddit: the API's messages, the data export's messages and chats, and closed subreddits.
    {r"kind|name|fullname|id": r"t4(_[a-z0-9]+)?\b", rf"{TEXT}|data": _ANY},
    {r"permalink": r"(https?:\W+[\w.]*reddit\.com)?\W*message\W+messages\b"},
    {r"dest": _ANY, r"subject": _ANY, r"body": _ANY},
    {r"conversation_type": _ANY, r"channel_url": _ANY},
    {r"subreddit_type": r"private\b"},
    # Bluesky's chat.
    {r"\$?type|py_type": r"chat\.bsky\."},
    {r"convo_?id": _ANY},
    {r"sent_?at": _ANY, r"rev": _ANY, r"sender(\.did)?": _ANY},
)
# ActivityPub marks the public records instead: one of their addressees is everybody.
_ACTIVITY = {
    r"actor|attributedTo": "http",
    r"type": r"(Create|Update|Announce|Note|Question|Article|Page|ChatMessage)\b",
}
_EVERYBODY = re.compile(r"(activitystreams#|\bas:|['\"]|^)Public\b")


def _prefilter(mark: dict[str, str]) -> str:
    field, value = next(iter(mark.items()))
    return rf"""["'.]({field})\\*["']\s*:""" + (rf"""[\s\\"']*({value})""" if value else "")


# Text in which this is not found holds no private object, in JSON, in a JSON string or as Python prints it.
SIGN = "(?i)" + "|".join(map(_prefilter, (*MARKS, _ACTIVITY)))
_Tests = list[list[tuple[list[str], re.Pattern[str]]]]


def matches(record: dict[str, Any]) -> bool:
    return "flocklens_private" in record


def read(record: dict[str, Any], origin: Origin) -> list[Record]:
    return [BadRecord(DAMAGED) if record["flocklens_private"] == "damaged" else PassedOver(NAME)]


def without_protected(records: list[Record]) -> list[Record]:
    """Only its followers may read a protected X account. Its profile is public, and so is a locked Mastodon account."""
    flagged = [each.id for each in records if type(each) is Profile and each.protected]
    if not (accounts := flagged and {id for id in flagged if ":" not in id.removeprefix("name:")}):
        return records
    hidden = [each for each in records if type(each) is Post and each.author in accounts and each.text is not None]
    kept = [each for each in records if each not in hidden]
    count = sum(each.collected for each in hidden)
    if count and not any(type(each) is Post and each.collected for each in kept):  # nor whom it answered or mentioned
        kept = [each for each in kept if type(each) is Profile and each.id in accounts]
    return kept + [PassedOver("posts of protected accounts")] * count


def named(keys: tuple[str, ...], field: str) -> list[str]:
    """The keys that hold a field. In a flattened record, the key's path comes before it."""
    pattern = re.compile(rf"(.*\.)?({field})", re.IGNORECASE)
    return [key for key in keys if pattern.fullmatch(key.strip().replace(" ", "_")) and "birthdate" not in key]


@lru_cache(maxsize=1024)
def _tests(keys: tuple[str, ...], of_activities: bool = False) -> _Tests:
    """The marks that a record with these keys can have."""
    found = (
        [(named(keys, field), re.compile(value, re.IGNORECASE)) for field, value in mark.items()]
        for mark in ([_ACTIVITY] if of_activities else MARKS)
    )
    return [mark for mark in found if all(names for names, _ in mark)]


def can_be_marked(keys: tuple[str, ...]) -> bool:
    return bool(_tests(keys) or _tests(keys, True))


def is_marked(record: Mapping[str, Any]) -> bool:
    """Whether the record's own fields say that it is private. Objects inside it are not looked at."""

    def has(key: str, value: re.Pattern[str]) -> bool:
        if not value.pattern:  # a message without words is still one
            return record[key] not in (None, "", "NA", "nan") or bool(named((key,), TEXT))
        return bool(value.match(str(record[key]).strip()))

    def passes(tests: _Tests) -> bool:
        return any(all(any(has(key, value) for key in keys) for keys, value in mark) for mark in tests)

    keys = tuple(record)
    if passes(_tests(keys)):
        return True
    addressees = [str(record[key]) for key in named(keys, "to|cc")] if passes(_tests(keys, True)) else []
    return bool(addressees) and not any(map(_EVERYBODY.search, addressees))
