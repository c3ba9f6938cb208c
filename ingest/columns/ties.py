"""Chooses the columns of what a post points to: other posts, links, hashtags and shared things."""

import re

from ingest.columns import names
from ingest.columns.choice import Choice
from ingest.columns.samples import Column
from ingest.fields import ids
from ingest.fields.permalinks import permalink
from ingest.readers import any_table

_SHARED = re.compile(r"object|item|hash|url|link|domain|image|photo|video|media|audio|music|sound", re.IGNORECASE)
_SIGNS = {"hashtags": r"(?<!\S)#\w", "mentions": r"(?<!\S)@\w", "urls": "https?://"}  # of each, in a text


def targets(choice: Choice) -> None:
    """A column that names other posts is told by the rows that fill it: those of `RT @`, of `@`, or of a kind."""

    def holds_kinds(column: Column) -> bool:
        kinds = {any_table.kind_named(cell) for cell in column.distinct if len(cell) > 1}
        return len(column.distinct) > 1 and "retweet" in kinds and not column.is_prose

    def others() -> list[Column]:
        found = [each for each in choice.free() if not each.is_full and "urls" not in choice.proposed[each]]
        found = [each for each in found if each.ideas <= {"?", "id", "url", "post"} or each.ideas & {"?", "references"}]
        found = [each for each in found if not each.ideas & {"other", "thread", "user", "mentions", "quote"}]
        return [each for each in found if each.mostly(lambda cell: permalink(cell) or ids.time_of(cell), 0.95)]

    for field, start in (("retweet_id", "RT @"), ("reply_id", "@")):
        marked = {at for at, text in enumerate(choice.chosen["text"].cells) if text.startswith(start)}
        found = [
            c
            for c in others()
            if sum(bool(c.cells[at]) for at in marked) >= max(2, 0.9 * len(c.filled), len(marked) / 2)
        ]
        choice.by_value(field, found if len(found) == 1 else [])
    choice.by_value("kind", [each for each in choice.free() if len(each.distinct) < 12 and holds_kinds(each)])
    if kinds := choice.chosen.get("kind"):
        tied = [any_table.kind_named(cell) in names.KINDS for cell in kinds.cells]
        found = [each for each in others() if list(map(bool, each.cells)) == tied]
        choice.by_value("target_id", found if len(found) == 1 else [])


def lists(choice: Choice) -> None:
    """A list may be spread over numbered columns, and links may stand under any name."""
    text = choice.chosen.get("text")
    for field, sign in _SIGNS.items():
        if (first := choice.chosen.get(field)) and field not in choice.given:
            stem = re.sub(r"\d+", "0", first.name)
            choice.chosen |= {f"{field} {c.at}": c for c in choice.free() if re.sub(r"\d+", "0", c.name) == stem}
            if text and not first.filled and re.search(sign, " ".join(text.filled)):
                del choice.chosen[field]  # it was never filled in
    unnamed = (each for each in choice.free() if each.ideas <= {"?", "url", "urls", "expanded"})
    for each in unnamed if text and choice.is_open("urls") else ():
        beside = (words for words, cell in zip(choice.chosen["text"].cells, each.cells, strict=True) if cell)
        if each.matches(r"https?://(?!t\.co/|\S*twimg)\S+") and all("://t.co/" in words for words in beside):
            choice.chosen[f"resolved_urls {each.at}"] = each


def shared_things(choice: Choice) -> None:
    """In a table of who shared what: a post, a link, a hashtag, or else an item of the column's kind."""
    own = choice.chosen["id"].distinct if "id" in choice.chosen else set()
    for column in choice.free():
        if not column.filled or not _SHARED.search(column.name) or column.ideas & {"user", "count", "type"}:
            continue
        are_own = any(len(cell) > 9 for cell in own & column.distinct)  # small numbers meet by chance
        if "object" in column.name.lower() and (are_own or column.mostly(ids.time_of) or column.mostly(permalink)):
            choice.by_value("retweet_id", [column])
        elif column.matches(r"https?://\S+") and "other" not in column.ideas:
            choice.by_value("urls", [column])
        elif column.matches(r"#\w.*"):
            choice.by_value("hashtags", [column])
        elif not column.is_flag and (kind := re.sub(r"\W+", "_", column.name.lower(), flags=re.ASCII).strip("_")):
            choice.by_value(f"item:{kind[:32]}", [column])
