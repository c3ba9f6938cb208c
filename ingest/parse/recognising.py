"""Chooses the reader for a table, or explains why there is none."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from dataclasses import field as with_default
from typing import Any

from cypher.errors import FlocklensError, Message, Option
from ingest import layouts as layout_files
from ingest.columns import choosing, findings, names, samples
from ingest.columns.choice import AUTHOR, Choice, Conflict
from ingest.columns.samples import Column
from ingest.fields import dates
from ingest.fields.permalinks import permalink
from ingest.files.tables import DELIMITERS, Row, Table
from ingest.layouts import LayoutFile
from ingest.options import Options
from ingest.parse import screening
from ingest.parse.summary import ColumnFindings
from ingest.readers import MAPPABLE, TABLE_FORMATS, any_table, bot_repository, edge_lists, follows, layouts, private
from ingest.readers.layouts import Format, Layout, plain_name
from ingest.records import IMPORT_LABELS, MALFORMED, BadRecord, Damaged, Origin, Post

UNKNOWN_JSON = "its JSON is not of any format that Flocklens reads"
_MAX_HEADER_CELLS = 200  # that are looked at, to tell a header from data
_MAX_CANDIDATES = 5  # that a refusal names for one field
_NEEDED = {"text": "text", "created_at": "time"}  # and the author, which has several fields
_LABELS = ("label", "split", "class")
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
    mapped: bool = False  # the user's mapping or layout applies; a folder may also hold tables that it is not meant for
    remarks: list[str] = with_default(default_factory=list)
    found: ColumnFindings = with_default(default_factory=ColumnFindings)
    refusal: Message | None = None
    has_words: bool = False  # the refused records have prose, so they may be posts


@dataclass(frozen=True)
class Sample:
    header: Row
    delimiter: str
    rows: Sequence[Sequence[Any]]
    columns: list[Column]
    origin: Origin
    layout: LayoutFile = with_default(default_factory=LayoutFile)


def check_mapping(options: Options) -> None:
    """The user's own layout is checked as the same options would be."""
    if options.names_the_kind:  # such tables have fields of their own, which `graph_tables` checks
        return
    own = layout_files.read(options.layout) if options.layout else LayoutFile()
    Options(platform=own.platform, dates=own.dates)
    if own.zone and not dates.zone_named(own.zone):
        raise FlocklensError(f"The layout's zone is {own.zone!r}. Write it as Europe/Paris or as +05:30.")
    for option, mapping in (("map", options.columns), ("layout", own.fields)):
        if not any(all(_field_for(name, each) for name in mapping) for each in MAPPABLE):
            fields = "\n".join(f"  A {each.name}: {', '.join(each.columns)}" for each in MAPPABLE)
            raise FlocklensError(Option(option), f": no kind of table has the fields {', '.join(mapping)}.\n{fields}")


def _field_for(name: str, format: Format) -> str | None:
    """The field that a user means, by its own name or by one that a column might have."""
    said = [*names.fields(name)[:1], *names.fields(f"user {name}")[:1]] if names.ideas(name) else []
    return layouts.field_for(name, format.columns) or next((each for each in said if each in format.columns), None)


def recognise(table: Table, origin: Origin, options: Options) -> Recognised:
    delimiter, header = find_header(table)
    own = [*options.columns.values(), *(layout_files.read(options.layout).recognise if options.layout else ())]
    known = [each for each in TABLE_FORMATS if each not in MAPPABLE]
    exact = layouts.find(table, known, origin, {}) or _without_header(table, options)
    if exact and (not own or _missing_columns(header.cells, own)):
        return Recognised(layouts.checked(exact, table, options))
    if refusal := why_no_table(table, header):
        return Recognised(refusal=refusal)
    unmapped = Layout(_PRIVATE, header, delimiter, {})
    good = layouts.wide_sample_of(screening.rows(header.cells, unmapped.rows(table)))
    if not good and any(
        row.fault == private.NAME for row in screening.rows(header.cells, layouts.sample_of(unmapped.rows(table)))
    ):
        return Recognised(unmapped)
    whole = [row.cells for row in good if len(row.cells) >= len(header.cells)]
    rows = whole if 2 * len(whole) >= len(good) else [row.cells for row in good]  # a short row may be a broken one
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
    return any(permalink(cell) or re.fullmatch(r"\d{7,}", cell) or dates.plausible(cell) for cell in cells)


