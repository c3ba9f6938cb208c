"""TwiBot-20 (Feng et al., 2021): accounts with their tweets, neighbours and labels. The file names the split."""

import re
from collections.abc import Iterator
from typing import Any

from ingest.fields.values import SPLITS, identifier
from ingest.readers import posts, v1
from ingest.readers.json_fields import Fields
from ingest.readers.posts import Target
from ingest.records import BadRecord, Follow, Label, Origin, Record

NAME = "TwiBot-20"
LABELS = {"0": "human", "1": "bot"}


def matches(record: dict[str, Any]) -> bool:
    return (
        "ID" in record
        and "profile" in record
        and not any(type(record.get(key)) is str for key in ("profile", "tweet", "text"))
    )


def split_of(file: str) -> str | None:
    """The split that a file's name gives, as in `train.json` or `TwiBot-20_dev.json.gz`."""
    named = {SPLITS[word] for word in re.findall("[a-z]+", file.lower().replace("data", " ")) if word in SPLITS}
    return named.pop() if len(named) == 1 else None


def read(record: dict[str, Any], origin: Origin) -> Iterator[Record]:
    id = identifier(record["ID"], "ID")
    fields = Fields(record)
    user = {name: from_printed(value) for name, value in fields.object(record["profile"], "profile").items()}
    domains = record.get("domain") or []
    domain = domains if isinstance(domains, str) else fields.part("domain", lambda: ",".join(sorted(domains)))
    yield v1.profile(user | {"id_str": id}, None, fields)._replace(domain=domain or None)

    # Tweets have no id or time. The id is made from the position, since an account may repeat its own words.
    for position, line in enumerate(record.get("tweet") or ()):
        if (text := fields.text(line, "tweet")) is None:
            continue
        text = text.removesuffix("\n")
        retweet = Target(None, posts.retweeted(text)[0])
        yield from posts.post(
            f"{id}:{position}", id, text, collected=True, retweet=retweet, reply=posts.replied_to(text)
        )

    neighbours = fields.object(record.get("neighbor"), "neighbor")
    for kind in ("following", "follower"):
        for other in filter(None, (fields.id(each, f"neighbor.{kind}") for each in neighbours.get(kind) or ())):
            yield Follow(id, other) if kind == "following" else Follow(other, id)
    yield from fields.dropped

    if record.get("label") not in (None, ""):
        label = LABELS.get(str(record["label"]).strip())
        if not label:
            raise BadRecord(f"label is {record['label']!r:.60}, not 0 or 1")
        yield Label("bot", id, NAME, label, origin.split)


def from_printed(value: Any) -> Any:
    """Undo the data set's encoding: each profile value is as Python prints it, with a space after it."""
    if not isinstance(value, str):
        return value
    return None if value in ("None ", "None") else value.removesuffix(" ")
