"""A simple graph with its nodes in order of degree, and sweeps of a kernel over them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from nrlflow.progress import Progress
from nrlflow.threads import parallel_map, thread_count

STEPS_PER_SECOND = 3e8
MAX_WORKERS = 8  # each has totals of its own, so memory grows with them


class Ranked(NamedTuple):
    """Node x has the arcs `start[x]` to `start[x + 1]`, sorted by `head`; from `upper[x]` on, head > x.

    Degrees rise with the node's number, so no node has more than √(arcs) upper neighbours.
    Indices are unsigned, which spares the kernels a test for negative ones.
    """

    start: np.ndarray
    upper: np.ndarray
    head: np.ndarray
    reverse: np.ndarray

    @classmethod
    def of(cls, adjacency: sparse.csr_array) -> tuple[Self, np.ndarray]:
        """Also gives the new number of each node."""
        order = np.argsort(np.diff(adjacency.indptr), kind="stable")
        # The matrix is symmetric, and transposing sorts the indices in linear time.
        ranked = adjacency[order].T.tocsr()[order]
        numbered = sparse.csr_array((np.arange(ranked.nnz), ranked.indices, ranked.indptr), ranked.shape)
        tail = np.repeat(np.arange(len(order)), np.diff(ranked.indptr))
        upper = ranked.indptr[:-1] + np.bincount(tail[ranked.indices < tail], minlength=len(order))
        arrays = ranked.indptr, upper, ranked.indices, numbered.T.tocsr().data
        return cls(*(array.astype(np.uint32) for array in arrays)), np.argsort(order)

    def degrees(self) -> np.ndarray:
        return np.diff(self.start).astype(np.int64)

    def total(self, values: np.ndarray) -> np.ndarray:
        """Sum the values of each node's arcs."""
        totals = np.zeros(len(self.upper), values.dtype)
        linked = self.start[:-1] < self.start[1:]
        totals[linked] = np.add.reduceat(values, self.start[:-1][linked])
        return totals

    def low_wedges(self) -> float:
        """The steps that it takes to scan, for each edge, the neighbours of its lower end."""
        return float(self.degrees() @ (self.start[1:] - self.upper).astype(float))


def sweep(
    what: str, steps: float, count: Callable[..., None], given: Sequence[Any], shapes: Sequence[Any] = ()
) -> list[np.ndarray]:
    """Sum the int64 arrays of `shapes` that `count(first, stride, *given, *arrays)` adds to.

    A call takes every stride-th node, a fair sample of the work. Integer sums come out the
    same however they are shared among threads.
    """
    workers = min(thread_count(), MAX_WORKERS) if steps > 1e6 else 1
    rounds = int(steps / workers / STEPS_PER_SECOND / 2) + 1
    totals = [[np.zeros(shape, np.int64) for shape in shapes] for _ in range(workers)]
    progress = Progress(what, rounds)
    for first in range(0, rounds * workers, workers):
        pieces = range(first, first + workers)
        parallel_map(lambda piece: count(piece, rounds * workers, *given, *totals[piece % workers]), pieces)
        progress.advance()
    for other in totals[1:]:
        for total, part in zip(totals[0], other, strict=True):
            total += part
    return totals[0]
