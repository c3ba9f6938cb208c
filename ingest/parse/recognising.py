"""Chooses the reader for a table, or explains why there is none."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from cypher.errors import FlocklensError, Message, Option
from ingest.columns import choosing, findings, names, samples
from ingest.columns.choice import AUTHOR, Choice, Conflict
from ingest.columns.samples import MOST, Column
from ingest.fields import dates
from ingest.fields.permalinks import permalink
from ingest.files.tables import DELIMITERS, Row, Table
from ingest.options import Options
from ingest.parse import screening
from ingest.readers import MAPPABLE, TABLE_FORMATS, any_table, bot_repository, follows, layouts, private
from ingest.readers.layouts import Format, Layout, plain_name
from ingest.records import IMPORT_LABELS, MALFORMED, NOT_UTF8, BadRecord, Damaged, Origin, Post

UNKNOWN_JSON = "its JSON is not of any format that Flocklens reads"
_MAX_HEADER_CELLS = 200  # that are looked at, to tell a header from data
_CHOOSERS = {
    any_table.POSTS.name: choosing.posts,
    any_table.ACCOUNTS.name: choosing.accounts,
    follows.PAIRS.name: choosing.follows,
}
# The format of a table whose first rows are all private, so that those are still counted.
_NO_SAMPLE = BadRecord("the rows before it are private, so the columns could not be told; load the public rows alone")
_PRIVATE = Format(private.NAME, {}, lambda fields, origin: False, lambda fields, origin: [_NO_SAMPLE])


@dataclass(frozen=True)
class Recognised:
    layout: Layout | None = None
    mapped: bool = False  # the user's mapping applies; a folder may also hold tables that it is not meant for
    remarks: list[str] = field(default_factory=list)
    notable_columns: dict[str, str] = field(default_factory=dict)
    refusal: Message | None = None
    has_words: bool = False  # the refused records have prose, so they may be posts


@dataclass(frozen=True)
class Sample:
    header: Row
    delimiter: str
    rows: Sequence[Sequence[Any]]
    columns: list[Column]
    origin: Origin


def check_mapping(mapping: dict[str, str]) -> None:
    if mapping and not any(all(layouts.field_for(name, each.columns) for name in mapping) for each in MAPPABLE):
        fields = "\n".join(f"  A {each.name}: {', '.join(each.columns)}" for each in MAPPABLE)
        raise FlocklensError(
            Option("map"), f" takes field=column, and no kind of table has the fields {', '.join(mapping)}.\n{fields}"
        )


def recognise(table: Table, origin: Origin, options: Options) -> Recognised:
    delimiter, header = find_header(table)
    is_mapped = bool(options.columns) and not _missing_columns(header.cells, options.columns)
    known = [each for each in TABLE_FORMATS if each not in MAPPABLE]
    exact = layouts.find(table, known, origin, {}) or _without_header(table, options)
    if exact and not is_mapped:
        return Recognised(layouts.checked(exact, table, options))
    if refusal := why_no_table(table, header):
        return Recognised(refusal=refusal)
    unmapped = Layout(_PRIVATE, header, delimiter, {})
    good = layouts.wide_sample_of(screening.rows(header.cells, unmapped.rows(table)))
    if not good and any(
        row.fault == private.NAME for row in screening.rows(header.cells, layouts.sample_of(unmapped.rows(table)))
    ):
        return Recognised(unmapped)
    rows = [row.cells for row in good]
    found = _from_sample(Sample(header, delimiter, rows, samples.columns(header.cells, rows), origin), options)
    if not found.layout:
        return Recognised(layouts.checked(exact, table, options)) if exact else found
    return replace(found, layout=layouts.checked(found.layout, table, options))


def recognise_records(keys: Row, rows: list[list[Any]], origin: Origin, options: Options) -> Recognised:
    """Recognise JSON records as if they were a table with these `keys` as its header."""
    sample = Sample(keys, "", rows, samples.columns(keys.cells, rows), origin)
    found = _from_sample(sample, options)
    if not (layout := found.layout):
        return replace(found, refusal=found.refusal and found.refusal.after(f"{UNKNOWN_JSON}: "))
    times = [layout.column(each) for each in layout.format.times if each in layout.positions]
    cells = (cell for column in sample.columns if column.name in times for cell in column.filled)
    order = options.dates or layout.facts.date_order or layouts.date_order(cells, 1)
    return replace(found, layout=replace(layout, facts=layout.facts._replace(date_order=order)))


def _without_header(table: Table, options: Options) -> Layout | None:
    delimiter, first = layouts.widest(table)
    if bot_repository.begins_labels(first.cells) and delimiter == "\t":
        return Layout(bot_repository.LABELS, Row(0, ["id", "label"]), delimiter, {"id": 0, "label": 1})
    if len(first.cells) == 1 and options.subject():
        is_header = layouts.plain_name(first.cells[0]) in follows.LIST.columns["account"]
        return Layout(follows.LIST, Row(first.line * is_header, ["account"]), ",", {"account": 0})
    return None


def _is_data(row: Row) -> bool:
    cells = (cell.strip() for cell in row.cells[:_MAX_HEADER_CELLS])
    return any(
        permalink(cell) or re.fullmatch(r"\d{7,}", cell) or samples.time_in(cell, dates.order_of(cell))
        for cell in cells
    )


def find_header(table: Table) -> tuple[str, Row]:
    """The delimiter and the header: the first line that names most fields, or else the first of the usual width.

    A table without a header gets one with line number 0, and columns named by their positions.
    """

    def fields_named(row: Row) -> int:
        known = (any_table.POSTS.columns, follows.PAIRS.columns)
        short = {cell for cell in row.cells[:_MAX_HEADER_CELLS] if 0 < len(cell) < 80}
        return sum(bool(names.fields(cell) or any(layouts.field_for(cell, each) for each in known)) for cell in short)

    splits = [(delimiter, row) for delimiter, row in table.head if sum(map(bool, row.cells)) > 1]
    if not splits:
        return layouts.widest(table)
    named = sorted(((fields_named(row), at) for at, (_, row) in enumerate(splits)), key=lambda each: -each[0])
    if (best := next((at for count, at in named if count > 1 and not _is_data(splits[at][1])), None)) is not None:
        return splits[best]
    shapes = Counter((delimiter, len(row.cells)) for delimiter, row in splits)
    usual = max(shapes, key=lambda shape: (shapes[shape], shape[1], -DELIMITERS.find(shape[0])))
    delimiter, first = next(split for split in splits if (split[0], len(split[1].cells)) == usual)
    if _is_data(first):
        return delimiter, Row(0, [f"column{number}" for number in range(1, len(first.cells) + 1)])
    return delimiter, first


def why_no_table(table: Table, header: Row) -> Message | None:
    cells = [cell.strip() for cell in header.cells]
    if not cells:
        return Message(("it is empty",))
    if len(cells) == 1 and all(row.cells[0].strip().isdigit() for _, row in table.head[4:] or table.head):
        whose = ("If they are accounts, say whose with ", Option("followers-of"), " or ", Option("followed-by"))
        return Message(("it is a list of ids. ", *whose, "; if they are tweets, the tweets themselves are needed"))
    if len(cells) == 1 or not re.sub("[\udc80-\udcff]", "", "".join(cells)).isprintable():
        return Message(("it is neither JSON nor a table",))
    return None


def _missing_columns(present: list[str], mapping: dict[str, str]) -> list[str]:
    plain = set(map(plain_name, present))
    return [
        name for name in mapping.values() if name and not {plain_name(name), plain_name(name.split(".")[0])} & plain
    ]


def _from_sample(sample: Sample, options: Options) -> Recognised:
    try:
        for mapping in [options.columns, {}] if options.columns else [{}]:
            if choice := _chosen(sample, mapping):
                layout = _layout(sample, choice)
                return Recognised(
                    layout, bool(mapping), findings.remarks(choice, layout), findings.notable_columns(choice)
                )
    except Conflict as conflict:
        raise Damaged(max(sample.header.line, 1), *conflict.message.cause) from None
    has_words = any(
        each.is_prose and "text" in names.fields(each.name) and not each.is_numbered for each in sample.columns
    )
    return Recognised(refusal=_refusal(sample, options.columns), has_words=has_words)


def _layout(sample: Sample, choice: Choice) -> Layout:
    written = Counter(plain_name(column.name) for column in sample.columns)
    for column in choice.chosen.values():
        namesakes = [each for each in sample.columns if plain_name(each.name) == plain_name(column.name)]
        if (
            sample.header.line
            and written[plain_name(column.name)] > 1
            and any(t.cells != column.cells and t.filled for t in namesakes)
        ):
            raise Damaged(sample.header.line, f"two columns are named {namesakes[0].name}; rename or remove one")
    return findings.layout(choice, sample.header, sample.delimiter)


def _choice(sample: Sample, format: Format, mapping: dict[str, str]) -> Choice | None:
    """The columns chosen for one format. None if the user's mapping does not fit this format or table."""
    by_name = {plain_name(column.name): column for column in reversed(sample.columns)}
    given = {}
    for name, column in mapping.items():
        if not (field := layouts.field_for(name, format.columns)) or (column and plain_name(column) not in by_name):
            return None
        given[field] = by_name[plain_name(column)] if column else None
    choice = Choice(sample.columns, format, given, bool(sample.origin.author))
    _CHOOSERS[format.name](choice)
    return choice


