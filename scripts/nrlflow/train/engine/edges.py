"""LINE's objective: sampled arcs against noise."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from nrlflow.train.engine.desk import Desk, use
from nrlflow.train.engine.losses import learn_noise, learn_pairs, noise_handles, noise_shares, noise_table
from nrlflow.train.engine.rounds import worker
from nrlflow.train.engine.shifts import Shift, next_block
from nrlflow.walks.alias import alias_table, draw, draw_between
from nrlflow.walks.rng import below

SAMPLES = 128  # in a block
FAN = 2  # arcs that are drawn from a source at a time; they share its row and its noise
SOURCES = SAMPLES // FAN
HANDLES = 2 * SAMPLES + noise_handles(SOURCES)


class Arcs(NamedTuple):
    """An empty `arc_table` stands for equal weights, and empty `pulls` for factors of 1."""

    indptr: np.ndarray
    indices: np.ndarray
    source_table: np.ndarray
    arc_table: np.ndarray
    pulls: np.ndarray  # a factor on the gradient of each arc
    negatives: int
    pushes: np.ndarray  # a further factor on the noise of each source, if not empty
    noise: np.ndarray
    first_source: int
    first_target: int


def prepare_arcs(
    matrix: sparse.csr_array,
    by_weight: bool,
    negatives: int,
    noise_counts: np.ndarray,
    first_rows: tuple[int, int],
    pushes: np.ndarray | None = None,
) -> tuple[Arcs, np.ndarray]:
    """The arcs of a matrix, and the loads that they put on the table.

    They are drawn `by_weight`, or else evenly, with the gradient scaled by the weight over the largest.
    `first_rows` tells where in the table the rows of sources and of targets start.
    """
    n, weights, nothing = matrix.shape[0], matrix.data, np.empty(0, np.float32)
    out, into = matrix @ np.ones(n), np.ones(n) @ matrix
    per_weight = SAMPLES / (out.sum() if by_weight else matrix.nnz * float(weights.max()))
    pushed = negatives * out * (1 if pushes is None else pushes)
    loads = np.zeros(max(first_rows) + n)
    loads[first_rows[0] :][:n] += per_weight * (out + pushed)
    loads[first_rows[1] :][:n] += per_weight * (into + pushed.sum() * noise_shares(noise_counts))
    return Arcs(
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32, copy=False),
        alias_table(out if by_weight else np.diff(matrix.indptr)),
        alias_table(weights, matrix.indptr) if by_weight and np.ptp(weights) else alias_table(nothing),
        nothing if by_weight else weights / weights.max(),
        negatives,
        nothing if pushes is None else pushes.astype(np.float32),
        noise_table(noise_counts),
        *first_rows,
    ), loads


@worker
def sample_arcs(desk: Desk, shift: Shift, arcs: Arcs) -> None:
    sources, repeated, targets = desk.lists[0, :SOURCES], desk.lists[1, :SAMPLES], desk.lists[2, :SAMPLES]
    pulls, pushes = desk.amounts[:SAMPLES], desk.amounts[SAMPLES:]
    while next_block(desk, shift):
        # One short loop for each look-up, so that the cache misses of many samples overlap.
        for k in range(SOURCES):
            sources[k], pushes[k] = draw(desk.stream, arcs.source_table), 0
        for k in range(SAMPLES):
            source = sources[k // FAN]
            start, stop = arcs.indptr[source], arcs.indptr[source + 1]
            if len(arcs.arc_table):
                targets[k] = draw_between(desk.stream, arcs.arc_table, start, stop)
            else:
                targets[k] = start + below(desk.stream, stop - start)
        for k in range(SAMPLES):
            pulls[k] = arcs.pulls[targets[k]] if len(arcs.pulls) else np.float32(1)
            pushes[k // FAN] += pulls[k] * (arcs.pushes[sources[k // FAN]] if len(arcs.pushes) else 1)
            targets[k] = arcs.indices[targets[k]]
        for k in range(SOURCES):
            sources[k] = use(desk, arcs.first_source + sources[k])
        for k in range(SAMPLES):
            repeated[k], targets[k] = sources[k // FAN], use(desk, arcs.first_target + targets[k])
        learn_pairs(desk, repeated, targets, pulls)
        learn_noise(desk, sources, pushes, arcs.negatives, arcs.noise, arcs.first_target)
