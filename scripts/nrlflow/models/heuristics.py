"""The classical link scores, read from the training graph's neighbourhoods.

Nodes on two sides of a bipartite graph share no neighbour, so there paths of three edges stand in for two.
"""

from typing import Literal

import numpy as np

from nrlflow.graph.graph import Graph
from nrlflow.jit import kernel

Overlap = Literal["common_neighbours", "jaccard", "adamic_adar", "salton"]


def overlap(graph: Graph, pairs: np.ndarray, measure: Overlap) -> np.ndarray:
    graph = graph.simple()
    degrees = graph.degrees().astype(float)
    paths = _paths(graph, pairs, path_weights(degrees, measure))
    return normalised(paths, degrees[pairs[:, 0]], degrees[pairs[:, 1]], measure, graph.sides is not None)


def path_weights(degrees: np.ndarray, measure: Overlap) -> np.ndarray:
    """What a path is multiplied by for passing through each node."""
    return 1 / np.log(np.maximum(degrees, 2)) if measure == "adamic_adar" else np.ones(len(degrees))


def normalised(
    paths: np.ndarray, first: np.ndarray, second: np.ndarray, measure: Overlap, bipartite: bool
) -> np.ndarray:
    """The score, from the paths between two nodes and their degrees."""
    if measure == "jaccard":
        return paths / np.maximum(first * second if bipartite else first + second - paths, 1)
    return paths / np.sqrt(np.maximum(first * second, 1)) if measure == "salton" else paths


def preferential_attachment(graph: Graph, pairs: np.ndarray) -> np.ndarray:
    links = graph.without_loops().adjacency.sign().astype(float)
    return links.sum(axis=1)[pairs[:, 0]] * links.sum(axis=0)[pairs[:, 1]]


def _paths(graph: Graph, pairs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    degrees = graph.degrees().astype(float)
    # A source's reach is marked once for all its pairs, and a target's neighbours are read for each.
    if graph.sides is None:
        swap = degrees[pairs[:, 0]] < degrees[pairs[:, 1]]
    else:
        hubs_side = np.square(degrees[graph.sides]).sum() > np.square(degrees[~graph.sides]).sum()
        swap = graph.sides[pairs[:, 0]] != hubs_side
    sources, targets = np.ascontiguousarray(np.where(swap, pairs.T[::-1], pairs.T), dtype=np.int64)
    paths, matrix = np.zeros(len(pairs)), graph.adjacency
    order = np.argsort(sources)
    _sum_paths(
        matrix.indptr, matrix.indices, weights, sources, targets, order, graph.sides is not None, paths
    )
    return paths


@kernel()
def _sum_paths(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    order: np.ndarray,
    bipartite: bool,
    paths: np.ndarray,
) -> None:
    reach, marked_by = np.zeros(len(weights)), np.zeros(len(weights), np.int64)
    mark = 0
    for pair in order:
        source = sources[pair]
        if mark != source + 1:
            mark = source + 1
            for near in indices[indptr[source] : indptr[source + 1]]:
                if bipartite:
                    for far in indices[indptr[near] : indptr[near + 1]]:
                        reach[far] = weights[near] + (reach[far] if marked_by[far] == mark else 0)
                        marked_by[far] = mark
                else:
                    reach[near], marked_by[near] = 1, mark
        for node in indices[indptr[targets[pair]] : indptr[targets[pair] + 1]]:
            if marked_by[node] == mark:
                paths[pair] += reach[node] * weights[node]
