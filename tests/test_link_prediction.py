from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

import scoring
from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.evaluate import link_prediction, variants
from nrlflow.evaluate.link_prediction import Protocol
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.generated import synthetic_citations
from nrlflow.graph.graph import Graph
from nrlflow.metrics import auc
from nrlflow.models import heuristics
from nrlflow.models.predictor import Tuning
from nrlflow.split.edge_split import EdgeSplit, Pairs, SplitParams
from nrlflow.split.edges import split_edges

CONTROLS = scoring.controls("link_prediction")
score, validate = scoring.on_links(link_prediction.score), scoring.on_links(link_prediction.validate)


def random_graph(nodes, density, directed=False, bipartite=False, seed=0):
    """Weighted, and with loops unless it is bipartite."""
    rng = np.random.default_rng(seed)
    weights = rng.integers(1, 9, (nodes, nodes)) * (rng.random((nodes, nodes)) < density)
    sides = rng.random(nodes) < 0.3 if bipartite else None
    weights = weights * (sides[:, None] != sides) if bipartite else weights
    return Dataset(replace(Graph.from_matrix(weights, directed=directed), sides=sides))


def links(pairs):
    return {frozenset(pair) for pair in pairs.tolist()}


def by_negatives(rows):
    return {row.protocol: row.value for row in rows}


@given(
    st.integers(4, 25),
    st.sampled_from([0.2, 0.6, 1.0]),
    st.booleans(),
    st.booleans(),
    st.sampled_from([0.1, 0.5, 0.95]),
)
def test_a_fair_split_leaks_nothing(nodes, density, directed, bipartite, ratio):
    data = random_graph(nodes, density, directed, bipartite, seed=nodes)
    graph, edges = data.graph, links(data.graph.without_loops().edges()[0])
    if len(edges) < 2:
        with pytest.raises(InputError):
            split_edges(data, SplitParams(train_ratio=ratio), 0)
        return
    split = split_edges(data, SplitParams(train_ratio=ratio), 0)
    train, test, tuning = split.train.graph, links(split.test.edges), links(split.tuning.edges)
    assert test and not test & tuning and test | tuning == links(split.held_out)
    assert links(train.without_loops().edges()[0]) == edges - test - tuning
    assert abs(len(test | tuning) - (1 - ratio) * len(edges)) <= 1
    held = graph.with_edges(split.held_out, graph.adjacency[tuple(split.held_out.T)])
    assert (train.adjacency + held.adjacency != graph.adjacency).nnz == 0
    tested, tuned = (links(np.vstack(list(part.negatives.values()))) for part in (split.test, split.tuning))
    assert not (tested | tuned) & edges and not tested & tuned
    for pair in tested | tuned:
        assert len(pair) == 2 and not (bipartite and graph.sides[list(pair)].sum() != 1)


@pytest.mark.parametrize(("directed", "bipartite"), [(False, False), (True, False), (False, True)])
def test_degree_matched_ends_follow_the_test_edges(directed, bipartite):
    rng = np.random.default_rng(0)
    ends = (20_000 * rng.random((2, 60_000)) ** [[2], [1.2]]).astype(int) * 2 + [[0], [1]]
    graph = Graph.from_matrix(sparse.coo_array((np.ones(60_000), ends), (40_000, 40_000)), directed=directed)
    graph = replace(graph, sides=np.arange(40_000) % 2 == 1) if bipartite else graph
    split = split_edges(Dataset(graph), SplitParams(train_ratio=0.5), 0)
    popularity = np.log1p(graph.undirected().degrees())
    axis = 0 if directed or bipartite else None
    expected = popularity[split.test.edges].mean(axis)
    assert popularity[split.test.negatives["degree_matched"]].mean(axis) == pytest.approx(expected, abs=0.03)
    assert np.all(popularity[split.test.negatives["uniform"]].mean(axis) < expected - 0.1)


