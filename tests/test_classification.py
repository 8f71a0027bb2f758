import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC

import scoring
from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.evaluate import classification
from nrlflow.evaluate.classification import Protocol
from nrlflow.graph.dataset import Dataset, Labels
from nrlflow.graph.generated import synthetic_citations
from nrlflow.graph.graph import Graph
from nrlflow.models import decisions, learners, linear, propagation
from nrlflow.models.registry import model_of
from nrlflow.split.nodes import reserved_nodes, split_nodes
from nrlflow.threads import use_threads

CONTROLS = scoring.controls("classification")
score, validate = scoring.on_labels(classification.score), scoring.on_labels(classification.validate)
PAPER = {"C": 1, "scaling": "none", "rule": "top_k", "reserve": 0}


def labelled(members, graph=None):
    graph = graph or Graph.from_matrix(sparse.csr_array((members.shape[0],) * 2))
    names = np.arange(members.shape[1]).astype(str)
    return Dataset(graph, Labels(names, sparse.csr_array(members)))


def planted(nodes=300, labels=5, noise=1.0, seed=0):
    """Nodes with one or two labels, and vectors that are off centre and unevenly scaled."""
    rng = np.random.default_rng(seed)
    members = np.zeros((nodes, labels), bool)
    members[np.arange(nodes)[:, None], rng.integers(labels, size=(nodes, 2))] = True
    vectors = members @ rng.normal(size=(labels, 16)) + noise * rng.normal(size=(nodes, 16)) + 1
    data = labelled(members)
    return data, Embedding(data.graph.ids, vectors * np.geomspace(0.2, 3, 16))


def mean(rows, metric="micro_f1"):
    return np.mean([row.value for row in rows if row.metric == metric])


@pytest.mark.parametrize("loss", ["logistic", "svm"])
@pytest.mark.parametrize(("cost", "bias", "rows"), [(1, True, 200), (0.01, False, 200), (100, True, 12)])
def test_scores_equal_liblinears(loss, cost, bias, rows):
    data, embedding = planted(noise=2)
    members, train = data.labels.members.toarray(), np.arange(rows)
    ours = learners.linear(embedding.vectors, loss, cost, bias)(train, members[train]).scores(np.arange(300))
    shared = {"C": cost, "fit_intercept": bias, "tol": 1e-10, "max_iter": 10_000}
    peer = (
        LinearSVC(dual=False, **shared) if loss == "svm" else LogisticRegression(solver="liblinear", **shared)
    )
    for label in range(5):
        theirs = peer.fit(embedding.vectors[train], members[train, label]).decision_function(
            embedding.vectors
        )
        assert np.abs(ours[:, label] - theirs).mean() < 0.01 * theirs.std()


def test_more_labels_than_one_block_are_fitted_as_if_alone():
    data, embedding = planted(nodes=600, labels=120)
    members, rows = data.labels.members.toarray(), np.arange(600)
    learn = learners.linear(embedding.vectors, "logistic", 1, True)
    together, alone = learn(rows, members).scores(rows), learn(rows, members[:, -1:]).scores(rows)
    np.testing.assert_allclose(together[:, -1:], alone, atol=0.05)


def test_the_papers_rule_equals_a_plain_transcription():
    data, embedding = planted(noise=2)
    members = data.labels.members.toarray()
    train, test = split_nodes(np.arange(300), np.arange(0), 0.5, 0, 7)
    peer = LogisticRegression(solver="liblinear", tol=1e-8)
    vectors = embedding.vectors
    scores = np.array(
        [peer.fit(vectors[train], y[train]).decision_function(vectors[test]) for y in members.T]
    ).T
    chosen = (-scores).argsort(axis=1).argsort(axis=1) < members[test].sum(axis=1, keepdims=True)
    rows = score(data, embedding, Protocol(train_ratios=[0.5], repeats=1, **PAPER), 7)
    assert {row.metric: row.value for row in rows} == pytest.approx(
        {f"{kind}_f1": f1_score(members[test], chosen, average=kind) for kind in ("micro", "macro")}
    )


