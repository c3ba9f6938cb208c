"""Brings every result that a project has up to date, with the options that made it, and tells what is new."""

from typing import Any

from analytics.clusters import find_clusters
from analytics.coordination import find_rings
from analytics.dataset import export
from analytics.training import fitting
from analytics.training.predictions import predict_on_graph, train_on_graph
from cypher.graph import Graph
from cypher.period import Period
from cypher.projection import ensure_projected
from cypher.results import ledger


def refresh(graph: Graph) -> dict[str, Any]:
    """What changed in each result that was out of date. A model is trained again only if its labels changed."""
    news: dict[str, Any] = {}
    before = ledger.read(graph, "projection")
    if not before or before["stale"]:
        old = graph.project.get("chosen_edges") or {}
        news["relations"] = {name: count - old.get(name, 0) for name, count in ensure_projected(graph)["edges"].items()}
    for task in sorted(graph.project.keys_under("predictions:")):
        if (record := ledger.read(graph, f"predictions:{task}")) and record["stale"]:
            news.setdefault("predictions", {})[task] = _predictions(graph, record)
    if (record := ledger.read(graph, "clusters")) and record["stale"]:
        how, members = record["settings"], graph.user_property("cluster")
        find_clusters(graph, how["relations"], how["resolution"], how["seed"], Period(how["since"], how["until"]))
        news["clusters"] = _groups(members, graph.user_property("cluster"))
    if (record := ledger.read(graph, "coordination")) and record["stale"]:
        how, members = record["settings"], graph.user_property("ring")
        find_rings(graph, how["window"], Period(how["since"], how["until"]))
        news["rings"] = _groups(members, graph.user_property("ring"))
    return news


def _predictions(graph: Graph, record: dict[str, Any]) -> dict[str, Any]:
    task, retrained = record["task"], "labels" in record["stale"]
    before, warnings = graph.user_property(f"pred_{task}"), []
    if retrained:
        options = fitting.TrainingOptions(record["model"], record["chosen_relations"], record["seed"])
        train_on_graph(
            graph, task, options, export.ExportOptions.of(record["text"]["encoder"], accounts=record.get("accounts"))
        )
    else:
        warnings = predict_on_graph(graph, graph.project.path / record["folder"])["warnings"]
    return {"retrained": retrained, "warnings": warnings} | _moves(before, graph.user_property(f"pred_{task}"))


def _moves(before: dict[str, Any], after: dict[str, Any]) -> dict[str, int]:
    changed = sum(id in before and before[id] != value for id, value in after.items())
    return {"new_accounts": len(after.keys() - before.keys()), "changed_accounts": changed}


def _groups(before: dict[str, int], after: dict[str, int]) -> dict[str, Any]:
    old, new = set(before.values()), set(after.values())
    return {"new": sorted(new - old), "gone": sorted(old - new)} | _moves(before, after)
