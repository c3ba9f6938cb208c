"""Finds a project's topics, with the user's edits, and stores them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.snapshot import Snapshot, taken
from analytics.snapshot.dated import UNDATED, dated_posts, with_rows
from analytics.snapshot.originals import originals
from analytics.stories import publishing
from analytics.stories.bursts import sorted_unique
from analytics.stories.candidates import DatedPosts
from analytics.stories.describing import read_posts
from analytics.text import content
from analytics.topics import edits, translations
from analytics.topics.corpus import read_corpus, sources_of
from analytics.topics.describing import Describer
from analytics.topics.edits import Edit, Edits
from analytics.topics.grouping import Group, Grouper
from analytics.topics.record import MIN_LIKENESS, Topics, likeness
from cypher.graph import Graph
from cypher.output.progress import Advance, no_progress, share_of, step
from cypher.period import Period
from cypher.query.expression import Words
from cypher.results import ledger
from cypher.results.scope import Scope


def make_topics(
    graph: Graph, period: Period | None = None, scope: Scope | None = None, text: str | None = None
) -> Topics:
    """`period` replaces the project's. `text` is a sentence encoder, with which translations are joined."""
    sources = ledger.sources(graph, "data", None if period else "period")
    edited = edits.STORED.get(graph.project)
    with taken(graph, "posts", period=period, scope=scope) as snapshot:
        result, members = topics_in(snapshot, edited, translations.embedder(graph.project, text) if text else None)
    result = replace(result, text=text, sources=sources, scope=scope)
    with graph.project.lock():
        if edited != edits.STORED.get(graph.project):  # the user made an edit in the meantime
            return make_topics(graph, period, scope, text)
        publishing.publish(graph, result, members, [topic.node for topic in result.topics])
    return result


def use_options(graph: Graph, period: Period, scope: Scope | None, text: str | None) -> None:
    """Find the topics again, unless the stored ones were found with these options."""
    stored, text = ledger.stored(graph.project, Topics), None if text in ("none", "lsa") else text
    if not stored or (stored.own_period, stored.scope, stored.text) != (period or None, scope, text):
        make_topics(graph, period, scope, text)


def topics_in(
    snapshot: Snapshot, edited: Edits, embed: translations.Embed | None = None
) -> tuple[Topics, pd.DataFrame]:
    """The topics, and the table of their posts."""
    table = dated_posts(snapshot, undated_too=True)
    table["collected"] &= table["time"] != UNDATED  # an undated post does not show when collecting went on
    posts, settings = DatedPosts(table, originals(snapshot), snapshot.chosen), snapshot.settings
    sources = sources_of(posts)
    with step("Finding topics", 1) as advance:
        grouper = Grouper(
            posts, read_corpus(posts, sources, _texts(snapshot, posts, sources, share_of(advance, 0.6, len(posts))))
        )
        advance(0.2)
        parts = grouper.members(grouper.labels())
        if embed and parts:
            parts = grouper.members(translations.joined(grouper, parts, partial(_readable, snapshot, posts), embed))
        groups = grouper.groups(parts) + _defined(snapshot, grouper, sources, edited.defined)
        groups, applied = _merged(grouper, groups, edited.edits)
        topics = Describer(snapshot, grouper).topics(groups) if groups else []
    for at, topic in enumerate(topics):
        if topic.id in applied:
            number, merged = applied[topic.id]
            title, hidden = edited.edits[number].title, edited.edits[number].hidden
            topics[at] = replace(
                topic, edit=number, merged=merged, title=title or topic.title, renamed=bool(title), hidden=hidden
            )
    rows = np.concatenate([np.zeros(0, int), *(group.rows for group in groups)])
    members = publishing.members_table(snapshot, posts, [group.rows for group in groups])
    members["time"] = members["time"].astype("Int64").mask(members["time"] == UNDATED)
    members["retweet"] = posts.is_retweet[rows]
    found = Topics(
        int(posts.is_chosen.sum()), len(sorted_unique(rows)), topics, since=settings.since, until=settings.until
    )
    return found, members


def _texts(
    snapshot: Snapshot, posts: DatedPosts, sources: np.ndarray, advance: Advance = no_progress
) -> Iterator[tuple[np.ndarray, pa.Array]]:
    """The rows and texts of the posts whose words the chosen accounts wrote or retweeted, in parts."""
    rows = sorted_unique(sources[posts.is_chosen])
    for part in with_rows(snapshot, posts.table[["id", "account"]].iloc[rows], "posts", ["text"], pc.scalar(True)):
        yield rows[part["row"].to_numpy()], part["text"].combine_chunks()
        advance(len(part) * len(posts) / max(len(rows), 1))


def _readable(snapshot: Snapshot, posts: DatedPosts, rows: np.ndarray) -> list[str]:
    return list(
        map(content.readable, content.leads(read_posts(snapshot, posts.table["id"].array[rows])["text"]).to_pylist())
    )


def _defined(snapshot: Snapshot, grouper: Grouper, sources: np.ndarray, defined: dict[str, str]) -> list[Group]:
    """A topic of the user's own has every post that its search finds, whatever other topic the post has."""
    searches = {name: Words(words) for name, words in defined.items()}
    matches = {name: np.zeros(len(sources), bool) for name in defined}
    for rows, texts in _texts(snapshot, grouper.posts, sources) if defined else ():
        said = texts.to_pylist()
        for name, search in searches.items():
            matches[name][rows] = list(map(search.are_in, said))
    found = []
    for name, words in defined.items():
        rows, id = np.flatnonzero(matches[name][sources] & (grouper.corpus.text_of >= 0)), edits.id_of(name)
        found.append(Group(rows, id, {id: 1}, name, words))
    return found


def _merged(
    grouper: Grouper, groups: list[Group], edited: list[Edit]
) -> tuple[list[Group], dict[str, tuple[int, int]]]:
    """The groups by rank after the merges. And by a group's id, the number of its edit and of the groups in it."""
    pairs = (
        (likeness(signature, group.signature), number, part, at)
        for number, edit in enumerate(edited)
        for part, signature in enumerate(edit.signatures)
        for at, group in enumerate(groups)
    )
    matched: dict[tuple[int, int], int] = {}
    for _, number, part, at in sorted((each for each in pairs if each[0] >= MIN_LIKENESS), reverse=True):
        if (number, part) not in matched and at not in matched.values():
            matched[number, part] = at
    found, applied = [group for at, group in enumerate(groups) if at not in matched.values()], {}
    for number in sorted({number for number, _ in matched}):
        parts = [groups[at] for (edit, _), at in sorted(matched.items()) if edit == number]
        rows = sorted_unique(np.concatenate([part.rows for part in parts]))
        found.append(replace(parts[0], rows=rows))
        applied[parts[0].id] = number, len(parts)
    return [found[at] for at in grouper.ranking([group.rows for group in found])], applied
