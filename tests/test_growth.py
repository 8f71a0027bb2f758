from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from nrlflow.embedding import PARTS, Embedding
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.proximity.matrices import transition
from nrlflow.train.growth import fold_in, grow
from nrlflow.train.neighbour_regression import Ridge
from nrlflow.train.registry import find_method
from nrlflow.train.run import embed

N, NEW = 400, 40
GROUPS = np.arange(N) % 4
OLD = np.arange(NEW, N)[::-1]
QUICK = {
    "node2vec": {"length": 20},
    "node2vec+neu": {"length": 20},
    "deepwalk": {"walks": 5},
    "line": {"samples": 500_000},
    **{name: {} for name in ("prone", "spectral", "netmf", "tadw")},
}


def communities(directed=False):
    rng = np.random.default_rng(0)
    ends = rng.integers(N, size=(5 * N, 2))
    ends[N // 2 :, 1] += GROUPS[ends[N // 2 :, 0]] - GROUPS[ends[N // 2 :, 1]]
    matrix = sparse.coo_array((np.ones(len(ends)), tuple(ends.T)), (N, N))
    words = rng.random((N, 40)) < np.where(np.arange(40) % 4 == GROUPS[:, None], 0.6, 0.05)
    return Dataset(Graph.from_matrix(matrix, directed=directed), features=sparse.csr_array(words * 1.0))


def among(data, rows):
    graph = data.graph
    return Dataset(
        Graph.from_matrix(graph.adjacency[rows][:, rows], graph.ids[rows], graph.directed),
        features=None if data.features is None else data.features[rows],
    )


def grown_by(name, data):
    method, before = find_method(name), among(data, OLD)
    params = method.params(dim=16, **QUICK[name])
    old = embed(method, before, params)
    return old, grow(method, params, old, before, data, 0)


def accuracy_on_new_nodes(old, grown):
    return LogisticRegression().fit(old.vectors, GROUPS[OLD]).score(grown.vectors[:NEW], GROUPS[:NEW])


@pytest.mark.parametrize("name", QUICK)
def test_the_old_classifier_serves_the_new_nodes_and_untouched_nodes_keep_their_bytes(name):
    data = communities(directed=name == "line")
    old, grown = grown_by(name, data if name == "tadw" else replace(data, features=None))
    assert np.array_equal(grown.ids, data.graph.ids)
    assert accuracy_on_new_nodes(old, grown) >= 0.95
    untouched = data.graph.undirected().adjacency[OLD][:, :NEW].sum(axis=1) == 0
    assert np.array_equal((grown.vectors[OLD] == old.vectors).all(axis=1), untouched)
    assert ("context" in grown.state) == (name == "line")


def test_new_nodes_without_edges_are_placed_by_their_features():
    data = communities()
    edges, weights = data.graph.edges()
    kept = (edges >= NEW).all(axis=1)
    data = replace(data, graph=data.graph.with_edges(edges[kept], weights[kept]))
    assert accuracy_on_new_nodes(*grown_by("prone", data)) >= 0.9
    assert not grown_by("prone", replace(data, features=None))[1].vectors[:NEW].any()


def test_parts_are_kept_and_a_linear_rule_is_recovered_for_new_and_changed_nodes():
    def made_of(data):
        features = data.features.toarray()[:, :6]
        means = transition(data.graph.without_loops().adjacency) @ features
        return Embedding(data.graph.ids, np.hstack([features, means]), {PARTS: np.repeat(["own", "mean"], 6)})

    data = communities()
    before, expected = among(data, OLD), made_of(data)
    grown = fold_in(made_of(before), before, data)
    assert np.array_equal(grown.state[PARTS], expected.state[PARTS])
    np.testing.assert_allclose(grown.vectors[:, :6], expected.vectors[:, :6], atol=0.01)
    np.testing.assert_allclose(grown.vectors[OLD], expected.vectors[OLD], atol=0.01)


def test_a_chain_of_new_nodes_is_reached_and_a_removed_node_moves_its_neighbours():
    club = nx.karate_club_graph()
    before = Dataset(Graph.from_matrix(nx.to_scipy_sparse_array(club, weight=None)))
    old = embed(find_method("netmf"), before, find_method("netmf").params(dim=4))
    nx.add_path(club, [33, *range(34, 134)])
    club.remove_node(16)
    graph = Graph.from_matrix(nx.to_scipy_sparse_array(club, weight=None), list(map(str, club)))
    grown = fold_in(old, before, Dataset(graph))
    lengths = np.linalg.norm(grown.vectors[33:], axis=1)
    assert 0 < lengths.min() <= lengths.max() <= 1.001 * np.linalg.norm(old.vectors, axis=1).max()
    moved = {node for node in range(34) if node != 16 and (grown[node] != old[node]).any()}
    assert moved == {5, 6, 33}


@pytest.mark.parametrize("nodes", [1, 2])
def test_a_tiny_old_graph_gives_finite_vectors(nodes):
    data = Dataset(Graph.from_matrix(nx.to_scipy_sparse_array(nx.path_graph(4))))
    before = among(data, np.arange(nodes))
    assert np.isfinite(fold_in(Embedding(before.graph.ids, np.eye(nodes, 3)), before, data).vectors).all()


def test_the_regression_finds_a_signal_and_ignores_noise():
    rng = np.random.default_rng(0)
    inputs, fresh, weights = rng.normal(size=(200, 50)) + 3, rng.normal(size=(99, 50)) + 3, np.ones((50, 2))
    np.testing.assert_allclose(Ridge.fit([inputs], inputs @ weights)([fresh]), fresh @ weights, atol=0.01)
    assert Ridge.fit([inputs], rng.normal(size=(200, 2)))([fresh]).std() < 0.15
