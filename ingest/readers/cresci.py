"""The accounts of Cresci-2015 and Cresci-2017, whose folder is their label. Tweets and follows are plain tables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cypher.schema import PROFILE_FLAGS
from ingest.readers import any_table
from ingest.readers.layouts import columns
from ingest.records import Label, Origin, PassedOver, Profile, Record

_GROUPS = {
    "e13|tfp": ("Cresci-2015", "human"),
    "fsf|int|twt": ("Cresci-2015", "bot"),
    "genuine_accounts": ("Cresci-2017", "human"),
    "fake_followers|social_spambots_[1-3]|traditional_spambots_[1-4]": ("Cresci-2017", "bot"),
}


def group_of(parts: Sequence[str]) -> str | None:
    """From a file's own name or its folder's, which may be `E13`, `E13.csv` or `E13.csv.zip`."""
    words = (word for part in reversed(parts[-2:]) for word in part.lower().split("."))
    return next((word for word in words if re.fullmatch("|".join(_GROUPS), word)), None)


def _fits(fields: set[str], origin: Origin) -> bool:
    is_profile = {"user_id", "screen_name", "statuses_count"} <= fields and "text" not in fields
    return is_profile and (bool(origin.group) or {"observed_at", "profile_sidebar_fill_color"} <= fields)


def _read(row: dict[str, str], origin: Origin) -> Iterator[Record]:
    # Here an empty flag is false.
    flags = {name: "0" for name in PROFILE_FLAGS if row.get(name) == ""}
    found = list(any_table.read_account(row | flags, origin))
    yield from found
    account = next(record for record in found if isinstance(record, Profile))
    yield _label(account, origin.group) if origin.group else PassedOver("labels, since the folder is no Cresci group")


def _label(account: Profile, group: str) -> Label:
    name, label = next(found for pattern, found in _GROUPS.items() if re.fullmatch(pattern, group))
    return Label("bot", account.id, name, label, None)


_COLUMNS = columns(
    user_id="id",
    account_created_at="created_at",
    observed_at="crawled_at updated",
    **dict.fromkeys(("screen_name", "text", *any_table.PROFILE), ""),
)
USERS = replace(any_table.ACCOUNTS, name="Cresci accounts", columns=_COLUMNS, fits=_fits, read=_read)
