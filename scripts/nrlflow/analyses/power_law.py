"""How many nodes are visited a given number of times by walks, or how many words occur so often in text."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

import numpy as np

from nrlflow.analyses.analysis import Analysis, Finding
from nrlflow.embedding import Embedding
from nrlflow.recipe import Inputs, Need
from nrlflow.settings import Settings
from nrlflow.text import tokens
from nrlflow.walks import corpus

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

STRAIGHT = 0.95  # the R² from which the plot counts as a straight line


class Options(Settings):
    of: Literal["visits", "words"] = "visits"
    walks: corpus.WalkParams = corpus.WalkParams(walks=80, length=40)


def needs(options: Options) -> dict[str, Need]:
    if options.of == "words":
        return {"words": Need(tokens.STAGE, tokens.TokenParams())}
    return {"visits": Need(corpus.STAGE, options.walks)}


def measure(inputs: Inputs, embeddings: Mapping[str, Embedding], options: Options) -> "pd.DataFrame":
    import pandas as pd

    made = inputs.made[options.of]
    counts = np.bincount(made.tokens) if options.of == "words" else made.visits(inputs.data.graph.n_nodes)
    counts = counts[counts > 0]
    borders = np.unique(np.geomspace(counts.min(), counts.max() + 1, 25).round())
    density = np.histogram(counts, borders)[0] / np.diff(borders)
    middles = np.sqrt(borders[:-1] * (borders[1:] - 1))
    return pd.DataFrame({"count": middles, "density": density}).query("density > 0")


def _tail_fit(table: "pd.DataFrame") -> tuple[np.ndarray, np.ndarray, float, float]:
    """A line through the log-log points from the peak on: its x and y, its slope and its R²."""
    x, y = np.log(table.iloc[table["density"].argmax() :].to_numpy().T)
    slope, intercept = np.polyfit(x, y, 1)
    return np.exp(x), np.exp(intercept + slope * x), slope, np.corrcoef(x, y)[0, 1] ** 2


def draw(figure: "Figure", table: "pd.DataFrame", options: Options) -> None:
    figure.set_size_inches(5, 3.4)
    axes = figure.subplots()
    x, y, slope, _ = _tail_fit(table)
    axes.loglog(table["count"], table["density"], "o")
    axes.loglog(x, y, "--", label=f"slope {slope:.2f}")
    if options.of == "words":
        axes.set(xlabel="occurrences of a word", ylabel="words with that count")
    else:
        axes.set(xlabel="visits to a node", ylabel="nodes with that count")
    axes.legend()


def judge(table: "pd.DataFrame", options: Options) -> dict[str, Finding]:
    x, _, slope, fit = _tail_fit(table)
    evidence = (
        f"Over {np.log10(x[-1] / x[0]):.1f} decades the log-log slope is {slope:.2f}, with R² = {fit:.3f} "
        f"(the bar is {STRAIGHT}). A straight line does not rule out other heavy-tailed laws."
    )
    return {"straight": Finding(bool(fit >= STRAIGHT), evidence)}


ANALYSIS = Analysis(options=Options, measure=measure, draw=draw, judge=judge, needs=needs)
