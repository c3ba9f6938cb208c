"""Stories: the posts, wordings, links, hashtags and phrases that spread."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cypher.graph import Graph


def find_stories(graph: "Graph", limit: int | None = None, **filters: Any) -> dict[str, Any]:
    """Return what `analytics stories --json` prints. The keywords are the fields of `reading.StoryFilter`."""
    from analytics.stories.members import StoryFilter
    from analytics.stories.method import listed_stories

    return listed_stories(graph, StoryFilter(**filters), limit).as_json()
