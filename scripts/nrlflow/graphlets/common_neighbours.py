"""The common neighbours of each arc's two ends."""

from typing import NamedTuple, Self

import numpy as np

from nrlflow.graphlets.ranked import Ranked, sweep
from nrlflow.jit import kernel

BYTES_EACH = 4


class CommonNeighbours(NamedTuple):
    """The common neighbours of the arc x→y are `place[offset[arc]:offset[arc + 1]]`, in rising order.

    They are given as positions among the neighbours of x, so each also names an arc x→z.
    """

    offset: np.ndarray
    place: np.ndarray

    @classmethod
    def of(cls, graph: Ranked, triangles: np.ndarray) -> Self:
        offset = np.concatenate([[0], np.cumsum(triangles)]).astype(np.uint64)
        neighbours = cls(offset, np.empty(offset[-1], np.uint32))
        sweep("listing triangles", 2 * graph.low_wedges(), _list, (graph, neighbours))
        return neighbours

    def total(self, graph: Ranked, values: np.ndarray) -> np.ndarray:
        """For each arc x→y, sum the values of the arcs x→z that close a triangle with it."""
        totals = np.empty_like(values)
        sweep("summing over triangles", len(self.place), _total, (graph.start, *self, values, totals))
        return totals


@kernel()
def _list(first: int, stride: int, graph: Ranked, neighbours: CommonNeighbours) -> None:
    (start, upper, head, reverse), (offset, place) = graph, neighbours
    nodes = len(upper)
    place_at_x = np.zeros(nodes, np.uint32)  # from 1
    closing = np.zeros(nodes, np.uint32)
    for x in range(first, nodes, stride):
        for xy in range(start[x], start[x + 1]):
            place_at_x[head[xy]] = xy - start[x] + 1
        for xy in range(start[x], upper[x]):
            y = head[xy]
            found = 0
            for yz in range(start[y], start[y + 1]):
                closing[found] = yz
                found += place_at_x[head[yz]] > 0
            for index in range(found):
                place[offset[xy] + index] = place_at_x[head[closing[index]]] - 1
                place[offset[reverse[xy]] + index] = closing[index] - start[y]
        for xy in range(start[x], start[x + 1]):
            place_at_x[head[xy]] = 0


@kernel()
def _total(
    first: int,
    stride: int,
    start: np.ndarray,
    offset: np.ndarray,
    place: np.ndarray,
    values: np.ndarray,
    totals: np.ndarray,
) -> None:
    for x in range(first, len(start) - 1, stride):
        for xy in range(start[x], start[x + 1]):
            total = 0
            for entry in range(offset[xy], offset[xy + 1]):
                total += values[start[x] + place[entry]]
            totals[xy] = total
