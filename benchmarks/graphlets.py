"""Orbit counts beside EVOKE, of the package orbitsi, which must give the same numbers."""

import os

import numpy as np

from harness import compare, load_dataset, timed
from nrlflow.graph.graph import Graph
from nrlflow.graphlets.orbits import orbit_counts
from nrlflow.machine import peak_mb


def evoke(graph: Graph, size: int) -> np.ndarray:
    """By its quickest route, which skips networkx; it uses all cores."""
    from orbitsi.orbit import EVOKEOrbitCounter
    from orbitsi.orbit.orbit_converter import OrbitMatrixConverter

    counts = EVOKEOrbitCounter.count_csr(graph.adjacency.indptr, graph.adjacency.indices, size)
    return OrbitMatrixConverter().noninduced_to_induced(counts)


def side_by_side(name: str, graph: Graph, size: int, repeats: int) -> None:
    from wurlitzer import pipes

    graph = graph.simple()
    orbit_counts(load_dataset("karate").graph, size)  # compile
    ours, counts = timed(lambda: orbit_counts(graph, size), 3)
    peak = peak_mb() / 1000
    with open(os.devnull, "w") as nowhere, pipes(stdout=nowhere, stderr=None):  # EVOKE prints every stage
        theirs, expected = timed(lambda: evoke(graph, size), repeats)
    differing = int((counts != expected).sum())
    remark = f"{differing} of {counts.size:,} counts differ; peak so far {peak:.2f} GB."
    compare(f"{name}, {size}-node orbits", "EVOKE", theirs, ours, remark)


def small() -> None:
    for name in "cora", "cane_cora", "cane_zhihu":
        for size in 4, 5:
            side_by_side(name, load_dataset(name).graph, size, 3)


def blogcatalog() -> None:
    graph = load_dataset("blogcatalog").graph
    side_by_side("blogcatalog", graph, 4, 3)
    side_by_side("blogcatalog", graph, 5, 1)


CASES = {"small": small, "blogcatalog": blogcatalog}
