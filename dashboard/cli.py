"""The `dashboard` command."""

import os
import socket
import sys
from typing import Annotated

import typer

from cypher import commands
from cypher.commands import ProjectOption
from cypher.errors import FlocklensError, Option
from cypher.project import Project

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8501,
    browser: Annotated[
        bool | None, typer.Option("--browser/--no-browser", help="Open it in your browser. Default: from a terminal.")
    ] = None,
    in_container: Annotated[
        bool, typer.Option("--in-container", hidden=True, help="Listen on a container's own network.")
    ] = False,
    project: ProjectOption = None,
) -> None:
    """Serve the dashboard on this machine only, open it, and print the address that lets you in."""
    address = "0.0.0.0" if in_container else "127.0.0.1"
    try:
        socket.create_server((address, port)).close()
    except OSError as error:
        cause = f"Port {port} can't be used ({error.strerror}). Choose another with "
        raise FlocklensError(cause, Option("port"), ".") from error
    opened = Project(project)
    os.environ["FLOCKLENS_PROJECT"] = str(opened.path)
    from dashboard import access, opening, server

    server.prepare(opened)
    token = access.token_of(opened)
    if not in_container and (sys.stderr.isatty() if browser is None else browser):
        opening.open_when_served(opened, port, token)
    server.serve(address, port, token)


def main() -> None:
    commands.run(app)
