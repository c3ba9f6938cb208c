"""PAN-19's author profiling (Rangel and Rosso, 2019): an XML file an author, and `id:::class:::gender` lines."""

import json
import re
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from ingest.fields.values import MAX_KEY, decoded, identifier
from ingest.readers import posts
from ingest.readers.posts import Target
from ingest.records import BadRecord, Label, Origin, Record

NAME = "PAN-19"
AUTHOR = re.compile(r"\s*+(<\?xml[^>]*>)?\s*<author\b")  # so no document type, whose entities could be a bomb
TRUTH = re.compile(r"\s*\w+:::\w+")


def as_records(text: str, origin: Origin) -> list[tuple[int, str]]:
    """A whole file as numbered JSON records, so that its rejects can be mended and loaded like any other."""
    if AUTHOR.match(text):
        return [(1, json.dumps({"pan19": origin.stem, "xml": text}))]
    lines = enumerate(text.split("\n"), 1)
    return [(number, json.dumps({"pan19": line.strip()})) for number, line in lines if line.strip()]


def matches(record: dict[str, Any]) -> bool:
    return "pan19" in record


def read(record: dict[str, Any], origin: Origin) -> Iterator[Record]:
    id, *answers = map(str.strip, record["pan19"].split(":::"))
    id = identifier(id, "the author")
    if "xml" in record:
        yield from _tweets(id, decoded(record["xml"]))
        return
    kind, gender = (each.lower() for each in [*answers, "", ""][:2])
    if kind not in ("human", "bot"):
        raise BadRecord(f"the class is {kind!r:.60}, not human or bot")
    yield Label("bot", id, NAME, kind, origin.split)
    if kind == "human" and gender:
        yield Label("gender", id, NAME, gender, origin.split)


def _tweets(id: str, xml: str) -> Iterator[Record]:
    if not AUTHOR.match(xml):
        raise BadRecord("the XML does not begin with <author>")
    try:
        author = ElementTree.fromstring(re.sub(r"^\s*<\?xml[^>]*>|[\x00-\x08\x0b\x0c\x0e-\x1f]", "", xml))
    except (ElementTree.ParseError, ValueError) as error:
        raise BadRecord(f"not valid XML: {error}") from None
    if len(author.get("lang", "")) > MAX_KEY:  # every tweet would repeat it
        raise BadRecord(f"lang is over the limit of {MAX_KEY} characters")
    for position, document in enumerate(author.iter("document")):
        text = (document.text or "").strip()
        retweet = Target(None, posts.retweeted(text)[0])
        yield from posts.post(
            f"{id}:{position}",
            id,
            text,
            collected=True,
            lang=author.get("lang"),
            retweet=retweet,
            reply=posts.replied_to(text),
        )
