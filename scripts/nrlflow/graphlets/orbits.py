"""Exact graphlet degree vectors.

Each orbit has a *measure*: a count of its pattern that is quick because it lets the pattern's nodes
coincide and have further edges. A measure is therefore a fixed integer combination of orbit counts.
The combinations are found by measuring the graphlets themselves, and then undone.
"""

import math
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from scipy import sparse

from nrlflow.errors import InputError, TooLargeError
from nrlflow.graph.dataset import Size
from nrlflow.graph.graph import Graph
from nrlflow.graphlets import common_neighbours, five, four, table
from nrlflow.graphlets.ranked import MAX_WORKERS, STEPS_PER_SECOND, Ranked
from nrlflow.limits import memory_limit
from nrlflow.progress import log
from nrlflow.recipe import Inputs, Stage
from nrlflow.settings import Settings
from nrlflow.threads import thread_count

MAX_COUNT = 9.2e18  # a little under 2**63, for the rounding of the bound
LONG_SECONDS = 600


class OrbitParams(Settings):
    size: Literal[4, 5] = 5


def orbit_counts(graph: Graph, size: int = 5) -> np.ndarray:
    """How often each node is in each orbit of an induced subgraph: 15 columns for size 4, 73 for size 5.

    Direction, weights and loops are ignored.
    """
    size = OrbitParams.parse({"size": size}, "orbit_counts").size
    ranked, rank = Ranked.of(graph.simple().adjacency)
    _refuse_overflow(ranked, size)
    counts = _measure(ranked, size)
    mixture = _mixture(size)
    # A measure includes only smaller graphlets and denser ones of its own size.
    for orbit in sorted(counts, key=lambda orbit: (table.SIZES[orbit], -orbit)):
        rest = counts[orbit].copy()
        for other in np.flatnonzero(mixture[orbit]).tolist():
            if other != orbit:
                rest -= mixture[orbit, other] * counts[other]
        counts[orbit] = rest // mixture[orbit, orbit]
    return np.array([counts.pop(orbit) for orbit in sorted(counts)]).T[rank]


def _measure(graph: Ranked, size: int) -> dict[int, np.ndarray]:
    _warn_if_slow(3 * graph.low_wedges(), "triangles")
    triangles, cycles = four.triangles_and_cycles(graph)
    steps = four.clique_steps(graph, triangles)
    if size == 5:
        _refuse_too_many_triangles(triangles)
        steps += sum(five.steps(graph, triangles))
    _warn_if_slow(steps, f"{size}-node graphlets")
    measures = {0: graph.degrees(), **four.measures(graph, triangles, cycles)}
    if size == 5:
        measures[1] = _derived(graph, 1, measures, size)
        measures |= five.measures(graph, triangles, measures)
    for orbit in range(table.orbits_up_to(size)):
        if orbit not in measures:
            measures[orbit] = _derived(graph, orbit, measures, size)
    return measures


def _derived(graph: Ranked, orbit: int, measures: dict[int, np.ndarray], size: int) -> np.ndarray:
    """The measure of an orbit whose node is a leaf of its graphlet, or cuts it apart."""
    if table.DEGREES[orbit] == 1:
        return graph.total(measures[table.stem(orbit)][graph.head])
    branches = table.branches(orbit)
    if branches == [0] * (size - 1):
        # The centre of the largest star. A power of the degree would overflow long before the count.
        degrees, where = np.unique(graph.degrees(), return_inverse=True)
        return np.array([math.comb(degree, size - 1) for degree in degrees], measures[0].dtype)[where]
    return np.prod([measures[branch] for branch in branches], axis=0)


@cache
def _mixture(size: int) -> np.ndarray:
    """Entry i, j is what one occurrence of orbit j adds to the measure of orbit i."""
    orbits = range(table.orbits_up_to(size))
    pairs = np.concatenate([np.array(table.ORBITS[orbit]) + size * orbit for orbit in orbits])
    matrix = sparse.coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=[size * len(orbits)] * 2)
    ranked, rank = Ranked.of(Graph.from_matrix(matrix).adjacency)
    measures = _measure(ranked, size)
    measured = np.array([measures[orbit][rank[::size]] for orbit in orbits])
    known = np.array([table.counts_within(orbit)[orbits] for orbit in orbits])
    return np.linalg.solve(known, measured.T).T.round().astype(np.int64)


def _refuse_overflow(graph: Ranked, size: int) -> None:
    """Every pattern has a spanning tree, so the measures of the trees bound what must fit 64 bits."""
    trees: dict[int, np.ndarray] = {0: graph.degrees().astype(float)}
    for orbit in range(1, table.orbits_up_to(size)):
        if len(table.ORBITS[orbit]) < table.SIZES[orbit]:
            trees[orbit] = _derived(graph, orbit, trees, size)
    bound = max(tree.max(initial=0) for tree in trees.values())
    if bound > MAX_COUNT:
        raise InputError(
            f"Counts of {size}-node graphlets may reach {bound:.1e} here, which overflows 64-bit integers. "
            f"Remove the largest hubs (up to {graph.degrees().max():,} neighbours)"
            + (", or use size 4." if size == 5 else ".")
        )


def _refuse_too_many_triangles(triangles: np.ndarray) -> None:
    wanted, present = common_neighbours.BYTES_EACH * int(triangles.sum()), memory_limit()
    if wanted > present:
        raise TooLargeError(
            f"Counting 5-node graphlets needs {wanted / 1e9:,.0f} GB for {triangles.sum() // 6:,} triangles, "
            f"and this machine has {present / 1e9:,.0f} GB. Use size 4, which does not list them."
        )


def _warn_if_slow(steps: float, what: str) -> None:
    seconds = steps / STEPS_PER_SECOND / min(thread_count(), MAX_WORKERS)
    if seconds > LONG_SECONDS:
        time = f"{seconds / 3600:.0f} hours" if seconds > 7200 else f"{seconds / 60:.0f} minutes"
        log.warning("Counting %s will take roughly %s: the graph is dense or has large hubs.", what, time)


def _write(inputs: Inputs, params: OrbitParams, path: Path) -> None:
    counts = orbit_counts(inputs.data.graph, params.size)
    with path.open("wb") as file:
        np.save(file, counts)


def _memory(size: Size, params: OrbitParams) -> float:
    """Without the triangles that size 5 lists, whose number is checked once it is known."""
    return 24 * table.orbits_up_to(params.size) * size.nodes + (100 if params.size == 4 else 200) * size.arcs


def _work(size: Size, params: OrbitParams) -> float:
    """Hubs matter more than the size, so this is a guess from the mean degree."""
    return 3e-8 * size.arcs * (size.arcs / size.nodes + 10) ** (params.size - 3)


STAGE = Stage(
    rule="graphlets", params=OrbitParams, write=_write, read=np.load, memory=_memory, work=_work, seeded=False
)
