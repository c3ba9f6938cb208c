"""The rings' part of the report: each ring's first joint actions, and the tables of rings, pairs and evidence."""

import pandas as pd

from analytics.coordination.record import COLUMNS, Rings, wording
from analytics.evidence import joint_posts, ring_evidence
from analytics.explore.coverage.method import make_coverage
from analytics.explore.volume import every_day
from analytics.finding import GROUPS_SHOWN, Section
from cypher.graph import Graph, accounts
from cypher.graph.statements import statement
from cypher.period import duration
from cypher.results import summary

ACTIONS_SHOWN = 4  # of a ring
POSTS_SHOWN = 4  # of a joint action
PAIR_COLUMNS = ["a", "b", "kind", "observed", "expected", "shared", "p_value", "ring", "window", "crowd"]


def section(graph: Graph, result: Rings) -> Section:
    shown = [each.ring for each in result.rings[:GROUPS_SHOWN]]
    days = {row["day"]: row["tweets"] for row in summary.read(graph).days}
    values = {
        "evidence": {ring: ring_evidence(graph, ring, ACTIONS_SHOWN, 0, POSTS_SHOWN) for ring in shown},
        # Between the slices of a sample, an empty day would read as silence.
        "all_days": list(every_day(days)) if len(make_coverage(graph).slices) == 1 else [],
        "wording": wording,
        "duration": duration,
    }
    posts = joint_posts(graph, result)
    tweets = accounts.texts(graph, posts["tweet"].unique().tolist())
    tables = {
        "rings": pd.DataFrame(result.table_rows(), columns=COLUMNS),
        "pairs": pd.DataFrame(graph.read(statement("relations/coordinated")), columns=PAIR_COLUMNS),
        "evidence": posts.assign(text=[tweets.get(tweet, {}).get("text") for tweet in posts["tweet"]]),
    }
    return Section(Rings, result, values, tables)
