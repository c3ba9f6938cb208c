"""Reads and writes CSV files with a row for each account: lists, audit sheets and outside tools' scores."""

import csv
import hashlib
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from cypher.errors import FlocklensError
from cypher.output.spreadsheet import ID_COLUMNS, MISSING, kept_whole, unmarked, write_csv
from cypher.period import DAY
from cypher.project import Project
from cypher.project.files import writing

NAMING_COLUMNS = (*ID_COLUMNS, "account_id", "author_id", "screen_name", "handle", "username")
_AS_TEXT: dict[str, Any] = {"engine": "python", "header": None, "dtype": str, "encoding": "utf-8-sig"}
_AS_TEXT |= {"keep_default_na": False, "na_values": [""]}  # an account may be called "null"


def read(path: str | Path) -> pd.DataFrame:
    """The table as text, indexed by id, with column names in lower case. A file of bare ids needs no header."""
    try:
        table = pd.read_csv(path, sep=_delimiter(path), **_AS_TEXT)
    except (ValueError, csv.Error) as error:
        raise FlocklensError(f"{path} is not a table in UTF-8 ({error}).") from error
    table = table.dropna(how="all").fillna("").map(lambda cell: unmarked(cell.strip()))
    names = [cell.lower().replace(" ", "_") for cell in table.iloc[0]] if len(table) else []
    column = id_column(names)
    if column is None and len(names) != 1:
        raise FlocklensError(f"{path} needs a column user_id. It has {', '.join(names)[:200]}.")
    table = table if column is None else table[1:].set_axis(names, axis=1)
    ids = table.iloc[:, column or 0].str.removeprefix("'")
    if len(rounded := ids[ids.str.fullmatch(r"\d[.,]\d+[eE]\+?\d+")]):
        raise FlocklensError(f"In {path}, a spreadsheet has rounded the id {rounded.iloc[0]}. Export ids as text.")
    return _indexed(table.mask(table.apply(lambda column: column.str.lower().isin(MISSING)), ""), ids)


def from_values(given: Any) -> pd.DataFrame:
    """Like `read`, for a program's list, column or DataFrame. A DataFrame's index may hold the ids."""
    if isinstance(given, pd.DataFrame):
        table = given.rename(columns=lambda name: str(name).lower().replace(" ", "_"))
        column = id_column(list(table.columns))
        if column is None and isinstance(table.index, pd.RangeIndex) and table.shape[1] != 1:
            raise FlocklensError(f"The table needs a column user_id. It has {', '.join(table.columns)[:200]}.")
        by_index = column is None and not isinstance(table.index, pd.RangeIndex)
        ids = table.index.to_series() if by_index else table.iloc[:, column or 0]
    else:
        ids = pd.Series(given.tolist() if hasattr(given, "tolist") else list(given), dtype=object).infer_objects()
        table = pd.DataFrame(index=ids.index)
    if ids.dtype.kind == "b":
        raise FlocklensError("Give the accounts' ids or handles, and not a mask of True and False.")
    if ids.dtype.kind == "f":
        if (ids.abs() >= 2**53).any() or (ids % 1 > 0).any():
            raise FlocklensError("The ids are floating-point numbers, which can't hold them exactly. Read ids as text.")
        ids = ids.astype("Int64")
    return _indexed(table, ids.astype("string").fillna("").str.strip())


def id_column(names: list[str]) -> int | None:
    """The position of the column that says which account a row is."""
    return next((names.index(name) for name in NAMING_COLUMNS if name in names), None)


def _indexed(table: pd.DataFrame, ids: pd.Series) -> pd.DataFrame:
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


def keep(project: Project, kind: str, table: pd.DataFrame) -> str:
    """Store a table that a result needs in order to be made again, and return its place within the project.

    It is noted as a list, so forgetting an account removes its row. Earlier tables go once no result names them, but
    not within a day, since a running command may be about to.
    """
    digest = hashlib.sha256(pd.util.hash_pandas_object(table.reset_index()).to_numpy().tobytes()).hexdigest()
    path = project.path / "results" / f"{kind}-{digest[:16]}.csv"
    project.note_copy("list", path)
    with writing(path) as staged:
        write(staged, table)
    with project.database() as db:
        for old in (each for each in path.parent.glob(f"{kind}-*.csv") if each.stat().st_mtime < time.time() - DAY):
            if not db.execute("SELECT 1 FROM state WHERE instr(value, ?)", (old.name,)).fetchone():
                old.unlink()
    return path.relative_to(project.path).as_posix()


def by_name(paths: Iterable[Path], taken: Iterable[str] = ()) -> dict[str, Path]:
    """The files by name. A file whose name is `taken`, or shared with another, gets its whole path."""
    paths = list(dict.fromkeys(paths))
    uses = Counter([*taken, *(path.name for path in paths)])
    return {
        path.name if uses[path.name] == 1 else str(path if path.parent.name else path.absolute()): path
        for path in paths
    }
