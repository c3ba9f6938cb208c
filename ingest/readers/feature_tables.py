"""Tables of the user's own features: an account and its numbers in each row."""

import math
import re
from collections.abc import Iterator
from functools import partial

from ingest.fields import ids, numbers, values
from ingest.readers.layouts import Format, columns
from ingest.readers.platforms import on_platform
from ingest.records import BadRecord, Features, Origin, PassedOver, Record

NAME = "features"
COLUMNS = columns(
    user_id="user_id account_id author_id node_id account user uid id id_str node author",
    screen_name="screen_name handle username",
)


def parts_of(cell: str) -> list[str]:
    return re.findall(r"[^\s,\[\]]+", cell) if cell.startswith("[") else [cell]


def numbers_in(cell: str, column: str, decimal_comma: bool = False) -> list[float]:
    """The number in a cell, or those of a vector such as `[0.1, 0.2]`. Empty if the cell is."""
    if (cell := cell.strip()) in values.EMPTY_CELLS:
        return []
    is_local = decimal_comma and not cell.startswith("[")  # a program wrote the vectors
    return [
        math.nan if part in values.EMPTY_CELLS else numbers.number(part, column, is_local) for part in parts_of(cell)
    ]


def _read(
    widths: dict[str, int], names: str, decimal_comma: bool, row: dict[str, str], origin: Origin
) -> Iterator[Record]:
    field = "user_id" if "user_id" in row else "screen_name"
    account = values.account(ids.unwrapped(row[field].strip()), field, field == "screen_name")
    if field == "user_id" and account.lower() in ("total", "totals", "sum"):
        yield PassedOver("rows of totals")
        return
    found: list[float] = []
    for column, width in widths.items():
        if len(cell := numbers_in(row[column], column, decimal_comma) or [math.nan] * width) != width:
            raise BadRecord(f"{column} has {len(cell):,} numbers, and {width:,} in the first rows")
        found += cell
    if all(map(math.isnan, found)):
        yield PassedOver("rows without numbers")
    else:
        yield from on_platform(origin.platform, [Features(account, names, found)])


def format_for(widths: dict[str, int], decimal_comma: bool) -> Format:
    """`widths` tells how many numbers a cell of each column holds. A vector's are named `<column>_0` and so on."""
    names = (name if width == 1 else f"{name}_{at}" for name, width in widths.items() for at in range(width))
    return Format(NAME, COLUMNS, _fits, partial(_read, widths, "\n".join(names), decimal_comma), ids=("user_id",))


def _fits(fields: set[str], origin: Origin) -> bool:
    return bool(fields & COLUMNS.keys())