def find_header(table: Table) -> tuple[str, Row]:
    """The delimiter and the header: the first line that names most fields, or else the first of the usual width.

    A table without a header gets one with line number 0, and columns named by their positions.
    """

    def fields_named(row: Row) -> int:
        short = {cell for cell in row.cells[:_MAX_HEADER_CELLS] if 0 < len(cell) < 80}
        return sum(bool(names.fields(cell) or layouts.field_for(cell, follows.PAIRS.columns)) for cell in short)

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


def _missing_columns(present: Iterable[str], wanted: Iterable[str]) -> list[str]:
    plain = set(map(plain_name, present))
    return [name for name in wanted if name and not {plain_name(name), plain_name(name.split(".")[0])} & plain]


def _from_sample(sample: Sample, options: Options) -> Recognised:
    own = [layout_files.read(options.layout)] if options.layout else []
    present = {plain_name(column.name) for column in sample.columns}
    fitting = (each for each in (*own, *layout_files.shipped()) if present >= set(map(plain_name, each.recognise)))
    sample = replace(sample, layout=next(fitting, sample.layout))
    try:
        for mapping in [options.columns, {}] if options.columns else [{}]:
            if choice := _chosen(sample, mapping):
                layout = _layout(sample, choice)
                is_mapped = bool(mapping) if options.columns else sample.layout in own
                return Recognised(layout, is_mapped, findings.remarks(choice, layout), findings.of_columns(choice))
        refusal = _refusal(sample, options.columns)
    except Conflict as conflict:
        raise Damaged(max(sample.header.line, 1), *conflict.message.cause) from None
    words = (each for each in sample.columns if "text" in names.fields(each.name) and not each.is_numbered)
    return Recognised(refusal=refusal, has_words=any(each.is_prose for each in words))


def _layout(sample: Sample, choice: Choice) -> Layout:
    for column in choice.chosen.values() if sample.header.line else ():
        namesakes = [each for each in sample.columns if each.name.lower() == column.name.lower() and each.filled]
        if any(each.cells != column.cells for each in namesakes):
            raise Damaged(sample.header.line, f"two columns are named {namesakes[0].name}; rename or remove one")
    return findings.layout(choice, sample.header, sample.delimiter)


def _choice(sample: Sample, format: Format, mapping: dict[str, str]) -> Choice | None:
    """The columns chosen for one format. None if the user's mapping does not fit this format or table."""
    by_name = {key: each for each in reversed(sample.columns) for key in (plain_name(each.name), each.name)}
    given: dict[str, Column | None] = {}
    for name, column in mapping.items():
        found = by_name.get(column) or by_name.get(plain_name(column))
        if not (field := _field_for(name, format)) or (column and not found):
            return None
        given[field] = found if column else None
    for name, listed in sample.layout.fields.items():  # a tool's versions differ, so a column may be absent
        if (field := _field_for(name, format)) and field not in given:
            columns = [
                by_name.get(plain_name(each)) for each in ([listed] if isinstance(listed, str) else listed) if each
            ]
            kept = [each for each in columns if each and each.name not in mapping.values()]
            given |= (
                {f"{field} {at}" if at else field: each for at, each in enumerate(kept)} if listed else {field: None}
            )
    choice = Choice(sample.columns, format, given, sample.origin, sample.layout)
    _CHOOSERS[format.name](choice)
    return choice


def _chosen(sample: Sample, mapping: dict[str, str]) -> Choice | None:
    """Decide what the rows are. In order: posts with a text or permalink, follows, accounts, or shared items."""

    def fitting(choice: Choice | None) -> Choice | None:
        return (
            choice if choice and not choice.doubts and choice.format.fits(set(choice.chosen), sample.origin) else None
        )

    tried = _choice(sample, any_table.POSTS, mapping)
    posts, fields = fitting(tried), tried.chosen if tried else {}
    is_text_named = tried and "text" in fields and "text" not in tried.by_values
    if is_text_named or "permalink" in fields:
        return posts
    if pairs := fitting(_choice(sample, follows.PAIRS, mapping)):
        return pairs
    has_words = bool(tried and ("text" in fields or "text" in tried.doubts))
    repeats = bool(tried and tried.author and tried.author.repeats)
    names_posts = "retweet_id" in fields or ("id" in fields and fields["id"].ideas != {"id"})
    of_posts = names_posts or "retweet_count" in fields or (has_words and ("reply_count" in fields or repeats))
    is_labels = any(plain_name(cell) in _LABELS for cell in sample.header.cells)
    if not of_posts and (accounts := fitting(_choice(sample, any_table.ACCOUNTS, mapping))):
        if is_labels and len(accounts.chosen) == 2:
            return None
        # Prose in an unnamed column may be posts, and their ids must not become accounts.
        return accounts if not has_words or "description" in accounts.chosen else None
    if not posts or "text" in fields:  # the values of one or two rows prove little
        return posts if fields.keys() & {"id", "created_at"} and len(sample.rows) > 2 else None
    # Rows with an account and a time but no text may be posts, accounts or labels.
    if any(each.startswith("item:") or each in ("retweet_id", "urls", "hashtags") for each in fields):
        return posts
    if fields.keys().isdisjoint(AUTHOR[:3]) and not sample.origin.author:
        return None
    is_bare = len(sample.columns) == 2 and not re.search("creat|join", fields["created_at"].name.lower())
    return posts if of_posts or (not is_labels and (repeats or is_bare)) else None


