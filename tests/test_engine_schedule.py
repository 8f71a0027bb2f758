"""The order of the engine's work: rounds, the table's copies, threads and checkpoints."""

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from nrlflow import threads
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.train.engine import copies, rounds
from nrlflow.train.engine.edges import HANDLES, prepare_arcs, sample_arcs
from nrlflow.train.engine.rounds import Engine, Schedule, worker
from nrlflow.train.engine.scheduler import next_block
from nrlflow.train.engine.workspace import block_number, gradient, use, value
from nrlflow.train.registry import find_method
from nrlflow.train.run import embed

DIM = 20


def pretend_threads(monkeypatch, count):
    for module in (rounds, threads):
        monkeypatch.setattr(module, "thread_count", lambda: count)


@worker
def pull(space, shared, rows, goals):
    while next_block(space, shared):
        handle = use(space, rows[block_number(space)])
        for column in range(DIM):
            gradient(space, handle)[column] = (
                goals[block_number(space), column] - value(space, handle)[column]
            )


@pytest.mark.parametrize("blocks", [96, 99, 103, 2])
@pytest.mark.parametrize(("sync_rounds", "sync_share"), [(0, 1), (1, 0.8), (5, 0.8)])
def test_rounds_and_synchronisations_follow_a_plain_loop(monkeypatch, blocks, sync_rounds, sync_share):
    monkeypatch.setattr(rounds, "rounds_between_syncs", lambda *sizes: sync_rounds)
    rng, rate = np.random.default_rng(0), 0.1
    rows, goals = rng.integers(5, size=blocks) * 1000, rng.normal(size=(blocks, DIM))
    engine = Engine(np.ones(4001), DIM, Schedule("test", blocks, rate, 0, final_share=0), 1)
    engine.table[:] = expected = rng.normal(size=engine.table.shape)
    engine.steps[0] = 0
    engine.run(pull, blocks, rows, goals)

    assert engine.per_round == 4
    count, length = (2, 4 * sync_rounds) if sync_rounds else (1, blocks)
    for start in range(0, blocks, length):
        tables = [expected.copy() for _ in range(count)]
        for turn, first in enumerate(range(start, min(start + length, blocks), 4 // count)):
            table, batch = tables[turn % count], slice(first, first + 4 // count)
            step = rate / sync_share * (1 - first // 4 * 4 / blocks) * (rows[batch, None] > 0)
            np.add.at(table, rows[batch], step * (goals[batch] - table[rows[batch]]))
        expected = expected + sync_share * sum(table - expected for table in tables)
    np.testing.assert_allclose(engine.table, expected, atol=1e-5)


def test_only_a_long_run_on_a_small_table_gets_copies():
    assert copies.rounds_between_syncs(20_000, 128, 10**6, 16) == 60
    assert copies.rounds_between_syncs(20_000, 128, 51_200, 16) == 25
    assert not copies.rounds_between_syncs(20_000, 128, 10**4, 16)
    assert not copies.rounds_between_syncs(10**6, 128, 10**9, 32)
    assert not copies.rounds_between_syncs(68, 128, 10**6, 1)


@pytest.fixture(params=[0, 3], ids=["one table", "two copies"])
def train(request, monkeypatch):
    """Rows share their low 16 bits, and the last round and interval of each run are short."""
    monkeypatch.setattr(rounds, "rounds_between_syncs", lambda *sizes: request.param)
    rng, n, blocks = np.random.default_rng(0), 40_000, 19 * 32 + 7
    matrix = sparse.csr_array(
        (np.ones(4 * n, np.float32), (n * rng.random((2, 4 * n)) ** 3).astype(int)), (n, n)
    )
    arcs, loads = prepare_arcs(matrix, True, 3, matrix.sum(axis=0), (0, n))

    def table(runs=2, checkpoint=None, started=True):
        engine = Engine(loads, DIM, Schedule("test", 2 * blocks, 0.025, 0, checkpoint), HANDLES)
        assert engine.per_round == 32
        engine.randomise(2 * n * started)
        for _ in range(runs):
            engine.run(sample_arcs, blocks, arcs)
        return engine.table

    return table


def test_a_resumed_run_gives_the_same_bytes(train, tmp_path, monkeypatch):
    monkeypatch.setattr(rounds, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    train(runs=1, checkpoint=tmp_path / "checkpoint")
    assert np.array_equal(train(checkpoint=tmp_path / "checkpoint", started=False), train())


@pytest.mark.parametrize("count", [2, 3, 5, 32])
def test_more_threads_than_cores_give_the_bytes_of_one(train, count, monkeypatch):
    """They must take over each other's tasks."""
    alone = train()
    pretend_threads(monkeypatch, count)
    assert np.array_equal(train(), alone)


def test_no_thread_waits_for_one_that_has_not_started(train, monkeypatch):
    """Ctrl-C can cancel a thread before its start. Here each starts only when the one before has returned."""
    alone = train()
    monkeypatch.setattr(rounds, "thread_count", lambda: 3)
    assert np.array_equal(train(), alone)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("deepwalk", {"walks": 1}),
        ("node2vec", {"walks": 1}),
        ("node2vec", {"walks": 1, "cbow": True}),
        ("sns", {"walks": 1}),
        ("line", {"samples": 200_000}),
        ("cene", {"samples": 20}),
    ],
)
def test_each_method_keeps_to_the_copy_of_its_block(name, settings, monkeypatch):
    """A look into the other copy would see it untrained in one order, and trained in the other."""
    graph = Graph.from_matrix(nx.to_scipy_sparse_array(nx.barabasi_albert_graph(2400, 3, 0)))
    data, method = Dataset(graph, text=[f"w{k % 7} w{k % 11}" for k in range(2400)]), find_method(name)
    params = method.params(dim=16, **settings)
    monkeypatch.setattr(rounds, "rounds_between_syncs", lambda *sizes: 20)
    forwards = embed(method, data, params).vectors
    monkeypatch.setattr(rounds, "thread_count", lambda: 2)
    monkeypatch.setattr(rounds, "parallel_map", lambda work, items: [work(item) for item in items[::-1]])
    assert np.array_equal(embed(method, data, params).vectors, forwards)
