"""Telegram Desktop's export. `parse/telegram_export.py` gives each message its chat.

Ids are as Desktop writes them, and Telethon's are made the same: `user1`, `channel2`, and `channel2/3` for a message.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from ingest.fields import values
from ingest.fields.entities import Entities
from ingest.readers import platforms, posts
from ingest.readers.json_fields import Fields, Json, each
from ingest.readers.posts import NOTHING, Target
from ingest.records import Dropped, Origin, PassedOver, Profile, Record

NAME = "Telegram Desktop"
PUBLIC = ("public_channel", "public_supergroup")
_OWN_KEYS = frozenset(("date_unixtime", "text_entities"))
_IN_ALBUMS = (None, "video_file", "audio_file")  # types of media; a plain file has none


def matches(record: Json) -> bool:
    if "messages" in record:  # a whole chat that another program has saved again, with its keys in another order
        return record.get("type") in PUBLIC
    return "telegram_chat" in record or ("type" in record and not _OWN_KEYS.isdisjoint(record))


def read(record: Json, origin: Origin) -> Iterable[Record]:
    if "messages" in record:
        messages = ({"telegram_chat": record, "message": message} for message in record["messages"])
        return each(lambda message: read(message, origin), messages, "messages")
    if "telegram_chat" not in record:  # a message that was taken out of its chat
        if not (sender := str(record.get("from_id"))).startswith("channel"):
            return [PassedOver("Telegram messages that may be private, since the file does not name their chat")]
        record = {"telegram_chat": {"id": sender.removeprefix("channel"), "type": "channel"}, "message": record}
    if record["message"].get("type") != "message":
        return [PassedOver("service messages")]
    return platforms.on_platform("telegram", _message(record["message"], record))


def named(name: Any, field: str) -> Profile | None:
    """The source of a forward, where only its display name is given."""
    name = (values.text(name, field) or "").strip()[: values.MAX_KEY]
    return Profile(platforms.by_name(name), False, name=name) if name else None


def _message(message: Json, record: Json) -> Iterator[Record]:
    get, chat, fields = message.get, record["telegram_chat"], Fields(message)
    is_old = type(get("from_id")) is int  # until 2021, an id was a number with its kind in the upper half
    place = "channel" + values.identifier(chat["id"] % 2**32 if is_old else chat["id"], "the chat's id")
    time = fields.time(get("date_unixtime") or get("date"), "date")

    def account(field: str) -> Profile | None:
        if not (given := get(f"{field}_id")):
            return named(get(field), field)
        if type(given) is int:
            given = place if given == chat["id"] else f"{'channel' if given >> 32 == 2 else 'user'}{given % 2**32}"
        return Profile(values.identifier(given, f"{field}_id"), False, time, name=values.text(get(field), field))

    # Telegram copies each post of a channel into its group for comments. That copy is no act of the channel's.
    is_copy = "saved_from" in message and get("saved_from") == get("forwarded_from") == get("from")
    author, source = account("from"), None if is_copy else account("forwarded_from")
    yield from filter(None, (author, source))
    reply = NOTHING
    replied = None if record.get("begins_in_topic") else get("reply_to_message_id")
    if replied and (number := fields(_number, replied, "reply_to_message_id")):
        reply = Target(f"{values.identifier(get('reply_to_peer_id') or place, 'reply_to_peer_id')}/{number}")
    if "rich_message" in message:
        yield Dropped("the text was a rich message")
    given = get("text") or (get("poll") or {}).get("question") or ""
    parts = [{"text": part} if isinstance(part, str) else part for part in ([given] if type(given) is str else given)]

    # Desktop does not mark albums, so parse/albums.py finds them among these.
    can_be_in_album = "photo" in message or ("file" in message and get("media_type") in _IN_ALBUMS)

    def of_type(kind: str, key: str = "text") -> list[Any]:
        return [part[key] for part in parts if part.get("type") == kind]

    yield from posts.post(
        f"{place}/{_number(get('id'), 'id')}",
        author.id if author else place if str(chat["type"]).endswith("channel") else None,
        "".join(part["text"] for part in parts),
        collected=True,
        listed=entities(
            of_type("mention"),
            of_type("mention_name", "user_id"),
            of_type("hashtag"),
            of_type("link") + of_type("text_link", "href"),
        ),
        observed_at=time,
        created_at=time,
        reply=reply,
        retweet=Target(None, source and source.id),
        is_retweet="forwarded_from" in message and not is_copy,
        items=[f"maybe-album:{author and author.id}/{source and source.id}"] if can_be_in_album else None,
        version=fields.time(get("edited_unixtime"), "edited_unixtime"),
    )
    yield from fields.dropped


def _number(value: Any, field: str) -> str:
    """A message's number, which is negative if it dates from before the group became a supergroup."""
    return str(value) if type(value) is int else values.identifier(value, field)


def entities(handles: list[str], users: list[Any], hashtags: list[str], links: list[str]) -> Entities:
    """Entities from the marked parts of a text. A hashtag may end in a chat's name, as in `#news@channel`."""
    return Entities(
        [
            *((None, values.handle(handle, "a mention")) for handle in handles),
            *((f"user{values.identifier(user, 'a mention')}", None) for user in users),
        ],
        [tag.removeprefix("#").partition("@")[0] for tag in hashtags],
        links,
    )
