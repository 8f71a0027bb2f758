"""Two-dimensional maps of vectors, one a method, coloured by label or else by degree."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import Field

from nrlflow.analyses.analysis import Analysis, Finding
from nrlflow.embedding import Embedding, unit_rows
from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset
from nrlflow.recipe import Inputs
from nrlflow.settings import Settings

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

OTHER = "other or none"
NEIGHBOURS = 10
PERPLEXITY = 30
TSNE_COLUMNS = 50


class Options(Settings):
    """At most `nodes` random nodes are shown, and the `labels` commonest labels get a colour.

    Without `others`, nodes that have none of those labels are left out.
    """

    projection: Literal["tsne", "pca"] = "tsne"
    nodes: int = Field(1500, ge=1)
    labels: int = Field(8, ge=1, le=10)
    others: bool = True


def placement(vectors: np.ndarray, projection: str) -> str:
    """How `project` places these vectors: t-SNE needs several that differ, and a plane is left as it is."""
    if vectors.shape[1] <= 2:
        return "coordinates"
    too_few = len(vectors) <= NEIGHBOURS or unit_rows(vectors).std(axis=0, dtype=float).max() < 1e-6
    return "pca" if too_few else projection


def project(vectors: np.ndarray, projection: str, seed: int) -> np.ndarray:
    """Points in the plane. Above two dimensions only a vector's direction counts."""
    projection = placement(vectors, projection)
    if projection == "coordinates":
        return np.pad(vectors, ((0, 0), (0, 2 - vectors.shape[1])))
    centred = unit_rows(vectors).astype(float)
    centred -= centred.mean(axis=0)
    components = centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :TSNE_COLUMNS]
    if projection == "pca":
        return components[:, :2]

    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    start = components[:, :2] * (1e-4 / components[:, 0].std())
    perplexity = min(PERPLEXITY, (len(vectors) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, init=start, max_iter=500, angle=0.7, random_state=seed)
    with threadpool_limits(1):  # its sums depend on the number of threads
        return tsne.fit_transform(components)


def shown_labels(data: Dataset, count: int) -> np.ndarray:
    """Each node's commonest label, if that is among the `count` commonest of all."""
    names = np.full(data.graph.n_nodes, OTHER, dtype=object)
    if data.labels is not None:
        members = data.labels.members.tocsc()
        for label in np.argsort(-np.diff(members.indptr), kind="stable")[:count][::-1]:
            names[members[:, [label]].indices] = str(data.labels.names[label])
    return names


def measure(inputs: Inputs, embeddings: Mapping[str, Embedding], options: Options) -> "pd.DataFrame":
    import pandas as pd

    if not embeddings:
        raise InputError("The analysis embedding_map needs methods.")
    graph, labels = inputs.data.graph, shown_labels(inputs.data, options.labels)
    degrees = graph.undirected().without_loops().degrees()
    # An isolated node's vector is untrained, unless the method reads text, so those come last.
    rows = np.random.default_rng(inputs.seed).permutation(graph.n_nodes)
    rows = rows[np.argsort(degrees[rows] == 0, kind="stable")]
    if not options.others and (labels != OTHER).any():
        rows = rows[labels[rows] != OTHER]
    rows = rows[: options.nodes]
    nodes = pd.DataFrame({"id": graph.ids[rows], "label": labels[rows], "degree": degrees[rows]})
    maps = {
        name: project(each.vectors[rows], options.projection, inputs.seed)
        for name, each in embeddings.items()
    }
    return pd.concat([nodes.assign(method=name, x=xy[:, 0], y=xy[:, 1]) for name, xy in maps.items()])


def draw(figure: "Figure", table: "pd.DataFrame", options: Options) -> None:
    from matplotlib.colors import LogNorm
    from matplotlib.lines import Line2D

    maps = table.groupby("method", sort=False)
    columns = 2 if len(maps) == 4 else min(len(maps), 3)
    rows = math.ceil(len(maps) / columns)
    side = 4.5 if len(maps) == 1 else 3.2
    figure.set_size_inches(side * columns + 1.5, side * rows)
    grid = figure.subplots(rows, columns, squeeze=False).ravel()
    names = [name for name in table["label"].value_counts().index if name != OTHER]
    colours = {name: f"C{number}" for number, name in enumerate(names)} | {OTHER: "#d0d0d0"}
    for axes, (method, points) in zip(grid, maps, strict=False):
        points = points.sort_values("label", key=lambda label: label != OTHER, kind="stable")
        paint: dict[str, Any] = {"c": points["label"].map(colours).tolist()}
        if not names:
            paint = {"c": points["degree"].clip(lower=1), "norm": LogNorm(1, max(points["degree"].max(), 2))}
        size = np.clip(6000 / len(points), 5, 50)
        dots = axes.scatter(points["x"], points["y"], s=size, linewidths=0, rasterized=True, **paint)
        axes.set_title(str(method), parse_math=False)
    for axes in grid:
        axes.set_axis_off()
    if not names:
        figure.colorbar(dots, ax=list(grid), label="degree", shrink=0.6)
        return
    present = [name for name in colours if (table["label"] == name).any()]
    key = [Line2D([], [], color=colours[name], marker="o", linestyle="") for name in present]
    legend = figure.legend(key, [name[:24] for name in present], loc="outside right upper", title="label")
    for text in legend.get_texts():
        text.set_parse_math(False)


def judge(table: "pd.DataFrame", options: Options) -> dict[str, Finding]:
    """`last_is_purest`: in the last method's map, points share their neighbours' label most often."""
    from scipy.spatial import KDTree

    purity, labelled = {}, table[table["label"] != OTHER]
    if labelled["label"].nunique() < 2:
        return {"last_is_purest": Finding(None, "The map shows fewer than two labels.")}
    for method, points in labelled.groupby("method", sort=False):
        xy, labels = points[["x", "y"]].to_numpy(), points["label"].to_numpy()
        nearest = KDTree(xy).query(xy, list(range(2, min(NEIGHBOURS + 1, len(xy)) + 1)))[1]
        purity[method] = float((labels[nearest] == labels[:, None]).mean())
    shares = ", ".join(f"{method} {share:.1%}" for method, share in purity.items())
    evidence = f"Of a point's {NEIGHBOURS} nearest in the map, these share its label: {shares}."
    *others, last = purity.values()
    return {"last_is_purest": Finding(last > max(others, default=0), evidence)}


ANALYSIS = Analysis(options=Options, measure=measure, draw=draw, judge=judge)