def _refusal(sample: Sample, mapping: dict[str, str]) -> Message:
    """What is lacking, with the candidates. An option is offered only if it reads the first rows."""
    present = [column.name for column in sample.columns]
    found, plain = f"its columns are {', '.join(present)[:600]}", set(map(plain_name, present))
    if absent := [column for column in mapping.values() if column and plain_name(column) not in plain]:
        return Message((f"{found}, and ", Option("map"), f" names {', '.join(absent)}"))
    posts = _choice(sample, any_table.POSTS, mapping)
    may_be_posts = posts and ("text" in posts.chosen or posts.doubts)
    as_edges = ("name its relation, as in ", Option("relation", "retweet"))
    if not may_be_posts and all(plain.intersection(edge_lists.COLUMNS[end]) for end in ("source", "target")):
        return Message((f"{found}, so it is a list of edges; ", *as_edges))
    if plain & set(_LABELS) and not may_be_posts:
        return Message((f"{found}, so it is a table of labels.",), IMPORT_LABELS)
    said: list[str | Option] = []
    lacks_author = bool(posts and not posts.chosen.keys() & {*AUTHOR, "permalink"} and not sample.origin.author)
    if posts and may_be_posts:
        named = [each for each in posts.named(*AUTHOR) if each.filled and each.ideas != {"id"}] if lacks_author else []
        doubts = posts.doubts | {"user_id" if c.matches(r"\d+") else posts.proposed[c][0]: [c] for c in named}
        doubts = dict(sorted(doubts.items(), key=lambda each: each[0] not in _NEEDED))  # the author's fields last
        if not doubts and not lacks_author:  # too few rows to prove what no name says
            doubts = {"text": [posts.chosen["text"]]}
        for field, columns in doubts.items():
            heading = f".\nNo column is proved to be the {_NEEDED.get(field, 'author')}"
            said += [] if heading in said else [heading]
            said += _candidates(sample, posts, mapping, field, columns)
        if lacks_author and not named:
            start = ".\n" if doubts else ", and none names the author. "
            said += [f"{start}If one account wrote all these posts, give ", Option("author", "ACCOUNT")]
    if said:
        return Message((found, *said))
    ends = [each.name for each in sample.columns if each.matches(r"(?!(?i:true|false)$)@?\w+", 1)]
    if len(ends) == len(present) == 2 and _reads_sample(sample, {"follower": ends[0], "followee": ends[1]}):
        pair = Option("map", f"follower={ends[0]}"), " ", Option("map", f"followee={ends[1]}")
        return Message(
            (f"{found}. If the first follows the second, give ", *pair, "; for another list of edges, ", *as_edges)
        )
    needs = "Posts need an author, and a text or a time; follows need follower and followee"
    return Message((f"{found}. {needs}. For a list of edges, ", *as_edges))


def _candidates(
    sample: Sample, posts: Choice, mapping: dict[str, str], field: str, columns: list[Column]
) -> list[str | Option]:
    said: list[str | Option] = []
    for column in columns[:_MAX_CANDIDATES]:
        why = f" ({posts.reasons[column]})" if column in posts.reasons else ""
        said.append(f".\n  {column.name} has {column.examples}{why}")
        if (field != "created_at" or column.is_time) and _reads_sample(sample, mapping | {field: column.name}):
            said += ["; to use it, give ", Option("map", f"{field}={column.name}")]
    if field == "created_at":
        said += [".\n  To load the posts without times, give ", Option("map", "created_at=")]
    return said


def _reads_sample(sample: Sample, mapping: dict[str, str]) -> bool:
    """Whether `mapping` reads nine tenths of the sample as mostly distinct records, or leads to the next question."""
    read = 0
    with suppress(Conflict, Damaged):
        if not (choice := _chosen(sample, mapping)):
            posts = _choice(sample, any_table.POSTS, mapping)
            return bool(posts and (posts.doubts or not posts.author or "text" in posts.by_values))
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
