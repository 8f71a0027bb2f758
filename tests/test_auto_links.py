from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import nrlflow
from nrlflow.graph.dataset import Dataset, EdgeDetails
from nrlflow.graph.graph import Graph
from nrlflow.metrics import auc
from nrlflow.models import heuristics, paths, ranking
from nrlflow.models.auto import link_reasons, network
from nrlflow.models.auto.link_features import LinkFeatures, content_of
from nrlflow.models.auto.links import LinkModel, hidden_folds
from nrlflow.models.predictor import Tuning
from nrlflow.split.edge_split import SplitParams
from nrlflow.split.edges import split_edges
from nrlflow.threads import use_threads

FAIR = Tuning.none()._replace(split_kind="fair")


def from_edges(edges, n, directed=False, sides=None):
    matrix = sparse.coo_array((np.ones(len(edges)), tuple(np.reshape(edges, (-1, 2)).T.astype(int))), (n, n))
    return replace(Graph.from_matrix(matrix, directed=directed).unweighted(), sides=sides)


def ring(n=400, degree=5, seed=0, directed=False):
    """Each node links to a few of the next twenty."""
    sources = np.arange(n).repeat(degree)
    targets = (sources + np.random.default_rng(seed).integers(1, 20, len(sources))) % n
    return from_edges(np.column_stack([sources, targets]), n, directed)


def viewers(users=150, items=200, length=15):
    """Each user walks along the items, so the next item follows the latest."""
    rng = np.random.default_rng(0)
    seen = (rng.integers(items, size=(users, 1)) + rng.integers(1, 4, (users, length)).cumsum(axis=1)) % items
    edges = np.column_stack([np.arange(users).repeat(length), users + seen.ravel()])
    graph = from_edges(edges, users + items, sides=np.arange(users + items) >= users)
    return Dataset(graph, edge_details=EdgeDetails(edges, np.tile(np.arange(length, dtype=float), users)))


def held_out_auc(data, negatives="uniform"):
    split = split_edges(data, SplitParams(), 0)
    model = LinkModel(split.train, 0)
    state = model.tune_pairs(FAIR._replace(negative_kind=negatives))
    return auc(
        *(model.score_pairs(state, each) for each in (split.test.edges, split.test.negatives[negatives]))
    )


def test_products_of_pairs_match_dense_arithmetic():
    rng = np.random.default_rng(0)
    dense = rng.random((2, 30, 300)) * (rng.random((2, 30, 300)) < rng.choice([0, 0.01, 0.9], (2, 30, 1)))
    pairs = rng.integers(30, size=(500, 2))
    terms = dense[0][pairs[:, 0]] * dense[1][pairs[:, 1]]
    found = paths.pair_products(*map(sparse.csr_array, dense), pairs)
    np.testing.assert_allclose(found, [terms.sum(1), np.linalg.norm(terms, axis=1), terms.max(1)], rtol=1e-5)


def test_largest_products_match_dense_arithmetic():
    rng = np.random.default_rng(0)
    left, right, barred = rng.random((3, 40, 40)) * (rng.random((3, 40, 40)) < 0.15)
    starts, ends = rng.random((2, 40, 2)) < 0.7
    nodes = rng.permutation(40)[:25]
    wanted = (left @ right * (barred == 0) * (starts @ ends.T))[nodes]
    wanted[wanted < np.sort(wanted)[:, [-5]]] = 0
    factors = map(sparse.csr_array, (left, right))
    found = paths.largest_products(*factors, nodes, 5, sparse.csr_array(barred), (starts, ends))
    np.testing.assert_allclose(found.toarray(), wanted, rtol=1e-5)


def test_ties_do_not_overfill_a_row_and_hubs_are_not_crossed():
    for leaves, kept in ((50, 5), (paths.MAX_FAN_OUT + 1, 0)):
        star = from_edges([(0, leaf + 1) for leaf in range(leaves)], leaves + 1).adjacency
        assert paths.largest_products(star, star, np.array([1]), 5).nnz == kept


def test_the_gradient_is_that_of_the_log_loss():
    rng = np.random.default_rng(0)
    layers = [rng.standard_normal(shape) for shape in ((4, 5), (6, 3), (4, 1))]
    inputs, targets = rng.standard_normal((20, 3)), rng.integers(2, size=20).astype(float)

    def loss():
        values = inputs
        for depth, layer in enumerate(layers):
            values = (np.maximum(values, 0) if depth else values) @ layer[:-1] + layer[-1]
        return np.mean(np.logaddexp(0, values[:, 0]) - targets * values[:, 0])

    gradients = [np.zeros_like(layer) for layer in layers]
    network.backpropagate(layers, inputs, targets, gradients)
    for layer, gradient in zip(layers, gradients, strict=True):
        for place in np.ndindex(layer.shape):
            before = loss()
            layer[place] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[place], abs=1e-4)


