"""TwiBot-20 (Feng et al., 2021): accounts with their tweets, neighbours and labels. The file names the split."""

import re
from collections.abc import Iterator
from typing import Any

from ingest.fields.values import SPLITS, identifier
from ingest.readers import posts, v1
from ingest.readers.posts import Target
from ingest.records import BadRecord, Follow, Label, Origin, Record

NAME = "TwiBot-20"
LABELS = {"0": "human", "1": "bot"}


def matches(record: dict[str, Any]) -> bool:
    return "ID" in record and "profile" in record


def split_of(file: str) -> str | None:
    """The split that a file's name gives, as in `train.json` or `TwiBot-20_dev.json.gz`."""
    named = {SPLITS[word] for word in re.findall("[a-z]+", file.lower().replace("data", " ")) if word in SPLITS}
    return named.pop() if len(named) == 1 else None


def read(record: dict[str, Any], origin: Origin) -> Iterator[Record]:
    id = identifier(record["ID"], "ID")
    fields = {name: undress(value) for name, value in (record["profile"] or {}).items()}
    domains = record.get("domain") or []
    domain = domains if isinstance(domains, str) else ",".join(sorted(domains))
    yield v1.profile(fields | {"id_str": id}, None)._replace(domain=domain or None)

    # Tweets have no id or time. The id is made from the position, since an account may repeat its own words.
    for position, line in enumerate(record.get("tweet") or ()):
        text = line.removesuffix("\n")
        retweet = Target(None, posts.retweeted(text)[0])
        yield from posts.post(
            f"{id}:{position}", id, text, collected=True, retweet=retweet, reply=posts.replied_to(text)
        )

    neighbours = record.get("neighbor") or {}
    for other in neighbours.get("following") or ():
        yield Follow(id, identifier(other, "neighbor.following"))
    for other in neighbours.get("follower") or ():
        yield Follow(identifier(other, "neighbor.follower"), id)

    if record.get("label") not in (None, ""):
        label = LABELS.get(str(record["label"]).strip())
        if not label:
            raise BadRecord(f"label is {record['label']!r:.60}, not 0 or 1")
        yield Label("bot", id, NAME, label, origin.split)


def undress(value: Any) -> Any:
    """Every profile value was printed as Python prints it, with a space after it."""
    if not isinstance(value, str):
        return value
    return None if value in ("None ", "None") else value.removesuffix(" ")