def test_the_papers_splits_keep_what_they_promise():
    data = random_graph(300, 0.007)

    def kept(kind):
        split = split_edges(data, SplitParams(kind=kind, train_ratio=0.6), 0)
        graph = split.train.graph.without_loops()
        assert links(split.tuning.edges) == links(graph.edges()[0])
        assert len(split.test.edges) == round(0.4 * len(data.graph.without_loops().edges()[0]))
        return graph

    components = connected_components(data.graph.adjacency)[0]
    assert connected_components(kept("node2vec").adjacency)[0] == components
    assert ((kept("neu").degrees() > 0) == (data.graph.without_loops().degrees() > 0)).all()


def test_canes_protocol_equals_a_plain_transcription():
    data = random_graph(200, 0.01, directed=True)
    protocol = Protocol(split="cane", train_ratios=[0.4], scorers=["dot"], repeats=1)
    split = split_edges(data, protocol.splits()[0], 0)
    lines, trained = ({*map(tuple, graph.edges()[0].tolist())} for graph in (data.graph, split.train.graph))
    seen = {node for line in trained for node in line}
    assert len(trained) == 128 < 0.4 * len(lines) < 192
    assert {*map(tuple, split.test.edges.tolist())} == {line for line in lines - trained if set(line) <= seen}

    vectors = np.random.default_rng(0).integers(3, size=(200, 2))
    ends, wins = {node for line in lines - trained for node in line} & seen, []
    for (i, j), (source, r) in zip(split.test.edges, split.test.negatives["shared_source"], strict=True):
        assert source == i and r in ends - {j}
        wins.append((1 + np.sign(vectors[i] @ vectors[j] - vectors[i] @ vectors[r])) / 2)
    [row] = score(split, Embedding(data.graph.ids, vectors), protocol, 0)
    assert row.value == pytest.approx(np.mean(wins))

    both_ways = split_edges(data, split.params.model_copy(update={"symmetrise": True}), 0)
    assert (both_ways.train.graph.adjacency != split.train.graph.undirected().adjacency).nnz == 0
    assert (both_ways.test.edges == split.test.edges).all()


def test_test_edges_at_unseen_nodes_count_as_ties_or_are_scored():
    data = random_graph(200, 0.01, directed=True)
    settings = {"split": "cane", "train_ratios": [0.4], "scorers": ["dot"], "repeats": 1}
    split = split_edges(data, Protocol(**settings).splits()[0], 0)
    held, kept = len(split.held_out), len(split.test.edges)
    assert kept < 0.7 * held

    def measured(rule, scorer):
        vectors = Embedding(data.graph.ids, np.ones((200, 2)))
        protocol = Protocol(**settings | {"scorers": ["model"]}, unseen=rule)
        return score(split, vectors, protocol, 0, lambda embedding, data, pairs: scorer(pairs))[0].value

    def perfect(pairs):  # the edges come first, and then their negatives
        return np.arange(len(pairs)) < len(pairs) / 2

    asked = []
    assert measured("tied", lambda pairs: pairs[:, 1]) == pytest.approx(
        (kept * measured(None, lambda pairs: pairs[:, 1]) + (held - kept) / 2) / held
    )
    assert measured("scored", lambda pairs: asked.append(pairs) or perfect(pairs)) == 1
    edges, negatives = np.split(asked[0], 2)
    assert (edges == split.held_out).all() and (negatives[:, 0] == edges[:, 0]).all()
    assert (negatives[:, 1] != edges[:, 1]).all() and set(negatives[:, 1]) <= set(edges.ravel())
    with pytest.raises(InputError, match="unseen needs split: cane"):
        Protocol.parse({"unseen": "tied"}, "task")


