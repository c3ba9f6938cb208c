"""TwiBot-22 (Feng et al., 2022), and the sets that its authors converted to its layout, with a `node.json`."""

import re
from collections.abc import Iterator
from typing import Any

from cypher.schema import FIXED_CLASSES
from ingest.fields.values import SPLITS, identifier
from ingest.readers import posts, v2
from ingest.readers.json_fields import Fields, holds_a_post
from ingest.readers.layouts import Format, columns
from ingest.readers.twibot20 import from_printed
from ingest.records import IMPORT_LABELS, BadRecord, Follow, Label, Origin, PassedOver, Post, Record

NAME = "TwiBot-22"
_OTHER_NODES = {"l": "lists", "h": "hashtag names"}
_TARGETS = {"retweeted": "retweet_id", "quoted": "quote_id", "replied_to": "reply_id"}
# Whether the source follows the target. For the last two, which converted sets use, that is inferred.
_FOLLOWS = {"following": True, "followers": False, "friend": True, "follow": False}
_UNUSED = ("pinned", "like", "discuss", "own", "membership", "followed", "contain")


def _user_id(value: Any) -> str:
    return identifier(value, "a user's id").removeprefix("u")


def _tweet_id(value: Any) -> str:
    """Converted sets number their tweets from 0. Those keep the `t`, so that none is taken for a real tweet."""
    id = identifier(value, "a tweet's id").removeprefix("t")
    return id if len(id) > 9 else f"t{id}"


def matches(record: dict[str, Any]) -> bool:
    id = record.get("id")
    if not (type(id) is str and id[:1] in "utlh" and id[1:].isdigit()):
        return False
    if id[0] == "t":
        return record.keys() <= v2.POST_KEYS or ("public_metrics" in record and "author_id" in record)
    return not holds_a_post(record) and (id[0] != "u" or "public_metrics" in record or record.keys() <= v2.USER_KEYS)


def read(record: dict[str, Any], origin: Origin) -> Iterator[Record]:
    kind, fields = record["id"][0], Fields(record)
    if kind == "u":
        is_printed = any(str(record.get(name)).endswith(" ") for name in ("username", "verified", "created_at"))
        user = {name: from_printed(value) for name, value in record.items()} if is_printed else record
        yield from v2.user(user | {"id": _user_id(record["id"])}, None, fields)
    elif kind == "t":
        yield from _tweet(record, fields)
    else:
        yield PassedOver(_OTHER_NODES[kind])
    yield from fields.dropped


def _tweet(record: dict[str, Any], fields: Fields) -> Iterator[Record]:
    """The set's ids are whole even where they are numbers, so they are passed on as text."""
    tweet = record | {"id": _tweet_id(record["id"])}
    for name in ("author_id", "in_reply_to_user_id"):
        tweet[name] = record.get(name) and fields.part(name, _user_id, record[name])
    tweet["referenced_tweets"] = [
        each | {"id": fields.part("referenced_tweets.id", _tweet_id, each.get("id"))}
        for each in fields.objects(record.get("referenced_tweets"), "referenced_tweets")
    ]
    if listed := record.get("entities"):
        tweet["entities"] = fields.part("entities", _entities, listed)
    # In a converted set only the edges give the author.
    *others, post = v2.tweet(tweet, None, {}, fields, collected=True)
    assert isinstance(post, Post)
    if "referenced_tweets" not in record and not post.reply_author:
        post = post._replace(reply_author=posts.replied_to(post.text or "").author)
    yield from (*others, post)


def _entities(listed: dict[str, Any]) -> dict[str, Any]:
    """Entities under API v2's names. The data set uses those of v1.1 and v2."""
    return listed | {
        "hashtags": [{"tag": tag.get("tag") or tag.get("text")} for tag in listed.get("hashtags") or ()],
        "mentions": [
            {
                "id": str(each.get("id_str") or each.get("id") or ""),
                "username": each.get("username") or each.get("screen_name"),
            }
            for each in listed.get("mentions") or listed.get("user_mentions") or ()
        ],
    }


def _edge(row: dict[str, str], origin: Origin) -> Iterator[Record]:
    source, relation, target = row["source_id"], row["relation"].lower(), row["target_id"]
    if relation in _FOLLOWS:
        forwards = _FOLLOWS[relation] != (origin.reverse_friend_edges and relation in ("friend", "follow"))
        yield Follow(*map(_user_id, (source, target) if forwards else (target, source)))
    elif relation == "post":
        yield Post(_tweet_id(target), _user_id(source))
    elif relation == "mentioned":
        yield Post(_tweet_id(source), None, mentions=[_user_id(target)])
    elif relation in _TARGETS:
        yield Post(_tweet_id(target), None)
        yield Post(_tweet_id(source), None)._replace(**{_TARGETS[relation]: _tweet_id(target)})  # type: ignore[arg-type]
    elif relation in _UNUSED:
        yield PassedOver(f"{relation} edges")
    else:
        raise BadRecord(f"relation is {relation!r:.60}, which TwiBot-22 does not have")


def _label(row: dict[str, str], origin: Origin) -> Iterator[Record]:
    label, split = row.get("label", "").lower(), row.get("split", "").lower()
    if not re.fullmatch(r"u\w+", row["id"]):
        raise BadRecord("this is not TwiBot-22's table.", remedy=IMPORT_LABELS)
    if label not in ("", *FIXED_CLASSES["bot"]) or split not in ("", *SPLITS):
        raise BadRecord(f"{label or split!r:.60} is not human, bot, train, val, test or support")
    yield Label("bot", _user_id(row["id"]), NAME, label or None, SPLITS.get(split))


def _are_edges(fields: set[str], origin: Origin) -> bool:
    return len(fields) == 3


def _are_labels(fields: set[str], origin: Origin) -> bool:
    """Recognised by the file's name, since any other table of ids and labels may be for another task."""
    return fields == {"id", origin.stem.lower()}


EDGES = Format("TwiBot-22 edges", columns(source_id="", relation="", target_id=""), _are_edges, _edge)
LABELS = Format("TwiBot-22 labels and splits", columns(id="", label="", split=""), _are_labels, _label)
