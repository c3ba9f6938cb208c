"""The clusters' part of the report: a sample of the map with its labels, and clusters.csv."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.clusters.briefing import MainGroup
from analytics.clusters.record import COLUMNS, Clusters
from analytics.explore import atlas
from analytics.explore.palette import GREY
from analytics.finding import Section
from analytics.text.excerpts import excerpt
from cypher.graph import Graph

WIDTH, HEIGHT = 360, 300  # of the drawing
LABEL_HEIGHT, LETTER_WIDTH = 18, 8.5  # about what a label takes up
MAX_LABEL = 24  # characters


@dataclass(frozen=True)
class Label:
    text: str
    x: float  # of its centre
    y: float

    def overlaps(self, other: "Label") -> bool:
        width = LETTER_WIDTH * (len(self.text) + len(other.text)) / 2
        return abs(self.x - other.x) < width and abs(self.y - other.y) < LABEL_HEIGHT


@dataclass(frozen=True)
class Drawing:
    points: dict[str, list[tuple[int, int]]]  # by colour, with the grey ones first so that they lie underneath
    labels: list[Label]
    is_sample: bool
    size: tuple[int, int] = (WIDTH, HEIGHT)

    @property
    def accounts(self) -> int:
        return sum(map(len, self.points.values()))


def section(graph: Graph, result: Clusters | None) -> Section:
    table = pd.DataFrame(result.table_rows() if result else [], columns=[*COLUMNS, "family", "by_words"])
    worded = dict.fromkeys(graph.user_property("cluster_by_words"), "yes")
    return Section(Clusters, result, tables={"clusters": table}, columns={"cluster_by_words": worded} if worded else {})


def drawing(graph: Graph, groups: list[MainGroup]) -> Drawing | None:
    found = atlas.points(graph, "cluster")
    if (points := found.points.dropna(subset=["map_x", "map_y"])).empty:
        return None
    places = points[["map_x", "map_y"]].to_numpy(float)
    places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    places = ((0.03 + 0.94 * places) * [WIDTH, HEIGHT]).round().astype(int)
    colours = {number: group.colour for group in groups for number in group.numbers}
    by_colour: dict[str, list[tuple[int, int]]] = {GREY: []}
    for cluster, (x, y) in zip(points["cluster"], places.tolist(), strict=True):
        by_colour.setdefault(colours.get(cluster, GREY), []).append((x, y))
    labels: list[Label] = []
    for group in groups:
        if len(own := places[points["cluster"].isin(group.numbers)]):
            x, y = np.median(own, axis=0)
            labels.append(_placed(excerpt(group.label, MAX_LABEL), x, y, labels))
    return Drawing(by_colour, labels, len(found.points) < found.accounts)


def _placed(text: str, x: float, y: float, others: list[Label]) -> Label:
    """The label inside the drawing, moved up or down as little as keeps it off the others."""
    half = LETTER_WIDTH * len(text) / 2
    heights = sorted(range(LABEL_HEIGHT // 2, HEIGHT - LABEL_HEIGHT // 2, 3), key=lambda height: abs(height - y))
    choices = [Label(text, float(np.clip(x, half, WIDTH - half)), height) for height in heights]
    return next((label for label in choices if not any(map(label.overlaps, others))), choices[0])
