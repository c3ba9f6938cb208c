"""Counts what became of each row that a load read."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq

from ingest import store
from ingest.parse.summary import FileSummary
from ingest.store import identity, merge

_VIEWS = """
    CREATE VIEW all_profiles AS FROM fresh_profiles UNION ALL FROM earlier_profiles;
    CREATE VIEW all_posts AS
    SELECT *, id AS given_id FROM (
        FROM fresh_posts JOIN places USING (file)
        UNION ALL BY NAME SELECT *, -1 AS place FROM earlier_posts WHERE id IN (SELECT id FROM fresh_posts)
    )
"""
# A post is new in the first file that has it.
_NEW = """
    SELECT place, count(*), count(*) FILTER (is_renamed)
    FROM (SELECT min(place) AS place, bool_or(id <> given_id) AS is_renamed FROM {} WHERE collected GROUP BY id)
    WHERE place >= 0 GROUP BY place
"""


@dataclass(frozen=True)
class Rows:
    """The five counts after `read` add up to it. A record of several posts, such as a page, is a row for each."""

    read: int = 0
    new_posts: int = 0
    copies: int = 0  # of a post in the same load, or in an earlier one
    other: int = 0  # accounts, follows and labels
    passed_over: int = 0
    rejected: int = 0
    told_apart: int = 0  # of the new posts, those whose id is also that of another post


def of_file(summary: FileSummary, posts_read: int = 0, posts_kept: int = 0, new: int = 0, told_apart: int = 0) -> Rows:
    """One file's counts. Posts that were read but not kept belong to forgotten accounts."""
    other = max(sum(summary.formats.values()) - posts_read, 0)
    passed_over = sum(summary.passed_over.values()) + posts_read - posts_kept
    read = posts_kept + other + passed_over + summary.rejected
    return Rows(read, new, posts_kept - new, other, passed_over, summary.rejected, told_apart)


def total(counts: Iterable[Mapping[str, int]]) -> Rows:
    found = Counter[str]()
    for each in counts:
        found.update(each)
    return Rows(**found)


def post_rows(folder: Path) -> int:
    """The copies of collected posts in one file's records."""
    marks = (pq.ParquetFile(part).read(["collected"])["collected"] for part in folder.glob("posts-*"))
    return sum(pc.sum(each, min_count=0).as_py() for each in marks)


def new_posts(scratch: Path, fresh: Sequence[Path], earlier: Sequence[Path]) -> dict[Path, tuple[int, int]]:
    """For the folders `fresh`: how many collected posts each adds, and how many of those were told apart."""
    with store.engine_in(scratch) as db:
        store.show(db, "fresh", fresh)
        store.show(db, "earlier", earlier)
        places = "CREATE TABLE places AS SELECT unnest($1::TEXT[]) AS file, unnest(range(len($1::TEXT[]))) AS place"
        db.execute(places, [[folder.name for folder in fresh]])
        db.execute(_VIEWS)
        merge.holders(db, "all")
        found = db.execute(_NEW.format(identity.told_apart(db, "all", "all_posts"))).fetchall()
    return {fresh[place]: (new, told_apart) for place, new, told_apart in found}
