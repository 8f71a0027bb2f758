"""What CANE, CENE and the naive combination must all do."""

import numpy as np
import pytest
from scipy import sparse
from scipy.special import log_expit

from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.threads import use_threads
from nrlflow.train.engine.rounds import Engine
from nrlflow.train.methods import cene
from nrlflow.train.registry import find_method
from nrlflow.train.run import embed

VARIANTS = [
    ("cane", {}),
    ("cane", {"attention": False}),
    ("cane", {"structure": False}),
    ("cane", {"start": "random", "epochs": 40}),
    ("cene", {}),
    ("naive", {}),
]


def vectors_of(name, data, **params):
    method = find_method(name)
    return embed(method, data, method.params(**params)).vectors


def two_communities(n=120):
    """Split Chinese words. The last ten nodes have no edge, so only their text can place them."""
    rng, side = np.random.default_rng(0), np.arange(n) % 2
    links = (rng.random((n, n)) < 0.06) & (side[:, None] == side)
    links[-10:] = links[:, -10:] = False
    words = np.array([["机器", "学习", "网络", "算法"], ["电影", "音乐", "旅行", "摄影"]])
    text = [" ".join([*rng.choice(words[k], 3), *rng.choice(["的", "我们", "喜欢"], 4)]) for k in side]
    return Dataset(Graph.from_matrix(links), text=text), side


@pytest.mark.parametrize(("name", "params"), VARIANTS)
def test_text_places_nodes_that_have_no_edge(name, params):
    data, side = two_communities()
    vectors = vectors_of(name, data, dim=16, **params)
    axis = vectors[:-10:2].mean(axis=0) - vectors[1:-10:2].mean(axis=0)
    along = vectors[-10:] @ axis
    assert along[side[-10:] == 0].min() > along[side[-10:] == 1].max()


@pytest.mark.parametrize(("name", "params"), VARIANTS)
@pytest.mark.parametrize("matrix", [np.zeros((3, 3)), np.eye(3), np.eye(3, k=1) * 1e30])
@pytest.mark.parametrize("text", [["", "alone", ""], ["same"] * 3, ["a b", "", "b " * 400]])
def test_odd_graphs_and_texts_get_finite_vectors(name, params, matrix, text):
    vectors = vectors_of(name, Dataset(Graph.from_matrix(matrix, directed=True), text=text), dim=9, **params)
    assert vectors.shape == (3, 9)
    assert np.isfinite(vectors).all()


def test_cene_gives_the_same_bytes_on_one_and_two_threads():
    star = sparse.coo_array((np.ones(3000), (np.zeros(3000, int), np.arange(3000))), shape=(3000, 3000))
    data, results = Dataset(Graph.from_matrix(star), text=[f"w{k % 7} w{k % 11}" for k in range(3000)]), []
    for threads in (1, 2):
        with use_threads(threads):
            results.append(vectors_of("cene", data, dim=8, samples=20).tobytes())
    assert results[0] == results[1]


@pytest.mark.parametrize("alpha", [0.1, 0.8])
def test_cene_climbs_the_gradient_of_its_objective(alpha, monkeypatch):
    """At a tiny rate, the table moves by the expected gradient of one link."""
    matrix = np.array([[0, 3, 0, 0], [0, 0, 1, 1], [0, 0, 0, 0], [2, 0, 0, 0.0]])
    data = Dataset(Graph.from_matrix(matrix, directed=True), text=["a a b", "b c", "c", "a c"])
    word_shares = np.array([[0, 2 / 3, 1 / 3, 0], [0, 0, 0.5, 0.5], [0, 0, 0, 1], [0, 0.5, 0, 0.5]])
    start, run, moves = np.random.default_rng(0).normal(0, 0.5, (8, 4)), Engine.run, []

    def watched(engine, *arguments):
        engine.table[:], engine.steps[:] = start, 1
        run(engine, *arguments)
        moves.append(engine.table - start)

    def objective(table):
        edge, text = table[:4, :2] @ table[:4, 2:].T, table[:4] @ (word_shares @ table[4:]).T
        chances, others = matrix / matrix.sum(), 1 - np.eye(4)
        noise = 2 * chances.sum(axis=1, keepdims=True) * others * (matrix == 0) / 4
        edges = (chances * log_expit(edge) + noise * log_expit(-edge)).sum()
        texts = (np.trace(log_expit(text)) + 2 * (others * log_expit(-text)).sum() / 4) / 4
        return alpha * edges + (1 - alpha) * texts

    monkeypatch.setattr(Engine, "run", watched)
    params = cene.Params(dim=4, alpha=alpha, negatives=2, samples=20_000, rate=1e-6, direction="follow")
    embed(cene.METHOD, data, params)
    nudges = 1e-6 * np.eye(start.size).reshape(-1, *start.shape)
    expected = np.array([objective(start + nudge) - objective(start - nudge) for nudge in nudges]) / 2e-6
    mean_rate = 1e-6 / 2
    np.testing.assert_allclose(
        moves[0].ravel() / (80_000 * mean_rate), expected, atol=0.06 * abs(expected).max()
    )
