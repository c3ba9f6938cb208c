"""Runs a study on a project's own graph, and keeps it where the dashboard finds it."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from analytics.clusters.membership import cluster_of
from analytics.clusters.record import Clusters
from analytics.dataset import export, read_export
from analytics.scope import Accounts, choose
from analytics.studies import StudyResult, running
from analytics.studies.inquiry import Inquiry
from cypher import labels
from cypher.errors import FlocklensError, Remedy
from cypher.graph import Graph
from cypher.results import ledger
from cypher.results.records import Study


def study_on_graph(
    graph: Graph,
    name: str,
    task: str,
    out: Path | None = None,
    by_cluster: bool = False,
    accounts: Accounts = None,
    **options: Any,
) -> tuple[StudyResult, Path]:
    """Returns the result and its folder. `options` are further fields of `Inquiry`."""
    project = graph.project
    labels.require_task(project, task)
    out = (out or project.path / "studies" / f"{name}-{task}").resolve()
    features = export.ExportOptions(scope=choose(graph, accounts))
    sources = ledger.sources(graph, *features.sources, f"labels:{task}", "clusters" if by_cluster else None)
    sources |= features.scope.sources if features.scope else {}
    if by_cluster:
        if not (clusters := ledger.read(graph, Clusters)) or clusters.out_of_date:
            raise FlocklensError("The clusters are missing or out of date.", remedy=Remedy(("analytics", "clusters")))
        options["domains"] = pd.Series(cluster_of(graph)).map("cluster {}".format)
    options["saving"] = partial(ledger.unless_erased, graph, sources)
    if name == "profile":  # this study quotes accounts' locations, so erasing an account must find it
        project.note_copy("study", out)
    with export.exported(graph, features) as folder:
        data = read_export(folder)
        found = running.run(name, Inquiry(data, data.task(task), out, cache=project.path / "cache", **options))
    ledger.keep(project, Study(project.place_of(out), sources=sources), f"{name}:{task}")
    return found, out
