"""What a collection covers, and which questions it can answer.

The counts come from the graph, so that the dashboard's first page need not wait for a snapshot or a lock.
"""

from dataclasses import replace
from itertools import zip_longest

import numpy as np
import pandas as pd

from analytics import lists
from analytics.explore.coverage import answers, slices
from analytics.explore.coverage.record import Band, Coverage
from cypher.graph import Graph, Row, in_parallel
from cypher.graph.statements import statement
from cypher.output.progress import step
from cypher.period import Period
from cypher.project import state
from cypher.projection import settings_for
from cypher.results import ledger
from cypher.results.scope import Scope

COVERAGE_QUERIES = ("posts/per_minute", "accounts/by_posts", "accounts/count_collected")
BANDS = (1, 2, 3, 5, 10, 20, 100)  # the lowest number of posts in each band of accounts


def make_coverage(graph: Graph, period: Period | None = None, scope: Scope | None = None) -> Coverage:
    """`period` replaces the project's. The coverage of all accounts in the project's own period is cached."""
    if period or scope:
        return _measure(graph, period or settings_for(graph.project).period, scope)
    sources = ("data", "size", "load", "period")
    return ledger.cached(graph, Coverage, lambda: _measure(graph, settings_for(graph.project).period), *sources)


def _measure(graph: Graph, period: Period, scope: Scope | None = None) -> Coverage:
    """The slices are those of the whole collection, since a few accounts' silence is no break in collecting."""
    ids = lists.read(graph.project.path / scope.members).index.tolist() if scope else None

    def read(name: str, only: list[str] | None = ids) -> list[Row]:
        return graph.read(statement(name), **period.parameters(), only=only)

    with step("Measuring the coverage"):
        (times,), accounts, (counts,) = in_parallel(read, COVERAGE_QUERIES)
        whole = read(COVERAGE_QUERIES[0], None)[0] if scope else times
    minutes, posts = np.array(whole["minutes"], np.int64), np.array(whole["posts"], np.int64)
    own = pd.Series(times["posts"], times["minutes"], np.int64).reindex(minutes, fill_value=0).to_numpy()
    is_listed = not {"retweet", "quote"}.isdisjoint(state.LOADED_RELATIONS.get(graph.project))
    return replace(assess(minutes, own, accounts, period, posts, is_listed), **counts, scope=scope)


def assess(
    minutes: np.ndarray,
    posts: np.ndarray,
    accounts: list[Row],
    period: Period,
    all_posts: np.ndarray | None = None,
    has_retweet_list: bool = False,
) -> Coverage:
    """From the results of the first two COVERAGE_QUERIES. `all_posts` also counts the posts outside a scope."""
    runs = slices.split(minutes, posts if all_posts is None else all_posts)
    totals = answers.Totals(
        slices=[slices.describe(minutes[run], posts[run]) for run in runs],
        accounts_by_posts={row["posts"]: row["accounts"] for row in accounts},
        posts=sum(row["posts"] * row["accounts"] for row in accounts),
        **{key: sum(row[key] for row in accounts) for key in ("accounts", "passed_on", "replies", "sharing", "saying")},
        has_retweet_list=has_retweet_list,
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
