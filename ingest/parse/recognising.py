"""Tells which reader a table is for, and what to say of one that is for none."""

import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from statistics import median

from cypher.errors import FlocklensError
from ingest.fields import dates
from ingest.files.tables import Row, Table
from ingest.options import Options
from ingest.readers import MAPPABLE, TABLE_FORMATS, any_table, bot_repository, follows, layouts
from ingest.readers.layouts import Layout
from ingest.records import BadRecord, Origin


def check_mapping(mapping: dict[str, str]) -> None:
    if mapping and not any(all(layouts.field_for(name, each.columns) for name in mapping) for each in MAPPABLE):
        fields = "\n".join(f"  A {each.name}: {', '.join(each.columns)}" for each in MAPPABLE)
        raise FlocklensError(
            f"--map takes field=column, and no kind of table has the fields {', '.join(mapping)}.\n{fields}"
        )


def recognise(table: Table, origin: Origin, options: Options) -> tuple[Layout | None, bool]:
    """The table's layout, and whether --map gave it. A folder may also hold tables that --map is not meant for."""
    if options.columns and (layout := layouts.find(table, MAPPABLE, origin, options.columns)):
        return layouts.checked(layout, table, options), True
    layout = layouts.find(table, TABLE_FORMATS, origin, {}) or _headless(table, options)
    if layout and layout.format == any_table.ACCOUNTS and "description" not in layout.positions:
        unknown = _unknown_columns(table, layout.delimiter, layout.header, set(layout.positions.values()))
        if any(map(_is_prose, unknown.values())):  # so these may be posts, whose ids must not become accounts
            return None, False
    return layout and layouts.checked(layout, table, options), False


def _headless(table: Table, options: Options) -> Layout | None:
    delimiter, first = layouts.widest(table)
    if bot_repository.begins_labels(first.cells) and delimiter == "\t":
        return Layout(bot_repository.LABELS, Row(0, ["id", "label"]), delimiter, {"id": 0, "label": 1})
    if len(first.cells) == 1 and options.subject():
        is_header = layouts.plain_name(first.cells[0]) in follows.LIST.columns["account"]
        return Layout(follows.LIST, Row(first.line * is_header, ["account"]), ",", {"account": 0})
    return None


def describe(table: Table, options: Options) -> str:
    delimiter, header = layouts.widest(table)
    names = [cell.strip() for cell in header.cells]
    if not names:
        return "it is empty"
    if len(names) == 1 and all(row.cells[0].strip().isdigit() for _, row in table.head[4:] or table.head):
        return (
            "it is a list of ids. If they are accounts, say whose with --followers-of or --followed-by; "
            "if they are tweets, the tweets themselves are needed"
        )
    if len(names) == 1 or not re.sub("[\udc80-\udcff]", "", "".join(names)).isprintable():
        return "it is neither JSON nor a table"
    found, plain = f"its columns are {', '.join(names)[:600]}", list(map(layouts.plain_name, names))
    if re.search("[\udc80-\udcff]", found):
        return "its text is not UTF-8; name its encoding, as in --encoding cp1252"
    if absent := [column for column in options.columns.values() if layouts.plain_name(column) not in plain]:
        return f"{found}, and --map names {', '.join(absent)}"
    if {"label", "split", "class"} & set(plain) and not set(any_table.POSTS.columns["text"]) & set(plain):
        return f"{found}: a table of labels, which `ingest labels FILE --task NAME` loads"
    needs = "Posts need id, text, and user_id or screen_name; follows need follower and followee"
    guess = options.columns | _guess(table, delimiter, header, options.columns)
    line = " ".join(f"--map {shlex.quote(f'{field}={column}')}" for field, column in guess.items())
    return f"{found}. {needs}. " + (f"If this is right, give: {line}" if line else "Name them with --map field=column")


def _unknown_columns(table: Table, delimiter: str, header: Row, known: set[int]) -> dict[str, list[str]]:
    """The first values of each named column that has any."""
    sample = layouts.sample_of(table.rows(delimiter, header.line))
    found = {
        name.strip(): [cell for row in sample if at < len(row.cells) and (cell := row.cells[at].strip())]
        for at, name in enumerate(header.cells)
        if at not in known and not re.fullmatch(r"(unnamed\d*|index)?", layouts.plain_name(name))
    }
    return {name: cells for name, cells in found.items() if cells}


def _is_prose(cells: list[str]) -> bool:
    return median(
        len(cell.split()) + len(re.findall("[\u0e00-\u0e7f\u3040-\u9fff]", cell)) / 2 for cell in cells
    ) >= 3 and not _are_times(cells)


def _are_times(cells: list[str]) -> bool:
    with suppress(BadRecord):
        return all(not cell.isdigit() and dates.as_iso(cell, "", dates.order_of(cell)) for cell in cells[:5])
    return False


def _guess(table: Table, delimiter: str, header: Row, mapping: dict[str, str]) -> dict[str, str]:
    """From what the cells look like. It is only ever shown, since a wrong guess would make a wrong graph."""
    usual = any_table.POSTS.columns
    fields = {at: layouts.field_for(cell, usual) for at, cell in enumerate(header.cells)}
    fields |= {
        at: layouts.field_for(field, usual)
        for field, column in mapping.items()
        for at, cell in enumerate(header.cells)
        if layouts.plain_name(cell) == layouts.plain_name(column)
    }
    unknown = _unknown_columns(table, delimiter, header, set())

    def all_match(pattern: str) -> Callable[[list[str]], bool]:
        return lambda cells: all(re.fullmatch(pattern, cell) for cell in cells)

    if "text" not in fields.values() and not any(map(_is_prose, unknown.values())):
        ends = [name for name, cells in unknown.items() if all_match(r"@?\w+")(cells)]
        if len(unknown) <= 3 and len(ends) >= 2:
            return dict(zip(("follower", "followee"), ends, strict=False))
    unknown = _unknown_columns(table, delimiter, header, {at for at, field in fields.items() if field})
    signs = {
        "created_at": _are_times,
        "text": lambda cells: _is_prose(cells) or " " in "".join(cells),
        "id": lambda cells: all_match(r"\d+")(cells) and len(set(cells)) == len(cells),
        "user_id": all_match(r"\d+"),
        "screen_name": all_match(r"@?(?!\d+$)\w{1,20}"),
    }
    guess = {}
    for field, fits in signs.items():
        if field not in fields.values() and (name := next((name for name in unknown if fits(unknown[name])), None)):
            guess[field] = name
            del unknown[name]
    return guess
