"""Chooses the columns of what a post points to: other posts, links, hashtags and shared things."""

import re

from ingest.columns import evidence, names
from ingest.columns.choice import LISTS, Choice
from ingest.columns.samples import Column
from ingest.fields import ids
from ingest.fields.permalinks import permalink
from ingest.readers import any_table

_SHARED = re.compile(r"object|item|hash|url|link|domain|image|photo|video|media|audio|music|sound", re.IGNORECASE)

_SIGNS = {"hashtags": r"(?<!\S)#\w", "mentions": r"(?<!\S)@\w", "urls": "https?://"}  # of each, in a text


def as_target(choice: Choice, column: Column) -> float | None:
    """A bare `retweet` or `reply_to` may as well be a flag, a count or a handle."""
    if column.mostly(lambda cell: "/" in cell):
        return 0.5 + 0.1 * column.matches("at://.*")
    if are_accounts(choice, column):
        return None
    if not names.ideas(column.name) & {"id", "url"}:
        if not column.filled:
            return -0.5 if len(words := names.words(column.name)) > 1 and "is" not in words else None
        given = [id for id in column.ids if id not in ("", "0", "0.0", "-1")]
        if not given or not all(re.fullmatch(r"[\d.eE+]{8,}|t[13]_\w+", id) for id in given):
            return None
    return -0.4 * column.is_rounded


def are_accounts(choice: Choice, column: Column) -> bool:
    """Whether ids are the file's authors' and not its posts', or too short for posts whose own are X's long ones."""
    authors, posts = (choice.chosen[field].distinct if field in choice.chosen else set() for field in ("user_id", "id"))
    if len(column.distinct & (authors - posts)) > max(2, len(column.distinct) / 2) and not column.distinct & posts:
        return True
    return column.matches("did:.*") or (column.matches(r"[1-9]\d{3,9}(\.0)?", 0.5) and any(choice.id_times()))


def _other_posts(choice: Choice) -> list[Column]:
    """The columns left that name some post in some rows."""
    return [
        each
        for each in choice.free()
        if not names.ideas(each.name) & {"other", "thread", "user", "urls", "expanded", "mentions", "quote"}
        and not (names.ideas(each.name) & {"reply", "retweet"} and "?" not in names.ideas(each.name))
        and "urls" not in choice.named[each]
        and len(each.filled) < len(each.cells)
        and each.mostly(lambda cell: permalink(cell) or ids.time_of(cell), 0.95)
    ]


def targets_by_text(choice: Choice) -> None:
    """A column that is filled for the posts that begin with `RT @` has what they retweet; with `@`, reply to."""
    if text := choice.chosen.get("text"):
        for field, start in (("retweet_id", "RT @"), ("reply_id", "@")):
            found = [each for each in _other_posts(choice) if evidence.goes_with(each, text, start)]
            choice.by_value(field, found if len(found) == 1 else [])


def targets_by_kind(choice: Choice) -> None:
    """One column may name the other post, whatever the tie, which the column of kinds then tells."""
    if kinds := choice.chosen.get("kind"):
        tied = [any_table.kind_named(cell) in ("reply", "quote", "retweet") for cell in kinds.cells]
        found = [each for each in _other_posts(choice) if list(map(bool, each.cells)) == tied]
        choice.by_value("target_id", found if len(found) == 1 else [])


def holds_kinds(column: Column) -> bool:
    kinds = (
        {any_table.kind_named(cell) for cell in column.distinct if len(cell) > 1} if len(column.distinct) < 12 else ()
    )
    return "retweet" in kinds and len(column.distinct) > 1 and not column.is_prose


def lists(choice: Choice) -> None:
    """A list may be spread over numbered columns, and links may stand under any name."""
    text = choice.chosen.get("text")
    for field in LISTS:
        if (first := choice.chosen.get(field)) and field not in choice.given:
            stem = re.sub(r"\d+", "0", first.name)
            for each in (each for each in choice.free() if re.sub(r"\d+", "0", each.name) == stem):
                choice.chosen[f"{field} {each.at}"] = each
    for field, sign in _SIGNS.items():
        column = choice.chosen.get(field)
        if (
            text
            and column
            and not column.filled
            and field not in choice.given
            and re.search(sign, " ".join(text.filled))
        ):
            del choice.chosen[field]  # it was never filled in
    if text and choice.is_open("urls"):
        for each in choice.free():
            if names.ideas(each.name) <= {"?", "url", "urls", "expanded"} and each.matches(r"https?://\S+"):
                beside = [words for words, cell in zip(text.cells, each.cells, strict=True) if cell]
                if all("://t.co/" in words for words in beside) and not each.matches(r".*(//t\.co/|twimg\.com).*"):
                    choice.chosen[f"resolved_urls {each.at}"] = each


def shared_things(choice: Choice) -> None:
    """In a table of who shared what: a post, a link, a hashtag, or else an item of the column's kind."""
    own = choice.chosen.get("id")
    for column in choice.free():
        if not column.filled or not _SHARED.search(column.name) or names.ideas(column.name) & {"user", "count", "type"}:
            continue
        is_object = "object" in column.name.lower()
        are_posts = column.mostly(ids.time_of) or column.matches(r"\S*/status\S*") or (own and _overlap(own, column))
        if is_object and are_posts:
            choice.by_value("retweet_id", [column])
        elif column.matches(r"https?://\S+") and not names.is_about_something_else(column.name):
            choice.by_value("urls", [column])
        elif column.matches(r"#\w.*"):
            choice.by_value("hashtags", [column])
        elif not column.is_flag and (kind := re.sub(r"\W+", "_", column.name.lower(), flags=re.ASCII).strip("_")):
            choice.by_value(f"item:{kind[:32]}", [column])


def _overlap(own: Column, objects: Column) -> bool:
    """Whether some of the shared things are the table's own posts. Small numbers meet by chance."""
    return any(len(cell) > 9 for cell in own.distinct & objects.distinct)