def _chosen(sample: Sample, mapping: dict[str, str]) -> Choice | None:
    """Decide what the rows are. In order: posts with a text or permalink, follows, accounts, or shared items."""
    posts, pairs, accounts = (
        choice if choice and choice.format.fits(set(choice.chosen), sample.origin) else None
        for choice in (
            _choice(sample, format, mapping) for format in (any_table.POSTS, follows.PAIRS, any_table.ACCOUNTS)
        )
    )
    if not posts:
        return pairs or accounts
    fields = posts.chosen
    authors = next((fields[each] for each in AUTHOR if each in fields), None)
    repeats = bool(authors and len(authors.distinct) < MOST * len(authors.filled))
    if "permalink" in fields or ("text" in fields and "text" not in posts.by_values):
        return posts
    if pairs:
        return pairs
    if accounts and not (repeats and "created_at" in fields and "text" in fields):
        # Prose in an unnamed column may be posts, and their ids must not become accounts.
        return accounts if "text" not in fields or "description" in accounts.chosen else None
    if "text" in fields:  # the values of one or two rows prove little
        return posts if fields.keys() & {"id", "created_at"} and len(sample.rows) > 2 else None
    return posts if _are_shares(sample, fields, repeats) else None


def _are_shares(sample: Sample, fields: dict[str, Column], authors_repeat: bool) -> bool:
    """Whether rows with an account and a time but no text are posts, rather than accounts or labels."""
    if any(each.startswith("item:") or each in ("retweet_id", "urls", "hashtags") for each in fields):
        return True
    if fields.keys().isdisjoint(("user_id", "screen_name", "user")) and not sample.origin.author:
        return False
    if "id" in fields and fields["id"].name.lower() != "id":
        return True
    is_labels = any(plain_name(cell) in ("label", "split", "class") for cell in sample.header.cells)
    is_bare = len(sample.columns) == 2 and not re.search("creat|join", fields["created_at"].name.lower())
    return not is_labels and (authors_repeat or is_bare)