def test_shared_neighbours_match_networkx():
    graph = nx.karate_club_graph()
    pairs = np.array(list(nx.non_edges(graph)))
    columns = LinkFeatures(Dataset(from_edges(list(graph.edges), 34)), None)(pairs)
    wanted = [score for _, _, score in nx.resource_allocation_index(graph, pairs.tolist())]
    np.testing.assert_allclose(np.sinh(columns["shared allocation sum 0"]) * 0.02, wanted, rtol=1e-4)


def test_folds_hide_each_edge_once_with_its_reverse():
    edges = ring(directed=True).edges()[0]
    graph = from_edges(np.vstack([edges, edges[::3, ::-1]]), 400, directed=True)
    folds = list(hidden_folds(Dataset(graph), "fair", np.random.default_rng(0)))
    assert sorted(np.vstack([hidden for _, hidden in folds]).tolist()) == graph.edges()[0].tolist()
    for data, hidden in folds:
        assert not data.graph.undirected().adjacency[tuple(hidden.T)].any()


def test_folds_in_time_keep_nothing_later_than_they_hide():
    data = viewers()
    times = data.graph.with_edges(data.edge_details.pairs, data.edge_details.times + 1).adjacency
    folds = list(hidden_folds(data, "time", np.random.default_rng(0)))
    assert len(folds) > 1
    for earlier, hidden in folds:
        assert times[tuple(earlier.graph.edges()[0].T)].max() < times[tuple(hidden.T)].min()


def test_it_beats_adamic_adar():
    split = split_edges(data := Dataset(ring()), SplitParams(), 0)
    tested = split.test.edges, split.test.negatives["uniform"]
    simple = auc(*(heuristics.overlap(split.train.graph, each, "adamic_adar") for each in tested))
    assert held_out_auc(data) > max(simple + 0.1, 0.93)  # knowing the ring would give 0.96


def test_a_random_graph_with_random_features_stays_at_chance():
    rng = np.random.default_rng(0)
    graph, features = from_edges(rng.integers(1000, size=(8000, 2)), 1000), rng.random((1000, 20))
    assert held_out_auc(Dataset(graph, features=sparse.csr_array(features))) == pytest.approx(0.5, abs=0.04)


def test_features_find_links_that_no_path_suggests():
    rng = np.random.default_rng(0)
    groups, sources = np.arange(1200) // 60, rng.integers(1200, size=700)
    graph = from_edges(np.column_stack([sources, 60 * groups[sources] + rng.integers(60, size=700)]), 1200)
    text = [f"topic{'abcdefghijklmnopqrst'[group]} paper" for group in groups]
    assert held_out_auc(Dataset(graph)) < 0.7
    assert held_out_auc(Dataset(graph, text=text)) > 0.93
    assert held_out_auc(Dataset(graph, features=sparse.csr_array(np.eye(20)[groups]))) > 0.93


def test_the_unit_and_offset_of_a_feature_do_not_matter():
    values = np.random.default_rng(0).random((400, 3))
    plain, shifted = (
        content_of(Dataset(ring(), features=sparse.csr_array(each))).columns
        for each in (values, values * [1, 1e6, 1e-6] + [2000, 0, 0])
    )
    np.testing.assert_allclose(plain, shifted, atol=1e-4)


def test_direction_is_learned():
    rng = np.random.default_rng(0)
    edges = np.column_stack([rng.integers(200, size=1500), rng.integers(200, 400, 1500)])
    model = LinkModel(Dataset(from_edges(edges[200:], 400, directed=True)), 0)
    state = model.tune_pairs(FAIR)
    assert auc(model.score_pairs(state, edges[:200]), model.score_pairs(state, edges[:200, ::-1])) > 0.95


def test_times_improve_the_next_recommendation():
    split = split_edges(viewers(), SplitParams(kind="time_per_source"), 0)
    wanted = ranking.links_by_node(split.train.graph, split.held_out)

    def ndcg(data):
        model = LinkModel(data, 0)
        ranker = model.ranker(model.tune_ranking(FAIR._replace(split_kind="time_per_source")))
        return ranking.measure(ranker, np.arange(150), wanted, ranking.Barred.of(data), 10)[:, 0].mean()

    assert ndcg(split.train) > 1.5 * ndcg(replace(split.train, edge_details=None))


