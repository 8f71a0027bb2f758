"""Each method against a dense float64 transcription of its formula."""

from dataclasses import replace
from itertools import islice

import networkx as nx
import numpy as np
import pytest
from scipy import linalg, sparse
from scipy.sparse.csgraph import shortest_path
from sklearn.linear_model import LogisticRegression
from sklearn.manifold import Isomap, smacof

from nrlflow.errors import InputError, TooLargeError
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.proximity import factorise
from nrlflow.recipe import Need
from nrlflow.threads import use_threads
from nrlflow.train.methods import edgecluster, tadw
from nrlflow.train.registry import find_method
from nrlflow.train.run import check, embed

DIM = 6
GRAPH_ONLY = ["spectral", "eigenmap", "modularity", "edgecluster", "isomap", "mds"]
GRAPH_ONLY += ["gf", "grarep", "netmf", "prone"]


def weighted_graph(size):
    upper = np.triu(nx.to_numpy_array(nx.connected_watts_strogatz_graph(size, 4, 0.4, seed=1)))
    upper *= np.random.default_rng(0).integers(2, 9, upper.shape) / 2
    return upper + upper.T


@pytest.fixture(params=[40, 300], ids=["lapack", "iteration"])
def A(request):
    return weighted_graph(request.param)


def dataset(A, **more):
    return Dataset(Graph.from_matrix(A), **more)


def vectors(name, data, **params):
    method = find_method(name)
    data = data if isinstance(data, Dataset) else dataset(data)
    return embed(method, data, method.params(**{"dim": DIM, **params})).vectors


def walk(A):
    return A / A.sum(axis=1, keepdims=True)


def root_svd(matrix, dim=DIM):
    left, values, _ = np.linalg.svd(matrix)
    return left[:, :dim] * np.sqrt(values[:dim])


def unit(matrix, axis=1):
    return matrix / np.linalg.norm(matrix, axis=axis, keepdims=True)


def assert_rotated(ours, exact, rescaled=False):
    """`rescaled`: our rows have a mean squared length of 1."""
    if rescaled:
        exact = exact * np.sqrt(len(exact)) / np.linalg.norm(exact)
    turn, _ = linalg.orthogonal_procrustes(ours, exact)
    assert np.linalg.norm(ours @ turn - exact) < (1e-4 if len(exact) < 100 else 0.02) * np.linalg.norm(exact)


def test_spectral(A):
    root = np.diag(A.sum(axis=1) ** -0.5)
    exact = np.linalg.eigh(np.eye(len(A)) - root @ A @ root)[1][:, :DIM]
    assert_rotated(vectors("spectral", A), exact, rescaled=True)


def test_eigenmap(A):
    D = np.diag(A.sum(axis=1))
    assert_rotated(vectors("eigenmap", A), linalg.eigh(D - A, D)[1][:, 1 : DIM + 1], rescaled=True)


def test_modularity(A):
    k = A.sum(axis=1)
    exact = np.linalg.eigh(A - np.outer(k, k) / k.sum())[1][:, -DIM:]
    assert_rotated(vectors("modularity", A), exact, rescaled=True)


def test_gf_by_svd(A):
    assert_rotated(vectors("gf", A), root_svd(walk(A)), rescaled=True)


def test_gf_by_sgd_ends_where_the_gradient_vanishes():
    A = weighted_graph(40)
    U = vectors("gf", A, solver="sgd", epochs=3000, penalty=0.3)
    pull = ((A / A.max() - U @ U.T) * (A > 0)) @ U
    assert np.linalg.norm(U) > 1
    assert np.linalg.norm(pull - 0.3 * U) < 0.01 * np.linalg.norm(pull)


def test_isomap(A):
    # Every node has a neighbour within radius 1, so scikit-learn rebuilds the same graph.
    oracle = Isomap(n_neighbors=None, radius=1.5, n_components=DIM, metric="precomputed")
    assert_rotated(vectors("isomap", A), oracle.fit_transform(shortest_path(A, unweighted=True)))


