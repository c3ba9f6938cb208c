"""Prefixes ids and handles with their platform, so that accounts of two platforms never merge."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from ingest.records import Edge, Features, Follow, Label, Listed, Post, Profile, Record

Name = TypeVar("Name", str, str | None)
_MADE_PREFIXES = ("name:", "made:", "stub:text:", "stub:")  # the starts of ids that Flocklens makes
_ID_FIELDS = {
    Profile: ("id",),
    Post: ("id", "author", *(f"{kind}_{what}" for kind in ("reply", "quote", "retweet") for what in ("id", "author"))),
    Follow: ("follower", "followee"),
    Edge: ("account", "target"),
    Features: ("account",),
    Label: ("account",),
    Listed: ("account",),
}


def by_name(name: str, *told_apart_by: object) -> str:
    """The id of an account that is known only by its display name, and by whatever else tells it from its namesakes."""
    return "name:" + "|".join([name, *(str(each) for each in told_apart_by if each)]).replace(":", "%3A")


def scoped(platform: str | None, name: Name) -> Name:
    """An id or `@handle` with its platform's prefix. One that already shows its platform is unchanged."""
    if not name or platform in (None, "x"):
        return name
    start = next((each for each in _MADE_PREFIXES if name.startswith(each)), "")
    rest = name.removeprefix(start)
    is_blueskys = platform == "bluesky" and (name.startswith(("did:", "at://")) or (name[0] == "@" and "." in name))
    return name if is_blueskys or rest.startswith(f"{platform}:") else f"{start}{platform}:{rest}"


def on_platform(platform: str | None, records: Iterable[Record]) -> Iterator[Record]:
    """`records` with the platform's prefix on each id and handle."""
    for record in records:
        if platform not in (None, "x") and isinstance(record, tuple) and (fields := _ID_FIELDS.get(type(record))):
            changes: dict[str, object] = {field: scoped(platform, getattr(record, field)) for field in fields}
            if isinstance(record, Post) and record.mentions:
                changes["mentions"] = [scoped(platform, each) for each in record.mentions]
            record = record._replace(**changes)  # type: ignore[arg-type]
        yield record
