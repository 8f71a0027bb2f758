from unittest.mock import patch

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from nrlflow.graph.graph import Graph
from nrlflow.graphlets import nearest
from nrlflow.graphlets.orbits import orbit_counts
from nrlflow.graphlets.similarity import SimilarityParams, structural_similarity
from nrlflow.threads import use_threads


def similarity(network, **params):
    graph = Graph.from_matrix(nx.to_scipy_sparse_array(network))
    return structural_similarity(graph, orbit_counts(graph, 4), SimilarityParams(**params))


@settings(max_examples=80)
@given(
    seed=st.integers(0, 10**6),
    hops=st.sampled_from([1, 2, 3, 4, "anywhere"]),
    similar=st.integers(1, 6),
    distance=st.sampled_from(["cosine", "euclidean"]),
    hub_degree=st.sampled_from([0, 3, 1000]),
)
def test_scores_are_those_of_the_nearest_by_brute_force(seed, hops, similar, distance, hub_degree):
    network = nx.dual_barabasi_albert_graph(40, 1, 2, 0.7, seed)
    graph = Graph.from_matrix(nx.to_scipy_sparse_array(network))
    with patch.object(nearest, "HUB_DEGREE", hub_degree):
        scores = similarity(network, hops=hops, similar=similar, distance=distance).toarray()
    weighted = orbit_counts(graph, 4).astype(float)
    weighted[:, [1, 4, 6, 9, 12]] *= 9
    apart = cdist(weighted[:, 1:], weighted[:, 1:], distance)
    likeness = 1 - apart if distance == "cosine" else 1 / (1 + apart)
    steps = shortest_path(graph.adjacency)
    allowed = (steps > 0) & (steps <= (np.inf if hops == "anywhere" else hops))
    assert not scores[~allowed].any()
    for node, row in enumerate(scores):
        best = np.sort(likeness[node, allowed[node]])[-similar:]
        np.testing.assert_allclose(np.sort(likeness[node, row > 0]), best, atol=1e-9)
        np.testing.assert_allclose(row[row > 0], likeness[node, row > 0] / best.sum(), atol=1e-6)


@pytest.mark.parametrize("hops", [1, 2, 10**12, "anywhere"])
@pytest.mark.parametrize(
    "network", [nx.empty_graph(1), nx.empty_graph(4), nx.path_graph(2), nx.star_graph(2000)]
)
def test_rows_sum_to_one_on_bare_graphs(network, hops):
    np.testing.assert_allclose(similarity(network, hops=hops).sum(axis=1), 1, rtol=1e-6)


def test_leaves_find_each_other_through_a_hub_without_a_scan_each():
    scores = similarity(nx.star_graph(30_000), hops=2).tocoo()
    assert scores.nnz == 5 * 30_001
    assert (scores.col != 0).all() and (scores.col != scores.row).all()


def test_threads_change_nothing():
    network = nx.barabasi_albert_graph(3000, 4, 0)
    with patch.object(nearest, "HUB_DEGREE", 100):
        alone = similarity(network, hops=2)
        with use_threads(2):
            assert (similarity(network, hops=2) != alone).nnz == 0
