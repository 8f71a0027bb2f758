"""What the report works out about the nodes: communities, the map, the explorer's data, and their wording."""

import base64
import gzip
import io
import json
import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse

from nrlflow.answers.communities import communities
from nrlflow.graph.dataset import Dataset, Labels
from nrlflow.graph.generated import les_miserables
from nrlflow.graph.graph import Graph
from nrlflow.report import explorer, node_map
from nrlflow.report.colourings import colourings
from nrlflow.report.fonts import make_legible
from nrlflow.report.record import direction_use, in_words


def dataset(network, **parts):
    return Dataset(Graph.from_matrix(nx.to_scipy_sparse_array(network, sorted(network))), **parts)


def unpacked(text):
    return json.loads(gzip.decompress(base64.b64decode(text)))


def test_communities_are_the_planted_cliques_largest_first():
    network = nx.disjoint_union_all([nx.complete_graph(size) for size in (6, 9, 1, 7)])
    network.add_edges_from([(0, 6), (7, 16)])
    table = communities(dataset(network)).astype({"node": int})
    assert [set(nodes) for _, nodes in table.groupby("community")["node"]] == [
        set(range(6, 15)),
        set(range(16, 23)),
        set(range(6)),
    ]
    assert table.groupby("community")["size"].first().tolist() == [9, 7, 6]
    typical = set(table.query("typical")["node"])
    assert len(typical) == 15 and not typical & {0, 6, 7, 16}


def test_modularity_is_that_of_networkx_and_as_high_as_its_louvain():
    table, novel = communities(les_miserables()), nx.les_miserables_graph()
    found = [set(nodes) for _, nodes in table.groupby("community")["node"]]
    assert table.attrs["modularity"] == pytest.approx(nx.community.modularity(novel, found))
    theirs = nx.community.modularity(novel, nx.community.louvain_communities(novel, seed=0))
    assert table.attrs["modularity"] > theirs - 0.01


def test_loops_alone_make_no_community():
    assert communities(Dataset(Graph.from_matrix(sparse.eye_array(3)))).empty


@pytest.mark.parametrize(
    ("nodes", "dim", "words"),
    [(5, 4, "principal"), (90, 2, "own coordinates"), (30, 4, "by t-SNE"), (90, 4, "two steps")],
)
def test_the_map_says_how_it_was_made_and_keeps_groups_apart(monkeypatch, nodes, dim, words):
    monkeypatch.setattr(node_map, "LANDMARKS", 40)
    group = np.arange(nodes) % 2
    vectors = (np.eye(dim)[group] + np.random.default_rng(0).normal(0, 0.05, (nodes, dim))).astype(np.float32)
    rows, xy, how = node_map.place(vectors, np.arange(nodes), seed=0)
    assert words in how and sorted(rows) == list(range(nodes))
    centres = np.array([xy[group[rows] == each].mean(axis=0) for each in (0, 1)])
    assert (np.linalg.norm(xy[:, None] - centres, axis=2).argmin(axis=1) == group[rows]).all()


def test_a_large_graph_gets_a_sample_with_its_hubs_and_the_lists_shrink_to_fit(monkeypatch):
    for name, value in {"MAX_NODES": 600, "HUBS": 50, "CHUNK": 100}.items():
        monkeypatch.setattr(explorer, name, value)
    network = nx.barabasi_albert_graph(1000, 12, seed=0)
    data = dataset(network, names=[f"name {node}" for node in network])
    rows = explorer.explored_rows(data, seed=0)
    degrees = np.array([network.degree[node] for node in range(1000)])
    assert len(set(rows)) == 600 and sorted(degrees[rows])[-50:] == sorted(degrees)[-50:]

    whole, small = (explorer.explorer(data, {}, rows, None, room) for room in (1e9, 16_000))
    assert (whole["shown"], whole["total"], whole["length"]) == (600, 1000, 10)
    assert 0 < small["length"] < 10
    assert len(explorer.packed(small["nodes"])) + sum(map(len, small["chunks"])) <= 16_000
    [links] = unpacked(whole["chunks"][-1])
    for row, items in zip(rows[500:], np.reshape(np.array(links["item"], object), (100, 10)), strict=True):
        listed = {int(item.split()[1]) if isinstance(item, str) else rows[item] for item in items}
        assert len(listed) == 10 and listed <= set(network[row])


def test_known_and_predicted_values_share_one_scale():
    known = Labels.from_pairs(np.arange(3), np.array(["1", "20", "3000"]), 6)
    data = dataset(
        nx.path_graph(6), labels=Labels(known.names, known.members, "numbers"), node_types=[*"aabbb", ""]
    )
    values = pd.DataFrame({"node": ["3", "4"], "value": [1.0, 7.5]})
    shown = {
        each["title"]: [each["groups"][code]["name"] for code in each["codes"]]
        for each in colourings(data, {"values": values}, np.arange(6))
    }
    assert shown["Known or predicted value"] == ["1", "20", "3,000", "1", "7.5", "none"]
    assert shown["Predicted value"][2:5] == ["not predicted", "1", "7.5"]
    assert shown["Type"] == [*"aabbb", "none"]


def test_no_script_becomes_boxes_in_a_figure():
    figure = Figure()
    axes = figure.subplots()
    axes.set_yticks([0, 1], ["蛋白", "한국어"])
    axes.plot([], [], label="ひらがな, हिन्दी, Zoë")
    legend = figure.legend()
    make_legible(figure)
    with warnings.catch_warnings(action="error"):
        figure.savefig(io.BytesIO(), format="pdf")
    assert legend.get_texts()[0].get_text().endswith(", Zoë") and all(
        label.get_text() for label in axes.get_yticklabels()
    )


@pytest.mark.parametrize(
    ("name", "settings", "by_default", "expected"),
    [
        ("node2vec", {"direction": None}, True, "used"),
        ("node2vec", {"direction": None}, False, "ignored"),
        ("node2vec", {"direction": "follow"}, False, "used"),
        ("deepwalk", {"direction": "ignore"}, True, "ignored"),
        ("line", {"direction": "follow", "order": 1}, True, "ignored"),
    ],
)
def test_direction_is_reported_as_the_method_took_it(name, settings, by_default, expected):
    assert direction_use(name, settings, by_default) == expected


def test_settings_are_words():
    parts = {"prone": {}, "line": {"order": 2, "samples": 10**6}}
    assert list(map(in_words, [parts, (0.1, 0.5), False, None])) == [
        "prone, line (order 2, samples 1,000,000)",
        "0.1, 0.5",
        "no",
        "",
    ]
