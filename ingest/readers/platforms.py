"""An id tells its platform, so accounts of two platforms never merge, and a handle never matches across."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from ingest.records import Follow, Label, Listed, Post, Profile, Record

Name = TypeVar("Name", str, str | None)
_UNKNOWN = ("name:", "made:", "stub:text:", "stub:")  # the starts of ids that Flocklens makes
_NAMING = {
    Profile: ("id",),
    Post: ("id", "author", *(f"{kind}_{what}" for kind in ("reply", "quote", "retweet") for what in ("id", "author"))),
    Follow: ("follower", "followee"),
    Label: ("account",),
    Listed: ("account",),
}


def by_name(name: str, *told_apart_by: object) -> str:
    """The id of an account that is known only by its display name, and by whatever else tells it from its namesakes."""
    return "name:" + "|".join([name, *(str(each) for each in told_apart_by if each)]).replace(":", "%3A")


def scoped(platform: str | None, name: Name) -> Name:
    """An id or `@handle` as the graph has it. One that tells its platform already stays as it is."""
    if not name or platform in (None, "x"):
        return name
    start = next((each for each in _UNKNOWN if name.startswith(each)), "")
    rest = name.removeprefix(start)
    is_blueskys = platform == "bluesky" and (name.startswith(("did:", "at://")) or (name[0] == "@" and "." in name))
    return name if is_blueskys or rest.startswith(f"{platform}:") else f"{start}{platform}:{rest}"


def on_platform(platform: str | None, records: Iterable[Record]) -> Iterator[Record]:
    """`records`, which have that platform's own ids and handles, with those as the graph has them."""
    for record in records:
        if platform not in (None, "x") and isinstance(record, tuple) and (fields := _NAMING.get(type(record))):
            changes: dict[str, object] = {field: scoped(platform, getattr(record, field)) for field in fields}
            if isinstance(record, Post) and record.mentions:
                changes["mentions"] = [scoped(platform, each) for each in record.mentions]
            record = record._replace(**changes)  # type: ignore[arg-type]
        yield record
