"""Telegram's messages, channels and users, as Telethon's `to_dict` and `to_json` give them."""

from collections.abc import Container, Iterator
from typing import Any

from ingest.fields import values
from ingest.fields.entities import Entities
from ingest.readers import platforms, posts, private
from ingest.readers.json_fields import Fields, Json, each
from ingest.readers.other_platforms import telegram_desktop
from ingest.readers.posts import NOTHING, Target
from ingest.records import BadRecord, Listed, Origin, PassedOver, Profile, Record

NAME = "Telethon"
_TELEGRAM = "user777000"  # its own account, which used to send the copies of channels' posts
_PEERS = ("User", "Channel")
_PAGES = ("ChannelMessages", "MessagesSlice", "Messages")


def matches(record: Json) -> bool:
    if "_" not in record:
        return False
    if record["_"] in ("Message", "MessageService", "MessageEmpty"):
        return "peer_id" in record or "to_id" in record
    return "access_hash" in record if record["_"] in _PEERS else record["_"] in _PAGES


def read(record: Json, origin: Origin) -> Iterator[Record]:
    fields = Fields(record)
    if record["_"] not in _PAGES:
        found = list(_item(record, (), fields))
        found += [Listed(found[0].id)] if record["_"] in _PEERS else []  # type: ignore[union-attr]
    else:
        closed = {chat["id"] for chat in record["chats"] if _is_private(chat)}
        found = list(each(lambda item: _item(item, closed, fields), record["messages"], "messages"))
        if PassedOver(private.NAME) not in found:  # or else its accounts are a private chat's members
            found += each(lambda item: _item(item, (), fields), record["chats"] + record["users"], "accounts")
    return platforms.on_platform("telegram", [*found, *fields.dropped])


def _item(item: Json, private_chats: Container[int], fields: Fields) -> Iterator[Record]:
    if (item.get("peer_id") or item.get("to_id") or {}).get("channel_id") in private_chats:
        yield PassedOver(private.NAME)
    elif item["_"] == "Message":
        yield from _message(item, fields)
    elif item["_"] in _PEERS:
        yield _profile(item)
    elif item["_"].startswith("Message"):
        yield PassedOver("service messages")


def _handle(peer: Json) -> str | None:
    """An account that has several handles lists them all under `usernames`, with the main one first."""
    active = (each["username"] for each in peer.get("usernames") or () if each.get("active"))
    return values.handle(peer.get("username") or next(active, None), "username")


def _is_private(chat: Json) -> bool:
    """Without a handle, only members can read it, unless it is a channel's group for comments."""
    is_for_comments = chat.get("megagroup") and chat.get("has_link")
    return chat["_"] == "Channel" and "username" in chat and not (_handle(chat) or is_for_comments or chat.get("min"))


def _profile(peer: Json) -> Profile:
    return Profile(
        peer["_"].lower() + values.identifier(peer.get("id"), "id"),
        True,
        screen_name=_handle(peer),
        name=" ".join(filter(None, map(peer.get, ("title", "first_name", "last_name")))) or None,
        followers_count=values.count(peer.get("participants_count"), "participants_count"),
        automated=values.flag(peer.get("bot"), "bot"),
    )


def _peer(peer: Any) -> str | None:
    """Before Telethon 1.17, a sender was a bare number."""
    given = peer if isinstance(peer, dict) else {"user_id": peer}
    kind = next((kind for kind in ("channel", "chat", "user") if given.get(f"{kind}_id")), None)
    return kind and kind + values.identifier(given[f"{kind}_id"], f"{kind}_id")


def _message(message: Json, fields: Fields) -> Iterator[Record]:
    get = message.get
    if not (place := _peer(get("peer_id") or get("to_id"))):
        raise BadRecord("peer_id is missing")

    def in_chat(chat: str | None, number: Any, field: str) -> str | None:
        number = fields(values.optional_identifier, number, field)
        return f"{chat}/{number}" if chat and number else None

    id, author = f"{place}/{values.identifier(get('id'), 'id')}", _peer(get("from_id")) or place
    original, forward, time = NOTHING, get("fwd_from") or {}, fields.time(get("date"), "date")
    marks = [f"album:{get('grouped_id')}"] if get("grouped_id") else []  # see parse/albums.py
    if forward:
        source = _peer(forward if forward.get("channel_id") else forward.get("from_id"))
        if not source and (named := telegram_desktop.named(forward.get("from_name"), "from_name")):
            source = named.id
            yield named
        original = Target(in_chat(source, forward.get("channel_post"), "channel_post"), source)
    # Telegram copies each post of a channel into its group for comments. The copy is read as that post.
    channel = _peer(forward.get("saved_from_peer"))
    copied = author in (channel, _TELEGRAM) and in_chat(channel, forward.get("saved_from_msg_id"), "saved_from_msg_id")
    if copied:
        id, author, marks = copied, str(channel), [*marks, f"copy:telegram:{id}"]
        if original.id == copied:
            original, time, forward = NOTHING, fields.time(forward.get("date"), "date") or time, {}
    header, reply = get("reply_to") or message, NOTHING
    # In a forum, a message that answers nobody "replies" to the notice that began its topic.
    if not header.get("forum_topic") or header.get("reply_to_top_id"):
        chat = _peer(header.get("reply_to_peer_id")) or place
        reply = Target(in_chat(chat, header.get("reply_to_msg_id"), "reply_to_msg_id"))
    question = ((get("media") or {}).get("poll") or {}).get("question")
    text = values.text(get("message") or (question["text"] if type(question) is dict else question), "message") or ""
    replies = fields.count((get("replies") or {}).get("replies"), "replies")
    yield from posts.post(
        id,
        author,
        text,
        collected=True,
        listed=_entities(text, message),
        observed_at=None if copied else time,  # so that the channel's own record outranks a copy
        created_at=time,
        counts=(fields.count(get("forwards"), "forwards"), None, replies, None),
        reply=reply,
        retweet=original,
        is_retweet=bool(forward),
        items=marks or None,
        version=fields.time(get("edit_date"), "edit_date"),
    )


def _entities(text: str, message: Json) -> Entities | None:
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
