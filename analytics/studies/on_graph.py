"""Runs a study on a project's own graph, and keeps it where the dashboard finds it."""

from pathlib import Path
from typing import Any

import pandas as pd

from analytics.dataset import export, read_export
from analytics.studies import running
from analytics.studies.inquiry import Inquiry
from cypher import labels
from cypher.errors import FlocklensError
from cypher.graph import Graph
from cypher.results import ledger


def study_on_graph(
    graph: Graph,
    name: str,
    task: str,
    out: Path | None = None,
    by_cluster: bool = False,
    accounts: Path | None = None,
    **how: Any,
) -> tuple[dict[str, Any], Path]:
    """The result, and its folder. `how` are further fields of `Inquiry`."""
    project = graph.project
    labels.require_task(project, task)
    out = (out or project.path / "studies" / f"{name}-{task}").resolve()
    revisions = {"data": graph.revision(), "labels": project.revision(f"labels:{task}")}
    if by_cluster:
        if (ledger.read(graph, "clusters") or {"stale": True})["stale"]:
            raise FlocklensError("There are no clusters of today's data. Run `analytics clusters` first.")
        how["domains"] = pd.Series(graph.user_property("cluster")).map("cluster {}".format)
    with project.scratch() as scratch:
        data = read_export(export.snapshot(graph, export.ExportOptions.of(accounts=accounts), scratch))
        found = running.run(name, Inquiry(data, data.task(task), out, cache=project.path / "cache", **how))
    if name == "profile":  # it quotes locations
        project.note_copy("study", out)
    project.put(f"study {name}:{task}", {"revisions": revisions, "folder": project.place_of(out)})
    return found, out
