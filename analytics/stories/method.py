"""Finds what spread: posts, wordings, links, hashtags and phrases. docs/stories.md states the method."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analytics.snapshot import Snapshot, taken
from analytics.snapshot.dated import dated_posts
from analytics.snapshot.memory import release_memory
from analytics.snapshot.originals import originals
from analytics.stories import describing, joining, things
from analytics.stories.reading import Choice, Reader, members_file
from analytics.stories.record import Stories, Story
from cypher.graph import Graph, batches
from cypher.graph.statements import statement
from cypher.output.progress import step
from cypher.project.files import writing
from cypher.results import ledger


def listed_stories(graph: Graph, choice: Choice | None = None, limit: int | None = None) -> Stories:
    """The chosen stories, each with its `spread`."""
    result = current_stories(graph)
    reader = Reader(graph, result)
    return replace(result, stories=reader.with_spread(reader.chosen(choice or Choice())[:limit]))


def current_stories(graph: Graph) -> Stories:
    """Those that are stored, unless they have to be made first."""
    result = ledger.read(graph, Stories)
    return result if result and not result.out_of_date and members_file(graph.project).exists() else make_stories(graph)


def make_stories(graph: Graph) -> Stories:
    """Find the stories in the project's period, and store them."""
    sources = ledger.sources(graph, "data", "period")
    with taken(graph, "posts", "uses") as snapshot:
        result, members, counted = stories_in(snapshot)
    result = replace(result, stories=_with_platform_counts(graph, result.stories, counted), sources=sources)
    with ledger.publishing(graph, result), writing(members_file(graph.project)) as staged:
        members.to_parquet(staged, index=False, row_group_size=100_000)
    return result


def stories_in(snapshot: Snapshot) -> tuple[Stories, pd.DataFrame, list[list[str]]]:
    """The stories, the table of their posts, and for each the posts whose counts on the platform are its own."""
    posts = things.Posts(dated_posts(snapshot), originals(snapshot))
    with step("Finding stories", 1) as advance:
        bundles = joining.bundles(posts, things.things_in(snapshot, posts, advance)) if len(posts) else []
        release_memory()
        found = describing.describe(snapshot, posts, bundles) if bundles else []
    counted = [_counted(posts, story, rows) for story, rows in found]
    return Stories(len(posts), [story for story, _ in found]), describing.members_table(snapshot, posts, found), counted


def _counted(posts: things.Posts, story: Story, rows: np.ndarray) -> list[str]:
    """A retweet repeats the counts of its original."""
    if story.kind == "post":
        return [story.parts[0].name]
    return posts.table["id"].array[rows[~posts.is_retweet[rows]]].tolist()


def _with_platform_counts(graph: Graph, stories: list[Story], counted: list[list[str]]) -> list[Story]:
    rows = [row for some in batches(counted, 200) for row in graph.read(statement("posts/counts"), lists=some)]
    return [
        replace(story, platform_counts={name: int(count) for name, count in row.items() if count is not None})
        for story, row in zip(stories, rows, strict=True)
    ]
