"""Which figures a study has, and writing them as PNG and PDF."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from nrlflow.errors import InputError
from nrlflow.report import plots
from nrlflow.report.answers import stored_summary
from nrlflow.report.fonts import make_legible
from nrlflow.report.leaders import rankings
from nrlflow.report.node_map import draw_map
from nrlflow.report.output_folder import refilled
from nrlflow.report.ranks import draw_ranks, rank_tables
from nrlflow.report.reproduction import reproduction
from nrlflow.report.results import Results, select
from nrlflow.report.wording import file_stem, percent, plain, source_name
from nrlflow.study import FigureEntry

STYLE: Any = {
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=plots.COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "grid.color": "#ececec",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": 130,
}


class Picture(NamedTuple):
    name: str
    section: str
    caption: str
    draw: Callable[[Figure], None]


def pictures(results: Results, folder: Path) -> Iterator[Picture]:
    if results.study.is_paper:
        yield from _published(results)
    for task, table in rank_tables(results):
        caption = (
            f"{plain(task).capitalize()}: the score and (rank) on each data set, best mean rank first. "
            "Bold: the best and its ties. The advice goes by these scores; paler is further behind."
        )
        yield Picture(file_stem("ranks", task), "ranks", caption, partial(draw_ranks, table=table))
    for dataset in results.compared():
        yield from _overview(results, dataset)
        explorer = stored_summary(results, dataset, folder).get("explorer")
        if explorer and explorer["caption"]:
            draw_nodes = partial(draw_map, nodes=explorer["nodes"])
            yield Picture(f"map-{dataset}", f"map:{dataset}", explorer["caption"], draw_nodes)
    for entry in results.study.figures:
        if not entry.analysis:
            scores = _curves(results, entry)
            if len(scores):
                draw = partial(plots.score_curves, scores=scores, x_label=entry.sweep)
                if scores.groupby(plots.PANEL)["x"].nunique().max() == 1:
                    draw = partial(plots.score_dots, scores=scores)
                yield Picture(entry.name, "figures", entry.caption, draw)
            elif not any(results.held_back.values()):
                raise InputError(f"figures.{entry.name} selects no scores; check its task and methods.")
        elif entry.name in results.manifest.analyses:
            yield Picture(entry.name, "figures", entry.caption, partial(_draw_analysis, results, entry.name))


def write(results: Results, folder: Path) -> list[Path]:
    """Return the PNG files."""
    drawn = list(pictures(results, folder))
    with refilled(folder / "figures") as scratch, matplotlib.rc_context(STYLE):
        for picture in drawn:
            figure = Figure(figsize=(7, 4), layout="constrained")
            picture.draw(figure)
            make_legible(figure)
            figure.savefig(scratch / f"{picture.name}.png")
            figure.set_layout_engine("none")  # laid out already, which is the slow part
            figure.savefig(scratch / f"{picture.name}.pdf", metadata={"CreationDate": None})
    return [folder / "figures" / f"{picture.name}.png" for picture in drawn]


def _published(results: Results) -> Iterator[Picture]:
    cells = reproduction(results).query("verdict != 'not_run' and train_ratio != ''")
    for (paper, table), rows in cells.groupby(["paper", "table"], sort=False):
        curves = rows["train_ratio"].nunique() >= plots.MIN_RATIOS_FOR_CURVES
        for part in [part for _, part in rows.groupby("dataset", sort=False)] if curves else [rows]:
            datasets = part["dataset"].unique()
            caption = (
                f"{source_name(paper, table)}: {', '.join(datasets)}. "
                "Bars are one standard deviation over our splits."
            )
            name = file_stem("published", paper, table, *datasets)
            yield Picture(name, "published", caption, partial(plots.published_against_ours, cells=part))


def _draw_analysis(results: Results, name: str, figure: Figure) -> None:
    analysis, table, options = results.analysis(name)
    analysis.draw(figure, table, options)


def _overview(results: Results, dataset: str) -> Iterator[Picture]:
    def degrees(figure: Figure) -> None:
        plots.degree_distribution(figure, results.data(dataset).graph.undirected().degrees())

    yield Picture(
        f"degrees-{dataset}",
        f"degrees:{dataset}",
        "How many links the nodes have, in either direction.",
        degrees,
    )
    if ranked := rankings(results, dataset):
        caption = (
            "Mean scores on the same splits. A bar is the paired 95% "
            "interval of the difference from the best: one that reaches the best is a tie."
        )
        draw = partial(plots.comparison, rankings=ranked)
        yield Picture(f"comparison-{dataset}", f"comparison:{dataset}", caption, draw)


def _curves(results: Results, entry: FigureEntry) -> pd.DataFrame:
    scores = select(results.scores, entry)
    if entry.methods:
        names = scores[["label", "method"]].assign(
            family=[results.methods[label].family for label in scores["label"]]
        )
        scores = scores[names.isin(entry.methods).any(axis=1)]
    if entry.sweep and len(scores):
        return _by_sweep(results, scores, entry.sweep)
    return scores.assign(x=scores["train_ratio"], line=scores["method"])


def _by_sweep(results: Results, scores: pd.DataFrame, setting: str) -> pd.DataFrame:
    """The setting goes on the x axis; whatever else varies names the lines."""
    scores = scores[[setting in results.methods[label].swept for label in scores["label"]]]
    methods = [results.methods[label] for label in scores["label"]]
    several = len({method.family for method in methods}) > 1
    lines = []
    for method, variant, ratio in zip(methods, scores["variant"], scores["train_ratio"], strict=True):
        parts = [method.family if several else "", variant]
        parts += [f"{key}={value}" for key, value in method.swept.items() if key != setting]
        parts += [f"{percent(ratio)} training" if scores["train_ratio"].nunique() > 1 else ""]
        lines.append(", ".join(filter(None, parts)) or method.name)
    return scores.assign(x=[method.swept[setting] for method in methods], line=lines)
