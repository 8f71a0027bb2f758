from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import ndcg_score

import scoring
from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.evaluate import recommendation
from nrlflow.evaluate.recommendation import METRICS, Protocol
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.read import read_graph
from nrlflow.models import ranking
from nrlflow.split.edge_split import SplitParams
from nrlflow.split.edges import split_edges
from nrlflow.threads import use_threads

score, validate = scoring.on_links(recommendation.score), scoring.on_links(recommendation.validate)
GRAPHS = {
    "undirected": read_graph(nx.gnm_random_graph(70, 400, seed=0)),
    "directed": read_graph(nx.gnm_random_graph(70, 600, seed=0, directed=True)),
    "bipartite": read_graph(nx.bipartite.gnmk_random_graph(30, 70, 400, seed=0), bipartite=True),
}


def random_embedding(graph):
    vectors, context = np.random.default_rng(1).normal(size=(2, graph.n_nodes, 6)).astype(np.float32)
    return Embedding(graph.ids, vectors, {"context": context})


def values(rows):
    return {row.metric: row.value for row in rows}


@pytest.mark.parametrize("k", [1, 2, 3, 7])
def test_ties_score_the_mean_of_all_their_orders(k):
    rng = np.random.default_rng(k)
    scores = rng.integers(3, size=(8, 6)).astype(np.float32)
    wanted = rng.random((8, 6)) < 0.4
    wanted[:, 0], wanted[:, 5] = True, False
    barred = np.tile(np.arange(6) == 5, (8, 1))
    per_node = ranking.measure(
        scores.__getitem__,
        np.arange(8),
        sparse.csr_array(wanted),
        ranking.Barred(sparse.csr_array(barred)),
        k,
    )
    got = dict(zip(METRICS, per_node.mean(axis=0), strict=True))
    hits = np.array(
        [
            np.mean(
                [truth[sorted(order, key=lambda c: -row[c])[:k]].sum() for order in permutations(range(5))]
            )
            for row, truth in zip(scores, wanted, strict=True)
        ]
    )
    assert got["recall"] == pytest.approx(np.mean(hits / wanted.sum(axis=1)))
    assert got["precision"] == pytest.approx(hits.mean() / k)
    assert got["ndcg"] == pytest.approx(ndcg_score(wanted[:, :5], scores[:, :5], k=k))


@pytest.mark.parametrize("kind", GRAPHS)
def test_the_task_agrees_with_brute_force(kind, monkeypatch):
    monkeypatch.setattr(ranking, "SCORES_AT_ONCE", 1)
    graph = GRAPHS[kind]
    split, embedding = split_edges(Dataset(graph), SplitParams(), 0), random_embedding(graph)
    known = graph.with_edges(split.tuning.edges, np.ones(len(split.tuning.edges))).adjacency
    known = (known + split.train.graph.adjacency).toarray() > 0
    expected = []
    for u in range(30 if kind == "bipartite" else 70):
        others = [v for v in range(30 * (kind == "bipartite"), graph.n_nodes) if v != u and not known[u, v]]
        truth = graph.adjacency.toarray()[u, others] > 0
        if truth.any():
            expected.append(ndcg_score([truth], [embedding.vectors[others] @ embedding.vectors[u]], k=10))
    protocol = Protocol(scorer="dot")
    rows = score(split, embedding, protocol, 0)
    assert (
        values(rows)["ndcg_at_10"]
        == pytest.approx(np.mean(expected))
        == validate(split, embedding, protocol, 0)
    )
    with use_threads(2):
        assert score(split, embedding, protocol, 0) == rows


@pytest.mark.parametrize("kind", GRAPHS)
def test_blocks_score_as_link_prediction_scores_pairs(kind):
    graph = GRAPHS[kind]
    data, embedding, nodes, targets = (
        Dataset(graph),
        random_embedding(graph),
        np.arange(20),
        ranking.link_targets(graph),
    )
    pairs = np.array([(u, v) for u in nodes for v in targets])
    links = pairs[:, 0] != pairs[:, 1]
    scorers = [
        scoring.model(data, name).link_scorer({})
        for name in ("common_neighbours", "jaccard", "adamic_adar", "salton")
    ]
    for name in ("cosine", "dot", "distance", "model"):
        scorers.append(scoring.model(data, embedding).link_scorer({"scorer": name}))
    for scorer in scorers:
        assert scorer.rows(nodes).ravel()[links] == pytest.approx(
            scorer.pairs(pairs[links]), rel=1e-5, abs=1e-5
        )


def test_auto_finds_the_scorer_that_knows_the_answer():
    graph = GRAPHS["directed"]
    split, embedding = split_edges(Dataset(graph), SplitParams(), 0), random_embedding(graph)
    truth = graph.adjacency.toarray()
    oracle = Embedding(graph.ids, truth, {"context": np.eye(70)})
    assert values(score(split, oracle, Protocol(), 0))["ndcg_at_10"] == pytest.approx(1)

    def score_pairs(embedding, data, pairs):
        return truth[tuple(pairs.T)]

    assert (
        scoring.model(split.train, embedding, 0, score_pairs).tune_for("recommendation", split, "uniform")[
            "scorer"
        ]
        == "model"
    )
    assert (
        validate(split, embedding, Protocol(), 0, score_pairs)
        > 0.7
        > 4 * validate(split, embedding, Protocol(), 0)
    )


def test_controls_on_planted_groups():
    graph = read_graph(nx.planted_partition_graph(20, 15, 0.6, 0.002, seed=0))
    split = split_edges(
        Dataset(graph, text=[f"group{chr(97 + i // 15)} all" for i in range(300)]), SplitParams(), 0
    )
    recall = {
        name: values(score(split, name, Protocol(), 0))["recall_at_10"]
        for name in scoring.controls("recommendation")
    }
    assert max(recall.pop("random"), recall.pop("degree")) < 0.1 < 0.8 < min(recall.values())
    blank = Embedding(graph.ids, np.zeros((300, 2)))
    assert values(score(split, blank, Protocol(), 0))["recall_at_10"] == pytest.approx(10 / 292, abs=0.001)


def test_tiny_graphs_and_bad_vectors():
    graph = read_graph(nx.path_graph(3))
    split = split_edges(Dataset(graph), SplitParams(), 0)
    assert values(score(split, random_embedding(graph), Protocol(), 0))["recall_at_10"] == 1
    with pytest.raises(InputError, match="NaN"):
        score(split, Embedding(graph.ids, np.full((3, 2), np.nan)), Protocol(), 0)
