"""Writes the files that go beside a report's page: the tables as CSV and as a workbook, and the network."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup

from analytics.report.network import Network
from analytics.report.rendering import as_text, environment
from cypher.output.spreadsheet import write_csv
from cypher.output.workbook import Table, as_workbook

ROWS_PER_BATCH = 50_000
ROWS_IN_WORKBOOK = 10_000  # of each table. A workbook is many times slower to write than CSV


def write_table(path: Path, table: pd.DataFrame) -> None:
    with path.open("w", newline="", encoding="utf-8-sig") as file:  # the byte order mark tells Excel that it is UTF-8
        write_csv(file, list(table.columns), _rows(table))


def write_workbook(path: Path, tables: Mapping[str, pd.DataFrame]) -> None:
    """The first sheet lists the others, and says which of them are cut short."""
    tables = {name: table for name, table in tables.items() if len(table)}
    listed = [(name, min(len(table), ROWS_IN_WORKBOOK), len(table)) for name, table in tables.items()]
    sheets: dict[str, Table] = {"Contents": (("Sheet", "Rows here", "Rows in all"), listed)}
    sheets |= {name: (list(table.columns), _rows(table.head(ROWS_IN_WORKBOOK))) for name, table in tables.items()}
    path.write_bytes(as_workbook(sheets, scratch=path.parent))


def write_network(path: Path, network: Network, pseudonymised: bool) -> None:
    values = {"columns": list(network.nodes.columns), "nodes": _rows(network.nodes), "edges": _edges(network.edges)}
    environment(pseudonymised).get_template("report/network.gexf").stream(values).dump(str(path), encoding="utf-8")


def _batches(table: pd.DataFrame) -> Iterator[tuple[int, pd.DataFrame]]:
    return ((start, table.iloc[start : start + ROWS_PER_BATCH]) for start in range(0, len(table), ROWS_PER_BATCH))


def _rows(table: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    for _, some in _batches(table):
        yield from some.astype(object).where(some.notna(), None).itertuples(index=False, name=None)


def _edges(edges: pd.DataFrame) -> Iterator[Markup]:
    """The edges as GEXF, in batches. The template would be slow, since it escapes an id again for each edge."""
    text = cache(lambda value: str(as_text(value)))
    for start, some in _batches(edges):
        rows = zip(*(some[name].tolist() for name in ("a", "b", "weight", "kind")), strict=True)
        yield Markup(
            "".join(
                f'<edge id="{number}" source="{text(a)}" target="{text(b)}" weight="{weight}" '
                f'label="{kind}" kind="{kind}"/>\n'
                for number, (a, b, weight, kind) in enumerate(rows, start + 1)
            )
        )
