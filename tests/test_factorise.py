import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

from nrlflow.graph.graph import Graph
from nrlflow.proximity import subspace
from nrlflow.proximity.distances import hop_counts
from nrlflow.proximity.factorise import eigenpairs, svd
from nrlflow.proximity.laplacian import smoothest
from nrlflow.proximity.matrices import normalised, strengths
from nrlflow.proximity.products import polynomial_times, times

SIZE = 400  # large enough that eight vectors come from the iteration and not from LAPACK


def with_spectrum(values, rows=SIZE, columns=SIZE):
    rng = np.random.default_rng(0)
    left = np.linalg.qr(rng.standard_normal((rows, len(values))))[0]
    right = left if rows == columns else np.linalg.qr(rng.standard_normal((columns, len(values))))[0]
    return (left * values @ right.T).astype(np.float32), left


def adjacency(graph):
    return Graph.from_matrix(nx.to_scipy_sparse_array(graph)).adjacency


@given(st.integers(1, 40), st.integers(1, 40), st.floats(0, 1), st.integers(0, 99))
def test_sparse_polynomial_equals_the_dense_one(size, width, density, seed):
    matrix = sparse.random_array((size, size), density=density, format="csr", dtype=np.float32, rng=seed)
    block = np.random.default_rng(seed).random((size, width))
    dense = matrix.toarray().astype(float)
    expected = (2 * np.eye(size) + 3 * dense + 0.5 * dense @ dense) @ block
    np.testing.assert_allclose(polynomial_times(matrix, [2, 3, 0.5], block), expected, rtol=1e-5)


@pytest.mark.parametrize(
    "values",
    [
        np.linspace(1, -1, SIZE),
        np.linspace(1, -50, SIZE),
        np.linspace(-1, -2, SIZE),
        np.r_[1e3, np.linspace(1, 0, SIZE - 1)],
        np.r_[np.ones(8), np.linspace(0.9, -1, SIZE - 8)],
    ],
    ids=["even", "mostly negative", "all negative", "one dominant", "repeated"],
)
def test_eigenpairs_are_the_algebraically_largest(values):
    matrix, exact = with_spectrum(values)
    found, vectors = eigenpairs(lambda block: times(matrix, block), SIZE, 8)
    np.testing.assert_allclose(found, values[:8], atol=2e-3)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(8), atol=1e-4)
    assert np.linalg.svd(exact[:, :8].T @ vectors)[1].min() > 0.999


@pytest.mark.parametrize("shape", [(SIZE, 300), (300, SIZE), (SIZE, 30), (30, SIZE)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("spectrum", [0.9 ** np.arange(30), 0.3 ** np.arange(8), np.array([5.0, 2, 1])])
def test_svd_is_accurate_with_fixed_signs_and_zeros_past_the_rank(shape, form, spectrum):
    matrix, exact = with_spectrum(spectrum, *shape)
    values, vectors = svd(form(matrix), 8)
    rank = min(8, len(spectrum))
    exact = exact[:, :rank] * np.sign(exact[abs(exact).argmax(axis=0), range(len(spectrum))])[:rank]
    np.testing.assert_allclose(values[:rank], spectrum[:rank], rtol=2e-3)
    np.testing.assert_allclose(vectors[:, :rank], exact, atol=5e-3)
    assert not values[rank:].any() and not vectors[:, rank:].any()


def test_a_zero_matrix_has_no_vectors():
    assert not svd(sparse.csr_array((SIZE, SIZE), dtype=np.float32), 8)[1].any()


@pytest.mark.parametrize(
    "graph",
    [
        nx.path_graph(600),
        nx.star_graph(600),
        nx.complete_graph(200),
        nx.hypercube_graph(8),
        nx.disjoint_union_all([nx.path_graph(4)] * 100),
        nx.disjoint_union_all([nx.barabasi_albert_graph(150, 2, seed) for seed in range(3)]),
    ],
    ids=["path", "star", "clique", "hypercube", "copies", "components"],
)
def test_hard_laplacian_spectra(graph, caplog):
    matrix = normalised(adjacency(graph))
    values, vectors = smoothest(matrix, strengths(adjacency(graph)), 12, 12)
    np.testing.assert_allclose(values, np.linalg.eigvalsh(matrix.toarray())[::-1][:12], atol=1e-4)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(12), atol=1e-4)
    assert not caplog.records


def test_running_out_of_products_is_reported(monkeypatch, caplog):
    monkeypatch.setattr(subspace, "MAX_PRODUCTS", 5)
    matrix = normalised(adjacency(nx.path_graph(600)))
    eigenpairs(lambda block: times(matrix, block), 600, 8)
    assert "approximate" in caplog.text


@given(st.integers(1, 150), st.floats(0, 4), st.integers(0, 99))
def test_hop_counts_equal_scipys(size, degree, seed):
    matrix = sparse.random_array((size, size), density=min(1, degree / size / 2), format="csr", rng=seed)
    exact = shortest_path(matrix, directed=False, unweighted=True)
    exact[np.isinf(exact)] = exact[np.isfinite(exact)].max() + 1
    np.testing.assert_array_equal(hop_counts(Graph.from_matrix(matrix, directed=True)), exact)
