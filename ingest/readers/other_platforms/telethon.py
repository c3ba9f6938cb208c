"""Telegram's messages, channels and users, as Telethon's `to_dict` and `to_json` give them."""

from collections.abc import Iterator
from typing import Any

from ingest.fields import values
from ingest.fields.entities import Entities
from ingest.readers import platforms, posts
from ingest.readers.other_platforms import telegram_desktop
from ingest.readers.other_platforms.times import moment
from ingest.readers.posts import NOTHING, Target
from ingest.records import MALFORMED, BadRecord, Lenient, Listed, Origin, PassedOver, Profile, Record, rejection

NAME = "Telethon"
_PAGES = ("ChannelMessages", "MessagesSlice", "Messages")


def matches(record: dict[str, Any]) -> bool:
    if "_" not in record:
        return False
    if record["_"] in ("Message", "MessageService", "MessageEmpty"):
        return "peer_id" in record or "to_id" in record
    return "access_hash" in record if record["_"] in ("User", "Channel") else record["_"] in _PAGES


def read(record: dict[str, Any], origin: Origin) -> Iterator[Record]:
    optional, found = Lenient(), list[Record]()
    is_page = record["_"] in _PAGES
    for item in [each for key in ("messages", "chats", "users") for each in record[key]] if is_page else [record]:
        try:
            if item["_"] == "Message":
                found += list(_message(item, optional))
            elif item["_"] in ("User", "Channel"):
                account = _profile(item)
                found += [account] if is_page else [account, Listed(account.id)]
            elif item["_"].startswith("Message"):
                found.append(PassedOver("service messages"))
        except MALFORMED as error:
            found.append(rejection(error))
    return platforms.on_platform("telegram", [*found, *optional.dropped])


def _profile(peer: dict[str, Any]) -> Profile:
    return Profile(
        peer["_"].lower() + values.identifier(peer.get("id"), "id"),
        True,
        screen_name=values.handle(peer.get("username"), "username"),
        name=" ".join(filter(None, map(peer.get, ("title", "first_name", "last_name")))) or None,
        followers_count=values.count(peer.get("participants_count"), "participants_count"),
        automated=values.flag(peer.get("bot"), "bot"),
    )


def _peer(peer: Any) -> str | None:
    """Before Telethon 1.17, a sender was a bare number."""
    given = peer if isinstance(peer, dict) else {"user_id": peer}
    kind = next((kind for kind in ("channel", "chat", "user") if given.get(f"{kind}_id")), None)
    return kind and kind + values.identifier(given[f"{kind}_id"], f"{kind}_id")


def _message(message: dict[str, Any], optional: Lenient) -> Iterator[Record]:
    get = message.get
    if not (place := _peer(get("peer_id") or get("to_id"))):
        raise BadRecord("peer_id is missing")

    def in_chat(chat: str | None, number: Any, field: str) -> str | None:
        number = optional(values.optional_identifier, number, field)
        return f"{chat}/{number}" if chat and number else None

    original = NOTHING
    if forward := get("fwd_from"):
        source = _peer(forward if forward.get("channel_id") else forward.get("from_id"))
        if not source and (named := telegram_desktop.named(forward.get("from_name"), "from_name")):
            source = named.id
            yield named
        original = Target(in_chat(source, forward.get("channel_post"), "channel_post"), source)
    header, reply = get("reply_to") or message, NOTHING
    # In a forum, a message that answers nobody "replies" to the notice that began its topic.
    if not header.get("forum_topic") or header.get("reply_to_top_id"):
        chat = _peer(header.get("reply_to_peer_id")) or place
        reply = Target(in_chat(chat, header.get("reply_to_msg_id"), "reply_to_msg_id"))
    text = values.text(get("message"), "message") or ""
    time = optional(moment, get("date"), "date")
    replies = optional(values.count, (get("replies") or {}).get("replies"), "replies")
    yield from posts.post(
        f"{place}/{values.identifier(get('id'), 'id')}",
        _peer(get("from_id")) or place,
        text,
        collected=True,
        listed=_entities(text, message),
        observed_at=time,
        created_at=time,
        counts=(optional(values.count, get("forwards"), "forwards"), None, replies, None),
        reply=reply,
        retweet=original,
        is_retweet=bool(forward),
        items=[f"album:{place}/{get('grouped_id')}"] if get("grouped_id") else None,  # see parse/albums.py
        version=optional(moment, get("edit_date"), "edit_date"),
    )


def _entities(text: str, message: dict[str, Any]) -> Entities | None:
    if "entities" not in message:
        return None
    units = text.encode("utf-16-le", "surrogatepass")  # in which Telegram counts

    def of_type(kind: str, key: str | None = None) -> list[Any]:
        found = (each for each in message["entities"] or () if each["_"] == f"MessageEntity{kind}")
        return [each[key] if key else marked(each["offset"], each["length"]) for each in found]

    def marked(offset: int, length: int) -> str:
        return units[2 * offset : 2 * (offset + min(length, 2048))].decode("utf-16-le", "ignore")

    preview = ((message.get("media") or {}).get("webpage") or {}).get("url")
    links = of_type("Url") + of_type("TextUrl", "url") or [preview or ""]
    return telegram_desktop.entities(of_type("Mention"), of_type("MentionName", "user_id"), of_type("Hashtag"), links)
