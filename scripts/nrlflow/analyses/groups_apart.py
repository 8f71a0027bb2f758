"""Whether named groups of nodes stand apart in the first two principal components of each embedding."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nrlflow.analyses._drawing import draw_edges, laid_out
from nrlflow.analyses.analysis import Analysis, Finding
from nrlflow.embedding import Embedding
from nrlflow.errors import InputError, nearest
from nrlflow.recipe import Inputs
from nrlflow.settings import Settings

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Options(Settings):
    """`groups` maps a name to node ids."""

    groups: dict[str, list[str]] = Field(min_length=1)


def measure(inputs: Inputs, embeddings: Mapping[str, Embedding], options: Options) -> "pd.DataFrame":
    import pandas as pd
    from sklearn.decomposition import PCA

    ids = inputs.data.graph.ids.tolist()
    group_of = {node: group for group, members in options.groups.items() for node in members}
    for node in sorted(group_of.keys() - set(ids)):
        raise InputError(f"groups_apart: unknown node {node!r}; {nearest(node, ids)}")
    nodes = laid_out(inputs.data.graph, inputs.seed)
    nodes["group"] = nodes["id"].map(group_of).fillna("other nodes")
    views = []
    for method, embedding in embeddings.items():
        x, y = PCA(2, svd_solver="full").fit_transform(embedding.vectors).T
        views.append(nodes.assign(method=method, x=x, y=y))
    return pd.concat(views, ignore_index=True)


def _circle(view: "pd.DataFrame", group: str) -> tuple[np.ndarray, float, float]:
    """The group's mean, its farthest member's distance from that, and the nearest outsider's."""
    points, inside = view[["x", "y"]].to_numpy(), (view["group"] == group).to_numpy()
    centre = points[inside].mean(axis=0)
    distances = np.linalg.norm(points - centre, axis=1)
    return centre, distances[inside].max(), distances[~inside].min()


def draw(figure: "Figure", table: "pd.DataFrame", options: Options) -> None:
    from matplotlib.patches import Circle

    views = list(table.groupby("method", sort=False))
    layout = views[0][1].assign(x=table["layout_x"], y=table["layout_y"])
    rows = len(views) // 2 + 1
    figure.set_size_inches(8, 3.4 * rows)
    for place, (title, view) in enumerate([("The graph", layout), *views]):
        axes = figure.add_subplot(rows, 2, place + 1, title=title, xticks=[], yticks=[])
        others = view[~view["group"].isin(options.groups)]
        axes.scatter(others["x"], others["y"], s=16, color="#999999", label="other nodes", zorder=2)
        for number, group in enumerate(options.groups):
            members, (centre, radius, _) = view[view["group"] == group], _circle(view, group)
            axes.scatter(members["x"], members["y"], s=16, color=f"C{number}", label=group, zorder=3)
            if view is not layout:
                axes.add_patch(Circle(tuple(centre), radius, fill=False, color=f"C{number}", lw=0.7))
        axes.set_aspect("equal", adjustable="datalim")
    draw_edges(figure.axes[0], layout)
    figure.axes[0].set_axis_off()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)


def judge(table: "pd.DataFrame", options: Options) -> dict[str, Finding]:
    """For each group: that the last method sets it apart, and that none of the others does."""
    findings = {}
    for group in options.groups:
        gaps = {}
        for method, view in table.groupby("method", sort=False):
            _, radius, outsider = _circle(view, group)
            gaps[method] = outsider / max(radius, 1e-9)
        *others, last = (gap > 1 for gap in gaps.values())
        told = "; ".join(f"{method}: {gap:.1f}" for method, gap in gaps.items())
        evidence = f"The nearest outsider's distance from the group's mean, in radii (apart above 1). {told}."
        findings[f"{group}, last"] = Finding(bool(last), evidence)
        findings[f"{group}, not others"] = Finding(not any(others), evidence)
    return findings


ANALYSIS = Analysis(options=Options, measure=measure, draw=draw, judge=judge)
