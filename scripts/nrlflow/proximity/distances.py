"""Shortest-path lengths between all pairs, and their classical scaling."""

import numpy as np

from nrlflow.graph.graph import Graph
from nrlflow.jit import kernel
from nrlflow.proximity.factorise import eigenpairs
from nrlflow.proximity.products import times
from nrlflow.threads import parallel_map

SOURCES = 64  # searched together, one bit each


def hop_counts(graph: Graph) -> np.ndarray:
    """Edges on a shortest undirected path. Nodes that no path joins are one further than any others."""
    adjacency = graph.undirected().adjacency
    hops = np.full(adjacency.shape, -1, np.float32)
    starts = range(0, len(hops), SOURCES)
    parallel_map(lambda at: _search(adjacency.indptr, adjacency.indices, at, hops[at : at + SOURCES]), starts)
    beyond = hops.max() + 1
    for row in hops:
        row[row < 0] = beyond
    return hops


def classical_scaling(distances: np.ndarray, dim: int) -> np.ndarray:
    """The points whose inner products best match −½ × the doubly centred squares of the distances."""
    products = np.square(distances)
    means = products.mean(axis=1, dtype=float)
    shift = (means - means.mean() / 2).astype(np.float32)
    products -= shift
    products -= shift[:, None]
    products *= -0.5
    values, vectors = eigenpairs(lambda block: times(products, block), len(products), dim)
    # The root would make a visible column of an eigenvalue that is only rounding error.
    return vectors * np.sqrt(np.where(values > 1e-6 * values[0], values, 0))


@kernel()
def _search(indptr: np.ndarray, indices: np.ndarray, first: int, hops: np.ndarray) -> None:
    """Breadth-first search from the nodes first, first + 1, …, one for each row of `hops`."""
    n_sources, n_nodes = hops.shape
    seen, fresh, arriving = (
        np.zeros(n_nodes, np.int64),
        np.zeros(n_nodes, np.int64),
        np.zeros(n_nodes, np.int64),
    )
    reached, frontier = np.zeros(n_nodes, np.int64), np.zeros(n_nodes, np.int64)
    for source in range(n_sources):
        reached[source] = first + source
        arriving[first + source] = 1 << source
    count, level = n_sources, 0
    while count:
        width, count = count, 0
        for at in range(width):
            node = frontier[at] = reached[at]
            fresh[node], arriving[node] = arriving[node], 0
            seen[node] |= fresh[node]
            for source in range(n_sources):
                if fresh[node] >> source & 1:
                    hops[source, node] = level
        for at in range(width):
            node = frontier[at]
            for arc in range(indptr[node], indptr[node + 1]):
                neighbour = indices[arc]
                new = fresh[node] & ~seen[neighbour]
                if new and not arriving[neighbour]:
                    reached[count] = neighbour
                    count += 1
                arriving[neighbour] |= new
        level += 1
