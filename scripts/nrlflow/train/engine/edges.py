"""LINE's objective: sampled arcs against noise."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from nrlflow.train.engine.losses import learn_noise, learn_pairs, noise_handles, noise_shares, noise_table
from nrlflow.train.engine.rounds import worker
from nrlflow.train.engine.scheduler import SharedState, next_block
from nrlflow.train.engine.workspace import Workspace, use
from nrlflow.walks.alias import alias_table, draw, draw_between
from nrlflow.walks.rng import random_below

SAMPLES = 128  # in a block
ARCS_PER_SOURCE = 2  # arcs that are drawn from a source at a time; they share its row and its noise
SOURCES = SAMPLES // ARCS_PER_SOURCE
HANDLES = 2 * SAMPLES + noise_handles(SOURCES)


class Arcs(NamedTuple):
    """An empty `arc_table` stands for equal weights, and empty `arc_factors` for factors of 1."""

    indptr: np.ndarray
    indices: np.ndarray
    source_table: np.ndarray
    arc_table: np.ndarray
    arc_factors: np.ndarray  # a factor on the gradient of each arc
    negatives: int
    noise_factors: np.ndarray  # a further factor on the noise of each source, if not empty
    noise: np.ndarray
    first_source: int
    first_target: int


def prepare_arcs(
    matrix: sparse.csr_array,
    by_weight: bool,
    negatives: int,
    noise_counts: np.ndarray,
    first_rows: tuple[int, int],
    noise_factors: np.ndarray | None = None,
) -> tuple[Arcs, np.ndarray]:
    """The arcs of a matrix, and the loads that they put on the table.

    They are drawn `by_weight`, or else evenly, with the gradient scaled by the weight over the largest.
    `first_rows` tells where in the table the rows of sources and of targets start.
    """
    n, weights, nothing = matrix.shape[0], matrix.data, np.empty(0, np.float32)
    out, into = matrix @ np.ones(n), np.ones(n) @ matrix
    per_weight = SAMPLES / (out.sum() if by_weight else matrix.nnz * float(weights.max()))
    noise_weight = negatives * out * (1 if noise_factors is None else noise_factors)
    loads = np.zeros(max(first_rows) + n)
    loads[first_rows[0] :][:n] += per_weight * (out + noise_weight)
    loads[first_rows[1] :][:n] += per_weight * (into + noise_weight.sum() * noise_shares(noise_counts))
    return Arcs(
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32, copy=False),
        alias_table(out if by_weight else np.diff(matrix.indptr)),
        alias_table(weights, matrix.indptr) if by_weight and np.ptp(weights) else alias_table(nothing),
        nothing if by_weight else weights / weights.max(),
        negatives,
        nothing if noise_factors is None else noise_factors.astype(np.float32),
        noise_table(noise_counts),
        *first_rows,
    ), loads


@worker
def sample_arcs(space: Workspace, shared: SharedState, arcs: Arcs) -> None:
    sources, repeated, targets = space.ints[0, :SOURCES], space.ints[1, :SAMPLES], space.ints[2, :SAMPLES]
    arc_factors, noise_factors = space.floats[:SAMPLES], space.floats[SAMPLES:]
    while next_block(space, shared):
        # One short loop for each look-up, so that the cache misses of many samples overlap.
        for k in range(SOURCES):
            sources[k], noise_factors[k] = draw(space.stream, arcs.source_table), 0
        for k in range(SAMPLES):
            source = sources[k // ARCS_PER_SOURCE]
            start, stop = arcs.indptr[source], arcs.indptr[source + 1]
            if len(arcs.arc_table):
                targets[k] = draw_between(space.stream, arcs.arc_table, start, stop)
            else:
                targets[k] = start + random_below(space.stream, stop - start)
        for k in range(SAMPLES):
            arc_factors[k] = arcs.arc_factors[targets[k]] if len(arcs.arc_factors) else np.float32(1)
            noise_factors[k // ARCS_PER_SOURCE] += arc_factors[k] * (
                arcs.noise_factors[sources[k // ARCS_PER_SOURCE]] if len(arcs.noise_factors) else 1
            )
            targets[k] = arcs.indices[targets[k]]
        for k in range(SOURCES):
            sources[k] = use(space, arcs.first_source + sources[k])
        for k in range(SAMPLES):
            repeated[k], targets[k] = (
                sources[k // ARCS_PER_SOURCE],
                use(space, arcs.first_target + targets[k]),
            )
        learn_pairs(space, repeated, targets, arc_factors)
        learn_noise(space, sources, noise_factors, arcs.negatives, arcs.noise, arcs.first_target)
