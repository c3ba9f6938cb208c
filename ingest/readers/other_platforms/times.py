"""Times in JSON, which the programs that save these platforms write as ISO 8601 or as seconds since 1970."""

from typing import Any

from ingest.fields import dates, values


def moment(value: Any, field: str) -> int | None:
    return values.moment(dates.as_iso(str(value), field, None), field) if value else None