@pytest.mark.parametrize("subject", ["vectors", *CONTROLS])
@pytest.mark.parametrize("settings", [{}, PAPER])
def test_a_label_without_training_examples_scores_minus_infinity(subject, settings):
    data, embedding = planted()
    members = data.labels.members[:100].toarray() & (np.arange(5) != 2)
    learner = scoring.model(data, embedding if subject == "vectors" else subject).learner(
        Protocol(**settings)
    )
    scores = learner(np.arange(100), members).scores(np.arange(100, 300))
    assert (np.isneginf(scores) == (np.arange(5) == 2)).all()


@pytest.mark.parametrize("subject", ["vectors", "wvrn", "label_spreading", "majority"])
def test_fair_predictions_do_not_depend_on_test_labels(subject):
    data, embedding = planted()
    data = Dataset(synthetic_citations(300).graph, data.labels)

    def predict(data):
        return scoring.first_split(
            data, embedding if subject == "vectors" else subject, Protocol(train_ratios=[0.5])
        )

    test, chosen = predict(data)
    members = data.labels.members.toarray()
    members[test] = True
    assert (predict(labelled(members, data.graph))[1] == chosen).all()


def test_the_fair_rule_finds_second_labels_whatever_the_scale():
    data, embedding = planted(noise=0.3)
    protocol = Protocol(train_ratios=[0.5], repeats=2)
    values = [
        mean(score(data, Embedding(embedding.ids, embedding.vectors * k), protocol, 0)) for k in (1e-4, 1e3)
    ]
    assert min(values) > 0.95
    assert values[0] == pytest.approx(values[1], abs=0.005)


def test_the_fair_scaling_keeps_what_the_length_says():
    long = np.arange(200) % 2 == 0
    data = labelled(np.column_stack([long, ~long]))
    embedding = Embedding(data.graph.ids, np.outer(1 + long, [1, 2, 3]))
    assert mean(score(data, embedding, Protocol(repeats=1), 0), "accuracy") == 1


@given(st.integers(0, 1000))
def test_the_threshold_is_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    members = rng.random((12, 4)) < 0.4
    members[0, 0] = True
    scores = np.round(members + rng.normal(size=members.shape), 1).astype(np.float32)
    best = np.eye(4, dtype=bool)[scores.argmax(axis=1)]

    def f1(cut):
        chosen = best | (scores > cut)
        return 2 * (chosen & members).sum() / (chosen.sum() + members.sum())

    assert f1(decisions.threshold(scores, members)) == max(map(f1, [-np.inf, *scores.ravel()]))


@given(st.integers(2, 60), st.floats(0.01, 0.99), st.floats(0, 0.99), st.integers(0, 9))
def test_splits_keep_training_test_and_reserved_nodes_apart(count, ratio, reserve, split):
    nodes = 3 * np.arange(count)
    reserved = reserved_nodes(nodes, reserve, 1)
    train, test = split_nodes(nodes, reserved, ratio, split, 1)
    assert len(train) and len(test) and abs(len(train) - ratio * count) <= 1
    assert set(test) == set(nodes) - set(train) - set(reserved)


def test_validation_reads_only_reserved_labels_and_prefers_better_vectors():
    (data, good), (_, bad) = planted(noise=0.3), planted(noise=5)
    protocol = Protocol(reserve=0.3)
    members = data.labels.members.toarray()
    members[np.setdiff1d(np.arange(300), reserved_nodes(np.arange(300), 0.3, 0))] = True
    value = validate(data, good, protocol, 0)
    assert value == validate(labelled(members), good, protocol, 0)
    assert value > validate(data, bad, protocol, 0) + 0.1
    with pytest.raises(InputError, match="reserve"):
        validate(data, good, Protocol(reserve=0), 0)


def test_wvrn_settles_at_the_harmonic_solution():
    data = synthetic_citations(80)
    weights = sparse.triu(data.graph.adjacency).astype(float)
    weights.data = np.random.default_rng(0).uniform(1, 5, weights.nnz)
    graph = Graph.from_matrix(weights)
    steps = graph.adjacency.toarray() / graph.adjacency.sum(axis=1)[:, None]
    members = data.labels.members[:30].toarray()
    exact = np.linalg.solve(np.eye(50) - steps[30:, 30:], steps[30:, :30] @ members)
    ours = propagation.neighbour_vote(graph)(np.arange(30), members).scores(np.arange(30, 80))
    np.testing.assert_allclose(ours, exact, atol=2e-3)


