"""The plots that need no analysis of their own: scores, and published against ours."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullLocator, PercentFormatter

from nrlflow.report.leaders import Ranking
from nrlflow.report.wording import VERDICT_NAMES, metric_name, percent, plain

COLOURS = [
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#000000",
    "#8c6d31",
    "#7f7f7f",
    "#6a3d9a",
]
MARKERS = "os^Dv<>"
VERDICT_COLOURS = {"reproduced": "#009e73", "above": "#0072b2", "below": "#d55e00"}
MIN_RATIOS_FOR_CURVES = 4
PANEL = ["dataset", "name", "negatives", "metric"]


def panels(figure: Figure, count: int, max_columns: int = 3, height: float = 2.9, **shared: Any) -> list[Any]:
    columns = 2 if count == 4 and max_columns == 3 else min(count, max_columns)
    rows = math.ceil(count / columns)
    figure.set_size_inches(min(3.4 * columns + 2, 11), height * rows + 0.5)
    axes = figure.subplots(rows, columns, squeeze=False, **shared).ravel()
    for unused in axes[count:]:
        unused.remove()
    return list(axes[:count])


def published_against_ours(figure: Figure, cells: pd.DataFrame) -> None:
    cells = cells.astype({"train_ratio": float})
    if cells["train_ratio"].nunique() >= MIN_RATIOS_FOR_CURVES:
        _published_curves(figure, cells)
    else:
        _published_dots(figure, cells)
    key = [Line2D([], [], color="black", marker="o", fillstyle="none", linestyle="", label="published")]
    for name in (name for name in VERDICT_COLOURS if name in set(cells["verdict"])):
        key.append(
            Line2D(
                [],
                [],
                color=VERDICT_COLOURS[name],
                marker="o",
                linestyle="",
                label=f"ours: {VERDICT_NAMES[name]}",
            )
        )
    figure.legend(handles=key, loc="outside upper center", ncols=4)


def _published_curves(figure: Figure, cells: pd.DataFrame) -> None:
    methods = cells.groupby("method", sort=False)
    for axes, (method, rows) in zip(
        panels(figure, len(methods), height=2.5, sharey=True), methods, strict=True
    ):
        for metric, curve in rows.sort_values("train_ratio").groupby("metric"):
            axes.plot(
                curve["train_ratio"], curve["published"], "o--", color="black", fillstyle="none", lw=0.7, ms=6
            )
            for verdict, part in curve.groupby("verdict"):
                axes.errorbar(
                    part["train_ratio"],
                    part["ours"],
                    part["sd"],
                    fmt="o",
                    ms=4,
                    color=VERDICT_COLOURS[verdict],
                )
            if cells["metric"].nunique() > 1:
                end = curve["train_ratio"].iloc[-1], curve[["ours", "published"]].iloc[-1].max()
                axes.annotate(
                    metric_name(metric), end, (0, 7), textcoords="offset points", ha="right", size=8
                )
        axes.set(title=method, xlabel="training share")
        if axes.get_subplotspec().is_first_col():
            axes.set_ylabel(" and ".join(map(metric_name, rows["metric"].unique())))
        axes.margins(y=0.12)
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _published_dots(figure: Figure, cells: pd.DataFrame) -> None:
    methods = list(cells["method"].unique())
    groups = cells.groupby(["metric", "dataset", "train_ratio"], sort=False)
    grid = panels(figure, len(groups), height=0.2 * len(methods) + 1, sharey=True)
    for axes, ((metric, dataset, ratio), rows) in zip(grid, groups, strict=True):
        rows = rows.assign(y=rows["method"].map(methods.index))
        axes.plot(rows["published"], rows["y"], "o", color="black", fillstyle="none", ms=7)
        for verdict, part in rows.groupby("verdict"):
            axes.errorbar(
                part["ours"], part["y"], xerr=part["sd"], fmt="o", ms=4, color=VERDICT_COLOURS[verdict]
            )
        axes.set(title=f"{dataset}, {percent(ratio)}", xlabel=metric_name(metric))
        axes.set_yticks(range(len(methods)), methods)
        axes.set_ylim(len(methods) - 0.5, -0.5)


def score_curves(figure: Figure, scores: pd.DataFrame, x_label: str | None) -> None:
    """Lines named `line` over the column `x`, which is the training share unless `x_label` names it."""
    lines = list(scores["line"].unique())
    groups = scores.groupby(PANEL, sort=False)
    key = {}
    for axes, ((dataset, name, negatives, metric), rows) in zip(
        panels(figure, len(groups)), groups, strict=True
    ):
        numeric = all(isinstance(x, int | float) and not isinstance(x, bool) for x in rows["x"].tolist())
        rows = rows.astype({"x": float}).sort_values("x") if numeric else rows.astype({"x": str})
        for line, curve in rows.groupby("line", sort=False):
            number = lines.index(line)
            style = {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}
            key[line] = axes.errorbar(curve["x"], curve["mean"], curve["sd"], ms=4, lw=1.2, **style)
        title = [dataset, plain(name) if scores["name"].nunique() > 1 else "", plain(negatives)]
        axes.set(
            title=", ".join(filter(None, title)),
            xlabel=x_label or "training share",
            ylabel=metric_name(metric),
        )
        if x_label is None:
            axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        elif numeric:
            ticks = np.unique(rows["x"])
            axes.set_xscale("log" if 0 < 10 * ticks[0] < ticks[-1] else "linear")
            axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
            axes.xaxis.set_minor_locator(NullLocator())
    figure.legend([key[line] for line in lines], lines, loc="outside right upper")


def score_dots(figure: Figure, scores: pd.DataFrame) -> None:
    """For scores at a single training share, where there is no curve to draw."""
    lines, groups = list(scores["line"].unique()), scores.groupby(PANEL, sort=False)
    grid = panels(figure, len(groups), height=0.2 * len(lines) + 1, sharey=True)
    for axes, ((dataset, _, negatives, metric), rows) in zip(grid, groups, strict=True):
        axes.errorbar(rows["mean"], rows["line"].map(lines.index), xerr=rows["sd"], fmt="o", ms=4)
        title = [dataset, percent(rows["train_ratio"].iloc[0]), plain(negatives)]
        axes.set(
            title=", ".join(filter(None, title)), xlabel=metric_name(metric), ylim=(len(lines) - 0.5, -0.5)
        )
        axes.set_yticks(range(len(lines)), lines, parse_math=False)


def degree_distribution(figure: Figure, degrees: np.ndarray) -> None:
    figure.set_size_inches(5, 2.6)
    axes = figure.subplots()
    values, counts = np.unique(degrees[degrees > 0], return_counts=True)
    if len(values):
        axes.loglog(values, counts[::-1].cumsum()[::-1], ".-")
    axes.set(xlabel="degree", ylabel="nodes of at least that degree")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set(major_locator=LogLocator(subs=(1, 3)), major_formatter="{x:,g}", minor_locator=NullLocator())


def comparison(figure: Figure, rankings: list[Ranking]) -> None:
    """For each task a ranking, and beside it the score against the training time."""
    heights = [0.21 * len(ranking.table) + 0.9 for ranking in rankings]
    figure.set_size_inches(10, sum(heights) + 0.3)
    grid = figure.subplots(
        len(rankings), 2, squeeze=False, sharey="row", height_ratios=heights, width_ratios=[3, 1.3]
    )
    for (scores, times), ranking in zip(grid, rankings, strict=True):
        table = ranking.table
        for y, row in enumerate(table.itertuples()):
            colour = COLOURS[0] if row.top else "#8a8a8a"
            style = {"marker": "s" if row.control else "o", "mfc": "white" if row.control else colour}
            scores.errorbar(row.mean, y, xerr=row.high - row.difference, color=colour, **style)
            if row.seconds > 0:
                times.bar_label(times.barh(y, row.seconds, height=0.55, color=colour), fmt=" %.1f", size=8)
        scores.set_yticks(range(len(table)), table.index, parse_math=False)
        scores.set(ylim=(len(table) - 0.5, -0.5), xlabel=ranking.measure)
        scores.set_title(plain(ranking.name).capitalize(), loc="left", parse_math=False)
        times.set(xlabel="seconds to train", xmargin=0.25)
    key = [
        Line2D([], [], color=COLOURS[0], marker="o", linestyle="", label="best, or tied with it"),
        Line2D([], [], color="#8a8a8a", marker="o", linestyle="", label="behind"),
        Line2D([], [], color="black", marker="s", mfc="white", linestyle="", label="control"),
    ]
    figure.legend(handles=key, loc="outside upper center", ncols=3)
