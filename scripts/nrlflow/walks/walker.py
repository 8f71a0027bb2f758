"""Random walks of first and second order, in memory proportional to the edges."""

from typing import Any, NamedTuple, Self

import numpy as np

from nrlflow.graph.graph import Graph
from nrlflow.jit import helper, inlined, kernel
from nrlflow.threads import parallel_map
from nrlflow.walks.alias import alias_table, draw_between
from nrlflow.walks.rng import random_below, start_stream, uniform

END = -1  # fills a walk after it has reached a sink
INTERLEAVED_WALKS = 32  # walks that advance together, so that their cache misses overlap
WALKS_PER_TASK = 1024  # walks in a thread's task
MAX_REJECTIONS = 24  # rejections before a step is drawn by a scan of all neighbours


class Walker(NamedTuple):
    """`back` and `away` are node2vec's 1/p and 1/q. An unweighted graph has an empty `table`."""

    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray
    table: np.ndarray
    strengths: np.ndarray
    directed: bool
    back: float
    away: float

    @classmethod
    def on(cls, graph: Graph, p: float, q: float) -> Self:
        matrix = graph.adjacency
        table = alias_table(matrix.data, matrix.indptr) if graph.weighted else np.empty((0, 2), np.uint32)
        strengths = matrix @ np.ones(graph.n_nodes)
        return cls(matrix.indptr, matrix.indices, matrix.data, table, strengths, graph.directed, 1 / p, 1 / q)


def walk(walker: Walker, starts: np.ndarray, length: int, base_seed: np.uint64, first_key: int) -> np.ndarray:
    """One row of `length` nodes for each start. Row k draws from the stream `first_key + k`."""
    paths = np.full((len(starts), length), END, dtype=np.int32)
    paths[:, 0] = starts
    advance = _first_order if walker.back == walker.away == 1 else _second_order

    def fill(first: int) -> None:
        advance(
            walker,
            paths[first : first + WALKS_PER_TASK],
            base_seed,
            first_key + first,
            np.empty(INTERLEAVED_WALKS, np.uint64),
        )

    parallel_map(fill, range(0, len(starts), WALKS_PER_TASK))
    return paths


@inlined
def _any_arc(walker: Walker, stream: np.ndarray, start: int, stop: int) -> int:
    if len(walker.table):
        return draw_between(stream, walker.table, start, stop)
    return start + random_below(stream, stop - start)


@kernel(allocates=False)
def _first_order(
    walker: Walker, paths: np.ndarray, base_seed: np.uint64, key: int, streams: np.ndarray
) -> None:
    for first in range(0, len(paths), INTERLEAVED_WALKS):
        count = min(INTERLEAVED_WALKS, len(paths) - first)
        for k in range(count):
            start_stream(streams[k:], base_seed, key + first + k)
        for step in range(1, paths.shape[1]):
            for k in range(count):
                here = paths[first + k, step - 1]
                if here != END:
                    start, stop = np.int64(walker.indptr[here]), np.int64(walker.indptr[here + 1])
                    if start < stop:
                        paths[first + k, step] = walker.indices[_any_arc(walker, streams[k:], start, stop)]


@kernel(allocates=False)
def _second_order(
    walker: Walker, paths: np.ndarray, base_seed: np.uint64, key: int, stream: np.ndarray
) -> None:
    for row in range(len(paths)):
        start_stream(stream, base_seed, key + row)
        arc = -1
        for step in range(1, paths.shape[1]):
            here = paths[row, step - 1]
            start, stop = np.int64(walker.indptr[here]), np.int64(walker.indptr[here + 1])
            if start == stop:
                break
            if step == 1 or stop - start == 1:
                arc = _any_arc(walker, stream, start, stop)
            else:
                arc = _biased_arc(walker, stream, paths[row, step - 2], here, arc)
            paths[row, step] = walker.indices[arc]


@inlined
def _find_arc(walker: Walker, source: int, target: int) -> int:
    """Its position, or −1; `source` has an arc. The search has no branch for the CPU to mispredict."""
    at: Any = np.int64(walker.indptr[source])
    count = walker.indptr[source + 1] - at
    while count > 1:
        half = count >> 1
        at += half & ((walker.indices[np.uint64(at + half)] - target - 1) >> 63)
        count -= half
    return at if walker.indices[at] == target else -1


@inlined
def _bias(walker: Walker, before: int, target: int) -> float:
    if target == before:
        return walker.back
    return 1.0 if _find_arc(walker, before, target) >= 0 else walker.away


@inlined
def _biased_arc(walker: Walker, stream: np.ndarray, before: int, here: int, arrival: int) -> int:
    """Rejection sampling under a flat ceiling. What the way back has above it is drawn apart."""
    start, stop = np.int64(walker.indptr[here]), np.int64(walker.indptr[here + 1])
    floor, ceiling = min(1.0, walker.away), max(1.0, walker.away)
    excess = 0.0
    if walker.back > ceiling:
        reverse = _find_arc(walker, here, before) if walker.directed else arrival
        if reverse >= 0:
            excess = (walker.back - ceiling) * walker.weights[reverse] / walker.strengths[here]
    for _ in range(MAX_REJECTIONS):
        height = uniform(stream) * (ceiling + excess)
        if height > ceiling:
            return _find_arc(walker, here, before)
        arc = _any_arc(walker, stream, start, stop)
        target = walker.indices[arc]
        if (height < floor and target != before) or height < _bias(walker, before, target):
            return arc
    return _scanned_arc(walker, stream, before, start, stop)


@helper
def _scanned_arc(walker: Walker, stream: np.ndarray, before: int, start: int, stop: int) -> int:
    """The same distribution in one pass, which bounds the time that extreme p, q or weights can take."""
    chosen, total = start, 0.0
    for arc in range(start, stop):
        weight = walker.weights[arc] * _bias(walker, before, walker.indices[arc])
        total += weight
        if uniform(stream) * total < weight:
            chosen = arc
    return chosen
