"""Exact nearest points among the nodes within some hops.

A search from each node stops at hubs. What lies beyond a hub is the same for all who reach it,
so it goes into one k-d tree that they all query.
"""

import numpy as np
from scipy import sparse

from nrlflow.graphlets.ranked import sweep
from nrlflow.jit import kernel
from nrlflow.threads import thread_count

HUB_DEGREE = 1000


def nearest_within(
    adjacency: sparse.csr_array, points: np.ndarray, count: int, hops: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's nearest others (-1 where it has too few), and their squared distances."""
    nodes = len(points)
    chosen, squares = np.full((nodes, count), -1, np.int32), np.full((nodes, count), np.inf)
    if hops is None:
        _offer_from_tree(points, np.arange(nodes), np.arange(nodes), chosen, squares)
        return chosen, squares
    degrees = np.diff(adjacency.indptr)
    hubs = degrees > HUB_DEGREE
    onward = np.square(degrees[~hubs], dtype=float).sum() / max(adjacency.nnz, 1)  # arcs that follow an arc
    steps = adjacency.nnz * min(max(onward, 1) ** min(hops - 1, 20), nodes)
    given = adjacency.indptr, adjacency.indices, hubs, hops, points, chosen, squares
    sweep("similar nodes", steps, _search, given)
    for hub in np.flatnonzero(hubs).tolist() if hops > 1 else ():
        rings = _rings(adjacency, hub, hops - 1)
        for away in range(1, len(rings)):
            beyond = np.concatenate(rings[: hops - away + 1])
            _offer_from_tree(points, rings[away], beyond, chosen, squares)
    return chosen, squares


def _rings(adjacency: sparse.csr_array, centre: int, hops: int) -> list[np.ndarray]:
    """The nodes at each distance from `centre`."""
    rings = [np.array([centre])]
    while len(rings) <= hops:
        ring = np.setdiff1d(adjacency[rings[-1]].indices, np.concatenate(rings[-2:]))
        if not len(ring):
            break
        rings.append(ring.astype(np.int64))
    return rings


def _offer_from_tree(
    points: np.ndarray, queries: np.ndarray, candidates: np.ndarray, chosen: np.ndarray, squares: np.ndarray
) -> None:
    from scipy.spatial import KDTree

    wanted = min(chosen.shape[1] + 1, len(candidates))  # one may be the asker itself
    # A tree cannot split equal points, such as a hub's leaves, and no one needs more of them than `wanted`.
    _, kinds = np.unique(points[candidates], axis=0, return_inverse=True)
    order = np.argsort(kinds, kind="stable")
    copy = np.arange(len(order)) - np.searchsorted(kinds[order], kinds[order])
    candidates = candidates[order[copy < wanted]]
    _, found = KDTree(points[candidates]).query(points[queries], range(1, wanted + 1), workers=thread_count())
    _offer_all(queries, candidates[found], points, chosen, squares)


@kernel(inline="always")
def _offer(node: int, other: int, points: np.ndarray, chosen: np.ndarray, squares: np.ndarray) -> None:
    """Keep the node's row of `chosen` the nearest so far, in order."""
    square = 0.0
    for axis in range(points.shape[1]):
        gap = points[node, axis] - points[other, axis]
        square += gap * gap
    place = chosen.shape[1] - 1
    wanted = square < squares[node, place] and other != node
    if wanted:
        for earlier in range(place):
            wanted &= chosen[node, earlier] != other
    if wanted:
        while place > 0 and square < squares[node, place - 1]:
            chosen[node, place], squares[node, place] = chosen[node, place - 1], squares[node, place - 1]
            place -= 1
        chosen[node, place], squares[node, place] = other, square


@kernel()
def _offer_all(
    queries: np.ndarray, offers: np.ndarray, points: np.ndarray, chosen: np.ndarray, squares: np.ndarray
) -> None:
    for row in range(len(queries)):
        for column in range(offers.shape[1]):
            _offer(queries[row], offers[row, column], points, chosen, squares)


@kernel()
def _search(
    first: int,
    stride: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    hubs: np.ndarray,
    hops: int,
    points: np.ndarray,
    chosen: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Breadth first from each node, but through no hub."""
    nodes = len(points)
    seen_by = np.zeros(nodes, np.int32)  # from 1
    queue = np.zeros(nodes, np.int32)
    for node in range(first, nodes, stride):
        queue[0], seen_by[node] = node, node + 1
        done, found = 0, 1
        for _ in range(hops):
            ring = found
            if done == ring:
                break
            for place in range(done, ring):
                through = queue[place]
                if place == 0 or not hubs[through]:
                    for arc in range(indptr[through], indptr[through + 1]):
                        if seen_by[indices[arc]] != node + 1:
                            seen_by[indices[arc]] = node + 1
                            queue[found] = indices[arc]
                            found += 1
            done = ring
        for place in range(1, found):
            _offer(node, queue[place], points, chosen, squares)
