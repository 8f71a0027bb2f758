from collections import Counter

import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure

from nrlflow.analyses import cooccurrence, groups_apart, orbit_counts, orbit_importance
from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset, Labels
from nrlflow.graph.generated import karate
from nrlflow.graph.graph import Graph
from nrlflow.graphlets import orbits
from nrlflow.recipe import Inputs
from nrlflow.walks.corpus import WalkParams, Walks, write_walks


def run(module, inputs, embeddings=None, **options):
    analysis = module.ANALYSIS
    options = analysis.options(**options)
    table = analysis.measure(inputs, embeddings or {}, options)
    analysis.draw(Figure(), table, options)
    return table, {name: finding.holds for name, finding in analysis.judge(table, options).items()}


def test_the_orbit_table_has_a_row_of_integers_for_each_id():
    data = karate()
    table, _ = run(orbit_counts, Inputs(data, made={"orbits": orbits.orbit_counts(data.graph, 4)}), size=4)
    assert table.set_index("id").loc["33", ["orbit_0", "orbit_7", "orbit_14"]].tolist() == [17, 507, 2]


def test_the_orbit_that_makes_the_labels_is_important_only_with_the_true_ones():
    counts = np.random.default_rng(0).integers(100, size=(300, 73))
    graph = Graph.from_matrix(np.zeros((300, 300)))
    data = Dataset(graph, Labels.from_pairs(np.arange(300), counts[:, 0] > 50, 300))
    table, holds = run(orbit_importance, Inputs(data, made={"orbits": counts}), forests=2)
    assert table["mean"][0] == 1 and table["mean"][1:].max() < 0.5
    assert table["with_shuffled_labels"][0] < 0.9
    assert holds == {
        "same_order": False,
        "degree_least": False,
        "peripheral_first": False,
        "from_labels": True,
    }


def test_a_group_is_apart_only_where_no_outsider_is_among_it():
    data, scattered = karate(), np.random.default_rng(0).normal(size=(34, 4))
    moved = scattered + 20 * (np.arange(34) < 5)[:, None]
    mixed, apart = Embedding(data.graph.ids, scattered), Embedding(data.graph.ids, moved)
    groups = {"first": list("01234")}
    assert all(run(groups_apart, Inputs(data), {"a": mixed, "b": apart}, groups=groups)[1].values())
    assert not any(run(groups_apart, Inputs(data), {"a": apart, "b": mixed}, groups=groups)[1].values())
    with pytest.raises(InputError, match="unknown node '34'"):
        run(groups_apart, Inputs(data), {"a": mixed}, groups={"first": ["34"]})


def test_meetings_and_paths_equal_a_count_by_hand(tmp_path):
    data, network = karate(), nx.karate_club_graph()
    write_walks(data.graph, np.arange(34), WalkParams(), 0, tmp_path / "walks")
    walks = Walks(tmp_path / "walks")
    made = {"walks": walks, "orbits": orbits.orbit_counts(data.graph, 4)}
    table, holds = run(cooccurrence, Inputs(data, made=made))
    met = Counter(
        pair
        for walk in walks.paths.tolist()
        for gap in (1, 2)
        for pair in zip(walk, walk[gap:], strict=False)
    )
    assert len(table) == sum(len(nx.ego_graph(network, node, 2)) - 1 for node in network)
    for row in table.itertuples():
        one, other = int(row.source), int(row.target)
        between, edge = nx.common_neighbors(network, one, other), network.has_edge(one, other)
        assert (row.meetings, row.paths) == (met[one, other] + met[other, one], edge + len(between))
        assert row.direct_paths == pytest.approx(edge + sum(1 / network.degree[node] for node in between))
    assert holds["paths"] and holds["degrees"]
