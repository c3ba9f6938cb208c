"""Options that several `analytics` commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
from typer.core import TyperCommand

from cypher.commands import connected, show, show_json
from cypher.output.progress import say

if TYPE_CHECKING:
    from analytics.finding import Finding
    from cypher.graph import Graph

F = TypeVar("F", bound="Finding")

TextOption = Annotated[
    str | None, typer.Option(help="lsa (the default), labse-static, labse, none, or a sentence-transformers model.")
]
TaskOption = Annotated[str, typer.Option(help="The task, as named to `ingest labels`.")]
RelationsOption = Annotated[list[str] | None, typer.Option(help="Names or numbers. Default: all that have edges.")]
SeedOption = Annotated[int, typer.Option(min=0, max=2**31, help="The (first) random seed.")]
SeedsOption = Annotated[int, typer.Option(min=1, help="How many runs, each with another seed.")]
ModelsOption = Annotated[list[str] | None, typer.Option(help="Such as default or gcn, or a set: mgtab, twibot20, all.")]
AccountsOption = Annotated[
    str | None,
    typer.Option(metavar="FILE_OR_QUERY", help="Only these accounts: a file of ids or handles, or a Cypher query."),
]
WithoutFeedsOption = Annotated[
    bool, typer.Option("--without-feeds", help="Set aside the accounts that post through a feed service.")
]
BatchesOption = Annotated[str, typer.Option(help="How GNNs train: full, sampled, or auto by the graph's size.")]


def _set_device(context: typer.Context, device: str) -> str:
    """Set the device for the whole command, since any step may encode text."""
    if device != "auto":
        from analytics.models.device import on_device

        context.with_resource(on_device(device))
    return device


DeviceOption = Annotated[
    str,
    typer.Option(help="Where GNNs and sentence encoders run: auto, cpu, cuda or cuda:N.", callback=_set_device),
]


class ListCommand(TyperCommand):
    """Reads `--model gcn gat` as `--model gcn --model gat`, and likewise `--relations` and `--labels`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        continued: dict[int, str] = {}  # the position of each further value of a list, and its option
        for at in range(2, len(args)):
            option = continued.get(at - 1, args[at - 2])
            if option in ("--model", "--relations", "--labels") and not args[at].startswith("-"):
                continued[at] = option

        def expanded() -> list[str]:
            return [word for at, each in enumerate(args) for word in (continued.get(at), each) if word is not None]

        given = self.make_parser(ctx).parse_args(expanded())[0]
        arguments = [given.get(each.name or "") for each in self.params if each.param_type_name == "argument"]
        if continued and not all(isinstance(each, str) for each in arguments):  # a list has taken the argument
            del continued[max(continued, key=lambda at: (Path(args[at]).is_dir(), at))]
        return super().parse_args(ctx, expanded())


def listed(values: list[str] | None) -> list[str] | None:
    """The names in an option's values, which may also be separated by commas."""
    names = [name.strip().lower() for value in values or () for name in value.split(",") if name.strip()]
    return list(dict.fromkeys(names)) or None


def show_finding(found: F, as_json: bool, as_text: Callable[[F], None]) -> None:
    """Print a finding, after the set of accounts that it is limited to."""
    if as_json:
        return show_json(found.as_json())  # type: ignore[attr-defined]
    if found.scope:
        show(f"{found.scope.sentence()}\n")
    return as_text(found)


@contextmanager
def analysing(project: Path | None, scheduler: str | None = None) -> Iterator["Graph"]:
    """`connected`, followed by a warning if the project's loads rejected any records."""
    with connected(project, scheduler) as graph:
        try:
            yield graph
        finally:
            if warning := graph.project.rejects_warning():
                say(warning)
