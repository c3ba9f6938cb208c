"""What the four console scripts share: common options, printing, and turning errors into one message."""

import gc
import io
import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from rich.table import Table

from cypher import workers
from cypher.errors import USER_ERRORS
from cypher.output.progress import inert, say
from cypher.project import Project
from cypher.serialise import to_json

if TYPE_CHECKING:
    from cypher.graph import Graph

OBJECTS_PER_COLLECTION = 20_000  # with Python's 700, collecting garbage takes a twentieth of an analysis
ProjectOption = Annotated[
    Path | None,
    typer.Option("--project", help="The project folder. Default: FLOCKLENS_PROJECT, else ./flocklens-data."),
]
# For commands that need no project, so that a script can give every command the same option.
UnusedProjectOption = Annotated[Path | None, typer.Option("--project", hidden=True)]
SinceOption = Annotated[str | None, typer.Option(help="Only tweets from this date or time on (UTC).")]
UntilOption = Annotated[str | None, typer.Option(help="Only tweets up to the end of this date, or before this time.")]
SchedulerOption = Annotated[str | None, typer.Option(help="The address of a Dask scheduler to give the work to.")]
YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]


def new_app(description: str) -> typer.Typer:
    app = typer.Typer(help=description, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def before_the_command(project: ProjectOption = None) -> None:
        if project:
            os.environ["FLOCKLENS_PROJECT"] = str(project)

    return app


def run(app: typer.Typer, expand_arguments: bool = True) -> None:
    """Run a script. Windows' shells do not expand `*`, `~` or variables, so Typer does if `expand_arguments`."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file or pipe would get Windows' local code page, and a second carriage return in each line of CSV.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace", newline="\n")
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    try:
        app(windows_expand_args=expand_arguments)
    except USER_ERRORS as error:
        say(f"Error: {error}")
        sys.exit(1)


@contextmanager
def connected(project: Path | None, scheduler: str | None = None) -> Iterator["Graph"]:
    """Connect to the graph, and to the Dask cluster if one is named. The late import keeps --help quick."""
    from cypher.graph import Graph

    with Graph(Project(project)) as graph, workers.on_cluster(scheduler):
        yield graph


def confirmed(question: str, yes: bool) -> bool:
    """Ask a question, unless `yes`. Without a terminal to answer from, the answer is no."""
    try:
        return yes or typer.confirm(inert(question), err=True)
    except typer.Abort:
        return False


def show(text: str) -> None:
    print(inert(text))


def show_json(value: Any) -> None:
    print(json.dumps(to_json(value), indent=2, allow_nan=False))


def show_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    rows = list(rows)
    table = Table(box=None, pad_edge=False)
    for index, name in enumerate(header):
        numeric = all(type(row[index]) in (int, float, type(None)) for row in rows)
        table.add_column(inert(name), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*("" if cell is None else f"{cell:,}" if type(cell) is int else inert(str(cell)) for cell in row))
    width = None if sys.stdout.isatty() else 10_000  # a pipe gets whole lines
    Console(markup=False, highlight=False, emoji=False, width=width).print(table)
