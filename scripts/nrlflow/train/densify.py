"""LINE's remedy for nodes of low degree: links to their heaviest second neighbours."""

import numpy as np
from scipy import sparse

from nrlflow.errors import TooLargeError
from nrlflow.graph.dataset import Size
from nrlflow.graph.graph import Graph
from nrlflow.progress import Progress

PATHS_AT_ONCE = 2**23


def densified_size(size: Size, threshold: int) -> Size:
    """An upper bound."""
    return Size(size.nodes, size.arcs + size.nodes * min(threshold, size.nodes))


def densify(graph: Graph, threshold: int) -> Graph:
    """Fill each node up to `threshold` out-neighbours with those j of the largest Σ_k w_ik w_kj / d_k.

    The result is directed, since j need not choose i. A threshold of 0 returns the graph as it is.
    """
    room = threshold - graph.degrees().astype(np.int64)
    sparse_nodes = np.flatnonzero(room > 0)
    if len(sparse_nodes) == 0:
        return graph
    adjacency, n = graph.adjacency, graph.n_nodes
    paths = (adjacency.sign() @ graph.degrees().astype(float))[sparse_nodes]
    if adjacency.nnz + np.minimum(paths, room[sparse_nodes]).sum() >= 2**31:
        raise TooLargeError(f"densify={threshold} may give over 2³¹ edges: choose a lower threshold.")
    strengths = adjacency @ np.ones(n)
    onward = sparse.diags_array(1 / np.where(strengths > 0, strengths, 1)) @ adjacency
    taken = (adjacency + sparse.eye_array(n)).astype(bool)
    progress, counts, ends, weights = Progress("densifying", paths.sum()), np.zeros(n + 1, np.int64), [], []
    borders = np.flatnonzero(np.diff(np.cumsum(paths) // PATHS_AT_ONCE)) + 1
    for nodes, work in zip(np.split(sparse_nodes, borders), np.split(paths, borders), strict=True):
        second = adjacency[nodes] @ onward
        second = second - second.multiply(taken[nodes])
        kept = np.ones(second.nnz, dtype=bool)
        for row in np.flatnonzero(np.diff(second.indptr) > room[nodes]):
            start, stop, wanted = second.indptr[row], second.indptr[row + 1], room[nodes[row]]
            kept[start + np.argpartition(second.data[start:stop], -wanted)[:-wanted]] = False
        counts[nodes + 1] = np.minimum(np.diff(second.indptr), room[nodes])
        ends.append(second.indices[kept])
        weights.append(second.data[kept].astype(np.float32))
        progress.advance(work.sum())
    added = sparse.csr_array((np.concatenate(weights), np.concatenate(ends), np.cumsum(counts)), shape=(n, n))
    return graph.with_matrix(adjacency + added, directed=True)
