"""Turns the way in which a table was read, with the user's corrections, into a layout."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from cypher.errors import FlocklensError
from cypher.project.outputs import writing_table
from ingest import layouts
from ingest.layouts import LayoutFile
from ingest.options import Options
from ingest.parse.summary import EMPTY, FileSummary


def layout_of(summary: FileSummary, options: Options) -> LayoutFile:
    """It has no name, so it takes its file's."""
    known = [*([layouts.read(options.layout)] if options.layout else []), *layouts.shipped()]
    used = next((each for each in known if each.name == summary.layout), LayoutFile())
    columns, left_out = defaultdict(list), defaultdict(list)
    for field, column in summary.columns.items():
        columns[field.partition(" ")[0]].append(column)
    for column, reason in summary.unused_reasons.items():
        if reason != EMPTY:  # another file may fill it
            left_out[reason].append(column)
    fields = {field: column for field, column in (used.fields | options.columns).items() if not column}
    return LayoutFile(
        recognise=list(dict.fromkeys(summary.columns.values())),
        platform=options.platform or used.platform,
        zone=used.zone,
        dates=options.dates or used.dates,
        fields=fields | {field: names if len(names) > 1 else names[0] for field, names in columns.items()},
        left_out=dict(left_out),
    )


def save(path: Path, summaries: Sequence[FileSummary], options: Options) -> None:
    """Save the layout of the first table that the user corrected, or else of the first table."""
    tables = [each for each in summaries if each.has_chosen_columns]
    corrected = [each for each in tables if set(options.columns.values()) <= {"", *each.columns.values()}]
    if not tables:
        raise FlocklensError("No layout was saved, because these files have fixed formats and need none.")
    with writing_table(path, "layout") as staged:
        staged.write_text(layout_of((corrected or tables)[0], options).as_toml(), encoding="utf-8")
