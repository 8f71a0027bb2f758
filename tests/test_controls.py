import networkx as nx
import numpy as np
import pytest
from sklearn.linear_model import RidgeCV

import nrlflow
from nrlflow.graph.generated import synthetic_citations
from nrlflow.graph.read import read_graph
from nrlflow.models import propagation, regression
from nrlflow.models.ease import ease


@pytest.mark.parametrize("sizes", [(12, 30), (30, 12), None])
def test_ease_equals_its_formula(sizes):
    if sizes:
        graph = read_graph(nx.bipartite.gnmk_random_graph(*sizes, 120, seed=0), bipartite=True)
        rows = graph.adjacency.toarray()[: sizes[0], sizes[0] :]
    else:
        graph = read_graph(nx.gnm_random_graph(25, 70, seed=0))
        rows = graph.adjacency.toarray() + np.eye(25)
    inverse = np.linalg.inv(rows.T @ rows + 3 * np.eye(rows.shape[1]))
    weights = np.eye(len(inverse)) - inverse / inverse.diagonal()
    np.testing.assert_allclose(ease(graph, 3)(np.arange(len(rows))), rows @ weights, atol=1e-4)


def test_ease_inverts_in_several_blocks():
    graph = read_graph(nx.gnm_random_graph(1100, 3000, seed=0))
    rows = graph.adjacency.toarray() + np.eye(1100)
    inverse = np.linalg.inv(rows.T @ rows + 3 * np.eye(1100))
    expected = rows - rows @ inverse / inverse.diagonal()
    np.testing.assert_allclose(ease(graph, 3)(np.arange(1100)), expected, atol=1e-4)


def test_label_spreading_equals_the_sum_of_powers():
    data = synthetic_citations(60)
    links = data.graph.adjacency.toarray()
    steps = links / np.sqrt(np.outer(links.sum(axis=1), links.sum(axis=1)))
    members = data.labels.members[:20].toarray()
    ours = propagation.label_spreading(data.graph)(np.arange(20), members).scores(np.arange(20, 60))
    masses = [
        sum(np.linalg.matrix_power(alpha * steps, power) for power in range(1, 21))[20:, :20] @ members
        for alpha in propagation.ALPHAS
    ]
    assert any(np.allclose(ours, mass / mass.sum(axis=1, keepdims=True), atol=1e-4) for mass in masses)


def test_label_spreading_holds_up_where_the_neighbours_vote_collapses():
    """With a few labels in a large graph, the vote settles at nearly one belief for all nodes."""
    graph = nx.stochastic_block_model([1500] * 3, np.eye(3) * 0.0045 + 0.0003, seed=0)
    known = {node: f"c{node // 1500}" for node in [*range(22), *range(1500, 1515), *range(3000, 3015)]}

    def accuracy(control):
        table = nrlflow.fit(graph, control, labels=known).predict()
        return np.mean(table["label"] == [f"c{int(node) // 1500}" for node in table["node"]])

    assert accuracy("label_spreading") > 0.75 > 0.5 > accuracy("wvrn")


def test_the_votes_confidence_is_calibrated():
    data = synthetic_citations(2000)
    truth = data.labels.names[data.labels.members.indices]
    for control in ("wvrn", "label_spreading"):
        table = nrlflow.fit(data.graph, control, labels=dict(enumerate(truth[:300]))).predict()
        assert table["confidence"].mean() == pytest.approx(np.mean(table["label"] == truth[300:]), abs=0.04)


def test_pagerank_equals_networkx():
    club = nx.karate_club_graph()
    expected = nx.pagerank(club, personalization={0: 1, 5: 1}, tol=1e-12, max_iter=500)
    ours = propagation.pagerank(read_graph(club))(np.array([0, 5]))
    np.testing.assert_allclose(ours, list(expected.values()), atol=1e-4)


def test_ridge_equals_scikit_learns():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(80, 20)).astype(np.float32) + 1
    values = vectors[:50, 0] + rng.normal(size=50) + 1000
    scale = np.square(vectors[:50] - vectors[:50].mean(axis=0)).sum() / 50
    peer = RidgeCV(regression.PENALTIES * scale).fit(vectors[:50].astype(float), values)
    np.testing.assert_allclose(
        regression.ridge(vectors)(np.arange(50), values), peer.predict(vectors), atol=1e-3
    )
