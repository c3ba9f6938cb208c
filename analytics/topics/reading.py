"""Reads stored topics, with their posts, their stories and who carried them."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from analytics.scope import renewed
from analytics.stories.members import Members, StoryFilter, members_file, topics_of_stories
from analytics.stories.record import Stories, StoryPost
from analytics.topics.record import Topic, Topics, TopicStory
from cypher.errors import FlocklensError, Remedy
from cypher.graph import Graph
from cypher.query.expression import Words
from cypher.results import ledger


def current_topics(graph: Graph) -> Topics:
    """The stored topics. They are found first if they are missing or out of date."""
    stored = ledger.read(graph, Topics)
    if stored and not stored.out_of_date and members_file(graph.project, Topics.KIND).exists():
        return stored
    return Topics.make(graph, stored and replace(stored, scope=renewed(graph, stored)))


def listed_topics(graph: Graph, limit: int | None = None, hidden: bool = False) -> Topics:
    """The first topics, each with its `spread` and its `stories`. With `hidden`, the hidden ones are among them."""
    found = current_topics(graph)
    return replace(found, topics=TopicReader(graph, found).joined((found.topics if hidden else found.shown)[:limit]))


def topic_posts(graph: Graph, topics: Iterable[Topic] | None = None) -> pd.DataFrame:
    """A row for each post of these topics, or of all that are not hidden: topic, post, account, time and retweet.

    `time` is in seconds, or missing. A post is in one found topic at most, and perhaps in some that the user defined.
    """
    found = current_topics(graph)
    ids = {topic.rank: topic.id for topic in (found.shown if topics is None else topics)}
    members = Members(graph, found).of(ids)
    members.insert(0, "topic", members.pop("rank").map(ids).astype(str))
    return members


def topic_with(result: Topics, id: str) -> Topic:
    for topic in result.topics:
        if topic.id == id:
            return topic
    raise FlocklensError(f"There is no topic {id!r}.", remedy=Remedy(Topics.COMMAND, "to list the topics' ids"))


class TopicReader:
    def __init__(self, graph: Graph, result: Topics) -> None:
        self._project, self._result, self._members = graph.project, result, Members(graph, result)

    def topic(self, id: str) -> Topic:
        return self.joined([topic_with(self._result, id)])[0]

    def chosen(self, filters: StoryFilter) -> list[Topic]:
        found = self._result.shown
        if filters.words.strip():
            words = Words(filters.words)
            found = [topic for topic in found if words.are_in(" _ ".join([topic.title, *topic.terms]))]
        if (counts := self._members.matching(filters)) is None:
            return found
        found = [replace(topic, matching_accounts=counts[topic.rank]) for topic in found if topic.rank in counts]
        return sorted(found, key=lambda topic: -counts[topic.rank])

    def joined(self, topics: list[Topic]) -> list[Topic]:
        spreads = self._members.spreads({topic.rank: topic.precision for topic in topics})
        stored, stories = ledger.stored(self._project, Stories), dict[int, list[TopicStory]]()
        if stored and not stored.unfinished:
            topic_of = topics_of_stories(self._project)
            for each in stored.stories:
                story = TopicStory(each.id, each.kind, each.title, each.accounts)
                stories.setdefault(topic_of.get(each.rank, 0), []).append(story)
        return [
            replace(topic, spread=spread, stories=stories.get(topic.rank, []))
            for topic, spread in zip(topics, spreads, strict=True)
        ]

    def posts(self, topic: Topic, limit: int | None = None, skip: int = 0) -> list[StoryPost]:
        """Oldest first."""
        return self._members.posts(topic.rank, limit, skip)
