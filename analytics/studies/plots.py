"""The studies' plots."""

import textwrap
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from analytics.explore import palette

Plot = Callable[[Figure, pd.DataFrame], None]
# With parse_math on, a $ in a location or a class name would be typeset as mathematics.
STYLE: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False}


def save(draw: Plot, table: pd.DataFrame, title: str, path: Path) -> None:
    with mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the study's table still has the text
        figure = Figure((9, 5), dpi=120, layout="constrained")
        figure.suptitle(title, x=0.01, ha="left", fontweight="bold")
        draw(figure, table)
        figure.savefig(path)


def _models(table: pd.DataFrame) -> dict[str, str]:
    names = [name for name in table["model"].unique() if name != "majority"]
    return dict(zip(names, palette.COLOURS * len(names), strict=False)) | {"majority": palette.GREY}


def gains(figure: Figure, table: pd.DataFrame) -> None:
    for axes, (kind, rows) in zip(figure.subplots(1, 2), table.groupby("type"), strict=False):
        top = rows[:10][::-1]
        axes.barh(top["feature"], top["gain"], color=palette.COLOURS[0], label="Gain")
        axes.barh(top["feature"], top["by_chance"], 0.3, color=palette.GREY, label="With shuffled labels")
        axes.set(title=kind, xlabel="Bits")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)


def scores(figure: Figure, table: pd.DataFrame) -> None:
    if "tested_on" in table:
        table = table[table["tested_on"].isin(["all others", "all"])].drop_duplicates(["setting", "model"])
    settings, colours, axes = pd.Index(table["setting"].unique()), _models(table), figure.subplots()
    figure.set_figheight(max(3, 1.3 + 0.45 * len(settings)))
    for shift, (model, colour) in zip(np.linspace(-0.2, 0.2, len(colours)), colours.items(), strict=True):
        rows = table[table["model"] == model]
        place = settings.get_indexer(rows["setting"]) + shift
        axes.errorbar(rows["accuracy"], place, xerr=rows["accuracy_std"], fmt="o", color=colour, label=model)
    axes.set_yticks(range(len(settings)), [textwrap.fill(name, 40) for name in settings])
    where = " outside the domain trained on" if "tested_on" in table else ""
    axes.set(xlabel=f"Accuracy{where}, with its standard deviation", ylim=(len(settings) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x", alpha=0.3)
    figure.legend(loc="outside right upper")


def curves(figure: Figure, table: pd.DataFrame) -> None:
    axes = figure.subplots()
    for model, colour in _models(table).items():
        rows = table[table["model"] == model]
        axes.errorbar(rows["setting"], rows["accuracy"], rows["accuracy_std"], fmt="o-", color=colour, label=model)
    axes.set(xlabel="Share of the labels trained on", ylabel="Accuracy")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside right upper")


def profile(figure: Figure, table: pd.DataFrame) -> None:
    figure.set_size_inches(11, 7)
    classes = list(table["class"].unique())
    colours = palette.of_classes("bot" if classes == ["human", "bot"] else "", classes)
    places = iter(figure.subplots(2, 3).flat)
    for measure, rows in sorted(table.groupby("measure"), key=lambda group: group[0] in ("hashtag", "location")):
        axes = next(places)
        axes.set_title(measure)
        if measure in ("hashtag", "location"):
            counts = rows.pivot(index="item", columns="class", values="value")
            counts, start = counts.loc[counts.sum(axis=1).nlargest(10).index[::-1]], np.zeros(min(10, len(counts)))
            for name in counts:
                axes.barh(range(len(counts)), counts[name], left=start, color=colours.get(name))
                start += counts[name].to_numpy()
            axes.set_yticks(range(len(counts)), [item[:24] for item in counts.index])
            axes.set_xlabel("Accounts")
            continue
        for name, own in rows.groupby("class"):
            values = np.log10(1 + own["value"]) if measure == "tweet count" else own["value"]
            axes.plot(values, np.linspace(0, 1, len(own)), color=colours.get(name))
        axes.set(ylabel="Cumulative share of accounts", xlabel="log10(1 + tweets)" if measure == "tweet count" else "")
    for axes in places:
        axes.remove()
    figure.legend([Patch(color=colours.get(name)) for name in classes], classes, loc="outside upper right", ncols=4)
