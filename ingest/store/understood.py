"""Sums up the posts in some files, so that a user can see at once whether they were read right."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ingest import store
from ingest.store import identity, merge

_POSTS = """
    WITH posts AS (
        SELECT p.id, min(coalesce(h.id, author)) AS author, max(created_at) AS time,
               bool_or(coalesce(retweet_id, retweet_author) IS NOT NULL) AS retweet,
               bool_or(coalesce(reply_id, reply_author) IS NOT NULL) AS reply,
               bool_or(coalesce(quote_id, quote_author) IS NOT NULL) AS quote, bool_or(len(urls) > 0) AS link
        FROM {} p LEFT JOIN new_holders h ON handle = author WHERE collected GROUP BY p.id
    )
    SELECT count(*), count(DISTINCT author), strftime(epoch_ms(min(time)), '%Y-%m-%dT%H:%M:%SZ'),
           strftime(epoch_ms(max(time)), '%Y-%m-%dT%H:%M:%SZ'), count(*) FILTER (retweet), count(*) FILTER (reply),
           count(*) FILTER (quote), count(time), count(*) FILTER (link), count(*) - count(author),
           coalesce(list_sort(list(DISTINCT platform_of(id))), [])
    FROM posts
"""


@dataclass(frozen=True)
class Understood:
    """Counts of collected posts, each once however many files hold it."""

    posts: int = 0
    authors: int = 0
    first: str | None = None
    last: str | None = None
    retweets: int = 0
    replies: int = 0
    quotes: int = 0
    dated: int = 0
    linked: int = 0
    without_author: int = 0
    platforms: list[str] = field(default_factory=list)


def understood(scratch: Path, folders: Sequence[Path]) -> Understood:
    """The totals of the posts in these folders of records."""
    with store.engine_in(scratch) as db:
        store.show(db, "new", folders)
        merge.holders(db, "new")
        return Understood(*db.execute(_POSTS.format(identity.told_apart(db, "new", "new_posts"))).fetchall()[0])
