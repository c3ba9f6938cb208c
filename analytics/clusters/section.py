"""The clusters' part of the report: a sample of the map, and clusters.csv."""

import pandas as pd

from analytics.clusters.record import COLUMNS, Clusters
from analytics.explore.palette import GROUP_COLOURS
from analytics.finding import Section
from cypher.graph import Graph

POINTS_SHOWN = 4000


def section(graph: Graph, result: Clusters | None) -> Section:
    mapped = pd.DataFrame({key: graph.user_property(key) for key in ("map_x", "map_y", "cluster")}).dropna()
    points = mapped.sort_index().sample(min(len(mapped), POINTS_SHOWN), random_state=0)
    centres = mapped.groupby("cluster")[["map_x", "map_y"]].median()
    values = {
        "points": list(points.itertuples(index=False, name=None)),
        "centres": {cluster: (x, y) for cluster, x, y in centres.itertuples()},
        "group_colours": GROUP_COLOURS,
    }
    table = pd.DataFrame(result.table_rows() if result else [], columns=COLUMNS)
    return Section(Clusters, result, values, {"clusters": table})