def test_mds(A):
    start, hops = vectors("isomap", A).astype(float), shortest_path(A, unweighted=True)
    exact, _ = smacof(hops, n_components=DIM, init=start, n_init=1, max_iter=10, eps=0)
    assert_rotated(vectors("mds", A, iterations=10), exact)


def test_grarep(A):
    blocks = np.split(vectors("grarep", A + np.eye(len(A)), dim=5 * DIM, order=5), 5, axis=1)
    for k, block in enumerate(blocks, 1):
        power = np.linalg.matrix_power(walk(A), k)
        with np.errstate(divide="ignore"):
            X = np.maximum(0, np.log(power / power.sum(axis=0)) - np.log(1 / len(A)))
        assert_rotated(block, unit(root_svd(X)))


@pytest.mark.parametrize("window", [1, 4])
def test_netmf(A, window):
    powers = sum(np.linalg.matrix_power(walk(A), t) for t in range(1, window + 1))
    M = A.sum() / (2 * window) * powers @ np.diag(1 / A.sum(axis=1))
    assert_rotated(vectors("netmf", A, window=window, negatives=2), root_svd(np.log(np.maximum(M, 1))))


def test_netmf_from_eigenpairs(A):
    root = np.diag(A.sum(axis=1) ** -0.5)
    values, U = (part[..., -30:] for part in np.linalg.eigh(root @ A @ root))
    filtered = np.maximum(0, sum(values**t for t in range(1, 11)) / 10)
    M = A.sum() * root @ U @ np.diag(filtered) @ U.T @ root
    assert_rotated(vectors("netmf", A, rank=30), root_svd(np.log(np.maximum(M, 1))))


@pytest.mark.parametrize("weighted", [False, True])
def test_prone(A, weighted):
    A = A if weighted else np.sign(A)
    ours, A, identity = vectors("prone", A, power_iterations=200), A / A[A > 0].mean(), np.eye(len(A))
    noise = walk(A).sum(axis=0) ** 0.75
    R = unit(root_svd(np.log(walk(A) / (noise / noise.sum()), out=np.zeros_like(A), where=A > 0)))
    shifted = identity - walk(A + identity) - 0.2 * identity
    G = linalg.expm(-0.5 * (shifted @ shifted / 2 - identity)) @ R
    assert_rotated(ours, unit(root_svd((A + identity) @ (R - G))))


def test_edgecluster_ends_at_a_fixed_point_of_cosine_k_means(A):
    pairs = np.argwhere(np.triu(A))
    clusters = edgecluster.cluster_edges(pairs, len(A), edgecluster.Params(dim=DIM), seed=0)
    edges, members = np.eye(len(A))[pairs].sum(axis=1), np.eye(DIM)[clusters]
    cosines = unit(edges) @ unit(members.T @ edges).T
    np.testing.assert_allclose(cosines[range(len(pairs)), clusters], cosines.max(axis=1), rtol=1e-5)
    np.testing.assert_allclose(vectors("edgecluster", A), unit(np.sign(edges.T @ members)), rtol=1e-5)


def words(size):
    return (np.random.default_rng(2).random((size, 25)) < 0.3).astype(np.float32)


@pytest.mark.parametrize(
    "name", ["prone", "spectral", "netmf", "tadw", "node2vec", "node2vec+neu", "deepwalk", "line"]
)
def test_default_methods_find_the_groups_of_a_complete_correlation_network(name):
    rng, groups = np.random.default_rng(0), np.arange(120) % 4
    A = abs(np.corrcoef(rng.normal(size=(4, 100))[groups] + rng.normal(size=(120, 100)))) - np.eye(120)
    data = dataset(A.clip(min=0), features=sparse.eye_array(120, format="csr"))
    assert (
        accuracy(vectors(name, data, dim=16, **({"walks": 10} if name == "deepwalk" else {})), groups) > 0.95
    )


def accuracy(found, groups):
    half = len(groups) // 2
    return LogisticRegression().fit(found[:half], groups[:half]).score(found[half:], groups[half:])


