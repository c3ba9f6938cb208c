"""The labels of OSoMe's Bot Repository: `NAME.tsv`. Its profiles, in `NAME_tweets.json`, are API v1.1's."""

from collections.abc import Iterator

from cypher.schema import FIXED_CLASSES
from ingest.fields.values import account
from ingest.readers.layouts import Format, columns
from ingest.records import BadRecord, Label, Origin, Record


def begins_labels(cells: list[str]) -> bool:
    """Most of the sets have no header."""
    return len(cells) == 2 and cells[0].strip().isdigit() and cells[1].strip().lower() in FIXED_CLASSES["bot"]


def _fits(fields: set[str], origin: Origin) -> bool:
    return fields == {"id", "humorbot"}


def _read(row: dict[str, str], origin: Origin) -> Iterator[Record]:
    label = (row.get("humorbot") or row.get("label", "")).lower()
    if label not in FIXED_CLASSES["bot"]:
        raise BadRecord(f"the label is {label!r:.60}, not human or bot")
    yield Label("bot", account(row["id"], "id"), origin.stem, label, None)


LABELS = Format("Bot Repository labels", columns(id="", humorbot=""), _fits, _read, ids=("id",))
