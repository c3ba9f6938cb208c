"""Writes a DataFrame to a temporary CSV file, so that it is loaded like any other table."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from cypher.errors import FlocklensError
from cypher.project import Project
from ingest.readers import feature_tables
from ingest.readers.layouts import field_for

Source: TypeAlias = str | Path | pd.DataFrame


@contextmanager
def as_files(project: Project, sources: Sequence[Source]) -> Iterator[list[Path]]:
    with project.scratch() as scratch:
        yield [
            _write(source, scratch / f"DataFrame {number}.csv") if isinstance(source, pd.DataFrame) else Path(source)
            for number, source in enumerate(sources, 1)
        ]


def by_account(source: Source | pd.Series | Mapping[str, Any]) -> Source:
    """A table of features. An index without a name is taken for the accounts, unless a column names those."""
    if isinstance(source, Mapping):
        source = pd.Series(source, name="value").rename_axis("user_id")
    if isinstance(source, pd.Series):
        source = source.to_frame(source.name or "value")
    if not isinstance(source, str | Path | pd.DataFrame):
        raise FlocklensError("Features need the ids of their accounts, as in pd.DataFrame(features, index=ids).")
    if not isinstance(source, pd.DataFrame) or isinstance(source.index, pd.RangeIndex) or any(source.index.names):
        return source
    is_named = any(field_for(str(column), feature_tables.COLUMNS) for column in source.columns)
    return source if is_named else source.rename_axis("user_id")


def _write(frame: pd.DataFrame, path: Path) -> Path:
    """The index is written only if it has a name. Arrays become lists, because NumPy abbreviates long ones."""
    frame = frame.copy(deep=False)
    for at in np.flatnonzero(frame.dtypes == object):  # noqa: E721
        frame.isetitem(at, pd.Series(list(map(_plain, frame.iloc[:, at])), frame.index, object))
    frame.to_csv(path, index=any(frame.index.names), quoting=csv.QUOTE_ALL, errors="replace")
    return path


def _plain(value: object) -> object:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | list):
        return [_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value
