"""Saves what users wrote to the graph themselves, since a rebuild from the records would lose it."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.project import state
from cypher.project.files import write_private
from cypher.query.analyst import plain
from cypher.results import ledger
from cypher.schema import FOUND, FOUND_RELATIONSHIPS, NODE_KEYS, RELATIONS, RELATIONSHIPS, TIED_TO
from ingest.records import Profile
from ingest.store.merge import POST_FIELDS

REBUILD = (
    "The graph is built again from the project's records, which undoes any change that you made to it yourself. "
    "Your own nodes, relationships and properties are first saved to a file in the project."
)
_TYPES = {*RELATIONSHIPS, *(relation.stored_as for relation in RELATIONS), TIED_TO, *FOUND_RELATIONSHIPS}
_KEYS = {*Profile._fields, *POST_FIELDS, *"handle collected text truncated tag domain".split()}
_KEYS |= {"weight", "shared", "kind", "observed", "expected", "p_value", "platform", "key"}
_KEYS |= {"relation", "has_edges", "has_features", "tensor_row"}


def save(graph: Graph, must_go: Callable[[str], bool] = lambda _: False) -> Path | None:
    """Save the user's own writes as JSON lines, except lines that `must_go`. Returns the file, if there were any."""
    (used,) = graph.read(statement("database/names"))
    ours = _KEYS.union(state.FEATURE_KEYS.get(graph.project), *(kind.PROPERTIES for kind in ledger.kinds()))
    theirs = {
        "labels": [name for name in used["labels"] if name not in (*NODE_KEYS, FOUND)],
        "types": [name for name in used["types"] if name not in {*_TYPES, *state.OWN_TYPES.get(graph.project)}],
        "keys": [key for key in used["keys"] if key not in ours and not re.match("(label|pred|conf|model|pmi)_", key)],
    }
    rows = graph.read(statement("database/own_writes"), **theirs) if any(theirs.values()) else []
    lines = [json.dumps(plain(row), ensure_ascii=False) for row in rows]
    if not (lines := [line for line in lines if not must_go(line)]):
        return None
    path = graph.project.path / f"own-writes-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.jsonl"
    write_private(path, "".join(f"{line}\n" for line in lines))
    return path
