"""The accounts that a table's row names. A display name or a placeholder is never a handle."""

import hashlib
import re

from cypher.schema import PROFILE_FLAGS
from ingest.fields import dates, ids, sites, values
from ingest.fields.permalinks import PLACEHOLDERS
from ingest.readers import platforms
from ingest.records import BadRecord, Dropped, Lenient, Profile, TableFacts

Row = dict[str, str]
_COLOURS = ("profile_background_color", "profile_sidebar_fill_color", "profile_sidebar_border_color")
DETAILS = {
    **dict.fromkeys(("name", "description", "location", "url", *_COLOURS, "profile_background_image_url"), values.text),
    **{f"{name}_count": values.count for name in ("followers", "friends", "statuses", "listed", "favourites")},
    **dict.fromkeys((*PROFILE_FLAGS, "automated"), values.flag),
}
NO_ID = ("", "0", "0.0", "-1")  # other ways to write "none"
MARKS_SOLD_FROM = 1_667_952_000_000  # 9 November 2022


def time(row: Row, field: str, facts: TableFacts, optional: Lenient) -> int | None:
    cell = row.get(field)
    return optional(dates.parsed, cell, field, facts.date_order) if cell else None


def handle(cell: str | None) -> str | None:
    """After an @, as YouTube and Weibo write them, it may be in any script. A link to a profile gives its handle."""
    cell = (sites.profile_name(cell) or cell) if cell and cell.startswith("http") else cell
    is_shaped = cell and (values.is_handle(cell) or re.fullmatch(r"@[^\s@,]{1,100}", cell))
    return cell.removeprefix("@") if cell and is_shaped and cell.lower() not in PLACEHOLDERS else None


def named(row: Row, role: str, optional: Lenient) -> str | None:
    """The account in `<role>_id`, or else in the column of its handle."""
    cell = row.get(f"{role}_id", "")
    id = None if cell in NO_ID else optional(values.account, ids.unwrapped(cell), f"{role}_id")
    return id or values.by_handle(handle(row.get(f"{role.removesuffix('_user')}_screen_name")))


def profile(row: Row, seen: int | None, facts: TableFacts, optional: Lenient) -> Profile | None:
    """An account is its id, or else its handle, or else its display name. None if the row names none."""
    if len(hashed := row.get("user_id", "")) > 30:  # an archive that hides an account repeats its hash as its names
        row = row | {field: "" for field in ("screen_name", "name") if row.get(field) == hashed}
    written = row.get("screen_name", "")
    name, given = handle(written), row.get("user_id") or row.get("user", "")
    details = {
        field: optional(DETAILS[field], cell, field)
        for field, cell in row.items()
        if field in DETAILS and cell.strip() not in values.EMPTY_CELLS
    }
    if written and not name and written.lower() not in PLACEHOLDERS:
        details.setdefault("name", written)
    if born := time(row, "account_created_at", facts, optional):
        details["created_at"] = born
    if details.get("verified") is not None:
        details["verified"] = _verified(bool(details["verified"]), row, seen)
    if details and "description" in row:
        details.setdefault("description", "")

    id = None
    if given and given.lower() not in PLACEHOLDERS:
        convert = values.account if row.get("user_id") else values.id_or_handle
        has_other = name or details.get("name")
        id = (
            optional(convert, ids.unwrapped(given), "user_id")
            if has_other
            else convert(ids.unwrapped(given), "user_id")
        )
        name = name or (given.lstrip("@") if id and id.startswith("@") else None)
    id = id or values.by_handle(name)
    if not id and (display := str(details.get("name") or "").strip()) and display.lower() not in PLACEHOLDERS:
        own_words = "|".join(str(details.get(field) or "") for field in ("description", "location")).strip("|")
        id = platforms.by_name(display[:100], born or (own_words and digest(own_words)[:8]))
    if id:
        return Profile(id, bool(details), seen, name, **details)  # type: ignore[arg-type]
    if not (given or written or details.get("name")):
        return None
    optional.dropped.append(Dropped("the author was a placeholder"))
    return Profile("", False)


def _verified(marked: bool, row: Row, seen: int | None) -> bool | None:
    """Whether the account has the old, unpaid mark. Tools write the paid mark under the same name, unless they have a
    column for each.
    """
    if "paid" not in row:
        return None if seen and seen >= MARKS_SOLD_FROM and row.get("platform", "x") == "x" else marked
    paid = row["paid"].lower()
    return False if paid == "blue" else None if marked and paid in ("true", "1") else marked


def required(found: Profile | None) -> Profile:
    if not found or not found.id:
        raise BadRecord("user_id is missing")
    return found


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]