def tadw_parts(A, feature_dim):
    present = words(len(A)).astype(float)
    U, values, _ = np.linalg.svd(present * np.log(len(A) / present.sum(axis=0)), full_matrices=False)
    U *= np.sign(U[abs(U).argmax(axis=0), range(U.shape[1])])
    return (walk(A) + walk(A) @ walk(A)) / 2, U[:, :feature_dim].T, values[:feature_dim]


def test_tadw(A):
    M, T, values = tadw_parts(A, 10)
    H = np.random.default_rng(0).standard_normal((3, 10))
    for _ in range(10):
        W = np.linalg.solve(H @ T @ T.T @ H.T + 0.1 * np.eye(3), H @ T @ M.T)
        normal = np.kron(W @ W.T, T @ T.T) + 0.1 * np.eye(30)
        H = np.linalg.solve(normal, (W @ M @ T.T).ravel()).reshape(3, 10)
    exact = unit(np.vstack([W, H * values @ T]).T, axis=0)
    data = dataset(A, features=sparse.csr_array(words(len(A))))
    assert_rotated(vectors("tadw", data, feature_dim=10), exact, rescaled=True)


@pytest.mark.parametrize("penalty", [0.01, 0.2, 5])
def test_tadw_loss_never_rises(A, penalty):
    M, T, _ = tadw_parts(A, 10)
    losses = []
    for V, H in islice(tadw.alternate(T @ M.T @ M @ T.T, 4, penalty, seed=1), 30):
        W = (M @ T.T @ V).T
        losses.append(np.sum((M - W.T @ H @ T) ** 2) + penalty / 2 * (np.sum(W**2) + np.sum(H**2)))
    assert np.diff(losses).max() < 1e-12
    assert losses[-1] < losses[0]


def test_tadw_reads_raw_text_even_at_isolated_nodes():
    A = np.pad(nx.to_numpy_array(nx.disjoint_union(nx.cycle_graph(4), nx.cycle_graph(4))), (0, 2))
    text = ["cat dog"] * 4 + ["tax law"] * 4 + ["dog cat", "law tax"]
    found = unit(vectors("tadw", dataset(A, text=text), dim=41))
    cosines = found @ found.T
    assert cosines[8, 0] > cosines[8, 4] + 0.3 and cosines[9, 4] > cosines[9, 0] + 0.3


def test_tadw_survives_a_penalty_that_shrinks_the_factors_to_nearly_nothing():
    data = dataset(weighted_graph(40), features=sparse.csr_array(words(40)))
    assert np.square(vectors("tadw", data, penalty=200)).sum() == pytest.approx(40, rel=1e-4)


@pytest.mark.parametrize("kind", ["features", "text"])
def test_tadw_is_not_swayed_by_a_column_of_years(kind):
    rng, groups = np.random.default_rng(0), np.arange(300) % 4
    present = rng.random((300, 80)) < np.where(np.arange(80) % 4 == groups[:, None], 0.5, 0.03)
    years, A = rng.integers(1990, 2020, (300, 1)), weighted_graph(300)
    text = [" ".join(f"w{k}" for k in np.flatnonzero(row)) for row in present] if kind == "text" else None

    def with_column(column):
        features = np.hstack([column] if text else [present, column, np.full((300, 1), 1e6)])
        return vectors("tadw", dataset(A, features=sparse.csr_array(features * 1.0), text=text), dim=160)

    assert accuracy(with_column(years), groups) > 0.95
    np.testing.assert_allclose(with_column(years), with_column((years - 2000) / 100), atol=1e-3)


def test_tadw_falls_back_on_the_edges_if_no_feature_varies():
    groups = np.arange(80) % 4
    data = dataset(1.0 * (groups == groups[:, None]), features=sparse.csr_array(np.ones((80, 3))))
    assert accuracy(vectors("tadw", data, dim=16), groups) == 1


