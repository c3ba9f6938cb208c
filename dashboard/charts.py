"""Charts, as ECharts options. Tooltips are drawn on the canvas, so that no name in them can be HTML."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from analytics.evaluation.scores import CalibrationBin
from analytics.explore.coverage.record import Bars
from analytics.explore.palette import COLOURS, GREY
from cypher.graph import Row
from cypher.period import DAY, HOUR, MINUTE

DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_GRID = {"left": 4, "right": 28, "top": 12, "bottom": 4, "containLabel": True}


def draw(option: dict[str, Any], height: int, alt: str, **more: Any) -> Any:
    tooltip = {"renderMode": "richText", "confine": True} | option.get("tooltip", {})
    option = {"animation": False, "grid": _GRID} | option | {"tooltip": tooltip}
    return st.echarts_chart(option, height=height, alt=alt, **more)


def post_counts(x_axis: dict[str, Any], data: Sequence[Any], colour: str = COLOURS[0], height: int = 170) -> None:
    series = {"type": "bar", "name": "Posts", "data": data, "color": colour, "barMaxWidth": 40, "barCategoryGap": "15%"}
    option = {
        "useUTC": True,
        "xAxis": {"axisLabel": {"hideOverlap": True}} | x_axis,
        "yAxis": {"type": "value", "minInterval": 1, "splitNumber": 3},
        "tooltip": {"trigger": "axis"},
        "series": [series],
    }
    draw(option, height, "Posts over time")


def daily(days: Mapping[str, int], colour: str = COLOURS[0], height: int = 170) -> None:
    post_counts({"type": "category", "data": list(days)}, list(days.values()), colour, height)


def slices(parts: Sequence[Bars], height: int = 230) -> None:
    """A bar chart for each time slice, side by side. Widths follow durations, but leave room for a date."""
    lengths = [len(part.posts) for part in parts]
    rooms = [max(length, sum(lengths) * len(parts) / 36) for length in lengths]  # six slices get equal room
    most, left = max(max(part.posts) for part in parts), 7.0  # positions are percentages of the width
    option: dict[str, Any] = {"grid": [], "xAxis": [], "yAxis": [], "series": []}
    for at, (part, length, room) in enumerate(zip(parts, lengths, rooms, strict=True)):
        labels, scale = part.labels, (92 - 2 * len(parts)) / sum(rooms)
        axis: dict[str, Any] = {"data": labels, "axisLabel": {"hideOverlap": True, "show": len(parts) == 1}}
        if len(parts) > 1:  # the labels of neighbours would run into each other
            first, last = labels[0], labels[-1]
            if first[:10] != last[:10]:
                name = f"{first[:10]}\nto {last[:10]}"
            else:  # a longer bar's label is not when the slice began or ended
                name = f"{first[:10]}\n{first[11:]}-{last[11:]}" if part.step == MINUTE else first[:10]
            axis |= {"name": name, "nameLocation": "middle", "nameGap": 6, "nameTextStyle": {"lineHeight": 15}}
        place = {"left": f"{left + scale * (room - length) / 2}%", "width": f"{scale * length}%"}
        option["grid"].append(place | {"top": 12, "bottom": 40, "outerBoundsMode": "none"})
        option["xAxis"].append(axis | {"type": "category", "gridIndex": at})
        option["yAxis"].append(
            {"gridIndex": at, "max": most, "interval": most, "show": not at, "splitLine": {"show": False}}
        )
        bars = {"type": "bar", "name": "Posts", "data": part.posts, "color": COLOURS[0], "barCategoryGap": "10%"}
        option["series"].append(bars | {"xAxisIndex": at, "yAxisIndex": at, "barMaxWidth": 40})
        left += scale * room + 2
    draw(option | {"tooltip": {"trigger": "axis"}}, height, f"Posts per {parts[0].unit}")


def week(cells: Sequence[Row]) -> None:
    option = {
        "xAxis": {"type": "category", "data": [f"{hour:02}" for hour in range(24)], "axisLabel": {"interval": 2}},
        "yAxis": {"type": "category", "data": list(DAYS), "inverse": True, "axisLabel": {"interval": 0}},
        "visualMap": {
            "show": False,
            "min": 0,
            "max": max(cell["tweets"] for cell in cells),
            "inRange": {"color": ["#dcebf4", COLOURS[0], "#003654"]},
        },
        "series": [
            {
                "type": "heatmap",
                "name": "Tweets",
                "data": [[cell["hour"], cell["day"] - 1, cell["tweets"]] for cell in cells],
                "itemStyle": {"borderColor": "white", "borderWidth": 2},
            }
        ],
    }
    draw(option, 180, "Tweets by weekday and hour")


def calibration(bins: Sequence[CalibrationBin]) -> None:
    axis = {"type": "value", "max": 1, "axisLabel": {"formatter": "percent"}, "nameLocation": "middle"}
    most = max(each.accounts for each in bins)
    points = [
        {
            "name": f"{each.accounts:,} accounts: confidence {each.confidence:.0%}, accuracy {each.accuracy:.0%}",
            "value": [each.confidence, each.accuracy],
            "symbolSize": 6 + 18 * (each.accounts / most) ** 0.5,
        }
        for each in bins
    ]
    dashed = {"symbol": "none", "color": GREY, "lineStyle": {"type": "dashed"}}
    diagonal = dashed | {"type": "line", "data": [[0, 0], [1, 1]]}
    option = {
        "grid": _GRID | {"left": 24, "bottom": 24, "right": 20},
        "xAxis": axis | {"name": "Confidence", "nameGap": 26, "min": 0},
        "yAxis": axis | {"name": "Accuracy", "nameGap": 40, "min": 0},
        "tooltip": {"formatter": "{b}"},
        "series": [diagonal, {"type": "scatter", "data": points, "color": COLOURS[0]}],
    }
    draw(option, 240, "How often the model is right at each confidence")


def _ticks(name: str, data: list[list[Any]], size: list[int], colour: str) -> dict[str, Any]:
    return {"type": "scatter", "name": name, "data": data, "symbol": "rect", "symbolSize": size, "color": colour}


def _over_time(label_format: str, **axis: Any) -> dict[str, Any]:
    """The options of a chart whose x axis is time in UTC, and can be zoomed."""
    x_axis = {"type": "time", "axisLabel": {"hideOverlap": True, "formatter": label_format}}
    return {"useUTC": True, "xAxis": x_axis | axis, "dataZoom": {"type": "inside", "zoomOnMouseWheel": "ctrl"}}


def timeline(rows: Sequence[str], points: Mapping[str, list[list[Any]]], colours: Mapping[str, str]) -> None:
    """`points` are, for each kind, pairs of a time and a position in `rows`."""
    option = _over_time("{yyyy}-{MM}-{dd} {HH}:{mm}", boundaryGap=["2%", "2%"]) | {
        "grid": _GRID | {"top": 32},
        "legend": {"top": 0, "itemWidth": 6},
        "yAxis": {"type": "category", "data": list(rows), "inverse": True, "axisLabel": {"interval": 0}},
        "series": [_ticks(kind, data, [4, 13], colours[kind]) for kind, data in points.items()],
    }
    draw(option, 90 + 19 * len(rows), "The ring's joint actions over time, with a row for each account")


def days_by_hours(times: Mapping[str, Sequence[int]], circled: Sequence[int]) -> None:
    """Times in seconds, each placed by its day and its time of day. Two series lie side by side in a day."""

    def marks(some: Sequence[int], part_of_day: float) -> list[list[float]]:
        return [[(time // DAY + part_of_day) * DAY * 1000, round(time % DAY / HOUR, 3)] for time in some]

    series = [_ticks(name, marks(times[name], 0.35 + 0.3 * at), [6, 2], COLOURS[at]) for at, name in enumerate(times)]
    ring = {"color": "transparent", "borderColor": COLOURS[-1], "borderWidth": 1}
    circles = {"name": "Began together", "data": marks(circled, 0.5), "symbolSize": 15, "itemStyle": ring}
    option = _over_time("{yyyy}-{MM}-{dd}", axisLine={"onZero": False}) | {
        "grid": _GRID | {"top": 36},
        "legend": {"top": 0},
        "tooltip": {"show": False},
        "yAxis": {"min": 0, "max": 24, "interval": 3, "inverse": True, "axisLabel": {"formatter": "{value}:00"}},
        "series": [*series, circles | {"type": "scatter"}],
    }
    draw(option, 420, "The posts of two accounts, by day and time of day")


def network(
    nodes: list[Row],
    links: list[Row],
    colours: Mapping[str, str],
    alt: str,
    style: Row,
    on_select: Callable[[int], None] | None = None,
) -> None:
    """Each node has a `category` that is a key of `colours`. `on_select` is told the position of a clicked node."""
    series = {
        "type": "graph",
        "roam": True,
        "data": [node | {"id": str(at)} for at, node in enumerate(nodes)],
        "links": links,
        "categories": [{"name": name, "itemStyle": {"color": colour}} for name, colour in colours.items()],
        "lineStyle": {"color": GREY},
        "selectedMode": "single" if on_select else False,
        **dict.fromkeys(("left", "right", "top", "bottom"), 24),
    }
    option = {"tooltip": {"formatter": "{b}"}, "series": [series | style]}
    selection = draw(option, 600, alt, on_select="rerun" if on_select else "ignore")
    for chosen in selection.selection.selected if on_select else ():
        if on_select and chosen["data_type"] == "node":
            on_select(chosen["data_indices"][0])
