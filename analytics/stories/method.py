"""Finds what spread: posts, wordings, links, hashtags and phrases. docs/stories.md states the method."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analytics.scope import renewed
from analytics.snapshot import Snapshot, taken
from analytics.snapshot.dated import dated_posts
from analytics.snapshot.memory import release_memory
from analytics.snapshot.originals import originals
from analytics.stories import describing, joining, publishing
from analytics.stories.candidates import DatedPosts, candidates_in
from analytics.stories.members import StoryFilter, members_file
from analytics.stories.reading import StoryReader
from analytics.stories.record import Stories, Story
from cypher.graph import Graph, batches
from cypher.graph.statements import statement
from cypher.output.progress import step
from cypher.results import ledger
from cypher.results.scope import Scope


def listed_stories(graph: Graph, filters: StoryFilter | None = None, limit: int | None = None) -> Stories:
    """The stories that pass the filters, each with its `spread`."""
    result = current_stories(graph)
    reader = StoryReader(graph, result)
    return replace(result, stories=reader.with_spread(reader.chosen(filters or StoryFilter())[:limit]))


def current_stories(graph: Graph) -> Stories:
    """The stored stories. They are found first if they are missing or out of date."""
    result = ledger.read(graph, Stories)
    if result and not result.out_of_date and members_file(graph.project).exists():
        return result
    return make_stories(graph, renewed(graph, result) if result else None)


def limit_stories(graph: Graph, scope: Scope | None) -> None:
    """Find the stories again, unless the stored ones are of these accounts."""
    stored = ledger.stored(graph.project, Stories)
    if scope != (stored.scope if stored else None):
        make_stories(graph, scope)


def make_stories(graph: Graph, scope: Scope | None = None) -> Stories:
    """Find the stories in the project's period, and store them."""
    sources = ledger.sources(graph, "data", "period")
    with taken(graph, "posts", "uses", scope=scope) as snapshot:
        result, members, counted = stories_in(snapshot)
    result = replace(
        result, stories=_with_platform_counts(graph, result.stories, counted), sources=sources, scope=scope
    )
    nodes = [{key: getattr(story, key) for key in ("id", "rank", "kind", "title")} for story in result.stories]
    publishing.publish(graph, result, members, nodes)
    return result


def stories_in(snapshot: Snapshot) -> tuple[Stories, pd.DataFrame, list[list[str]]]:
    """The stories, the table of their posts, and for each story the posts whose platform counts it adds up."""
    posts = DatedPosts(dated_posts(snapshot), originals(snapshot), snapshot.chosen)
    with step("Finding stories", 1) as advance:
        bundles = joining.bundles(posts, candidates_in(snapshot, posts, advance)) if len(posts) else []
        release_memory()
        found = describing.describe(snapshot, posts, bundles) if bundles else []
    counted = [_counted(posts, story, rows) for story, rows in found]
    members = publishing.members_table(snapshot, posts, [rows for _, rows in found])
    return Stories(len(posts), [story for story, _ in found]), members, counted


def _counted(posts: DatedPosts, story: Story, rows: np.ndarray) -> list[str]:
    """Retweets are left out, since a retweet repeats the counts of its original."""
    if story.kind == "post":
        return [story.parts[0].name]
    return posts.table["id"].array[rows[~posts.is_retweet[rows]]].tolist()


def _with_platform_counts(graph: Graph, stories: list[Story], counted: list[list[str]]) -> list[Story]:
    rows = [row for some in batches(counted, 200) for row in graph.read(statement("posts/counts"), lists=some)]
    return [
        replace(story, platform_counts={name: int(count) for name, count in row.items() if count is not None})
        for story, row in zip(stories, rows, strict=True)
    ]
