"""Lists of accounts, and of outside tools' scores, as CSV files."""

import csv
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from cypher.errors import FlocklensError
from cypher.output.spreadsheet import kept_whole, unmarked, write_csv

_IDS = ("user_id", "id", "account")


def read(path: str | Path) -> pd.DataFrame:
    """All columns as text, in lower case, by id. A file of bare ids needs no header."""
    try:
        table = pd.read_csv(
            path,
            sep=_delimiter(path),
            engine="python",
            header=None,
            dtype=str,
            encoding="utf-8-sig",
        )
    except (ValueError, csv.Error) as error:
        raise FlocklensError(f"{path} is no table in UTF-8 ({error}).") from error
    table = table.dropna(how="all").fillna("").map(lambda cell: unmarked(cell.strip()))
    names = [cell.lower().replace(" ", "_") for cell in table.iloc[0]] if len(table) else []
    column = next((names.index(name) for name in _IDS if name in names), None)
    if column is None and len(names) != 1:
        raise FlocklensError(f"{path} needs a column user_id. It has {', '.join(names)[:200]}.")
    table = table if column is None else table[1:].set_axis(names, axis=1)
    ids = table.iloc[:, column or 0].str.removeprefix("'")
    if len(rounded := ids[ids.str.fullmatch(r"\d[.,]\d+[eE]\+?\d+")]):
        raise FlocklensError(f"In {path}, a spreadsheet has rounded the id {rounded.iloc[0]}. Export ids as text.")
    return table.set_axis(pd.Index(ids.tolist(), dtype=str))[lambda rows: ~rows.index.duplicated() & (rows.index != "")]


def _delimiter(path: str | Path) -> str:
    """The commonest in the first line. Python's sniffer takes quadratic time."""
    with Path(path).open("rb") as file:
        first = file.readline(2**16)
    return max(",;\t", key=lambda sign: first.count(sign.encode())) if set(first) & set(b",;\t") else "[,;\t]"


def write(path: Path, table: pd.DataFrame) -> None:
    """`table` is by id."""
    rows = table.astype(object).where(table.notna(), None)
    with path.open("w", newline="", encoding="utf-8") as file:
        write_csv(file, ["user_id", *table.columns], ((kept_whole(id), *rest) for id, *rest in rows.itertuples()))


def by_name(paths: Iterable[Path], taken: Iterable[str] = ()) -> dict[str, Path]:
    """Each file by its name, or by its whole path where that name would not tell it from another."""
    paths = list(dict.fromkeys(paths))
    uses = Counter([*taken, *(path.name for path in paths)])
    return {
        path.name if uses[path.name] == 1 else str(path if path.parent.name else path.absolute()): path
        for path in paths
    }
