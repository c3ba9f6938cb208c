"""Reads and writes CSV files with a row for each account: lists, audit sheets and outside tools' scores."""

import csv
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from cypher.errors import FlocklensError
from cypher.output.spreadsheet import ID_COLUMNS, kept_whole, unmarked, write_csv


def read(path: str | Path) -> pd.DataFrame:
    """The table as text, indexed by id, with column names in lower case. A file of bare ids needs no header."""
    try:
        table = pd.read_csv(path, sep=_delimiter(path), engine="python", header=None, dtype=str, encoding="utf-8-sig")
    except (ValueError, csv.Error) as error:
        raise FlocklensError(f"{path} is not a table in UTF-8 ({error}).") from error
    table = table.dropna(how="all").fillna("").map(lambda cell: unmarked(cell.strip()))
    names = [cell.lower().replace(" ", "_") for cell in table.iloc[0]] if len(table) else []
    column = next((names.index(name) for name in ID_COLUMNS if name in names), None)
    if column is None and len(names) != 1:
        raise FlocklensError(f"{path} needs a column user_id. It has {', '.join(names)[:200]}.")
    table = table if column is None else table[1:].set_axis(names, axis=1)
    ids = table.iloc[:, column or 0].str.removeprefix("'")
    if len(rounded := ids[ids.str.fullmatch(r"\d[.,]\d+[eE]\+?\d+")]):
        raise FlocklensError(f"In {path}, a spreadsheet has rounded the id {rounded.iloc[0]}. Export ids as text.")
    return table.set_axis(pd.Index(ids.tolist(), dtype=str))[lambda rows: ~rows.index.duplicated() & (rows.index != "")]


def _delimiter(path: str | Path) -> str:
    """The most common delimiter in the first line. Python's own sniffer takes quadratic time."""
    with Path(path).open("rb") as file:
        first = file.readline(2**16)
    return max(",;\t", key=lambda sign: first.count(sign.encode())) if set(first) & set(b",;\t") else "[,;\t]"


def write(path: Path, table: pd.DataFrame) -> None:
    """The index of `table` holds the accounts' ids."""
    rows = table.astype(object).where(table.notna(), None)
    with path.open("w", newline="", encoding="utf-8") as file:
        write_csv(file, ["user_id", *table.columns], ((kept_whole(id), *rest) for id, *rest in rows.itertuples()))


def by_name(paths: Iterable[Path], taken: Iterable[str] = ()) -> dict[str, Path]:
    """The files by name. A file whose name is `taken`, or shared with another, gets its whole path."""
    paths = list(dict.fromkeys(paths))
    uses = Counter([*taken, *(path.name for path in paths)])
    return {
        path.name if uses[path.name] == 1 else str(path if path.parent.name else path.absolute()): path
        for path in paths
    }
