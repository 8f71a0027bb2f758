"""EdgeCluster: k-means on the edges; a node is described by the clusters that its edges fall in.

An edge is the vector with a 1 at each of its two ends, and it joins the centroid of largest cosine.
"""

import numpy as np
from pydantic import PositiveInt

from nrlflow.embedding import Embedding, unit_rows
from nrlflow.jit import kernel
from nrlflow.progress import Progress
from nrlflow.proximity.matrices import reciprocal
from nrlflow.proximity.products import column_lengths, over_rows
from nrlflow.recipe import Inputs, Method
from nrlflow.settings import Settings

UNASSIGNED = -1


class Params(Settings):
    dim: PositiveInt = 128
    iterations: PositiveInt = 30


def cluster_edges(pairs: np.ndarray, n_nodes: int, params: Params, seed: int) -> np.ndarray:
    """The cluster of each edge. Clusters grow from random edges, so one may never reach a far edge."""
    clusters = np.full(len(pairs), UNASSIGNED)
    first = np.random.default_rng(seed).permutation(len(pairs))[: params.dim]
    clusters[first] = np.arange(len(first))
    progress = Progress("edgecluster", params.iterations)
    for _ in range(params.iterations):
        before, clusters = clusters, _reassign(pairs, edge_counts(pairs, clusters, n_nodes, params.dim))
        progress.advance()
        if np.array_equal(before, clusters):
            break
    return clusters


def edge_counts(pairs: np.ndarray, clusters: np.ndarray, n_nodes: int, dim: int) -> np.ndarray:
    counts = np.zeros((n_nodes, dim), np.float32)
    assigned = clusters != UNASSIGNED
    np.add.at(counts.reshape(-1), (pairs[assigned] * dim + clusters[assigned, None]).ravel(), np.float32(1))
    return counts


def _reassign(pairs: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    centroids *= reciprocal(column_lengths(centroids)).astype(np.float32)
    clusters = np.empty(len(pairs), np.int64)
    over_rows(lambda rows: _nearest(pairs[rows], centroids, clusters[rows]), len(pairs))
    return clusters


@kernel()
def _nearest(pairs: np.ndarray, centroids: np.ndarray, clusters: np.ndarray) -> None:
    scores = np.empty(centroids.shape[1], np.float32)
    # Positive floats sort as their bits do, and a maximum of integers vectorises.
    bits = scores.view(np.int32)
    for edge in range(len(pairs)):
        u, v = pairs[edge, 0], pairs[edge, 1]
        for k in range(len(scores)):
            scores[k] = centroids[u, k] + centroids[v, k]
        best = np.int64(0)
        for k in range(len(bits)):
            best = max(best, (np.int64(bits[k]) << 32) + k)
        clusters[edge] = best & 0xFFFFFFFF if best >> 32 else UNASSIGNED


def fit(inputs: Inputs, params: Params) -> Embedding:
    graph = inputs.data.graph.simple()
    pairs = graph.edges()[0].astype(np.int64)
    clusters = cluster_edges(pairs, graph.n_nodes, params, inputs.seed)
    counts = edge_counts(pairs, clusters, graph.n_nodes, params.dim)
    return Embedding(graph.ids, unit_rows(np.sign(counts)))


METHOD = Method(
    params=Params,
    fit=fit,
    memory=lambda size, params: 16 * size.nodes * params.dim + 80 * size.arcs,
    citation="Tang and Liu, Scalable learning of collective behavior based on sparse social dimensions, "
    "CIKM 2009",
)
