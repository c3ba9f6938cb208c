"""Opening and closing a project."""

from pathlib import Path
from typing import Self

import cypher.project
from cypher.errors import FlocklensError
from cypher.server import LocalServer
from flocklens.data import Data
from flocklens.findings import Findings
from flocklens.models import Models


class Project(Data, Findings, Models):
    """One investigation: its files, labels, graph and results. `flocklens.open` makes one."""

    def __enter__(self) -> Self:
        self._server_was_running = LocalServer(self._store).running() is not None
        return self

    def __exit__(self, *_: object) -> None:
        """The block leaves Neo4j as it found it, unless another command is writing to it."""
        if not self._server_was_running and not self._store.is_locked():
            self.close()

    def close(self) -> None:
        """Stop the project's Neo4j. The next call that needs it starts it again. A server of your own is left alone."""
        LocalServer(self._store).stop()

    def __repr__(self) -> str:
        return f"flocklens.open({str(self.path)!r})"


def open(folder: str | Path | None = None, *, create: bool = False) -> Project:
    """Open the project in `folder`, or else in `FLOCKLENS_PROJECT` or ./flocklens-data, as the commands do."""
    if not create and not cypher.project.exists(folder):
        raise FlocklensError(f"There is no project in {cypher.project.locate(folder)}. Give create=True to make one.")
    return Project(cypher.project.Project(folder))
