"""Chooses the columns of an edge list."""

import re
from contextlib import suppress
from dataclasses import replace

from cypher.errors import Option
from ingest.fields import ids, numbers, values
from ingest.files.tables import Row, Table
from ingest.parse.graph_tables.sample import ANSWERS, ROW_NUMBERS, Sample, sample_of
from ingest.readers import edge_lists
from ingest.readers.layouts import Layout, plain_name
from ingest.records import Damaged

ENDS = ("source", "target")
_NAMING = ("Name them with ", Option("map", "source=COLUMN"), " and ", Option("map", "target=COLUMN"))
_HANDLE_NAMES = ("screenname", "handle", "username")
_NO_WEIGHTS = re.compile(r".*(id|date|year|month|week|day|time|stamp|type|key)|ts?")  # plain names of columns
_HEADER_WORDS = re.compile(
    r"(\w*_)?(id|name|user|handle|account|author|node|follower|followee|followed|retweeter|retweeted)s?", re.IGNORECASE
)


def choose(table: Table, relation: str, mapping: dict[str, str]) -> tuple[Layout, list[str]]:
    """The layout, and remarks for the user."""
    known = edge_lists.columns_for(relation)
    sample = _with_header(table, sample_of(table, known, mapping, len(ENDS)))
    positions, cells, remarks = sample.named(known, mapping), [cell.strip() for cell in sample.header.cells], []
    rest = [at for at, name in enumerate(cells) if at not in positions.values() and plain_name(name) not in ROW_NUMBERS]
    if missing := [end for end in ENDS if end not in positions]:
        is_labels = any(plain_name(cells[at]) in ANSWERS for at in rest)
        if is_labels or not len(missing) <= len(rest) <= len(missing) + ("weight" not in positions):
            raise sample.unfit("their names don't tell the source and the target. ", *_NAMING)
        positions |= {end: rest.pop(0) for end in missing}
        remarks.append("The columns' names don't tell the source and the target, so their order was taken.")
    for end in ENDS:
        if not sample.holds(positions[end], _as_account):
            raise sample.unfit(f"{cells[positions[end]]} holds no ids or handles. ", *_NAMING)
    if len(rest) == 1 and "weight" not in (*positions, *mapping) and _are_weights(sample, rest[0]):
        positions["weight"] = rest[0]
    if "relation" in positions:
        at = positions.pop("relation")
        if field := _meaning_of_types(table, sample, at, relation):
            positions[field] = at
    if relation in ("friend", "follower") and positions.pop("weight", None) is not None:
        remarks.append("Follows have no weights, so those were left out.")
    used = (f"{field}={cells[positions[field]]}" for field in known if field in positions)
    remarks.append(f"The columns are {', '.join(used)}.")
    if unused := [name for at, name in enumerate(cells) if at not in positions.values() and name]:
        remarks.append(f"Not used: {', '.join(unused):.300}.")
    handles = all(plain_name(cells[positions[end]]).endswith(_HANDLE_NAMES) for end in ENDS)
    format = edge_lists.format_for(relation, sample.has_decimal_commas, handles)
    return Layout(format, sample.header, sample.delimiter, positions), remarks


def _with_header(table: Table, sample: Sample) -> Sample:
    """A list without a header gets one, whose columns are named by their positions."""
    first = sample.header
    # The header of a DataFrame without names, 0 and 1, looks like an edge, but it is quoted or stored as a header.
    is_frame = table.source.kind == "parquet" or (table.source.kind == "text" and table.start.startswith('"0","1"'))
    if not sample.is_named and not is_frame and _is_an_edge(first.cells, sample.rows):
        names = [f"column{number}" for number in range(1, len(first.cells) + 1)]
        return replace(sample, header=Row(first.line - 1, names), rows=[first.cells, *sample.rows])
    if not sample.rows:
        raise sample.unfit("it has no rows")
    return sample


def _is_an_edge(first: list[str], rows: list[list[str]]) -> bool:
    """Whether the first line is data, and no header."""
    ends, later = [cell.strip() for cell in first[:2]], {cell.strip() for row in rows for cell in row[:2]}
    if [cell.strip() for cell in first] in (["0", "1"], ["0", "1", "2"]):  # as pandas names columns that had no names
        return not all(len(cell) > 5 or not cell.isdigit() for cell in later)
    if later.intersection(ends) or any(re.fullmatch(r"[\d.]+|@.+", cell.strip()) for cell in first):
        return True
    is_numbered = all(cell.isdigit() for cell in later) or any(re.fullmatch(r"[\d.]+", "".join(r[2:3])) for r in rows)
    return not is_numbered and not any(map(_HEADER_WORDS.fullmatch, ends))


def _as_account(cell: str, field: str) -> None:
    """An id that was rounded counts too, so that the load can say so."""
    if not ids.is_float(cell):
        values.account(ids.unwrapped(cell), field)


def _are_weights(sample: Sample, at: int) -> bool:
    """Numbers of nine digits or more are Unix times or ids."""
    if _NO_WEIGHTS.fullmatch(name := plain_name(sample.header.cells[at])) or name in ANSWERS:
        return False
    return sample.holds(at, numbers.number) and not any(re.match(r"\d{9}", cell) for cell in sample.column(at))


def _meaning_of_types(table: Table, sample: Sample, at: int, relation: str) -> str | None:
    """The field of a column such as `type`, if any. The whole column is read, since lists are often sorted by it."""
    cells, name = set[str](), sample.header.cells[at]
    with suppress(Damaged):  # which is reported when the file is read
        for row in table.rows(sample.delimiter, sample.header.line):
            cells.update(row.cells[at : at + 1])
    kinds = {edge_lists.relation_in(cell) for cell in cells - {name} - values.EMPTY_CELLS}
    if kinds <= {"directed", "undirected", "mutual"}:  # as Gephi writes it
        return "direction"
    if relation not in kinds and len(kinds) > 1:
        found = f"{name} names several relations ({', '.join(sorted(kinds)):.200}), of which none is {relation}"
        raise sample.unfit(f"{found}. To load all rows as one relation, give ", Option("map", "relation="))
    return "relation" if relation in kinds else None