def test_a_threshold_turns_the_auc_into_balanced_accuracy_on_the_half_that_taught_nothing():
    data = synthetic_citations()
    protocol = Protocol(
        split="node2vec", negatives=["uniform"], scorers=["dot"], threshold="mean", learn_from="test"
    )
    split = split_edges(data, protocol.splits()[0], 0)
    vectors = np.random.default_rng(0).exponential(size=(data.graph.n_nodes, 3))
    pairs = np.vstack([split.test.edges[::2], split.test.negatives["uniform"][::2]])
    products = (vectors[pairs[:, 0]] * vectors[pairs[:, 1]]).sum(axis=1)
    expected = balanced_accuracy_score(np.arange(len(pairs)) < len(pairs) / 2, products > products.mean())
    [row] = score(split, Embedding(data.graph.ids, vectors), protocol, 0)
    assert row.value == pytest.approx(expected)
    halves = variants.learning_from_test(split)
    assert links(halves.tuning.edges) == links(split.test.edges) - links(halves.test.edges)

    def by_first_end(pairs):
        return pairs[:, 0]

    tuning = Pairs(
        np.array([[9, 0], [5, 0], [4, 0], [1, 0]]), {"uniform": np.array([[0, 0], [2, 0], [3, 0], [6, 0]])}
    )
    decide = variants.deciding(by_first_end, "learned", tuning, "uniform")
    assert decide(np.array([[2, 0], [3, 0], [4, 0], [99, 0]])).tolist() == [0, 0, 1, 1]


def test_a_saved_split_scores_the_same_and_other_splits_differ(tmp_path):
    data = synthetic_citations()
    split, other, _ = (split_edges(data, params, 0) for params in Protocol().splits())
    split.save_pairs(tmp_path / "pairs")
    loaded = EdgeSplit.load(split.train, tmp_path / "pairs")
    assert score(loaded, "degree", Protocol(), 0) == score(split, "degree", Protocol(), 0)
    assert links(other.held_out) != links(split.held_out)


@given(st.lists(st.integers(0, 5), min_size=1), st.lists(st.integers(0, 5), min_size=1))
def test_auc_equals_scikit_learns(positive, negative):
    expected = roc_auc_score([1] * len(positive) + [0] * len(negative), positive + negative)
    assert auc(np.array(positive), np.array(negative)) == pytest.approx(expected)


def test_heuristics_equal_networkx():
    graph = random_graph(40, 0.06).graph
    oracle = nx.from_scipy_sparse_array(graph.simple().adjacency)
    pairs = np.argwhere(~np.eye(40, dtype=bool))
    common, jaccard, adamic, product = (
        np.array([value for *_, value in function(oracle, pairs.tolist())])
        for function in (
            lambda oracle, pairs: ([len(nx.common_neighbors(oracle, *pair))] for pair in pairs),
            nx.jaccard_coefficient,
            nx.adamic_adar_index,
            nx.preferential_attachment,
        )
    )
    salton = common / np.sqrt(np.maximum(product, 1))
    expected = {"common_neighbours": common, "jaccard": jaccard, "adamic_adar": adamic, "salton": salton}
    for measure, values in expected.items():
        np.testing.assert_allclose(heuristics.overlap(graph, pairs, measure), values)
    np.testing.assert_allclose(heuristics.preferential_attachment(graph, pairs), product)


def test_bipartite_heuristics_count_paths_of_three_edges():
    graph = random_graph(40, 0.1, bipartite=True).graph
    matrix = graph.simple().adjacency.toarray()
    pairs = np.argwhere(graph.sides[:, None] != graph.sides)
    damped = matrix / np.log(np.maximum(matrix.sum(axis=0), 2))
    for measure, step in (("common_neighbours", matrix), ("adamic_adar", damped)):
        expected = (step @ step @ matrix)[tuple(pairs.T)]
        np.testing.assert_allclose(heuristics.overlap(graph, pairs, measure), expected, rtol=1e-5)


def latent_graph(affinity, directed=False):
    """The 4% of pairs with the highest affinity are the edges."""
    np.fill_diagonal(affinity, affinity.min())
    return Dataset(Graph.from_matrix(affinity > np.quantile(affinity, 0.96), directed=directed))


