"""The command `analytics stories`."""

import typer

app = typer.Typer()
