import networkx as nx
import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from nrlflow.answers.labels import predicted_labels
from nrlflow.answers.ranked import nearest_neighbours, new_links
from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.read import read_dataset, read_graph
from nrlflow.models import tables

CLUB = nx.karate_club_graph()
CLUB.add_node(34)
GRAPH = read_graph(CLUB)
EMBEDDING = Embedding(GRAPH.ids, np.random.default_rng(0).normal(size=(35, 5)))


def test_new_links_are_the_best_missing_ones():
    table = new_links(Dataset(GRAPH), EMBEDDING, "dot", k=3)
    products = EMBEDDING.vectors @ EMBEDDING.vectors.T
    for u in CLUB:
        best = sorted(nx.non_neighbors(CLUB, u), key=lambda v: -products[u, v])[:3]
        own = table[table["node"] == str(u)]
        assert own["target"].tolist() == list(map(str, best))
        assert own["rank"].tolist() == [1, 2, 3]
    assert table["untrained"].equals((table["node"] == "34") | (table["target"] == "34"))


def test_a_heuristic_recommends_only_where_it_has_evidence():
    table = new_links(Dataset(GRAPH), "adamic_adar", k=40)
    got = {
        (int(u), int(v)): s for u, v, s in table[["node", "target", "score"]].to_numpy() if int(u) < int(v)
    }
    assert got == pytest.approx({(min(u, v), max(u, v)): s for u, v, s in nx.adamic_adar_index(CLUB) if s})


def test_nearest_neighbours_agree_with_scikit_learn():
    distances, rows = NearestNeighbors(n_neighbors=4, metric="cosine").fit(EMBEDDING.vectors).kneighbors()
    table = nearest_neighbours(GRAPH, EMBEDDING, k=4)
    assert table["neighbour"].tolist() == GRAPH.ids[rows.ravel()].tolist()
    assert table["cosine"].to_numpy() == pytest.approx(1 - distances.ravel(), abs=1e-5)
    assert nearest_neighbours(GRAPH, Embedding(GRAPH.ids, np.zeros((35, 2)))).empty


def test_bipartite_answers_keep_to_their_sides():
    data = read_dataset(
        nx.bipartite.gnmk_random_graph(10, 25, 80, seed=0), {10: "a", 11: "b"}, bipartite=True
    )
    links = new_links(data, EMBEDDING)
    assert links["node"].astype(int).max() == 9 < links["target"].astype(int).min()
    near = nearest_neighbours(data.graph, EMBEDDING)
    assert (near["node"].astype(int) < 10).tolist() == (near["neighbour"].astype(int) < 10).tolist()
    assert set(predicted_labels(data, EMBEDDING)["node"]) == set(map(str, range(12, 35)))


def test_work_is_bounded_and_nodes_can_be_named(monkeypatch):
    monkeypatch.setattr(tables, "MAX_SCORES", 70)
    table = new_links(Dataset(GRAPH), "ease")  # which has no search
    assert set(table["node"]) == {"0", "33"}
    assert "2 of 35" in table.attrs["note"]
    assert set(new_links(Dataset(GRAPH), EMBEDDING, nodes=["5"])["node"]) == {"5"}
    for arguments, message in [
        ({"subject": EMBEDDING, "nodes": ["x"]}, "no node 'x'"),
        ({"subject": "jacard"}, "did you mean 'jaccard'"),
        ({"subject": EMBEDDING, "k": 0}, "k must be"),
        ({"subject": Embedding(GRAPH.ids[::-1], EMBEDDING.vectors)}, "not the graph's"),
    ]:
        with pytest.raises(InputError, match=message):
            new_links(Dataset(GRAPH), **arguments)


def test_unlabelled_nodes_get_the_label_of_their_group():
    cliques = nx.ring_of_cliques(3, 10)
    cliques.add_node(30)
    data = read_dataset(cliques, {node: f"g{node // 10}" for node in range(0, 30, 2)})
    embedding = Embedding(data.graph.ids, data.graph.adjacency.toarray())
    for subject in (embedding, "wvrn"):
        table = predicted_labels(data, subject)
        assert table["node"].tolist() == [*map(str, range(1, 30, 2)), "30"]
        assert table["label"].tolist()[:-1] == [f"g{node // 10}" for node in range(1, 30, 2)]
        assert table["untrained"].tolist() == [False] * 15 + [True]
        assert table["confidence"].iloc[-1] < 0.5 < 0.8 < table["confidence"][:-1].min() <= 1
    assert predicted_labels(read_dataset(cliques, dict.fromkeys(cliques, "a")), "wvrn").empty
