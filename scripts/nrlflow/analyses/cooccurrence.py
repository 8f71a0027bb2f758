"""What makes two nodes meet in walks: short paths, the degrees along them, or structural likeness."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field, PositiveInt
from scipy import sparse

from nrlflow.analyses.analysis import Analysis, Finding
from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.graphlets import orbits
from nrlflow.graphlets.similarity import SimilarityParams, structural_points
from nrlflow.proximity.matrices import transition
from nrlflow.recipe import Inputs, Need
from nrlflow.settings import Settings
from nrlflow.walks import corpus

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MAX_PAIRS = 20_000
STRONG, NEGLIGIBLE = 0.3, 0.1  # rank correlations
PREDICTORS = {
    "paths": "number of short paths",
    "direct_paths": "paths, each ÷ the degrees along it",
    "likeness": "structural likeness",
}


class Options(Settings):
    """Pairs are drawn from `sources` random nodes and all that lies within `steps` of them."""

    steps: int = Field(2, ge=1, le=10)
    sources: PositiveInt = 500
    walks: corpus.WalkParams = corpus.WalkParams(walks=10, length=80)


def measure(inputs: Inputs, embeddings: Mapping[str, Embedding], options: Options) -> "pd.DataFrame":
    import pandas as pd

    graph, rng = inputs.data.graph, np.random.default_rng(inputs.seed)
    if graph.directed or not graph.without_loops().adjacency.nnz:
        raise InputError(
            "The analysis cooccurrence needs an undirected graph with edges: set directed: false."
        )
    sources = rng.permutation(graph.n_nodes)[: options.sources]
    paths = _path_sums(graph.adjacency.sign()[sources], graph.adjacency.sign(), options.steps)
    direct = _path_sums(graph.adjacency[sources], transition(graph.adjacency), options.steps)
    rows, targets = paths.nonzero()
    kept = rng.permutation(np.flatnonzero(sources[rows] != targets))[:MAX_PAIRS]
    rows, targets = rows[kept], targets[kept]
    points = structural_points(inputs.made["orbits"], SimilarityParams())
    return pd.DataFrame(
        {
            "source": graph.ids[sources[rows]],
            "target": graph.ids[targets],
            "meetings": _meetings(inputs.made["walks"], sources, graph.n_nodes, options.steps)[rows, targets],
            "paths": paths[rows, targets],
            "direct_paths": direct[rows, targets],
            "likeness": (points[sources[rows]] * points[targets]).sum(axis=1),
        }
    )


def _path_sums(first: sparse.csr_array, step: sparse.csr_array, steps: int) -> sparse.csr_array:
    total = first
    for _ in range(steps - 1):
        total = first + total @ step
    return total


def _meetings(walks: corpus.Walks, sources: np.ndarray, nodes: int, steps: int) -> sparse.csr_array:
    """How often each node is within `steps` of each source in a walk, before or after it."""
    row_of = np.full(nodes + 1, -1)  # the last entry is for the padding of short walks
    row_of[sources] = range(len(sources))
    counts = sparse.csr_array((len(sources), nodes), dtype=np.int64)
    for chunk in walks.chunks():
        for gap in range(1, steps + 1):
            for one, other in (chunk[:, :-gap], chunk[:, gap:]), (chunk[:, gap:], chunk[:, :-gap]):
                met = (row_of[one] >= 0) & (other >= 0)
                entries = np.ones(met.sum(), np.int64), (row_of[one[met]], other[met])
                counts += sparse.csr_array(entries, shape=counts.shape)
    return counts


def draw(figure: "Figure", table: "pd.DataFrame", options: Options) -> None:
    figure.set_size_inches(9, 3.2)
    correlations = table[["meetings", *PREDICTORS]].corr("spearman")["meetings"]
    for axes, (column, name) in zip(figure.subplots(1, 3, sharey=True), PREDICTORS.items(), strict=True):
        percentile = 100 * table[column].rank(pct=True)
        bins = (
            table.assign(percentile=percentile)
            .groupby(np.ceil(percentile / 5))[["percentile", "meetings"]]
            .mean()
        )
        axes.semilogy(bins["percentile"], bins["meetings"], "o-", ms=4)
        axes.set(xlabel=f"percentile of pairs by\n{name}", ylabel="mean meetings of a pair", xlim=(0, 100))
        axes.set_title(f"rank correlation {correlations[column]:.2f}")
        axes.label_outer()


def judge(table: "pd.DataFrame", options: Options) -> dict[str, Finding]:
    ranks = table[["meetings", *PREDICTORS]].corr("spearman")
    _, paths, direct, likeness = ranks["meetings"]
    shared = ranks.loc["direct_paths", "likeness"]
    partial = (likeness - direct * shared) / np.sqrt((1 - direct**2) * (1 - shared**2))
    return {
        "paths": Finding(
            paths >= STRONG,
            f"Over {len(table):,} pairs, ρ of meetings with paths is {paths:.2f} (the bar is {STRONG}).",
        ),
        "degrees": Finding(
            direct > paths,
            f"Dividing each path by the degrees along it takes ρ from {paths:.2f} to {direct:.2f}.",
        ),
        "not_likeness": Finding(
            bool(abs(partial) < NEGLIGIBLE),
            f"With structural likeness ρ is {likeness:.2f}, and {partial:.2f} once the paths and their "
            f"degrees are allowed for (negligible below {NEGLIGIBLE}).",
        ),
    }


def needs(options: Options) -> dict[str, Need]:
    return {
        "walks": Need(corpus.STAGE, options.walks),
        "orbits": Need(orbits.STAGE, orbits.OrbitParams(size=4)),
    }


ANALYSIS = Analysis(options=Options, measure=measure, draw=draw, judge=judge, needs=needs)