def test_tadw_reads_short_chinese_titles():
    rng, groups = np.random.default_rng(0), np.arange(200) % 4
    titles = ["".join(map(chr, 0x4E00 + 20 * group + rng.integers(20, size=10))) for group in groups]
    assert accuracy(vectors("tadw", dataset(weighted_graph(200), text=titles), dim=160), groups) > 0.9


@pytest.mark.parametrize("name", ["netmf", "spectral", "eigenmap", "modularity", "grarep", "isomap", "gf"])
@pytest.mark.parametrize("sizes", [[2], [2, 3, 4]], ids=["pairs", "paths"])
def test_many_like_components_take_few_products(name, sizes, monkeypatch):
    iterate, counts = factorise.iterate, []

    def counting(operator, *arguments):
        counts.append(0)
        return iterate(
            lambda block: (counts.append(counts.pop() + (block.shape[1] > 1)), operator(block))[1], *arguments
        )

    monkeypatch.setattr(factorise, "iterate", counting)
    graph = nx.disjoint_union_all([nx.path_graph(size) for size in sizes * (600 // sum(sizes))])
    vectors(name, nx.to_numpy_array(graph), dim=16)
    assert 0 < max(counts) < 50 * len(sizes)


def test_tadw_refuses_empty_texts():
    with pytest.raises(InputError, match="no word"):
        vectors("tadw", dataset(weighted_graph(10), text=[""] * 10))


def test_many_small_components_do_not_crowd_out_the_large_one():
    graph = nx.disjoint_union_all([nx.barbell_graph(10, 0), *[nx.path_graph(2)] * 30])
    for name in ("spectral", "eigenmap"):
        found = vectors(name, nx.to_numpy_array(graph), dim=4)
        assert np.linalg.norm(found[0] - found[19]) > 1


AWKWARD = {
    "one node": Graph.from_matrix([[0]]),
    "path": Graph.from_matrix(nx.to_numpy_array(nx.path_graph(3))),
    "no edges": Graph.from_matrix(np.zeros((200, 200))),
    "only loops": Graph.from_matrix(np.eye(200)),
    "star": Graph.from_matrix(nx.to_numpy_array(nx.star_graph(300))),
    "sinks": Graph.from_matrix(np.pad(np.triu(weighted_graph(200)), (0, 5)), directed=True),
    "extreme weights": Graph.from_matrix(np.triu(weighted_graph(200)) ** 50 * 1e5 + 1e-30 * np.eye(200, k=7)),
}


@pytest.mark.parametrize("graph", AWKWARD.values(), ids=AWKWARD)
def test_awkward_graphs_get_finite_vectors(graph, caplog):
    data = Dataset(graph, features=sparse.csr_array(words(graph.n_nodes)))
    variants = [(name, {}) for name in [*GRAPH_ONLY, "tadw", "prone+neu"]]
    for name, params in [*variants, ("gf", {"solver": "sgd"}), ("netmf", {"rank": 8})]:
        found = vectors(name, data, dim=7, **params)
        assert found.shape == (graph.n_nodes, 7) and np.isfinite(found).all(), name
    assert "approximate" not in caplog.text


@pytest.mark.parametrize("name", [*GRAPH_ONLY, "tadw", "gf+neu"])
def test_same_bytes_on_one_and_two_threads(name):
    data = dataset(nx.to_numpy_array(nx.barabasi_albert_graph(1100, 2, seed=0)))
    data = replace(data, features=sparse.csr_array(words(1100)))
    results = []
    for threads in (1, 2):
        with use_threads(threads):
            results.append(vectors(name, data).tobytes())
    assert results[0] == results[1]


@pytest.mark.parametrize("name", ["isomap", "mds", "grarep", "netmf"])
def test_dense_methods_refuse_a_huge_graph(name):
    size, method = 3_000_000, find_method(name)
    graph = Graph(np.broadcast_to("", size), sparse.csr_array((size, size), dtype=np.float32))
    with pytest.raises(TooLargeError, match="GB"):
        check(name, Need(method, method.params()), Dataset(graph))