def test_scores_depend_on_neither_threads_nor_batch_nor_the_order_of_a_pair():
    data = Dataset(ring(1500, 2), features=sparse.csr_array(np.random.default_rng(0).random((1500, 4))))
    pairs, results = np.random.default_rng(0).integers(1500, size=(40_000, 2)), []
    for threads in (1, 2):
        with use_threads(threads):
            model = LinkModel(data, 0)
            state = model.tune_pairs(FAIR)
            results.append(model.score_pairs(state, pairs))
    np.testing.assert_array_equal(*results)
    np.testing.assert_array_equal(model.score_pairs(state, pairs[5:12, ::-1]), results[0][5:12])


def test_a_state_serves_the_graph_in_another_order_and_with_other_inputs():
    split = split_edges(Dataset(ring()), SplitParams(), 0)
    state, rows = LinkModel(split.train, 0).tune_pairs(FAIR), np.random.default_rng(0).permutation(400)
    edges = rows[split.train.graph.edges()[0]]
    moved = LinkModel(Dataset(split.train.graph.with_edges(edges, 1.0 + np.arange(len(edges)) % 3)), 0)
    tested = rows[split.test.edges], rows[split.test.negatives["uniform"]]
    assert auc(*(moved.score_pairs(state, pairs) for pairs in tested)) > 0.93


def test_shortlists_are_full_and_hold_only_possible_links():
    graph = from_edges(ring().edges()[0], 402)  # two nodes have no edge
    edges = graph.edges()[0]
    edges = edges[edges.sum(axis=1) % 2 == 1]
    data = Dataset(graph.with_edges(edges, np.ones(len(edges))), node_types=["even", "odd"] * 201)
    data = replace(data, features=sparse.csr_array(np.random.default_rng(0).random((402, 3))))
    nodes, targets = LinkModel(data, 0).shortlist(np.arange(402))
    assert np.bincount(nodes).min() >= ranking.SHORTLIST
    assert ((nodes + targets) % 2 == 1).all()
    assert not data.graph.adjacency[nodes, targets].any()


FRIENDS = Dataset(from_edges(list(nx.powerlaw_cluster_graph(500, 6, 0.9, seed=0).edges), 500))


@pytest.mark.parametrize("data", [FRIENDS, replace(viewers(), edge_details=None)], ids=["friends", "viewers"])
def test_removing_the_links_of_a_reason_lowers_the_score_more_than_removing_others(data):
    model, graph = LinkModel(data, 0), data.graph
    state, nodes = model.tune_ranking(FAIR), np.arange(100, 150, 2)
    pairs = np.column_stack([nodes, ranking.link_targets(graph)[model.ranker(state)(nodes).argmax(axis=1)]])
    explained, named, others = [], [], []
    for (u, v), (kind, rows) in zip(pairs, model.reasons(state, pairs), strict=True):
        if kind == (link_reasons.SHARED if data is FRIENDS else link_reasons.OWN):
            own = graph.adjacency[[u]].indices
            assert len(rows) and set(rows) <= set(own)
            assert kind == link_reasons.OWN or graph.adjacency[[v] * len(rows), rows].all()
            explained.append((u, v))
            named += [(u, row) for row in rows]
            others += [(u, row) for row in np.setdiff1d(own, rows)[: len(rows)]]

    def score_without(edges):
        rest = graph.with_matrix(graph.adjacency > from_edges(edges, graph.n_nodes).adjacency)
        return network.predict(state, LinkFeatures(Dataset(rest), None)(np.array(explained))).mean()

    assert len(explained) > len(pairs) / 2
    assert score_without(named) < score_without(others) - 0.1


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    "edges",
    [
        [(0, 1)],
        [(0, 0), (1, 1)],
        [(0, 1), (1, 2), (2, 3)],
        list(nx.complete_graph(12).edges),
        [(0, v) for v in range(60)],
    ],
    ids=["edge", "loops", "path", "complete", "star"],
)
def test_degenerate_graphs_get_finite_scores(edges, directed):
    n = np.max(edges) + 1
    model = LinkModel(Dataset(from_edges(edges, n, directed), text=["same words"] * n), 0)
    pairs = np.array([[0, 1], [1, n - 1]])
    assert np.isfinite(model.score_pairs(model.tune_pairs(FAIR), pairs)).all()
    state = model.tune_ranking(FAIR)
    assert not np.isnan(model.ranker(state)(np.arange(n))).any()
    assert len(model.reasons(state, pairs)) == 2


def test_a_tiny_graph_is_ranked_by_its_paths():
    model = nrlflow.fit(nx.Graph([("a", "b"), ("b", "c"), ("c", "d"), ("x", "y")]))
    table = model.recommend(["a"], reasons=True)
    assert table.target.tolist() == ["c", "d"]
    assert table.reason[0] == "shared neighbours: b"
