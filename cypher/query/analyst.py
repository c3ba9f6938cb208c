"""Runs an analyst's own Cypher: text, a file or a named query."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from neo4j import Record, Session
from neo4j import graph as neo4j_graph

from cypher import links
from cypher.account_links import linked_account
from cypher.errors import FlocklensError, Message, Option
from cypher.graph import Graph, Row
from cypher.graph.indexes import ensure_search_indexes
from cypher.graph.statements import library, statement
from cypher.period import Period
from cypher.project import state
from cypher.query import missing, posts
from cypher.query.posts import Search
from cypher.query.readonly import require_read_only
from cypher.results import ledger
from cypher.schema import fold_hashtag

_AS_STORED: dict[str, Callable[[str], str]] = {"hashtag": fold_hashtag, "link": links.page_id, "domain": links.site}


@dataclass(frozen=True)
class QueryResult:
    columns: list[str]
    rows: list[Row]  # plain values that JSON can hold
    changes: dict[str, int]  # what a query that writes has changed, such as `nodes_created`
    missing: list[Message]  # reasons why the result is empty


def resolve(query: str) -> tuple[str, Row]:
    """The Cypher that `query` stands for, and the defaults of its parameters (None where one is required)."""
    named = library()
    if query in named:
        return named[query].text, named[query].parameters
    if query.endswith((".cypher", ".cql")) or (len(query.encode()) < 255 and Path(query).is_file()):
        try:
            return Path(query).read_text(encoding="utf-8-sig"), {}
        except UnicodeDecodeError as error:
            raise FlocklensError(f"{query} is not UTF-8 text. Save it as UTF-8.") from error
    if re.fullmatch(r"[\w-]*", query):
        raise FlocklensError(f"No query or file is named {query!r}. The named queries are: {', '.join(named)}.")
    return query, {}


def parse_parameters(pairs: Iterable[str], query: str) -> Row:
    """Read `k=v` pairs. A value is JSON if it can be, except where the query wants text: ids are never numbers."""
    text, defaults = resolve(query)
    parameters = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or not re.fullmatch(r"\w+", name):
            raise FlocklensError(Option("param"), f" takes name=value, not {pair!r}.")
        if defaults and name not in defaults:
            raise FlocklensError(f"{query} has no parameter {name!r}. It takes: {', '.join(defaults)}.")
        wants_text = (
            isinstance(defaults[name], str | None)
            if defaults
            else re.search(rf"\b(id|tag|handle|screen_name)\s*(:|=|<>)\s*\${name}\b", text)
            or re.search(r"(^|_)id$", name)
        )
        try:
            parsed = json.loads(value)
        except (ValueError, RecursionError):
            parsed = value
        parameters[name] = value if wants_text and not isinstance(parsed, str) else parsed
    return parameters


def linked_ids(graph: Graph, text: str) -> list[str]:
    """If `text` is a link to a profile or a post, the loaded accounts that it names."""
    if not (link := linked_account(text)):
        return []
    query = statement("accounts/linked")
    return graph.read(query, ids=link.names, handle=link.handle, platform=link.platform)[0]["ids"]


def identify(graph: Graph, account: str) -> str:
    """The id of an account that is given by id, handle or link. A handle that fits several accounts is an error."""
    account = account.strip()
    ids = graph.read(statement("accounts/identify"), account=account)[0]["ids"] or linked_ids(graph, account)
    if len(ids) == 1 or (account in ids and not account.startswith("@")):
        return ids[0] if len(ids) == 1 else account
    if ids:
        raise FlocklensError(
            f"Several accounts have held {account}. Give an id: {', '.join(sorted(set(ids) - {account}))}."
        )
    raise FlocklensError(f"No loaded account has the id or handle {account}.")


def complete(graph: Graph, query: str, parameters: Row | None = None) -> tuple[str, Row]:
    """The Cypher that `query` stands for, and all its parameters, converted to the form that the graph holds."""
    text, defaults = resolve(query)
    parameters = defaults | (parameters or {})
    if lacking := next((name for name in defaults if parameters[name] is None), None):
        raise FlocklensError(f"{query} needs a value for {lacking}: add ", Option("param", f"{lacking}=VALUE"), ".")
    looked_up = _look_up(graph, text, parameters) if defaults else {}
    for name in defaults:
        if name in ("account", "other"):
            parameters[name] = identify(graph, str(parameters[name]))
        elif name in _AS_STORED:
            parameters[name] = _AS_STORED[name](str(parameters[name]))
    ends = {end: str(parameters[end]) for end in ("since", "until") if end in defaults and parameters[end] != "any"}
    period = Period.of(**ends)
    parameters |= {end: getattr(period, end) for end in ends}
    return text, parameters | looked_up


def _look_up(graph: Graph, text: str, given: Row) -> Row:
    """The `$links` and `$posts` that a named query may use, found by the same search as on the Posts page."""
    found: Row = {}
    if "$links" in text and (link := given.get("link") or given.get("domain")):
        found["links"] = posts.link_ids(graph, str(link))
    if "$posts" in text and "words" in given:
        if not isinstance(limit := given.get("limit", 1000), int) or limit < 0:
            raise FlocklensError(f"The limit must be a whole number, not {limit!r}.")
        search = Search(str(given["words"]), retweets=given.get("retweets") is True, order="newest")
        found["posts"] = [hit.tweet for hit in posts.find(graph, search, limit)] if search.words.strip() else []
    return found


def run(graph: Graph, query: str, parameters: Row | None = None, write: bool = False) -> QueryResult:
    text, parameters = complete(graph, query, parameters)
    with ExitStack() as stack:
        if write:
            stack.enter_context(graph.project.lock())
            # The revision changes first, because a query that fails may have committed part of its work.
            state.revise(state.DATA_REVISION, graph.project)
        session = stack.enter_context(checked_session(graph, text, parameters, write))
        result = session.run(text, parameters)
        columns = list(result.keys())
        rows = plain_rows(columns, result)
        counters = vars(result.consume().counters)
    changes = {name: count for name, count in counters.items() if type(count) is int and count}
    return QueryResult(columns, rows, changes, [] if write else missing.explain(graph, text, parameters, rows))


@contextmanager
def checked_session(graph: Graph, text: str, parameters: Row, write: bool = False) -> Iterator[Session]:
    """A session for a query that Flocklens did not write."""
    if "flocklens_text" in text:
        ensure_search_indexes(graph)
    with graph.session(write) as session:
        try:
            if not write:
                require_read_only(session, text, parameters)
            yield session
        except OverflowError as error:
            raise FlocklensError("A number among the parameters is too large for Neo4j. Quote it as text.") from error


def plain_rows(columns: list[str], records: Iterable[Record]) -> list[Row]:
    return [dict(zip(columns, map(plain, record), strict=True)) for record in records]


def plain(value: Any) -> Any:
    """A value from Neo4j as JSON can hold it: a node is its properties, a time is ISO 8601."""
    if isinstance(value, neo4j_graph.Node):
        return plain(dict(value)) | {"_labels": sorted(value.labels)}
    if isinstance(value, neo4j_graph.Relationship):
        return plain(dict(value)) | {"_type": value.type}
    if isinstance(value, neo4j_graph.Path):
        hops = zip(value.relationships, value.nodes[1:], strict=True)
        return plain([value.start_node, *(item for hop in hops for item in hop)])
    if hasattr(value, "iso_format"):
        return value.iso_format().replace(".000000000", "")
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | bytes):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def warnings(graph: Graph, text: str, rows: list[Row]) -> list[Message]:
    """Warnings about stale results that a query reads. A query that returns a whole node reads all its properties."""
    shown = {key for row in rows for value in row.values() if isinstance(value, dict) for key in value}
    return ledger.warnings(graph, " ".join([text, *shown]))
