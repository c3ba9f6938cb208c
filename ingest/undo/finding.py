"""Finds the accounts that a user names by id, handle or profile link."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa
from duckdb import DuckDBPyConnection

from cypher.account_links import linked_account
from cypher.errors import FlocklensError
from ingest.fields import values
from ingest.records import BadRecord

_HAS_PREFIX = re.compile(r"(?!https?:)[a-z][a-z0-9_]+:(?![/\\])")  # as in `telegram:user12`, and not in `C:\list`
_HANDLE = re.compile(r"(?:[a-z][a-z0-9_]*:)?@")
SUGGESTED = 5  # accounts for each text that matches none

_CANDIDATES = """
    SELECT DISTINCT id, coalesce(handle, if(is_handle(id), id, NULL)) AS held, has_row FROM (
        SELECT DISTINCT id, handle_of(id, screen_name) AS handle, true AS has_row FROM new_profiles
        UNION ALL SELECT id, NULL, false FROM referenced
    ) WHERE id IN (FROM asked) OR held IN (FROM asked) OR '@' || name_in(held) IN (FROM asked)
"""
_DESCRIBED = """
    SELECT id, arg_max(screen_name, coalesce(observed_at, 0)), arg_max(name, coalesce(observed_at, 0))
    FROM new_profiles WHERE id IN (FROM asked) GROUP BY id
"""
_SIMILAR = """
    SELECT word, list(DISTINCT id ORDER BY id)[:?] FROM (
        SELECT id, lower(unnest([name, regexp_extract(id, ':(.*)', 1)])) AS word
        FROM (SELECT DISTINCT id, name FROM new_profiles)
    ) WHERE word IN (FROM asked) GROUP BY word
"""


@dataclass(frozen=True)
class Account:
    id: str
    handle: str | None = None
    name: str | None = None

    def __str__(self) -> str:
        known = [self.handle and f"@{self.handle}", self.name and f'"{" ".join(self.name.split())}"']
        return " ".join([*filter(None, known), f"(id {self.id})"]) if any(known) else self.id


def is_handle(name: str) -> bool:
    return _HANDLE.match(name) is not None


def looks_like_path(text: str) -> bool:
    is_account = _HAS_PREFIX.match(text) or linked_account(_as_link(text))
    return not is_account and re.search(r"[/\\]|\.(jsonl?|txt|csv|gz)$", text) is not None


def names_of(text: str) -> list[str]:
    """The ids and `@handle`s by which records may know the account. Empty for a display name."""
    if link := linked_account(_as_link(text)):
        if not link.is_profile:
            raise FlocklensError(f"{text} is not a link to a profile. To erase its author, give {link.names[0]}")
        return link.names
    if re.match("https?://", text, re.IGNORECASE):
        raise FlocklensError(f"{text} is not a link to a profile on a platform that Flocklens knows.")
    if _HAS_PREFIX.match(text):
        return [text.lower() if is_handle(text) else text]
    with suppress(BadRecord):
        return [] if re.search(r"\s", text) else [values.id_or_handle(text, "an account")]
    return []


def _as_link(text: str) -> str:
    """Mastodon's and Reddit's ids and handles stand for one another, as they do in a link."""
    if found := re.fullmatch(r"(?:mastodon:)?@?([\w.-]+)@([\w-]+\.[\w.-]+)", text):
        return f"{found[2]}/@{found[1]}"
    if found := re.fullmatch(r"mastodon:([\w.-]+)/([\w.-]+)", text):
        return f"{found[1]}/@{found[2]}"
    if found := re.fullmatch(r"(?:reddit:@?|/?u/)([\w-]+)", text):
        return f"reddit.com/u/{found[1]}"
    return text


def match(db: DuckDBPyConnection, asked: dict[str, list[str]]) -> dict[str, str]:
    """The account that each text names, where there is one. `asked` has each text's `names_of`."""
    _ask(db, [*asked, *(name for names in asked.values() for name in names)])
    rows = db.execute(_CANDIDATES).fetchall()
    ids = {id for id, _, _ in rows if not is_handle(id)}
    on_platform, anywhere = defaultdict(list), defaultdict(list)
    for row in (row for row in rows if row[1]):
        on_platform[row[1]].append(row)
        anywhere[row[1][row[1].index("@") :]].append(row)
    found = {}
    for text, names in asked.items():
        # A link tells its platform. A bare handle may be on any.
        holders = on_platform if "/" in text else anywhere
        candidates = [row for name in names for row in holders[name] or on_platform[name]]
        chosen = [name for name in (text, *names) if name in ids][:1] or _distinct(candidates)
        if len(chosen) > 1:
            listed = "".join(f"\n  {each}" for each in describe(db, chosen))
            raise FlocklensError(f"Several accounts have held {text}. Give an id, or a link to the profile:{listed}")
        if chosen:
            found[text] = chosen[0]
    return found


def _distinct(candidates: list[tuple[str, str, bool]]) -> list[str]:
    """A handle stands for the id that holds it, and one that is only mentioned gives way to a known account."""
    held = {handle for id, handle, _ in candidates if id != handle}
    known = {id for id, _, has_row in candidates if has_row and id not in held}
    return sorted(known or {id for id, _, _ in candidates})


def describe(db: DuckDBPyConnection, ids: list[str]) -> list[Account]:
    """With the latest handle and display name of each."""
    _ask(db, ids)
    found = {row[0]: Account(*row) for row in db.execute(_DESCRIBED).fetchall()}
    return [found.get(id) or Account(id) for id in ids]


def similar(db: DuckDBPyConnection, texts: list[str]) -> dict[str, list[Account]]:
    """For each text, the accounts whose display name, or whose id without its platform, is that text."""
    words = {text: text.removeprefix("@").lower() for text in texts}
    _ask(db, filter(None, words.values()))
    found = dict(db.execute(_SIMILAR, [SUGGESTED]).fetchall())
    accounts = {each.id: each for each in describe(db, [id for ids in found.values() for id in ids])}
    return {text: [accounts[id] for id in found.get(word, ())] for text, word in words.items()}


def _ask(db: DuckDBPyConnection, names: Iterable[str]) -> None:
    db.register("asked", pa.table({"name": pa.array(list(names), pa.string())}))