def test_controls_find_what_they_are_for_and_no_more():
    data, protocol = synthetic_citations(), Protocol(train_ratios=[0.5], repeats=2)
    by_topic = {name: mean(score(data, name, protocol, 0)) for name in CONTROLS}
    assert min(by_topic.pop("wvrn"), by_topic.pop("label_spreading")) > 0.8
    assert max(by_topic.values()) < 0.35
    tiers = np.digitize(data.graph.degrees(), [5, 9])
    assert mean(score(labelled(np.eye(3, dtype=bool)[tiers], data.graph), "degree", protocol, 0)) > 0.95


def test_confidence_is_calibrated_on_unlabelled_nodes():
    rng = np.random.default_rng(0)
    truth = np.eye(3, dtype=bool)[rng.integers(3, size=3000)]
    data = labelled(truth & (np.arange(3000) < 1000)[:, None])
    vectors = np.hstack([1.5 * truth, np.zeros((3000, 5))]) + rng.normal(size=(3000, 8))
    table = model_of(data, Embedding(data.graph.ids, vectors)).predict()
    assert table["node"].tolist() == list(map(str, range(1000, 3000)))
    right = truth[np.arange(1000, 3000), table["label"].astype(int)]
    assert table["confidence"].mean() == pytest.approx(right.mean(), abs=0.05)


def test_the_neighbour_votes_confidence_is_its_share():
    star = Graph.from_matrix(sparse.coo_array((np.ones(4), ([0] * 4, [1, 2, 3, 4])), (5, 5)))
    data = labelled(np.array([[0, 0], [1, 0], [0, 1], [0, 1], [0, 1]], bool), star)
    np.testing.assert_allclose(model_of(data, "wvrn").probabilities([0]), [[0.25, 0.75]], atol=1e-3)


def test_threads_do_not_change_scores():
    data, embedding = planted()
    with use_threads(1):
        one = score(data, embedding, Protocol(repeats=2), 0)
    with use_threads(2):
        assert score(data, embedding, Protocol(repeats=2), 0) == one


@given(
    st.integers(2, 8),
    st.integers(1, 3),
    st.sampled_from([0.0, 1e-12, 1.0, 1e6]),
    st.sampled_from([{}, PAPER, {"classifier": "svm", "bias": False}, {"scaling": "standardised"}]),
)
def test_tiny_and_degenerate_inputs_get_a_score(nodes, labels, size, settings):
    rng = np.random.default_rng(nodes)
    data = labelled((rng.random((nodes, labels)) < 0.4) | (np.arange(labels) == 0))
    for subject in (Embedding(data.graph.ids, size * rng.normal(size=(nodes, 12))), *CONTROLS):
        assert all(
            0 <= row.value <= 1
            for row in score(data, subject, Protocol(train_ratios=[0.5], repeats=1, **settings), 0)
        )


def test_too_few_or_too_many_labels_are_refused():
    for members in (np.zeros((3, 2), bool), np.eye(3, 1, dtype=bool), sparse.eye_array(20_000, dtype=bool)):
        with pytest.raises(InputError, match="label"):
            score(labelled(members), "majority", Protocol(), 0)


def test_sampling_negatives_leaves_a_pooled_regression_unbiased(monkeypatch):
    rng = np.random.default_rng(0)
    described = np.concatenate(
        [rng.normal(size=(2000, 100, 2)), np.ones((2000, 100, 1))], 2, dtype=np.float32
    )
    truth = np.array([1.5, -0.5, -5])
    members = rng.random((2000, 100)) < 1 / (1 + np.exp(-described @ truth))
    monkeypatch.setattr(linear, "MAX_POOLED_NEGATIVES", 20_000)
    assert linear.solve_pooled(described, members) == pytest.approx(truth, abs=0.1)


def test_a_sample_of_many_labels_chooses_the_cost_that_all_would(monkeypatch):
    rng = np.random.default_rng(0)
    features = rng.normal(0, 0.25, (600, 16)).astype(np.float32)
    members = features @ rng.normal(0, 3, (16, 200)) + rng.logistic(size=(600, 200)) > 0
    cost, held_out = learners.choose_cost(features, members, "logistic", learners.COSTS)
    monkeypatch.setattr(learners, "LABELS_AT_ONCE", 200)
    by_all, all_held_out = learners.choose_cost(features, members, "logistic", learners.COSTS)
    assert cost == by_all > learners.COSTS[0]
    assert held_out() == pytest.approx(all_held_out(), abs=0.05)
