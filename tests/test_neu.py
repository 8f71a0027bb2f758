import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from nrlflow.embedding import Embedding
from nrlflow.enhancement import neu
from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.proximity.matrices import transition
from nrlflow.train.registry import find_method, method_names
from nrlflow.train.run import embed

KARATE = Graph.from_matrix(nx.to_scipy_sparse_array(nx.karate_club_graph()))


def random_embedding(graph, seed=0):
    return Embedding(graph.ids, np.random.default_rng(seed).standard_normal((graph.n_nodes, 5)))


@given(st.integers(1, 30), st.floats(0, 0.5), st.booleans(), st.integers(0, 4), st.integers(0, 99))
def test_equals_the_papers_update(size, density, directed, rounds, seed):
    graph = Graph.from_matrix(sparse.random_array((size, size), density=density, rng=seed), directed=directed)
    before = random_embedding(graph, seed)
    A, R = graph.adjacency.toarray().astype(float), before.vectors.astype(float)
    P = A / np.maximum(A.sum(axis=1, keepdims=True), 1e-300)
    for _ in range(rounds):
        R = R + 0.5 * P @ R + 0.25 * P @ (P @ R)
    R /= np.linalg.norm(R, axis=0)
    unit = neu.enhance(before, graph, neu.Params(rounds=rounds, columns="unit", direction="follow"))
    kept = neu.enhance(before, graph, neu.Params(rounds=rounds, direction="follow"))
    np.testing.assert_allclose(unit.vectors, R, atol=1e-5)
    np.testing.assert_allclose(kept.vectors, R * np.linalg.norm(before.vectors, axis=0), atol=1e-4)


@given(st.integers(2, 25), st.floats(0.1, 1), st.floats(0.01, 0.5), st.integers(1, 3), st.integers(0, 99))
def test_the_error_bound_holds(size, density, weight, order, seed):
    """If RCᵀ is within r of f(P), the updated product is within (1 + λ)² r of (I + λP)² f(P)."""
    rng = np.random.default_rng(seed)
    matrix = sparse.random_array((size, size), density=density, rng=seed) + sparse.eye_array(size, k=1)
    steps = transition(Graph.from_matrix(matrix).adjacency)
    P = steps.toarray().astype(float)
    target = sum(rng.random() * np.linalg.matrix_power(P, k) for k in range(1, order + 1))
    left, values, right = np.linalg.svd(target)
    R, C = (left * values)[:, : size // 2], right[: size // 2].T
    params = neu.Params(one_step=weight, two_steps=0)
    new_R = (1 + weight) * neu.propagate(steps, R, params)
    new_C = (1 + weight) * neu.propagate(steps.T.tocsr(), C, params)
    step = np.eye(size) + weight * P
    error_before = np.linalg.norm(target - R @ C.T, np.inf)
    error_after = np.linalg.norm(step @ step @ target - new_R @ new_C.T, np.inf)
    assert error_after <= (1 + weight) ** 2 * error_before + 1e-4


def test_no_rounds_change_nothing_and_many_stay_finite():
    before = random_embedding(KARATE)
    np.testing.assert_array_equal(neu.enhance(before, KARATE, neu.Params(rounds=0)).vectors, before.vectors)
    assert np.isfinite(neu.enhance(before, KARATE, neu.Params(rounds=500)).vectors).all()


def test_vectors_are_joined_to_the_graph_by_id():
    graph = Graph.from_matrix(sparse.triu(KARATE.adjacency), directed=True)
    before = random_embedding(graph)
    order = np.random.default_rng(1).permutation(graph.n_nodes)
    shuffled = Embedding([*before.ids[order], "</s>"], np.vstack([before.vectors[order], np.zeros(5)]))
    after = neu.enhance(shuffled, graph, neu.Params())
    assert after.ids.tolist() == shuffled.ids.tolist()
    expected = neu.enhance(before, graph, neu.Params()).vectors[order]
    np.testing.assert_allclose(after.vectors[:-1], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("ids", "last", "message"),
    [
        (["0", "1", "x"], 0, "1 of the graph's 3 nodes have no vector, such as '2'"),
        (["0", "1", "1"], 0, "several vectors for '1'"),
        (["0", "1", "2"], np.nan, "'2' has NaN"),
    ],
)
def test_bad_vectors_are_refused(ids, last, message):
    with pytest.raises(InputError, match=message):
        neu.enhance(Embedding(ids, [[1], [2], [last]]), Graph.from_matrix(np.ones((3, 3))), neu.Params())


def test_a_method_with_neu_takes_the_parameters_of_both():
    base, both, data = find_method("netmf"), find_method("netmf+neu"), Dataset(KARATE)
    expected = neu.enhance(embed(base, data, base.params(dim=4, window=2)), KARATE, neu.Params(rounds=2))
    found = embed(both, data, both.params(dim=4, window=2, rounds=2))
    np.testing.assert_array_equal(found.vectors, expected.vectors)


def test_methods_share_no_parameter_with_neu_but_direction():
    for name in method_names():
        assert find_method(name).params.model_fields.keys() & neu.Params.model_fields.keys() <= {"direction"}


def test_neu_twice_is_refused():
    with pytest.raises(InputError, match="rounds"):
        find_method("gf+neu+neu")
