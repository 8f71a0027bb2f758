"""A two-dimensional map of the nodes: where they go, how to say so, and its figure."""

from textwrap import shorten
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nrlflow.analyses.embedding_map import placement, project
from nrlflow.embedding import unit_rows

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LANDMARKS = 2000
NEAREST = 3
SIDE = 100


class NodeMap(NamedTuple):
    """`xy` lies between 0 and SIDE. `how` completes the sentence "The nodes are placed …"."""

    rows: np.ndarray
    xy: np.ndarray
    how: str


def place(vectors: np.ndarray, rows: np.ndarray, seed: int) -> NodeMap:
    """t-SNE places a sample of the rows, and each other row goes beside its nearest ones in the sample."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(rows)
    landmarks = vectors[rows[:LANDMARKS]]
    kind = placement(landmarks, "tsne")
    if kind != "tsne":
        how = "at their vectors' own coordinates" if kind == "coordinates" else "by principal components"
        return NodeMap(rows, _scaled(project(vectors[rows], "pca", seed)), how)
    places, directions = [project(landmarks, "tsne", seed)], unit_rows(landmarks)
    for start in range(LANDMARKS, len(rows), LANDMARKS):
        likeness = unit_rows(vectors[rows[start : start + LANDMARKS]]) @ directions.T
        near = places[0][np.argpartition(-likeness, NEAREST)[:, :NEAREST]]
        # A median, since a mean would strand a node between two clusters.
        places.append(np.median(near, axis=1) + rng.normal(0, places[0].std() / 50, (len(near), 2)))
    how = "by t-SNE"
    if len(rows) > LANDMARKS:
        how = (
            f"in two steps: {LANDMARKS:,} random ones by t-SNE, and each other amid the {NEAREST} of those "
            "that it resembles most, with a little random scatter"
        )
    return NodeMap(rows, _scaled(np.vstack(places)), how)


def _scaled(xy: np.ndarray) -> np.ndarray:
    xy = xy.astype(float)
    return (SIDE * (xy - xy.min(axis=0)) / np.maximum(np.ptp(xy, axis=0), 1e-30)).round(2)


def draw_map(figure: "Figure", nodes: dict[str, Any]) -> None:
    """The explorer's `nodes` in their first colouring, as the page opens."""
    from matplotlib.collections import LineCollection
    from matplotlib.lines import Line2D

    colouring, xy = nodes["colourings"][0], np.array([nodes["x"], nodes["y"]], float).T
    groups, codes = colouring["groups"], np.array(colouring["codes"])
    figure.set_size_inches(9, 5.6)
    axes = figure.subplots()
    edges = list(xy[np.reshape(nodes["edges"], (-1, 2)).astype(int)])
    axes.add_collection(LineCollection(edges, colors="#00000012", linewidths=0.5, zorder=0))
    colours = np.array([group["colour"] for group in groups])[codes]
    hollow = np.isin(np.arange(len(xy)), colouring["hollow"])
    size, order = float(np.clip(14000 / len(xy), 1.5, 60)), np.argsort(-codes, kind="stable")
    axes.scatter(
        xy[order, 0],
        xy[order, 1],
        s=size,
        facecolors=np.where(hollow, "#ffffff", colours)[order].tolist(),
        edgecolors=colours[order].tolist(),
        linewidths=np.sqrt(size) / 5,
        rasterized=len(xy) > 5000,
    )
    axes.set_axis_off()
    axes.invert_yaxis()
    key = [Line2D([], [], color=group["colour"], marker="o", linestyle="") for group in groups]
    names = [shorten(group["name"], 200)[:36] for group in groups]
    if hollow.any():
        key.append(Line2D([], [], color="#555555", marker="o", fillstyle="none", linestyle=""))
        names.append("predicted")
    legend = figure.legend(key, names, loc="outside right upper", title=colouring["title"], alignment="left")
    for text in legend.get_texts():
        text.set_parse_math(False)
