"""Standings over several data sets: each method's rank on each, and its cost."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from nrlflow.report.leaders import rankings
from nrlflow.report.plots import COLOURS
from nrlflow.report.results import Results

MIN_DATASETS = 3


def rank_tables(results: Results) -> Iterator[tuple[str, pd.DataFrame]]:
    """For each task that covers several data sets, a row for each data set and method."""
    rows = [
        ranking.table.assign(
            task=ranking.name,
            dataset=dataset,
            rank=ranking.table["mean"].rank(ascending=False, method="min").astype(int),
        )
        for dataset in results.compared()
        for ranking in rankings(results, dataset)
    ]
    columns = ["dataset", "method", "rank", "top", "mean", "difference", "control", "seconds", "peak_mb"]
    for task, table in pd.concat(rows).reset_index().groupby("task", sort=False) if rows else ():
        if table["dataset"].nunique() >= MIN_DATASETS:
            yield task, table[columns]


def draw_ranks(figure: Figure, table: pd.DataFrame) -> None:
    """A grid of scores and ranks, and beside it each method's typical cost."""
    methods = table.groupby("method")["rank"].mean().sort_values().index
    datasets = list(table["dataset"].unique())
    figure.set_size_inches(0.62 * len(datasets) + 5, 0.27 * len(methods) + 1.6)
    grid, *costs = figure.subplots(1, 3, sharey=True, width_ratios=[0.62 * len(datasets), 1.5, 1.5])
    gaps = table.pivot(index="method", columns="dataset", values="difference").loc[methods, datasets]
    grid.imshow(gaps.to_numpy(float), cmap="Blues", vmin=-0.15, vmax=0.15, aspect="auto")
    for row in table.itertuples():
        place = datasets.index(row.dataset), methods.get_loc(row.method)
        text = f"{row.mean:.3f}".removeprefix("0") + f" ({row.rank})"
        grid.text(*place, text, ha="center", va="center", size=7, weight="bold" if row.top else "normal")
    grid.set_xticks(range(len(datasets)), datasets, rotation=35, ha="left", parse_math=False)
    grid.set_yticks(range(len(methods)), methods, parse_math=False)
    grid.xaxis.tick_top()
    grid.grid(False)
    for axes, (column, name) in zip(costs, (("seconds", "time"), ("peak_mb", "peak memory")), strict=True):
        # Relative, since not every method runs on every data set.
        relative = table[column] / table.groupby("dataset")[column].transform("median")
        typical = relative.groupby(table["method"]).median()[methods].to_numpy(float)
        axes.plot(typical, np.arange(len(methods)), "o", color=COLOURS[0], ms=4)
        axes.set_title(f"{name}\n(median = 1)")
        if np.isfinite(typical).any():
            axes.set_xscale("log" if column == "seconds" else "linear")
            axes.xaxis.set_major_formatter("{x:g}")
