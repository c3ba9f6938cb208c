"""Limits a result to a set of accounts: from a file, a Cypher query or a list, and perhaps without the feeds.

A front end calls `choose`, and hands the `Scope` to the finding's method. The method passes it to `snapshot.taken`,
and stores it in its record. The ledger, refresh, forget, the dashboard and the report all read it from there.
"""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from analytics import lists
from analytics.signs.feeds import feeds_among
from analytics.snapshot import Snapshot, taken
from analytics.snapshot.clients import client_counts
from cypher import labels
from cypher.errors import FlocklensError, Message, Option, TooLittleData
from cypher.graph import Graph
from cypher.output.progress import say
from cypher.query import analyst
from cypher.results import ledger
from cypher.results.records import Relations, Result, TaskResult
from cypher.results.scope import Scope

Accounts = str | os.PathLike[str] | Iterable[Any] | None  # a file, a query, ALL, or ids, handles and links to profiles
ALL = "all"


def choose(graph: Graph, accounts: Accounts, without_feeds: bool = False, key: str = "") -> Scope | None:
    """The set that the user asked for, or None for all accounts. `key` is that of the result which it will limit."""
    file, query, is_listed = _origin(accounts)
    if not (file or query or is_listed or without_feeds):
        return None
    with graph.project.lock(), taken(graph) as snapshot:
        read = _read_by(graph, query) if query else []
        # A result that chose its own accounts would choose others each time that it was made again.
        fixed = is_listed or any(_depends_on(graph, name, key) for name in read)
        sources = {} if fixed else ledger.sources(graph, *read, file and f"list:{file}")
        members = pd.DataFrame(index=snapshot.ids)
        if file or query or is_listed:
            members = identified(graph, snapshot, table_of(graph, accounts))
        feeds = feeds_among(client_counts(graph, snapshot, snapshot.rows)).index if without_feeds else []
        is_feed = members.index.isin(snapshot.ids[feeds])
        kept, collected = members[~is_feed].reindex(columns=["domain"], fill_value=""), snapshot.ids[snapshot.rows]
        if not (size := int(collected.isin(kept.index).sum())):
            but = " but feeds" if is_feed.any() else ""
            raise TooLittleData(f"None of the chosen accounts{but} has a profile, follows or posts in the collection.")
        place = lists.keep(graph.project, "accounts", kept.sort_index())
    set_aside = int(is_feed.sum()) if without_feeds else None
    origin: dict[str, Any] = {"file": file, "query": query, "fixed": fixed, "sources": sources}
    return Scope(members=place, accounts=size, of=len(collected), feeds=set_aside, **origin)


def renewed(graph: Graph, result: Result) -> Scope | None:
    """The result's set for today's data. The stored members stand in for a file that is gone."""
    if not (earlier := result.scope):
        return None
    without_feeds = earlier.feeds is not None
    if not (earlier.fixed or (earlier.file and not Path(earlier.file).is_file())):
        return choose(graph, earlier.query or earlier.file, without_feeds, result.key)
    now = choose(graph, lists.read(graph.project.path / earlier.members).reset_index(names="id"), without_feeds)
    assert now
    feeds = (earlier.feeds or 0) + (now.feeds or 0) if without_feeds else None
    return replace(earlier, members=now.members, accounts=now.accounts, of=now.of, feeds=feeds)


def table_of(graph: Graph, accounts: Accounts) -> pd.DataFrame:
    """A row for each account of a file, query or list, indexed by what it is called there."""
    file, query, _ = _origin(accounts)
    if file:
        return lists.read(file)
    return lists.from_values(_returned_by(graph, query) if query else accounts)


def identified(graph: Graph, snapshot: Snapshot, table: pd.DataFrame) -> pd.DataFrame:
    """`table` indexed by ids, in place of any handles and links. Unknown and ambiguous names are left out."""
    names = table.index.to_series()
    handles = snapshot.profiles(columns=["id", "screen_name"]).dropna()
    by_handle = handles.set_index(handles["screen_name"].str.lower())["id"]
    by_handle = by_handle[~by_handle.index.duplicated(keep=False)]
    ids = names.where(names.isin(snapshot.ids), names.str.lower().str.removeprefix("@").map(by_handle))
    for link in names[ids.isna() & names.str.contains("/")]:
        if len(found := analyst.linked_ids(graph, link)) == 1:
            ids[link] = found[0]
    unknown = names[ids.isna()]
    if len(unknown) == len(names):
        example = f", such as {unknown.iloc[0]}," if len(names) else ""
        raise TooLittleData(f"None of the {len(names):,} given accounts{example} is in the project.")
    if len(unknown):
        say(
            f"Left out {len(unknown):,} of the given accounts, such as {unknown.iloc[0]}: no one account has that name."
        )
    return table.set_axis(pd.Index(ids, dtype=str, name=None))[(ids.notna() & ~ids.duplicated()).to_numpy()]


def _origin(accounts: Accounts) -> tuple[str | None, str | None, bool]:
    """The file, the query, and whether the accounts are listed instead."""
    if not isinstance(accounts, str | os.PathLike):
        return None, None, accounts is not None
    text = os.fspath(accounts)
    if os.path.isfile(text):  # noqa: PTH113 (pathlib raises an error for a query that is too long to be a path)
        is_query = text.endswith((".cypher", ".cql"))
        return (None, analyst.resolve(text)[0], False) if is_query else (str(Path(text).resolve()), None, False)
    if re.search(r"(?i)\bRETURN\s", text):
        return None, text, False
    if text == ALL:
        return None, None, False
    raise FlocklensError(
        Option("accounts"), f" takes a file of accounts, or a Cypher query with RETURN. There is no file {text!r}."
    )


def _returned_by(graph: Graph, query: str) -> list[Any]:
    """Every `User` that the query returns. If it returns none, the values of its column of ids, or of its first."""
    found = analyst.run(graph, query)
    for warning in analyst.warnings(graph, query, []):
        say(warning)
    if not found.rows:
        reasons = Message.join([Message(("The query returns no accounts.",)), *found.missing])
        raise TooLittleData(*reasons.cause, remedy=reasons.remedy)

    def values(*columns: str) -> list[Any]:
        cells = (row[column] for row in found.rows for column in columns)
        return [each for cell in cells for each in (cell if isinstance(cell, list) else [cell])]

    nodes = (each for each in values(*found.columns) if isinstance(each, dict))
    if users := [node["id"] for node in nodes if "User" in node.get("_labels", ())]:
        return users
    listed = values(found.columns[lists.id_column([name.rpartition(".")[2] for name in found.columns]) or 0])
    if any(isinstance(each, dict) for each in listed):
        raise FlocklensError("The query must return accounts: `User` nodes, or their ids.")
    return listed


def _read_by(graph: Graph, query: str) -> list[str]:
    """The ledger's names for the labels and results that a query reads. The relations follow from the data."""
    words = set(re.findall(r"\w+", query))
    results = [
        each.key
        for each in ledger.in_graph(graph)
        if not isinstance(each, Relations)
        and (words.intersection(each.properties) if isinstance(each, TaskResult) else each.is_read_by(query))
    ]
    return results + [f"labels:{task}" for task in labels.labelled_tasks(graph.project) if f"label_{task}" in words]


def _depends_on(graph: Graph, name: str, key: str) -> bool:
    """Whether the result `name` is the result `key`, or has a set of accounts that was chosen by it."""
    inputs = (each.scope.sources for each in ledger.in_graph(graph) if each.key == name and each.scope)
    return name == key or any(_depends_on(graph, source, key) for sources in inputs for source in sources)
