"""The engine's steps against the formulas.

With all blocks in one round, no damping and no clipping, the table moves by rate × the summed gradient.
"""

import heapq

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit

from nrlflow.train.engine import rounds
from nrlflow.train.engine.edges import SAMPLES, prepare_arcs, sample_arcs
from nrlflow.train.engine.losses import noise_table
from nrlflow.train.engine.rounds import Engine, Schedule
from nrlflow.train.engine.tree import ROOT, grow_tree, huffman_tree, inner_node_shares
from nrlflow.train.engine.windows import blocks_per_walk, objective_for, segments_per_block, window_worker

N, DIM = 6, 20
COUNTS = np.array([9, 1, 4, 2, 6, 3])
NOISE = COUNTS**0.75 / (COUNTS**0.75).sum()
WEIGHTS = np.random.default_rng(0).integers(0, 9, (N, N)) ** 2 * (np.arange(N) < 5)[:, None]


@pytest.fixture
def summed_gradient(monkeypatch):
    def measure(table, work, blocks, *arguments):
        monkeypatch.setattr(rounds, "ROWS_PER_BLOCK", 1e-9)
        monkeypatch.setattr(rounds, "MAX_BLOCKS_PER_ROUND", 100)
        monkeypatch.setattr(rounds, "MAX_GRADIENT_NORM", np.inf)
        engine = Engine(np.full(len(table), 1e-9), DIM, Schedule("test", 10**12, 1, 0), 1000, tile=100)
        total = np.zeros(table.shape)
        for _ in range(blocks // 100):
            engine.table[:] = table
            engine.run(work, 100, *arguments)
            total += engine.table - table
        return total

    return measure


def random_table(rows):
    return np.random.default_rng(1).normal(0.1, 0.4, (rows, DIM)).astype(np.float32)


def ascend(gradient, table, shares, row, weight, inputs=None):
    """Add the slope of |weight| log σ(sign(weight) h · table[row]), where h = shares @ table."""
    hidden = shares @ table
    slope = weight * expit(-np.sign(weight) * hidden @ table[row])
    gradient += slope * np.outer(shares if inputs is None else inputs, table[row])
    gradient[row] += slope * hidden


def path_of(links, n, leaf):
    link = links[leaf]
    while link != ROOT:
        yield link >> 1, link & 1
        link = links[n + (link >> 1)]


def assert_close(measured, exact, tolerance):
    assert np.linalg.norm(measured - exact) < tolerance * np.linalg.norm(exact)


@pytest.mark.parametrize("cbow", [False, True])
@pytest.mark.parametrize("negatives", [0, 2])
@pytest.mark.parametrize(("length", "reached"), [(80, 80), (150, 150), (150, 77)])
def test_walk_objectives_follow_the_formula(summed_gradient, cbow, negatives, length, reached):
    window, links, table = 3, huffman_tree(COUNTS), random_table(2 * N)
    path = np.random.default_rng(2).integers(N, size=reached)
    exact = np.zeros(table.shape)
    for centre, node in enumerate(path):
        if negatives:
            terms = [(N + node, 1), *((N + z, -negatives * NOISE[z]) for z in range(N))]
        else:
            terms = [(N + inner_node, 1 - 2 * side) for inner_node, side in path_of(links, N, node)]
        for reach in range(1, window + 1):
            around = np.eye(2 * N)[[*path[max(centre - reach, 0) : centre], *path[centre + 1 :][:reach]]]
            for row, weight in terms:
                if cbow:  # as in word2vec, each input gets the gradient of the mean in full
                    ascend(exact, table, around.mean(axis=0), row, weight / window, around.sum(axis=0))
                else:
                    for shares in around:
                        ascend(exact, table, shares, row, weight / window)
    walks = 100 * segments_per_block(length, cbow, negatives) // blocks_per_walk(length)
    paths = np.full((walks, length), -1, dtype=np.int32)
    paths[:, :reached] = path
    objective = objective_for(COUNTS, window, negatives, noise_table(COUNTS), links)
    measured = summed_gradient(table, window_worker(cbow, negatives), 10_000, paths, objective)
    assert_close(measured / (100 * walks), exact, 0.01)


@pytest.mark.parametrize("by_weight", [True, False])
def test_edge_objective_follows_the_formula(summed_gradient, by_weight):
    table, exact = random_table(2 * N), np.zeros((2 * N, DIM))
    scale = WEIGHTS.sum() if by_weight else np.count_nonzero(WEIGHTS) * WEIGHTS.max()
    for source, target in np.ndindex(N, N):
        shares = np.eye(2 * N)[source]
        ascend(exact, table, shares, N + target, WEIGHTS[source, target] / scale)
        ascend(exact, table, shares, N + target, -3 * NOISE[target] * WEIGHTS[source].sum() / scale)
    arcs, _ = prepare_arcs(sparse.csr_array(WEIGHTS, dtype=np.float32), by_weight, 3, COUNTS, (0, N))
    assert_close(summed_gradient(table, sample_arcs, 8000, arcs) / (8000 * SAMPLES), exact, 0.01)


def test_edges_are_drawn_in_proportion_to_their_weights(summed_gradient):
    # Orthogonal sources, zero contexts and no noise: each draw of i→j adds ½ to entry i of context j.
    arcs, _ = prepare_arcs(sparse.csr_array(WEIGHTS, dtype=np.float32), True, 0, COUNTS, (0, N))
    table = np.eye(2 * N, DIM, dtype=np.float32) * (np.arange(2 * N) < N)[:, None]
    counts = 2 * summed_gradient(table, sample_arcs, 4000, arcs)[N:, :N].T
    expected = WEIGHTS / WEIGHTS.sum() * 4000 * SAMPLES
    assert (np.abs(counts - expected) <= 5 * np.sqrt(expected)).all()


@given(st.lists(st.integers(0, 1000), min_size=1, max_size=30), st.integers(0, 70))
def test_trees_are_optimal_and_stay_complete_as_they_grow(counts, extra):
    n, heap, cost = len(counts), sorted(counts), 0
    while len(heap) > 1:
        joined = heapq.heappop(heap) + heapq.heappop(heap)
        cost += joined
        heapq.heappush(heap, joined)
    links = huffman_tree(np.array(counts))
    assert inner_node_shares(links, np.array(counts, dtype=float))[0].sum() == cost
    grown = np.concatenate(grow_tree(links[:n], links[n:], extra, 0))
    assert sorted(grown) == [ROOT, *range(2 * (n + extra - 1))]
    for leaf in range(n):
        assert set(path_of(links, n, leaf)) <= set(path_of(grown, n + extra, leaf))
