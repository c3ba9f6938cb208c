"""Which derived results a project has, and whether they are still current."""

import re
from typing import Any

from cypher.graph import Graph

# For each kind of result: how to name it, what makes it again, and the names in a query that read it.
KINDS = {
    "projection": ("The relations", "cypher project", r"MENTIONED|REPLIED|QUOTED|RETWEETED|CO_URL|CO_HASHTAG"),
    "clusters": ("The clusters", "analytics clusters", r"\bcluster\b|map_[xy]"),
    "coordination": ("The rings", "analytics coordination", r"\bring\b|COORDINATED"),
    "predictions": ("The predictions for {task}", "analytics train --task {task}", r"pred_|conf_"),
}


def read(graph: Graph, key: str) -> dict[str, Any] | None:
    """The record of `clusters`, `predictions:<task>` and so on. Its `stale` lists what changed since: data, labels."""
    record = graph.project.get(key)
    if not record:
        return None
    now = {"data": graph.revision(), "labels": graph.project.revision(f"labels:{key.partition(':')[2]}")}
    return record | {"stale": [name for name, revision in record["revisions"].items() if revision != now[name]]}


def out_of_date(graph: Graph, query: str | None = None) -> list[str]:
    """A sentence for each stale result, or for those that `query` reads."""
    sentences = []
    for kind, (name, command, names) in KINDS.items():
        if query is None or re.search(names, query):
            for rest in graph.project.keys_under(kind):
                record = read(graph, kind + rest)
                if record and record["stale"]:
                    sentence = (
                        f"{name} are out of date, since the {' and '.join(record['stale'])} changed. Run `{command}`."
                    )
                    sentences.append(sentence.format(task=rest.removeprefix(":")))
    return sentences
