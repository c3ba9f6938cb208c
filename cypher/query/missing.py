"""Explains why a query gave no rows, by checking that the project has each thing that the query names."""

import re
from collections.abc import Iterator

from cypher.errors import Message
from cypher.graph import Graph, Row
from cypher.graph.statements import statement
from cypher.results import ledger
from cypher.results.records import Relations

_NODES = {"User": "account", "Tweet": "post", "Hashtag": "hashtag", "Url": "link", "Item": "item"}
_RELATIONSHIPS = {
    "POSTED": "posts with an author",
    "FOLLOWS": "follows",
    "MENTIONS": "mentions",
    "REPLIES_TO": "replies",
    "QUOTES": "quotes",
    "RETWEETS": "retweets",
    "TAGGED": "hashtags",
    "LINKS_TO": "links",
    "SHARES": "shared items",
    "COORDINATED": "rings",
}
# The message for each list that is looked up for a named query, if that list is empty.
_LISTS = {"links": "No post links there.", "posts": "No post holds these words."}


def explain(graph: Graph, text: str, parameters: Row, rows: list[Row]) -> list[Message]:
    """Reasons why there are no rows. If there are some, the only reason for too few is relations not yet built."""
    code = re.sub(r"(?m)(^|\s)//.*", "", text)
    code = re.sub(r"\['(\w+)' \+ \$(\w+)\]", lambda key: f".{key[1]}{parameters.get(key[2])}", code)
    if rows:
        return Relations.missing_for(code, ledger.names(graph.project, Relations))
    if not graph.read(statement("database/size"))[0]["nodes"]:
        return [Message(("Nothing is loaded yet.",))]
    for causes in (
        _missing_results(graph, code),
        _missing_values(graph, code, parameters),
        _missing_kinds(graph, code),
    ):
        if found := list(dict.fromkeys(causes)):
            return found
    return [Message(("The project has the kinds of data that this query reads, but none of it matches.",))]


def _missing_results(graph: Graph, code: str) -> Iterator[Message]:
    for kind in ledger.kinds():
        yield from kind.missing_for(code, ledger.names(graph.project, kind))


def _missing_kinds(graph: Graph, code: str) -> Iterator[Message]:
    """The labels and relationships that the query matches, and the properties by which it filters."""
    count = "database/count_relationships"
    patterns = " ".join(re.findall(r"(?im)(?<!OPTIONAL )\bMATCH\b.*?(?:\bWHERE\b|$)", code))
    for types in (found.split("|") for found in re.findall(r"-\[\w*:(\w+(?:\|\w+)*)", patterns)):
        if not any(graph.read(statement(count, FOLLOWS=f"`{name}`"))[0]["count"] for name in types):
            names = (_RELATIONSHIPS.get(name, f"{name} relationships") for name in types)
            yield Message((f"The collection has no {' or '.join(names)}.",))
    labels = dict(re.findall(r"\((\w*):(\w+)", patterns))
    for label in sorted(set(labels.values()) - set(graph.read(statement("database/names"))[0]["labels"])):
        yield Message((f"The collection has no {_NODES.get(label, f'{label} node')}s.",))
    for variable, key in dict.fromkeys(re.findall(r"(\w+)\.(\w+)", " ".join(re.findall(r"(?i)\bWHERE\b.*", code)))):
        if (label := labels.get(variable, "")) in _NODES and not _exists(graph, "database/any_with", label, key):
            yield Message((f"No {_NODES[label]} has a value for {key}.",))


def _missing_values(graph: Graph, code: str, parameters: Row) -> Iterator[Message]:
    for label, key, name, literal in re.findall(r":(\w+) *\{(\w+): *(?:\$(\w+)|['\"]([^'\"\\]*)['\"])", code):
        value = parameters.get(name) if name else literal
        if label in _NODES and not _exists(graph, "database/any_equal", label, key, value):
            yield Message((f"No {_NODES[label]} has the {key} {value!r}.",))
    yield from (Message((sentence,)) for name, sentence in _LISTS.items() if parameters.get(name) == [])


def _exists(graph: Graph, name: str, label: str, key: str, value: object = None) -> bool:
    return graph.read(statement(name, User=label, handle=f"`{key}`"), value=value)[0]["found"]
