"""What a collection covers, and which questions it can answer.

The counts come from the graph, so that the dashboard's first page need not wait for a snapshot or a lock.
"""

from dataclasses import replace
from itertools import zip_longest

import numpy as np

from analytics.explore.coverage import answers, slices
from analytics.explore.coverage.record import Band, Coverage
from cypher.graph import Graph, Row, in_parallel
from cypher.graph.statements import statement
from cypher.output.progress import step
from cypher.period import Period
from cypher.projection import settings_for
from cypher.results import ledger

COVERAGE_QUERIES = ("posts/per_minute", "accounts/by_posts", "accounts/count_collected")
BANDS = (1, 2, 3, 5, 10, 20, 100)  # the lowest number of posts in each band of accounts


def make_coverage(graph: Graph, period: Period | None = None) -> Coverage:
    """`period` replaces the project's. The coverage of the project's own period is cached."""
    if period:
        return _measure(graph, period)
    sources = ("data", "size", "load", "period")
    return ledger.cached(graph, Coverage, lambda: _measure(graph, settings_for(graph.project).period), *sources)


def _measure(graph: Graph, period: Period) -> Coverage:
    with step("Measuring the coverage"):
        rows = in_parallel(lambda name: graph.read(statement(name), **period.parameters()), COVERAGE_QUERIES)
        (times,), accounts, (counts,) = rows
    found = assess(np.array(times["minutes"], np.int64), np.array(times["posts"], np.int64), accounts, period)
    return replace(found, **counts)


def assess(minutes: np.ndarray, posts: np.ndarray, accounts: list[Row], period: Period) -> Coverage:
    """The coverage, from the results of the first two COVERAGE_QUERIES."""
    runs = slices.split(minutes, posts)
    totals = answers.Totals(
        slices=[slices.describe(minutes[run], posts[run]) for run in runs],
        accounts_by_posts={row["posts"]: row["accounts"] for row in accounts},
        posts=sum(row["posts"] * row["accounts"] for row in accounts),
        **{key: sum(row[key] for row in accounts) for key in ("accounts", "passed_on", "replies", "sharing", "saying")},
    )
    dated = int(posts.sum())
    return Coverage(
        period=period,
        posts=totals.posts,
        accounts=totals.accounts,
        undated=totals.posts - dated,
        strays=dated - sum(each.posts for each in totals.slices),
        seconds=sum(each.seconds for each in totals.slices),
        slices=totals.slices,
        bars=slices.bars(minutes, posts, runs),
        posts_per_account=[
            _band(totals.accounts_by_posts, *ends) for ends in zip_longest(BANDS, BANDS[1:], fillvalue=0)
        ],
        answers=answers.judge(totals),
    )


def _band(accounts_by_posts: dict[int, int], fewest: int, beyond: int) -> Band:
    """The accounts with `fewest` posts or more, but under `beyond`. For the last band, `beyond` is 0."""
    inside = {posts: count for posts, count in accounts_by_posts.items() if fewest <= posts < (beyond or np.inf)}
    name = f"{fewest} or more" if not beyond else f"{fewest} to {beyond - 1}" if beyond > fewest + 1 else str(fewest)
    return Band(name, sum(inside.values()), sum(posts * count for posts, count in inside.items()))
