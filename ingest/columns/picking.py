"""Gives a field one of the columns that pass its tests."""

from collections.abc import Callable
from typing import Any

from ingest.columns import names, proofs
from ingest.columns.choice import Choice, Conflict
from ingest.columns.samples import Column
from ingest.readers.layouts import plain_name


def passing(choice: Choice, field: str, columns: list[Column]) -> list[Column]:
    objections = {column: proofs.objection(choice, field, column) for column in columns}
    for column, why in objections.items():
        likeliest = [*choice.proposed[column], field][0]
        if why and (field == likeliest or (choice.is_open(likeliest) and column not in choice.reasons)):
            choice.reasons[column] = why
    return [column for column in columns if not objections[column]]


def take(choice: Choice, field: str, prefer: Callable[[Column], Any] = lambda _: 0) -> list[Column]:
    """Choose among the columns that are named for a field and pass its tests. Returns them all, the chosen one first.

    Best is one that is filled; then one that `prefer` gives most for; then the one whose name says it most plainly.
    """

    def merit(column: Column) -> tuple[Any, ...]:
        is_comments = "comment" in column.ideas and column.is_full  # beside a column of the post that it is under
        is_text = "str" in names.words(column.name)  # which no program rounds
        by_name = (-choice.proposed[column].index(field), is_text, plain_name(column.name) == plain_name(field))
        return bool(column.filled), prefer(column), is_comments, not column.is_rounded, *by_name

    named = choice.named(field) if choice.is_open(field) else []
    named = [each for each in named if each.filled or (choice.proposed[each][0] == field != "platform")]
    if found := sorted(passing(choice, field, named), key=merit, reverse=True):
        choice.chosen[field] = found[0]
    return found


def only(choice: Choice, field: str, found: list[Column]) -> None:
    """Without a name to go by, a column is taken only if no other passes too."""
    if len({tuple(each.cells) for each in found}) == 1:
        choice.by_value(field, found)
    elif found and choice.is_open(field):
        choice.doubts[field] = found


def loosely_named(choice: Choice, field: str, columns: list[Column]) -> list[Column]:
    return [each for each in columns if field in names.fields(each.name, loosely=True)[:1]]


def contradiction(what: str, field: str, column: Column, links: Column) -> Conflict:
    found = f"{column.name} and {links.name} name different {what}, as in {column.filled[0]} and {links.filled[0]:.100}"
    return Conflict(found, (f"{field}=", "to leave out the first"), ("permalink=", "to leave out the second"))
