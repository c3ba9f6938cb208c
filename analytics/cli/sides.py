"""The command `analytics sides`."""

import typer

app = typer.Typer()
