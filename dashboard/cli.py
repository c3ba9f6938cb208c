"""The `dashboard` command."""

import os
import socket
import sys
from pathlib import Path
from typing import Annotated

import typer

from cypher import commands
from cypher.commands import ProjectOption
from cypher.errors import FlocklensError
from cypher.progress import say
from cypher.project import Project

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

# By default Streamlit listens everywhere, accepts any Host header, sends statistics and shows tracebacks.
SETTINGS = (
    "--server.allowedHosts=127.0.0.1",
    "--server.allowedHosts=localhost",
    "--server.headless=true",
    "--server.fileWatcherType=none",
    "--browser.serverAddress=127.0.0.1",
    "--browser.gatherUsageStats=false",
    "--client.showErrorDetails=none",
    "--client.showErrorLinks=false",
    "--client.toolbarMode=minimal",
    "--logger.hideWelcomeMessage=true",
    "--theme.base=light",
    "--theme.primaryColor=#0072B2",
)


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8501,
    in_container: Annotated[
        bool, typer.Option("--in-container", hidden=True, help="Listen on a container's own network.")
    ] = False,
    project: ProjectOption = None,
) -> None:
    """Serve the dashboard on this machine only."""
    from cypher.graph import Graph

    address = "0.0.0.0" if in_container else "127.0.0.1"
    try:
        socket.create_server((address, port)).close()
    except OSError as error:
        raise FlocklensError(f"Port {port} can't be used ({error.strerror}). Choose another with --port.") from error
    with Graph(Project(project)) as graph:
        os.environ["FLOCKLENS_PROJECT"] = str(graph.project.path)
    say(f"The dashboard is at http://127.0.0.1:{port} (Ctrl-C stops it)")
    script = str(Path(__file__).with_name("app.py"))
    streamlit = [sys.executable, "-P", "-m", "streamlit", "run", script]
    os.execv(sys.executable, [*streamlit, f"--server.address={address}", f"--server.port={port}", *SETTINGS])


def main() -> None:
    commands.run(app)