def _refusal(sample: Sample, mapping: dict[str, str]) -> Message:
    present = [column.name for column in sample.columns]
    found, plain = f"its columns are {', '.join(present)[:600]}", set(map(plain_name, present))
    if re.search("[\udc80-\udcff]", found):
        return Message(NOT_UTF8)
    if absent := [column for column in mapping.values() if column and plain_name(column) not in plain]:
        return Message((f"{found}, and ", Option("map"), f" names {', '.join(absent)}"))
    if {"label", "split", "class"} & plain and not set(any_table.POSTS.columns["text"]) & plain:
        return Message((f"{found}, so it is a table of labels.",), IMPORT_LABELS)
    needs = "Posts need an author, and a text or a time; follows need follower and followee"
    posts = _choice(sample, any_table.POSTS, mapping)
    for guess in _guesses(sample, posts):
        if _reads_sample(sample, mapping | guess):
            options = (Option("map", f"{field}={name}") for field, name in (mapping | guess).items())
            advice = f"{found}. {needs}. This reads its first rows; if it is right, give:"
            return Message((advice, *(part for option in options for part in (" ", option))))
    if posts and "text" in posts.chosen and not posts.chosen.keys() & set(AUTHOR):
        advice = f"{found}, and none names the author. If one account wrote all these posts, give "
        return Message((advice, Option("author", "ACCOUNT")))
    return Message((f"{found}. {needs}. Name them with ", Option("map", "field=column")))


def _guesses(sample: Sample, posts: Choice | None) -> list[dict[str, str]]:
    """Mappings to suggest to the user. They are never applied unasked, since a wrong guess makes a wrong graph."""
    if posts and "text" in posts.chosen:
        unsure = {field: posts.chosen[field] for field in posts.by_values} | posts.guesses
        return [{field: column.name for field, column in unsure.items()}] if unsure else []
    ends = [
        column.name for column in sample.columns if column.matches(r"@?\w+", 1) and not column.matches("(?i)true|false")
    ]
    return [dict(zip(("follower", "followee"), ends, strict=True))] if len(ends) == len(sample.columns) == 2 else []


def _reads_sample(sample: Sample, mapping: dict[str, str]) -> bool:
    """Whether `mapping` reads nine tenths of the sample, and gives mostly distinct records."""
    read = 0
    with suppress(Conflict, Damaged):
        if choice := _chosen(sample, mapping):
            layout, seen = _layout(sample, choice), set[object]()
            origin = sample.origin._replace(table=layout.facts)
            for cells in sample.rows:
                with suppress(*MALFORMED):
                    records = list(layout.format.read(layout.picked(cells), origin))
                    seen.add(
                        next((each.id for each in records if isinstance(each, Post) and each.collected), repr(records))
                    )
                    read += 1
            return read >= 0.9 * len(sample.rows) and len(seen) > read / 2
    return False
