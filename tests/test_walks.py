import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nrlflow.graph.generated import karate
from nrlflow.graph.graph import Graph
from nrlflow.threads import use_threads
from nrlflow.walks import corpus
from nrlflow.walks.alias import CERTAIN, alias_table
from nrlflow.walks.corpus import WalkParams, Walks, write_walks
from nrlflow.walks.rng import stream_seed
from nrlflow.walks.walker import END, Walker, walk

# One-way and two-way arcs of unequal weights, a loop at 1, and the sink 5.
WEIGHTS = np.array(
    [
        [0, 1, 4, 0, 2, 0],
        [3, 1, 1, 2, 0, 0],
        [1, 0, 0, 5, 1, 1],
        [0, 2, 1, 0, 1, 0],
        [0, 6, 0, 1, 0, 0],
        [0, 0, 0, 0, 0, 0],
    ]
)
GRAPHS = {
    "directed": Graph.from_matrix(WEIGHTS, directed=True),
    "undirected": Graph.from_matrix(WEIGHTS),
    "unweighted": Graph.from_matrix(WEIGHTS > 0),
}


def assert_frequencies(counts, chances):
    assert not counts[chances == 0].any()
    expected = chances[chances > 0] * counts.sum()
    assert (np.abs(counts[chances > 0] - expected) <= 5 * np.sqrt(expected) + 1).all()


@pytest.mark.parametrize("kind", GRAPHS)
@pytest.mark.parametrize(("p", "q"), [*itertools.product([0.25, 4], repeat=2), (1, 1), (1, 0.01), (50, 50)])
def test_steps_have_the_exact_probabilities(kind, p, q):
    weights, n = GRAPHS[kind].adjacency.toarray().astype(float), len(WEIGHTS)
    paths = walk(Walker.on(GRAPHS[kind], p, q), np.arange(60_000) % n, 8, stream_seed(0, "test"), 0)
    steps = np.stack([paths[:, :-2], paths[:, 1:-1], paths[:, 2:]]).reshape(3, -1)
    counts = np.bincount(np.ravel_multi_index(steps[:, steps[2] != END], (n, n, n)), minlength=n**3)
    for before, here in np.argwhere(weights):
        if weights[here].any():
            bias = np.where(np.arange(n) == before, 1 / p, np.where(weights[before] > 0, 1, 1 / q))
            chances = weights[here] * bias
            assert_frequencies(counts.reshape(n, n, n)[before, here], chances / chances.sum())
    for start in np.flatnonzero(weights.any(axis=1)):
        assert_frequencies(
            np.bincount(paths[start::n, 1], minlength=n), weights[start] / weights[start].sum()
        )


@pytest.mark.parametrize("p", [1, 2])
def test_walks_end_at_sinks_and_nowhere_else(p):
    paths = walk(Walker.on(GRAPHS["directed"], p, 1), np.arange(600) % 6, 30, stream_seed(0, "test"), 0)
    assert np.array_equal(paths[:, 1:] == END, np.isin(paths[:, :-1], [5, END]))


@given(st.lists(st.lists(st.sampled_from([0, 1e-6, 0.1, 1, 1, 3, 1e6]), max_size=12), min_size=1, max_size=4))
def test_alias_tables_hold_the_weights(stretches):
    borders = np.cumsum([0, *map(len, stretches)])
    table = alias_table(np.concatenate(stretches), borders)
    kept = table[:, 0] / CERTAIN
    mass = kept + np.bincount(table[:, 1], 1 - kept, len(table))
    for weights, start in zip(map(np.array, stretches), borders, strict=False):
        if weights.any():
            assert mass[start : start + len(weights)] == pytest.approx(weights / weights.mean(), abs=1e-7)


def test_the_file_depends_on_neither_chunks_nor_threads(tmp_path, monkeypatch):
    graph, params = karate().graph, WalkParams(walks=3, length=5, p=0.5)
    starts = np.tile(np.arange(34), 70)
    write_walks(graph, starts, params, 0, tmp_path / "whole")
    monkeypatch.setattr(corpus, "CHUNK", 5 * 1500)
    with use_threads(2):
        write_walks(graph, starts, params, 0, tmp_path / "chunked")
    walks = Walks(tmp_path / "chunked")
    assert (tmp_path / "whole").read_bytes() == walks.path.read_bytes()
    assert np.array_equal(np.concatenate(list(walks.chunks())), walks.paths)
    assert np.array_equal(walks.visits(34), np.bincount(walks.paths.ravel()))
    passes = walks.paths[:, 0].reshape(3, -1)
    assert (np.sort(passes) == np.sort(starts)).all()
    assert not np.array_equal(passes[0], passes[1])
