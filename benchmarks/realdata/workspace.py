"""Loads one real set at a time into a temporary project, and keeps the exports."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from neo4j import GraphDatabase

import cypher.project
import flocklens
from analytics.dataset import Dataset, read_export
from cypher.server import LocalServer
from realdata.sets import SETS, Source


class Workspace(ExitStack):
    """Use it in a `with` block, which stops every server that it started."""

    def __init__(self, data: Path, folder: Path) -> None:
        super().__init__()
        self.data, self.folder = data, folder
        self._open: dict[str, flocklens.Project] = {}
        self._closing = ExitStack()

    def close_project(self) -> None:
        self._open.clear()
        self._closing.close()

    def __exit__(self, *error: object) -> bool:
        self.callback(self.close_project)  # last in, so it runs before the shared server stops
        return super().__exit__(*error)

    def project(self, name: str) -> flocklens.Project:
        """The set's project, with its labels. It stays open until another set is asked for."""
        if name not in self._open:
            self.close_project()
            real_set = SETS[name]
            folder = self._closing.enter_context(tempfile.TemporaryDirectory())
            if not real_set.large:
                self._closing.enter_context(self._on_shared_server())
            project = self._closing.enter_context(flocklens.open(Path(folder, "project"), create=True))
            project.load(*map(self._resolve, real_set.sources))
            for relation, edges in real_set.edges.items():
                project.load(self._resolve(edges), relation=relation)
            for task, labels in real_set.labels.items():
                project.add_labels(self._resolve(labels), task)
            self._open[name] = project
        return self._open[name]

    def export(self, name: str, text: str | None = None) -> Dataset:
        """The set's tensors. Once they are written, reading them needs no Neo4j."""
        folder = self.data / name if SETS[name].is_tensors else self.folder / "exports" / name
        if text:
            folder = folder.with_name(f"{name} with {Path(text).name}")
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            self.project(name).export(folder, text=text)
        return read_export(folder).with_relations()

    def _resolve(self, source: Source) -> Path | pd.DataFrame:
        return self.data / source if isinstance(source, str) else source(self.data)

    @cached_property
    def _shared_server(self) -> LocalServer:
        server = LocalServer(cypher.project.Project(Path(self.enter_context(tempfile.TemporaryDirectory()), "server")))
        self.callback(server.stop)
        return server

    @contextmanager
    def _on_shared_server(self) -> Iterator[None]:
        """Projects use the shared server inside the block, and find it empty."""
        uri, password = self._shared_server.start().uri, self._shared_server.password
        with GraphDatabase.driver(uri, auth=("neo4j", password)) as driver, driver.session() as session:
            session.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS").consume()
        with patch.dict(os.environ, NEO4J_URI=uri, NEO4J_USERNAME="neo4j", NEO4J_PASSWORD=password):
            yield
