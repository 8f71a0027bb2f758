"""The searches of large graphs against the exact ranking, on graphs where that is quick."""

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from nrlflow.answers.ranked import nearest_neighbours, new_links
from nrlflow.embedding import Embedding
from nrlflow.graph.read import read_dataset
from nrlflow.models import paths, search, tables
from nrlflow.models.registry import model_of
from nrlflow.threads import use_threads

N = 1500
RNG = np.random.default_rng(0)
TEXT = {node: " ".join(f"word{word}" for word in RNG.integers(300, size=6)) for node in range(N)}
PLAIN = read_dataset(nx.powerlaw_cluster_graph(N, 3, 0.5, seed=0), text=TEXT)
TWO_SIDED = read_dataset(nx.bipartite.gnmk_random_graph(500, N - 500, 5000, seed=0), bipartite=True)
VECTORS = RNG.normal(size=(30, 12))[RNG.integers(30, size=N)] + RNG.normal(0, 0.6, (N, 12))


def exact_and_searched(monkeypatch, answer):
    exact = answer()
    monkeypatch.setattr(tables, "MAX_SCORES", 1)
    monkeypatch.setattr(search, "MAX_BARRED", 40)
    return exact, answer()


def share_found(exact, searched, score):
    """Of the exact lists' places, those for which the search has a score as high."""
    least = exact.groupby("node")[score].min()
    good = searched[searched[score] >= searched["node"].map(least - 1e-4 * least.abs())]
    return len(good) / len(exact)


@pytest.mark.parametrize("data", [PLAIN, TWO_SIDED], ids=["plain", "bipartite"])
@pytest.mark.parametrize("how", ["cosine", "dot", "distance", "adamic_adar", "jaccard", "degree"])
def test_every_node_gets_nearly_its_exact_links(monkeypatch, data, how):
    subject = (Embedding(data.graph.ids, VECTORS), how) if how in ("cosine", "dot", "distance") else (how,)
    exact, searched = exact_and_searched(monkeypatch, lambda: new_links(data, *subject))
    found = share_found(exact, searched, "score")
    assert found >= 0.95
    assert searched.attrs["recall"] == pytest.approx(found, abs=0.015)
    assert exact.attrs["recall"] is None
    assert set(searched["node"]) == set(exact["node"])
    assert not searched.duplicated(["node", "target"]).any()
    row = {name: number for number, name in enumerate(data.graph.ids.tolist())}
    sources, targets = (searched[end].map(row).to_numpy() for end in ("node", "target"))
    assert not (data.graph.adjacency[sources, targets].any() or (sources == targets).any())
    both = exact.merge(searched, on=["node", "target"])
    assert both["score_y"].to_numpy() == pytest.approx(both["score_x"].to_numpy(), abs=1e-3)


def test_shared_words_are_searched_too(monkeypatch):
    exact, searched = exact_and_searched(monkeypatch, lambda: new_links(PLAIN, "tfidf"))
    assert share_found(exact, searched, "score") == 1


def test_a_weak_search_reports_its_true_recall(monkeypatch):
    monkeypatch.setattr(search, "PROBES", (1,))
    embedding = Embedding(PLAIN.graph.ids, np.random.default_rng(1).normal(size=(N, 32)))
    exact, searched = exact_and_searched(monkeypatch, lambda: nearest_neighbours(PLAIN.graph, embedding))
    found = len(exact.merge(searched, on=["node", "neighbour"])) / len(exact)
    assert found < 0.6
    assert searched.attrs["recall"] == pytest.approx(found, abs=0.02)
    assert f"{searched.attrs['recall']:.1%}" in searched.attrs["note"]


def test_threads_do_not_change_a_search(monkeypatch):
    monkeypatch.setattr(tables, "MAX_SCORES", 1)
    monkeypatch.setattr(search, "CANDIDATES_AT_ONCE", 2000)
    found = []
    for threads in (1, 2):
        with use_threads(threads):
            found.append(tables.neighbours(PLAIN, Embedding(PLAIN.graph.ids, VECTORS), None, 5))
    assert found[0].equals(found[1])


def test_auto_gives_the_same_links_at_any_size(monkeypatch):
    model = model_of(TWO_SIDED, "auto")
    exact, searched = exact_and_searched(monkeypatch, lambda: model.recommend(k=5, reasons=True))
    assert searched.equals(exact)
    assert searched["node"].nunique() == 500


def test_a_search_keeps_to_the_types_that_link(monkeypatch):
    graph = nx.bipartite.gnmk_random_graph(300, 300, 2000, seed=0)
    nx.set_node_attributes(graph, {node: "gene" if node < 300 else "drug" for node in graph}, "type")
    for node in graph:
        del graph.nodes[node]["bipartite"]
    data = read_dataset(graph)
    embedding = Embedding(data.graph.ids, VECTORS[:600])
    exact, searched = exact_and_searched(monkeypatch, lambda: new_links(data, embedding))
    assert data.graph.sides is None
    assert ((searched["node"].astype(int) < 300) != (searched["target"].astype(int) < 300)).all()
    assert share_found(exact, searched, "score") >= 0.95


def test_parts_of_sparse_products_agree_with_dense_ones():
    """Rows of very different lengths take each of the ways to multiply them."""
    rng = np.random.default_rng(2)
    dense = [rng.random((40, 400)) * (rng.random((40, 400)) < rng.random((40, 1)) ** 5) for _ in range(2)]
    left, right = (sparse.csr_array(each.astype(np.float32)) for each in dense)
    for pairs in (np.argwhere(np.ones((40, 40))), rng.integers(40, size=(1600, 2))):
        terms = dense[0][pairs[:, 0]] * dense[1][pairs[:, 1]]
        expected = [terms.sum(axis=1), np.linalg.norm(terms, axis=1), terms.max(axis=1)]
        np.testing.assert_allclose(paths.pair_products(left, right, pairs), expected, rtol=1e-5)
        best = np.argsort(-terms, axis=1)[:, :3]
        best[np.take_along_axis(terms, best, axis=1) == 0] = -1
        assert (paths.largest_terms(left, right, pairs, 3) == best).all()
    kept = dense[0] * (dense[0] >= np.sort(dense[0], axis=1)[:, [-5]])
    np.testing.assert_allclose(paths.largest_entries(left, 5).toarray(), kept, rtol=1e-6)
