"""Finds the topics that are new since the last report. Reports on the same data count as one."""

from dataclasses import replace

import pandas as pd

from analytics.changes.record import Changes, ListedTopic, News, Reported
from analytics.topics.record import MIN_LIKENESS, Topic, likeness
from cypher.graph import Graph
from cypher.results import ledger

LATEST, EARLIER = ":reported", ":reported before"  # names in the ledger, which clears them when posts are removed
MAX_OLD_GROWTH = 1.05  # with more posts than this from the time of the last report, older data was added too


def note_report(graph: Graph, found: Changes, made: str) -> None:
    if not found.reported:
        return
    with ledger.unless_erased(graph, found.sources):
        if (latest := ledger.stored(graph.project, Changes, LATEST)) and _is_of_other_data(graph, latest):
            ledger.keep(graph.project, latest, EARLIER)
        ledger.keep(graph.project, Changes(reported=replace(found.reported, made=made), sources=found.sources), LATEST)


def last_report(graph: Graph) -> Reported | None:
    stored = (ledger.stored(graph.project, Changes, name) for name in (LATEST, EARLIER))
    return next((each.reported for each in stored if each and _is_of_other_data(graph, each)), None)


def _is_of_other_data(graph: Graph, stored: Changes) -> bool:
    return bool(ledger.changed(graph, {"data": stored.sources["data"]}))


def since(report: Reported, posts: pd.DataFrame, members: pd.DataFrame, topics: list[Topic]) -> News:
    """A topic whose posts were mostly there already is not new: they were only grouped in another way."""
    has_more_old_posts = (posts["time"] <= report.last).sum() > MAX_OLD_GROWTH * report.posts
    is_recent = (members["time"] > report.last).groupby(members["topic"]).mean() > 0.5
    new = [
        ListedTopic(each.id, each.title, each.accounts)
        for at, each in enumerate(topics)
        if (has_more_old_posts or is_recent.get(at, False))
        and not any(likeness(each.signature, earlier) >= MIN_LIKENESS for earlier in report.signatures)
    ]
    return News(report.made, new)
