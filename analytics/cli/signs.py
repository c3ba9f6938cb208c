"""The command `analytics signs`."""

import typer

app = typer.Typer()
