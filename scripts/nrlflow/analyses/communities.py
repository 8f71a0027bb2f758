"""A small graph beside its two-dimensional vectors, both coloured by modularity communities."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from nrlflow.analyses._drawing import draw_edges, laid_out
from nrlflow.analyses.analysis import Analysis, Finding
from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.recipe import Inputs
from nrlflow.settings import Settings

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

SEPARABLE = 0.9


def measure(inputs: Inputs, embeddings: Mapping[str, Embedding], options: Settings) -> "pd.DataFrame":
    import networkx as nx

    if [embedding.vectors.shape[1] for embedding in embeddings.values()] != [2]:
        raise InputError("The analysis communities takes one method, with dim: 2.")
    [(method, embedding)] = embeddings.items()
    graph = nx.from_scipy_sparse_array(inputs.data.graph.undirected().adjacency)
    community = np.empty(len(graph), dtype=int)
    for number, members in enumerate(nx.community.greedy_modularity_communities(graph)):
        community[list(members)] = number
    x, y = embedding.vectors.T
    return laid_out(inputs.data.graph, inputs.seed).assign(x=x, y=y, community=community, method=method)


def draw(figure: "Figure", table: "pd.DataFrame", options: Settings) -> None:
    figure.set_size_inches(9, 4)
    left, right = figure.subplots(1, 2)
    layout = table[["layout_x", "layout_y"]].to_numpy()
    draw_edges(left, table)
    for axes, points in ((left, layout), (right, table[["x", "y"]].to_numpy())):
        axes.scatter(
            *points.T, s=130, c=[f"C{number}" for number in table["community"]], edgecolors="white", zorder=2
        )
    for name, point in zip(table["id"], layout, strict=True):
        left.annotate(name, point, ha="center", va="center", size=7, color="white", parse_math=False)
    left.set_axis_off()
    left.set_title("The graph")
    right.set(title=table["method"].iloc[0], xlabel="first coordinate", ylabel="second coordinate")


def judge(table: "pd.DataFrame", options: Settings) -> dict[str, Finding]:
    from sklearn.svm import SVC

    points, community = table[["x", "y"]].to_numpy(), table["community"]
    right = int((SVC(kernel="linear", C=100).fit(points, community).predict(points) == community).sum())
    evidence = (
        f"Straight lines put {right} of {len(table)} nodes with their community (the bar is {SEPARABLE:.0%})."
    )
    return {"separable": Finding(right >= SEPARABLE * len(table), evidence)}


ANALYSIS = Analysis(options=Settings, measure=measure, draw=draw, judge=judge)
