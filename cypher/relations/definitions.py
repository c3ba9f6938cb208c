"""The Cypher that defines each relation, and the ways to run it."""

import re
from collections.abc import Iterator
from typing import Any

from cypher.errors import FlocklensError
from cypher.graph import Graph, Row, batches, in_parallel
from cypher.graph.statements import FOLDER, statement
from cypher.period import Period
from cypher.query.analyst import checked_session
from cypher.query.readonly import NotReadOnly
from cypher.relations import query
from cypher.schema import RELATION_NAMES, Relation

ACCOUNTS_PER_READ = 1000


def shipped() -> dict[str, str]:
    """The definitions of the built-in relations and of the examples, by name."""
    names = sorted(path.stem for path in (FOLDER / "relations" / "definitions").glob("*.cypher"))
    return {name: statement(f"relations/definitions/{name}") for name in names}


def examples() -> dict[str, str]:
    return {name: text for name, text in shipped().items() if name not in RELATION_NAMES}


def text_of(relation: Relation) -> str:
    """A query that returns `account, item`, or `source, target` and perhaps `weight`."""
    if relation.made_from:
        return statement(f"relations/definitions/{relation.name}")
    return relation.query or statement("relations/loaded", NAME=relation.name)


def require_read_only(graph: Graph, text: str) -> None:
    """A restored backup may bring any text, so a definition is checked each time that it is used."""
    try:
        with checked_session(graph, query.within(text, Period()), {}):
            pass
    except NotReadOnly as error:
        raise FlocklensError(f"A relation's query must be read-only, but {error.reason}.") from error


def has_weight(text: str) -> bool:
    """Whether a checked definition of pairs returns `weight`. `define` has spelt out any `RETURN *`."""
    returned = re.split(r"(?i)\bRETURN\b", query.code_of(text))[-1]
    return bool(
        re.search(r"(?:^|,|\b(?i:AS|DISTINCT))\s*\bweight\s*(?:$|,|\b(?i:ORDER|SKIP|OFFSET|LIMIT)\b)", returned)
    )


def inside(template: str, text: str, **swaps: str) -> str:
    """The statement `relations/<template>`, with a definition in its place."""
    weight = "weight" if has_weight(text) else "1"
    return statement(f"relations/{template}", DEFINITION=text.strip(), WEIGHT=weight, **swaps)


def read(
    graph: Graph, template: str, text: str, column: str, ids: list[str], period: Period, workers: int = 1, **more: Any
) -> Iterator[Row]:
    """The one row of `template`: for each batch of `ids` in `column`, or for the whole graph if `text` needs that."""
    text = query.within(text, period)
    batched = query.for_accounts(text, column)
    cypher, parts = inside(template, batched or text), batches(ids, ACCOUNTS_PER_READ) if batched else [[]]
    return in_parallel(lambda part: graph.read(cypher, ids=part, **more)[0], parts, workers)
