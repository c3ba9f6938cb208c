"""Options that several `analytics` commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

TextOption = Annotated[
    str | None, typer.Option(help="lsa (the default), labse-static, labse, none, or a sentence-transformers model.")
]
TaskOption = Annotated[str, typer.Option(help="The task, as named to `ingest labels`.")]
RelationsOption = Annotated[list[str] | None, typer.Option(help="Names or numbers. Default: all that have edges.")]
SeedOption = Annotated[int, typer.Option(min=0, max=2**31, help="The (first) random seed.")]
AccountsOption = Annotated[Path | None, typer.Option(help="Keep to this list of accounts, from `analytics select`.")]
BatchesOption = Annotated[str, typer.Option(help="How GNNs train: full, sampled, or auto by the graph's size.")]
DeviceOption = Annotated[str, typer.Option(help="Where GNNs run: auto, cpu, cuda or cuda:N.")]


class ListCommand(TyperCommand):
    """Reads `--model gcn gat` as `--model gcn --model gat`, and likewise `--relations`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread: list[str] = []
        for argument in args:
            continues = len(spread) > 1 and spread[-2] in ("--model", "--relations") and not argument.startswith("-")
            spread += [spread[-2], argument] if continues and not Path(argument).is_dir() else [argument]
        return super().parse_args(ctx, spread)


def listed(values: list[str] | None) -> list[str] | None:
    names = [name.strip().lower() for value in values or () for name in value.split(",") if name.strip()]
    return list(dict.fromkeys(names)) or None
