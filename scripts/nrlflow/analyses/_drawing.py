"""Pieces of figures that several analyses share."""

from typing import TYPE_CHECKING

import numpy as np

from nrlflow.graph.graph import Graph

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MARKERS = "os^Dv<>"


def laid_out(graph: Graph, seed: int) -> "pd.DataFrame":
    """A row for each node of a small graph, with all that `draw_edges` needs."""
    import networkx as nx
    import pandas as pd

    network = nx.from_scipy_sparse_array(graph.undirected().adjacency)
    x, y = np.transpose(list(nx.spring_layout(network, seed=seed).values()))
    neighbours = [" ".join(map(str, network[node])) for node in network]
    return pd.DataFrame({"id": graph.ids, "layout_x": x, "layout_y": y, "neighbour_rows": neighbours})


def draw_edges(axes: "Axes", nodes: "pd.DataFrame") -> None:
    from matplotlib.collections import LineCollection

    layout = nodes[["layout_x", "layout_y"]].to_numpy()
    pairs = (
        (row, int(other)) for row, others in enumerate(nodes["neighbour_rows"]) for other in others.split()
    )
    lines = [layout[[row, other]] for row, other in pairs if other > row]
    axes.add_collection(LineCollection(lines, colors="#cccccc", linewidths=0.7, zorder=1))


def draw_means(axes: "Axes", table: "pd.DataFrame", x: str, y: str) -> None:
    """A line for each method, with one standard deviation over the rows that share an x."""
    for number, (method, rows) in enumerate(table.groupby("method", sort=False)):
        values = rows.groupby(x)[y].agg(["mean", "std"])
        marker = MARKERS[number % len(MARKERS)]
        axes.errorbar(values.index, values["mean"], values["std"], marker=marker, ms=4, lw=1.2, label=method)
