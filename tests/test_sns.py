from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from scipy.special import expit, log_expit

from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.generated import karate
from nrlflow.graph.graph import Graph
from nrlflow.graphlets.orbits import orbit_counts
from nrlflow.graphlets.similarity import structural_similarity
from nrlflow.recipe import Inputs
from nrlflow.threads import use_threads
from nrlflow.train.engine import rounds
from nrlflow.train.engine.losses import noise_table
from nrlflow.train.methods import node2vec, sns
from nrlflow.train.run import embed
from nrlflow.walks.corpus import Walks


def dataset(network):
    return Dataset(Graph.from_matrix(nx.to_scipy_sparse_array(network), directed=network.is_directed()))


@pytest.mark.parametrize(("dim", "updates"), [(3, "sampled"), (20, "sampled"), (3, "exact")])
def test_one_step_follows_the_finite_differences_of_the_objective(tmp_path, monkeypatch, dim, updates):
    """One round of equal blocks, with a window of 1 and a single noise node, gives the mean gradient."""
    blocks = 2048
    monkeypatch.setattr(rounds, "ROWS_PER_BLOCK", Fraction(1, blocks))
    monkeypatch.setattr(rounds, "MAX_BLOCKS_PER_ROUND", blocks)
    data, walk, noise, nodes = karate(), [0, 11, 0, 2, 32, 29, 26], 7, 34
    params = sns.Params(
        dim=dim, window=1, similar=3, tiers=2, c2=(0.3, 0.7), rate=1 / blocks, updates=updates
    )
    np.save(tmp_path / "walks.npy", np.array([walk] * blocks, np.int32))
    scores = structural_similarity(data.graph, orbit_counts(data.graph, 4), params)
    network = sns.build(
        Inputs(data, 0, {"walks": Walks(tmp_path / "walks.npy"), "similarity": scores}), params
    )
    model, tier = network.model, sns.degree_tiers(data.graph.degrees(), 2)
    model.objective = model.objective._replace(noise=noise_table(np.arange(nodes) == noise))
    table = model.engine.table
    table[:] = np.random.default_rng(0).normal(0, 0.3, table.shape)
    model.engine.steps[:] = 1
    before = table.astype(float)
    numbered = np.r_[:4, network.branch.indptr[0] : network.branch.indptr[-1]]

    def objective(rows, times_window):
        logs = rows[2 * nodes :].ravel()[numbered]
        start = np.array([[0.7, 0.3], [0.3, 0.7]])
        c = expit(np.log(start / (1 - start)) + logs[:4].reshape(2, 2))[tier]
        s = np.zeros((nodes, nodes))
        s[scores.nonzero()] = scores.data * np.exp(logs[4:])
        mixed = c[:, :1] * rows[:nodes] + c[:, 1:] * (s / s.sum(axis=1, keepdims=True) @ rows[:nodes])
        total = 0
        for place, centre in enumerate(walk):
            context = walk[max(place - 1, 0) : place] + walk[place + 1 : place + 2]
            hidden = mixed[context].mean(axis=0)
            term = log_expit(hidden @ rows[nodes + centre]) + 5 * log_expit(-hidden @ rows[nodes + noise])
            total += term * (len(context) if times_window else 1)
        return total

    expected = np.zeros_like(before)
    for entry in np.ndindex(before.shape):
        nudge = np.zeros_like(before)
        nudge[entry] = 1e-5
        # The paper's rules, like word2vec's, drop the mean's 1/W for all but the output vectors.
        times_window = not nodes <= entry[0] < 2 * nodes
        expected[entry] = (
            objective(before + nudge, times_window) - objective(before - nudge, times_window)
        ) / 2e-5
    network.train()
    share_slopes = np.abs(expected[2 * nodes :].ravel()[numbered])
    assert share_slopes[:4].min() > 2e-3 and share_slopes[4:].max() > 1e-2
    moved = table - before
    np.testing.assert_allclose(moved[nodes:], expected[nodes:], atol=1e-4, rtol=1e-3)
    # A sampled step is the mean of 2,048 draws.
    np.testing.assert_allclose(moved[:nodes], expected[:nodes], atol=5e-3 if updates == "sampled" else 2e-4)


