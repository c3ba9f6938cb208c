"""Defines, renames, merges and hides topics."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from analytics.topics import edits
from analytics.topics.edits import Edit, Edits
from analytics.topics.reading import current_topics, topic_with
from analytics.topics.record import Topic, Topics
from cypher.errors import FlocklensError, Option
from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.query.expression import Words
from cypher.results import ledger

MAX_TITLE_LENGTH = 100


def define(graph: Graph, searches: Mapping[str, str]) -> None:
    """Add topics of the user's own, or change their words. Each has the posts that its search finds."""
    for name, words in searches.items():
        if Words(_checked(words, "words", None)).index_query() in (None, '""'):
            raise FlocklensError(f"The topic {name!r} needs a word to search for, such as: brexit OR referendum.")
    named = {_checked(name, "name"): words.strip() for name, words in searches.items()}
    with graph.project.lock():
        stored = edits.STORED.get(graph.project)
        _store(graph, replace(stored, defined=stored.defined | named))


def edit(graph: Graph, id: str, title: str | None, merged: Sequence[str], hidden: bool | None, undo: bool) -> None:
    """Make each edit that is given."""
    if undo and (title is not None or merged or hidden is not None):
        raise FlocklensError("Give ", Option("reset"), " alone, since it takes back every edit of the topic.")
    if undo:
        reset(graph, id)
    if title is not None:
        rename(graph, id, title)
    if hidden is not None:
        hide(graph, id, hidden)
    if merged:
        merge(graph, id, merged)


def rename(graph: Graph, id: str, title: str) -> None:
    title = _checked(title, "title")
    with _editing(graph, id) as (topic, stored):
        _store_in_place(graph, replace(topic, title=title, renamed=True), stored)


def hide(graph: Graph, id: str, hidden: bool = True) -> None:
    with _editing(graph, id) as (topic, stored):
        _store_in_place(graph, replace(topic, hidden=hidden), stored)


def merge(graph: Graph, id: str, others: Sequence[str]) -> None:
    """The merged topic keeps the first one's id, and its title if the user gave that."""
    with _editing(graph, id) as (topic, stored):
        found = current_topics(graph)
        parts = [topic_with(found, each) for each in dict.fromkeys([id, *others])]
        if len(parts) < 2:
            raise FlocklensError("A merge needs two different topics.")
        own = [_edit_of(each, stored) for each in parts]
        title = next((each.title for each in own if each.title), None)
        merged = Edit([signature for each in own for signature in each.signatures], title, topic.hidden)
        _store(graph, replace(stored, edits=[*_without(stored, parts), merged]))


def reset(graph: Graph, id: str) -> None:
    """Take back all edits of a topic. One that the user defined is removed, unless it is merged with others."""
    with _editing(graph, id) as (topic, stored):
        defined = {name: words for name, words in stored.defined.items() if edits.id_of(name) != id or topic.merged > 1}
        _store(graph, Edits(defined, _without(stored, [topic])))


@contextmanager
def _editing(graph: Graph, id: str) -> Iterator[tuple[Topic, Edits]]:
    with graph.project.lock():
        yield topic_with(current_topics(graph), id), edits.STORED.get(graph.project)


def _edit_of(topic: Topic, stored: Edits) -> Edit:
    return Edit([topic.signature]) if topic.edit is None else stored.edits[topic.edit]


def _without(stored: Edits, topics: list[Topic]) -> list[Edit]:
    numbers = {topic.edit for topic in topics}
    return [edit for number, edit in enumerate(stored.edits) if number not in numbers]


def _store(graph: Graph, edited: Edits) -> None:
    """Store edits that change which posts the topics have. The topics are found again when they are next read."""
    with graph.project.database() as db:
        if edited != edits.STORED.get(db) and (found := ledger.stored(db, Topics)):
            ledger.keep(db, replace(found, unfinished=True))
        edits.STORED.put(db, edited)


def _store_in_place(graph: Graph, topic: Topic, stored: Edits) -> None:
    """Store a topic's new title, or whether it is hidden, without finding the topics again."""
    edit = replace(_edit_of(topic, stored), title=topic.title if topic.renamed else None, hidden=topic.hidden)
    number = len(stored.edits) if topic.edit is None else topic.edit
    found = current_topics(graph)
    topics = [replace(topic, edit=number) if each.id == topic.id else each for each in found.topics]
    with ledger.publishing(graph, replace(found, topics=topics)):
        edited = [*stored.edits[:number], edit, *stored.edits[number + 1 :]]
        edits.STORED.put(graph.project, replace(stored, edits=edited))
        graph.write(statement("found/edit"), properties=topic.node)


def _checked(text: str, what: str, longest: int | None = MAX_TITLE_LENGTH) -> str:
    text = " ".join(text.split())
    if not text:
        raise FlocklensError(f"A topic's {what} can't be empty.")
    if longest and len(text) > longest:
        raise FlocklensError(f"A topic's {what} has at most {longest} characters, and this one has {len(text):,}.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise FlocklensError(f"A topic's {what} can't hold control characters, or bytes that are not valid text.")
    return text