@pytest.mark.parametrize("truth", ["dot", "cosine", "distance", "Hadamard", "model"])
def test_the_scorer_that_made_the_graph_is_chosen_without_test_pairs(truth):
    vectors, context = np.random.default_rng(0).normal(size=(2, 300, 4))
    lengths = np.linalg.norm(vectors, axis=1)
    affinity = {
        "dot": vectors @ vectors.T,
        "cosine": vectors @ vectors.T / np.outer(lengths, lengths),
        "distance": -np.linalg.norm(vectors[:, None] - vectors, axis=2),
        "Hadamard": vectors * [1, -1, 1, -1] @ vectors.T,
        "model": vectors @ context.T,
    }[truth]
    split = split_edges(latent_graph(affinity, directed=truth == "model"), SplitParams(train_ratio=0.3), 0)
    embedding = Embedding(split.train.graph.ids, vectors, {"context": context})
    tuning = Tuning(split.tuning.edges, split.tuning.negatives["uniform"])
    assert scoring.model(split.train, embedding).tune_pairs(tuning)["scorer"] == truth
    assert min(by_negatives(score(split, embedding, Protocol(), 0)).values()) > 0.99


def test_operators_are_variants_and_validation_uses_the_first():
    vectors = np.random.default_rng(0).normal(size=(300, 4))
    data = latent_graph(-np.linalg.norm(vectors[:, None] - vectors, axis=2))
    scorers = ["Weighted-L2", "Weighted-L1", "Average", "best_on_test", "model"]
    protocol = Protocol(split="node2vec", negatives=["uniform"], scorers=scorers)
    split, embedding = split_edges(data, protocol.splits()[0], 0), Embedding(data.graph.ids, vectors)

    def backwards(embedding, data, pairs):
        return np.linalg.norm(vectors[pairs[:, 0]] - vectors[pairs[:, 1]], axis=1)

    values = {row.variant: row.value for row in score(split, embedding, protocol, 0, backwards)}
    assert min(values["Weighted-L1"], values["Weighted-L2"]) > 0.99
    assert values["Average"] < 0.6
    assert (values["best_on_test"], values["model"]) == (1, 0)
    assert validate(split, embedding, protocol, 0) == values["Weighted-L2"]


def test_text_alone_predicts_links_within_topics():
    split = split_edges(synthetic_citations(words=80), SplitParams(), 0)
    assert by_negatives(score(split, "tfidf", Protocol(), 0))["degree_matched"] > 0.65


@pytest.mark.parametrize(
    "graph", [nx.path_graph(3), nx.star_graph(2000), nx.complete_multipartite_graph(2, *[1] * 30)]
)
def test_tiny_and_dense_graphs_get_a_score(graph):
    data = Dataset(Graph.from_matrix(nx.to_scipy_sparse_array(graph)), text=[""] * len(graph))
    split = split_edges(data, SplitParams(), 0)
    for subject in (Embedding(data.graph.ids, np.zeros((len(graph), 3))), *CONTROLS):
        assert 0 <= by_negatives(score(split, subject, Protocol(), 0))["uniform"] <= 1


def test_what_cannot_be_split_or_scored_is_refused():
    complete, tree = (
        Dataset(Graph.from_matrix(nx.to_scipy_sparse_array(graph)))
        for graph in (nx.complete_graph(30), nx.path_graph(30))
    )
    with pytest.raises(InputError, match="complete"):
        score(split_edges(complete, SplitParams(), 0), "random", Protocol(), 0)
    with pytest.raises(InputError, match="spare"):
        split_edges(tree, SplitParams(kind="node2vec"), 0)
    with pytest.raises(InputError, match="batches"):
        split_edges(tree, SplitParams(kind="cane"), 0)
    with pytest.raises(InputError, match="scorers"):
        Protocol.parse({"split": "neu"}, "tasks")
