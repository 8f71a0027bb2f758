"""Whether node2vec's q turns the clusters of a small graph from communities into roles."""

from collections.abc import Mapping
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field, PositiveInt

from nrlflow.analyses._drawing import draw_edges, laid_out
from nrlflow.analyses._paired import difference
from nrlflow.analyses.analysis import Analysis, Finding
from nrlflow.embedding import Embedding
from nrlflow.recipe import Inputs
from nrlflow.settings import Settings
from nrlflow.train.methods.node2vec import METHOD, Params
from nrlflow.train.run import embed

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Options(Settings):
    """Both settings are trained from `seeds` seeds and cut into each number of `clusters` by k-means."""

    communities: Params = Params.model_validate({"dim": 16, "q": 0.5})
    roles: Params = Params.model_validate({"dim": 16, "q": 2})
    clusters: tuple[PositiveInt, ...] = Field(default=(6, 3), min_length=1)
    seeds: int = Field(default=10, ge=2)


def explained(values: np.ndarray, cluster: np.ndarray) -> float:
    """The share of the values' variance that lies between the clusters."""
    means = np.bincount(cluster, values) / np.maximum(np.bincount(cluster), 1)
    return float(means[cluster].var() / (values.var() or 1))


def measure(inputs: Inputs, embeddings: Mapping[str, Embedding], options: Options) -> "pd.DataFrame":
    import networkx as nx
    import pandas as pd
    from sklearn.cluster import KMeans

    graph = inputs.data.graph.simple()
    network, nodes = nx.from_scipy_sparse_array(graph.adjacency), laid_out(graph, inputs.seed)
    nodes["degree"] = graph.degrees()
    parts = []
    for aim, seed in product(("communities", "roles"), range(inputs.seed, inputs.seed + options.seeds)):
        vectors = embed(METHOD, inputs.data, getattr(options, aim), seed).vectors
        for count in options.clusters:
            cluster = KMeans(min(count, graph.n_nodes), n_init=10, random_state=seed).fit_predict(vectors)
            members = [np.flatnonzero(cluster == number) for number in range(count)]
            merits = {
                "modularity": nx.community.modularity(network, members),
                "degree_explained": explained(np.log1p(graph.degrees()), cluster),
            }
            parts.append(nodes.assign(aim=aim, seed=seed, clusters=count, cluster=cluster, **merits))
    return pd.concat(parts)


def draw(figure: "Figure", table: "pd.DataFrame", options: Options) -> None:
    figure.set_size_inches(9, 3.6 * len(options.clusters))
    grid = figure.subplots(len(options.clusters), 2, squeeze=False)
    for (aim, count), rows in table[table["seed"] == table["seed"].min()].groupby(["aim", "clusters"]):
        axes, params = grid[options.clusters.index(count), int(aim == "roles")], getattr(options, aim)
        draw_edges(axes, rows)
        colours = [f"C{number}" for number in rows["cluster"].factorize()[0]]
        sizes = 25 + 7 * rows["degree"]
        axes.scatter(rows["layout_x"], rows["layout_y"], s=sizes, c=colours, edgecolors="white", zorder=2)
        axes.set_title(
            f"For {aim}: p = {params.p:g}, q = {params.q:g}, {count} clusters\n"
            f"modularity {rows['modularity'].iloc[0]:.2f}, "
            f"log degree explained {rows['degree_explained'].iloc[0]:.0%}"
        )
        axes.set_axis_off()


def judge(table: "pd.DataFrame", options: Options) -> dict[str, Finding]:
    """Degree stands in for role: the paper's roles are hubs that bridge, and nodes on the rim."""
    findings = {}
    for aim, other, merit, name in (
        ("communities", "roles", "modularity", "Modularity"),
        ("roles", "communities", "degree_explained", "The share of log degree's variance explained"),
    ):
        values = table.pivot_table(index="seed", columns="aim", values=merit)
        own, others = (table[table["aim"] == each].assign(split=0) for each in (aim, other))
        ahead, gap = difference(own, others, merit)
        evidence = (
            f"{name} is {values[aim].mean():.3f} with the settings for {aim} and {values[other].mean():.3f} "
            f"with the others: {gap} over {options.seeds} seeds."
        )
        findings[aim] = Finding(ahead, evidence)
    return findings


ANALYSIS = Analysis(options=Options, measure=measure, draw=draw, judge=judge)