def test_printed_updates_are_the_papers_rules(tmp_path):
    """One walk of two nodes, each the other's whole context, against a single noise node."""
    data, noise, nodes, rate = karate(), 7, 34, 0.01
    params = sns.Params(dim=4, window=1, similar=3, tiers=1, c2=0.4, rate=rate, updates="printed")
    np.save(tmp_path / "walks.npy", np.array([[0, 2]], np.int32))
    scores = structural_similarity(data.graph, orbit_counts(data.graph, 4), params)
    network = sns.build(
        Inputs(data, 0, {"walks": Walks(tmp_path / "walks.npy"), "similarity": scores}), params
    )
    model, table = network.model, network.model.engine.table
    model.objective = model.objective._replace(noise=noise_table(np.arange(nodes) == noise))
    table[: 2 * nodes] = np.random.default_rng(0).normal(0, 0.5, (2 * nodes, 4))
    model.engine.steps[:] = 1
    v, out, s = table[:nodes].astype(float), table[nodes : 2 * nodes].astype(float), scores.toarray()
    new_v, new_s, new_c = v.copy(), s.copy(), np.array([0.6, 0.4])
    for context, centre in (0, 2), (2, 0):
        borrowed = s[context] @ v
        hidden = 0.6 * v[context] + 0.4 * borrowed
        step = -rate * (
            (expit(out[centre] @ hidden) - 1) * out[centre] + 5 * expit(out[noise] @ hidden) * out[noise]
        )
        new_v[context] += 0.6 * step
        new_v += 0.4 * np.outer(s[context], step)
        new_c += v[context] @ step, borrowed @ step
        new_s[context] += v @ step
    network.train()
    added = table[2 * nodes :].ravel()[network.branch.indptr[0] : network.branch.indptr[-1]]
    assert np.abs(added).max() > 1e-3
    np.testing.assert_allclose(table[:nodes], new_v, atol=2e-5)
    np.testing.assert_allclose(network.current_c(), [new_c], atol=2e-5)
    np.testing.assert_allclose(scores.data + added, new_s[scores.nonzero()], atol=2e-5)


@pytest.mark.parametrize("learn_shares", [True, False])
def test_without_the_structural_branch_it_is_cbow(learn_shares):
    # The two add their gradients in another order, and training amplifies the rounding; so it is kept short.
    shared = {"dim": 16, "walks": 1, "length": 100, "rate": 0.025}
    plain = embed(node2vec.METHOD, karate(), node2vec.Params(cbow=True, **shared))
    ours = embed(sns.METHOD, karate(), sns.Params(c2=0, learn_shares=learn_shares, **shared))
    np.testing.assert_allclose(ours.vectors, plain.vectors, atol=1e-5)
    assert not np.allclose(
        embed(sns.METHOD, karate(), sns.Params(**shared)).vectors, plain.vectors, atol=0.01
    )


def test_shares_move_only_when_they_are_learned():
    start = np.column_stack([np.linspace(0.9, 0.4, 5), np.linspace(0.1, 0.6, 5)])
    frozen = embed(sns.METHOD, karate(), sns.Params(dim=16, learn_shares=False)).state["c"]
    learned = embed(sns.METHOD, karate(), sns.Params(dim=16)).state["c"]
    np.testing.assert_allclose(frozen, start, atol=1e-6)
    assert np.abs(learned - start).max() > 0.01 and (learned > 0).all() and (learned < 1).all()


def test_output_vectors_are_the_ones_that_inputs_predict():
    shared = {"dim": 16, "window": 1, "c2": 0}
    inputs, outputs = (
        embed(sns.METHOD, karate(), sns.Params(vectors=kind, **shared)).vectors
        for kind in ("input", "output")
    )
    scores, linked = inputs @ outputs.T, karate().graph.adjacency.toarray() > 0
    assert np.median(scores[linked]) > np.quantile(scores[~linked], 0.9)


def test_tiers_fall_with_degree_and_keep_equal_degrees_together():
    assert sns.degree_tiers(np.array([1, 9, 7, 2, 8, 3]), 3).tolist() == [2, 0, 1, 2, 0, 1]
    assert sns.degree_tiers(np.array([1, 1, 1, 1, 1, 5]), 3).tolist() == [1, 1, 1, 1, 1, 0]


def test_same_bytes_on_one_and_two_threads():
    data, params = dataset(nx.barabasi_albert_graph(4000, 3, 0)), sns.Params(dim=16, walks=1, length=20)
    alone = embed(sns.METHOD, data, params)
    with use_threads(2):
        assert embed(sns.METHOD, data, params).vectors.tobytes() == alone.vectors.tobytes()


@pytest.mark.parametrize(
    "params",
    [{"dim": 16}, {"dim": 1, "similar": 80, "hops": "anywhere", "c2": 1}, {"dim": 16, "updates": "printed"}],
)
@pytest.mark.parametrize(
    "network",
    [nx.empty_graph(3), nx.path_graph(3, nx.DiGraph), nx.Graph([(0, 0), (1, 2)]), nx.star_graph(2000)],
)
def test_odd_graphs_get_vectors_of_a_sane_size(network, params):
    vectors = embed(sns.METHOD, dataset(network), sns.Params(walks=1, length=20, **params)).vectors
    assert vectors.shape == (len(network), params["dim"]) and np.abs(vectors).max() < 100


@pytest.mark.parametrize("wrong", [{"c2": 2}, {"hops": 0}, {"orbits": 15}, {"negatives": 0}, {"cbow": False}])
def test_bad_parameters_are_named(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        sns.Params.parse(wrong, "sns")
