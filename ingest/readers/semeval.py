"""SemEval-2016 task 6 (Mohammad et al., 2016). It names no authors, so each tweet stands as an account."""

import hashlib
import re
from collections.abc import Iterator

from ingest.fields.values import identifier
from ingest.readers import posts
from ingest.readers.layouts import Format, columns
from ingest.records import BadRecord, Label, Origin, Record

NAME = "SemEval-2016"


def _fits(fields: set[str], origin: Origin) -> bool:
    return {"target", "tweet", "stance"} <= fields and "user_id" not in fields


def _read(row: dict[str, str], origin: Origin) -> Iterator[Record]:
    text = re.sub(r"(?<!\s)\s*#SemST\s*$", "", row["tweet"])  # the organisers added that tag
    stance = row["stance"].strip().lower()
    task = "_".join(re.findall("[a-z0-9]+", row["target"].lower()))[:64]
    if (
        stance not in ("favor", "against", "none", "unknown", "")
        or not re.match("[a-z]", task)
        or task in ("bot", "stance")
    ):
        raise BadRecord(f"{row['target']!r:.60} and {row['stance']!r:.60} are not a target and FAVOR, AGAINST or NONE")
    id = "semeval:" + (identifier(row["id"], "ID") if "id" in row else hashlib.sha256(text.encode()).hexdigest()[:16])
    yield from posts.post(id, id, text, collected=True, lang="en")
    if stance not in ("unknown", ""):
        yield Label(task, id, NAME, stance, origin.split)


FORMAT = Format(
    NAME,
    columns(id="", target="", tweet="", stance="", user_id="screen_name username author_id"),
    _fits,
    _read,
    texts=("tweet", "stance"),
)
