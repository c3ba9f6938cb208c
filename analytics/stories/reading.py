"""Reads stored stories, with their posts and where they spread."""

from dataclasses import replace

from analytics.stories.members import Members, StoryFilter
from analytics.stories.record import Stories, Story, StoryPost
from cypher.errors import FlocklensError, Remedy
from cypher.graph import Graph
from cypher.query.expression import Words


class StoryReader:
    def __init__(self, graph: Graph, result: Stories) -> None:
        self._result, self._members = result, Members(graph, result)

    def story(self, id: str) -> Story:
        for story in self._result.stories:
            if story.id == id:
                return self.with_spread([story])[0]
        raise FlocklensError(f"There is no story {id!r}.", remedy=Remedy(Stories.COMMAND, "to list the stories' ids"))

    def chosen(self, filters: StoryFilter) -> list[Story]:
        found = [story for story in self._result.stories if filters.kind in (None, story.kind)]
        if filters.words.strip():
            words = Words(filters.words)
            found = [story for story in found if words.are_in(_searched_text(story))]
        if (counts := self._members.matching(filters)) is None:
            return found
        found = [replace(story, matching_accounts=counts[story.rank]) for story in found if story.rank in counts]
        return sorted(found, key=lambda story: -counts[story.rank])

    def with_spread(self, stories: list[Story]) -> list[Story]:
        spreads = self._members.spreads({story.rank: story.precision for story in stories})
        return [replace(story, spread=spread) for story, spread in zip(stories, spreads, strict=True)]

    def posts(self, story: Story, limit: int | None = None, skip: int = 0) -> list[StoryPost]:
        """Oldest first."""
        return self._members.posts(story.rank, limit, skip)


def _searched_text(story: Story) -> str:
    """An underscore counts as a word, so no phrase matches across two of the fields."""
    return " _ ".join([story.title, story.first.text or "", *story.links, *story.terms])
