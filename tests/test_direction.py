import logging

import networkx as nx
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import nrlflow
from nrlflow.graph.direction import core_share, direction_note
from nrlflow.graph.graph import Graph

N = 200
GROUPS = np.arange(N) % 4
TEXT = {str(node): f"w{node % 7} w{node % 11}" for node in range(N)}
QUICK = {
    "deepwalk": {"walks": 2},
    "node2vec": {"walks": 2},
    "node2vec+neu": {"walks": 2},
    "prone+neu": {},
    "line": {"samples": 20_000},
    "sns": {"walks": 1},
    "cane": {"epochs": 1},
    "cene": {"samples": 10},
    "naive": {"walks": 1, "epochs": 1},
}


def citations():
    """Each paper cites up to three earlier ones of its field."""
    rng, matrix = np.random.default_rng(0), np.zeros((N, N))
    for paper in range(4, N):
        matrix[paper, rng.choice(np.arange(paper % 4, paper, 4), 3)] = 1
    return Graph.from_matrix(matrix, directed=True)


def cycle_of_groups():
    """Each group points to the next. Without direction, opposite groups have the same neighbours."""
    arcs = (np.random.default_rng(0).random((N, N)) < 0.3) & ((GROUPS[:, None] + 1) % 4 == GROUPS)
    return Graph.from_matrix(arcs, directed=True)


def vectors(graph, name, **settings):
    return nrlflow.embed(graph, name, text=TEXT, threads=1, dim=16, **QUICK[name] | settings).vectors


def accuracy(found):
    return LogisticRegression().fit(found[:100], GROUPS[:100]).score(found[100:], GROUPS[100:])


@pytest.mark.parametrize("name", QUICK)
def test_the_graph_decides_unless_direction_is_set(name):
    dead_ends, cycle = citations(), cycle_of_groups()
    undirected = vectors(dead_ends.undirected(), name)
    assert np.array_equal(vectors(dead_ends, name), undirected)
    assert not np.array_equal(vectors(dead_ends, name, direction="follow"), undirected)
    assert np.array_equal(vectors(cycle, name), vectors(cycle, name, direction="follow"))
    assert np.array_equal(vectors(cycle, name, direction="ignore"), vectors(cycle.undirected(), name))


def test_the_default_finds_the_groups_where_direction_hides_them_and_where_it_shows_them():
    assert accuracy(vectors(citations(), "node2vec", walks=10)) > 0.95
    second_order = {"order": 2, "samples": 200_000}
    assert accuracy(vectors(cycle_of_groups(), "line", **second_order)) > 0.95
    assert accuracy(vectors(cycle_of_groups(), "line", direction="ignore", **second_order)) < 0.7


def test_enhance_takes_the_same_decision_and_logs_it(caplog):
    graph = citations()
    given = nrlflow.Embedding(graph.ids, np.random.default_rng(0).normal(size=(N, 4)))
    with caplog.at_level(logging.INFO, "nrlflow"):
        default = nrlflow.enhance(given, graph).vectors
    assert direction_note(graph) in caplog.text and "ignore the direction" in caplog.text
    assert np.array_equal(default, nrlflow.enhance(given, graph.undirected()).vectors)
    assert not np.array_equal(default, nrlflow.enhance(given, graph, direction="follow").vectors)


@pytest.mark.parametrize("name", ["node2vec", "line"])
def test_extend_keeps_the_decision_of_the_training(name):
    path, settings = nx.path_graph(30, nx.DiGraph), {"dim": 8, **QUICK[name]}
    old, ring = nrlflow.embed(path, name, **settings), nx.cycle_graph(31, nx.DiGraph)
    grown = nrlflow.extend(old, ring, name, **settings)
    assert np.array_equal(grown.vectors, nrlflow.extend(old, ring.to_undirected(), name, **settings).vectors)
    assert np.array_equal(nrlflow.extend(grown, ring, name, **settings).vectors, grown.vectors)


@pytest.mark.parametrize("seed", range(5))
def test_the_core_share_equals_networkx(seed):
    graph = nx.gnm_random_graph(40, 30 + 15 * seed, seed, directed=True)
    parts = [graph.subgraph(nodes) for nodes in nx.weakly_connected_components(graph) if len(nodes) > 1]
    cores = [max(map(len, nx.strongly_connected_components(part))) for part in parts]
    share = core_share(Graph.from_matrix(nx.to_scipy_sparse_array(graph), directed=True))
    assert share == pytest.approx(sum(size for size in cores if size > 1) / sum(map(len, parts)))
