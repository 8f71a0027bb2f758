import logging
import math
from functools import cache
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from nrlflow.errors import InputError, TooLargeError
from nrlflow.graph.generated import karate
from nrlflow.graph.graph import Graph
from nrlflow.graphlets import orbits, ranked, table
from nrlflow.graphlets.orbits import orbit_counts
from nrlflow.threads import use_threads


def graph_of(network):
    return Graph.from_matrix(nx.to_scipy_sparse_array(network))


def star(leaves):
    entries = np.ones(leaves), (np.zeros(leaves, int), np.arange(1, leaves + 1))
    return Graph.from_matrix(sparse.coo_array(entries, shape=(leaves + 1, leaves + 1)))


@cache
def labellings():
    """For each labelled connected graph, the orbit of each of its nodes."""
    known = {}
    for orbit, edges in enumerate(table.ORBITS):
        size = np.max(edges) + 1
        for label in permutations(range(size)):
            key = size, frozenset(tuple(sorted((label[a], label[b]))) for a, b in edges)
            known.setdefault(key, {})[label[0]] = orbit
    return known


def brute_force(graph):
    linked = graph.adjacency.toarray()
    counts = np.zeros((len(linked), 73), np.int64)
    for size in range(2, 6):
        for nodes in combinations(range(len(linked)), size):
            edges = frozenset((a, b) for a, b in combinations(range(size), 2) if linked[nodes[a], nodes[b]])
            for place, orbit in labellings().get((size, edges), {}).items():
                counts[nodes[place], orbit] += 1
    return counts


def test_the_table_gives_an_orbit_to_every_node_of_every_connected_graph():
    assert len(labellings()) == 1 + 4 + 38 + 728  # connected labelled graphs on 2 to 5 nodes
    assert all(len(places) == size for (size, _), places in labellings().items())


@given(st.integers(1, 13), st.floats(0.1, 0.95), st.integers(0, 10**6))
def test_counts_equal_brute_force(nodes, density, seed):
    graph = graph_of(nx.gnp_random_graph(nodes, density, seed))
    expected = brute_force(graph)
    np.testing.assert_array_equal(orbit_counts(graph, 5), expected, strict=True)
    np.testing.assert_array_equal(orbit_counts(graph, 4), expected[:, :15], strict=True)


def test_one_graph_with_all_73_orbits_equals_brute_force():
    graph = graph_of(nx.gnp_random_graph(20, 0.55, 1))
    expected = brute_force(graph)
    assert expected.any(axis=0).all()
    np.testing.assert_array_equal(orbit_counts(graph, 5), expected)


def test_karate_club_has_the_counts_that_orca_gives():
    counts = orbit_counts(karate().graph, 5)
    assert counts[0, :15].tolist() == [16, 17, 102, 18, 81, 197, 13, 352, 10, 6, 34, 171, 2, 30, 7]
    assert (counts[0].sum(), counts.sum()) == (6487, 69622)


def test_neighbourhoods_wider_than_one_word_of_bits():
    """In a complete multipartite graph, a subgraph depends only on how many nodes each part gives."""
    parts = [70, 40, 30, 3, 2, 1]
    counts = orbit_counts(graph_of(nx.complete_multipartite_graph(*parts)), 5)
    for own, row in enumerate(np.cumsum(parts) - 1):
        expected = np.zeros(73, np.int64)
        for taken in np.ndindex(*[5] * len(parts)):
            if 1 <= sum(taken) <= 4:
                side = [own, *np.repeat(range(len(parts)), taken)]
                edges = frozenset((a, b) for a, b in combinations(range(len(side)), 2) if side[a] != side[b])
                ways = math.prod(math.comb(size - (k == own), taken[k]) for k, size in enumerate(parts))
                if edges:
                    expected[labellings()[len(side), edges][0]] += ways
        np.testing.assert_array_equal(counts[row], expected)


def test_threads_and_rounds_change_nothing(monkeypatch):
    graph = graph_of(nx.powerlaw_cluster_graph(1500, 15, 0.5, 0))
    alone = orbit_counts(graph, 5)
    monkeypatch.setattr(ranked, "STEPS_PER_SECOND", 2e5)
    with use_threads(2):
        np.testing.assert_array_equal(orbit_counts(graph, 5), alone)


def test_direction_weights_and_loops_are_ignored():
    plain = karate().graph
    messy = plain.with_matrix(3 * sparse.triu(plain.adjacency) + sparse.eye_array(34), directed=True)
    np.testing.assert_array_equal(orbit_counts(messy, 5), orbit_counts(plain, 5))


def test_counts_near_the_limit_are_exact_and_beyond_it_refused():
    counts = orbit_counts(star(120_000), 5)
    assert counts[0, 23] == math.comb(120_000, 4) > 2**62
    assert counts[1, 22] == math.comb(119_999, 3)
    with pytest.raises(InputError, match="overflows 64-bit"):
        orbit_counts(star(125_000), 5)
    assert orbit_counts(star(125_000), 4)[0, 7] == math.comb(125_000, 3)


def test_no_measure_counts_its_pattern_more_often_than_it_has_symmetries():
    """The overflow bound holds for the ways to lay a pattern on the graph, so none may be counted twice."""
    for orbit, times in enumerate(np.diag(orbits._mixture(5))):
        size = table.SIZES[orbit]
        forms = sum(nodes == size and places[0] == orbit for (nodes, _), places in labellings().items())
        assert 1 <= times <= math.factorial(size - 1) // forms, orbit


def test_a_long_count_says_so_before_it_starts(monkeypatch, caplog):
    def stop(*args):
        raise KeyboardInterrupt

    orbit_counts(karate().graph, 5)
    assert not caplog.records
    sides = sparse.csr_array(np.ones((400, 400)))
    crowded = Graph.from_matrix(sparse.block_array([[sides, sides], [sides, sides]]))
    monkeypatch.setattr(orbits.four, "measures", stop)
    with caplog.at_level(logging.WARNING), pytest.raises(KeyboardInterrupt):
        orbit_counts(crowded, 5)
    assert "5-node graphlets will take roughly" in caplog.text


def test_more_triangles_than_memory_are_refused(monkeypatch):
    monkeypatch.setattr(orbits.common_neighbours, "BYTES_EACH", 10**12)
    with pytest.raises(TooLargeError, match="45 triangles"):
        orbit_counts(karate().graph, 5)


def test_other_sizes_are_refused():
    with pytest.raises(InputError, match="4 or 5"):
        orbit_counts(karate().graph, 6)


def test_peripheral_orbits_of_the_small_graphlets():
    assert [orbit for orbit in table.peripheral_orbits() if orbit < 15] == [1, 4, 6, 9, 12]
