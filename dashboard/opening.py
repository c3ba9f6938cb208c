"""Opens the dashboard in the user's browser."""

import socket
import threading
import time
import webbrowser

from cypher.project import Project
from cypher.project.files import write_private

_PAGE = """<!DOCTYPE html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0;url={address}">
<title>Opening Flocklens</title>
<a href="{address}">Open the Flocklens dashboard</a>
"""


def open_when_served(project: Project, port: int, token: str) -> threading.Thread:
    """Every user can read a browser's command line. So, as in Jupyter, that names a private file with the address."""
    page = project.path / "tmp" / "open-dashboard.html"
    write_private(page, _PAGE.format(address=f"http://127.0.0.1:{port}/?token={token}"))

    def wait_and_open() -> None:
        while not _answers(port):
            time.sleep(0.1)
        webbrowser.open(page.as_uri(), new=2)

    thread = threading.Thread(target=wait_and_open, daemon=True)
    thread.start()
    return thread


def _answers(port: int) -> bool:
    with socket.socket() as connection:
        return connection.connect_ex(("127.0.0.1", port)) == 0
