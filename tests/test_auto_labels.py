from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import roc_auc_score

from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.models import decisions
from nrlflow.models.auto import blending, candidates, labels
from nrlflow.models.auto.classifiers import kernel_ridge, self_training, trees
from nrlflow.models.auto.parts import Parts, balanced
from nrlflow.proximity.matrices import transition
from nrlflow.split.nodes import Known
from nrlflow.threads import use_threads
from nrlflow.train.run import embed

PARAMS = candidates.Params(dim=8, parts={"prone": {}, "graphlets": {}})


def dataset(graph, features=None):
    features = None if features is None else sparse.csr_array(features, dtype=np.float32)
    return Dataset(Graph.from_matrix(nx.to_scipy_sparse_array(graph)), features=features)


def learner(data, without=()):
    return labels.learner(Parts(embed(candidates.METHOD, data, PARAMS)), data, without)


def one_hot(classes):
    return np.eye(classes.max() + 1, dtype=bool)[classes]


def split(n_nodes, n_train, seed=0):
    return np.split(np.random.default_rng(seed).permutation(n_nodes), [n_train])


def accuracy(learn, members, n_train, seed=0):
    train, test = split(len(members), n_train, seed)
    return members[test, learn(train, members[train]).scores(test).argmax(axis=1)].mean()


@pytest.fixture(scope="module")
def topics():
    """Three communities, each with features that say a little about it."""
    graph = nx.planted_partition_graph(3, 300, 0.01, 0.002, seed=0)
    rng, classes = np.random.default_rng(0), np.arange(900) // 300
    features = rng.standard_normal((900, 40)) + 0.17 * rng.standard_normal((3, 40))[classes]
    data = dataset(graph, features)
    return data, one_hot(classes), learner(data)


@pytest.fixture(scope="module")
def mines():
    """A grid in which half of the cells tell how many of their neighbours are mines."""
    graph = nx.convert_node_labels_to_integers(nx.strong_product(nx.path_graph(36), nx.path_graph(36)))
    rng = np.random.default_rng(0)
    is_mine = rng.random(len(graph)) < 0.2
    counts = nx.to_scipy_sparse_array(graph) @ is_mine.astype(int)
    data = dataset(graph, one_hot(np.where(rng.random(len(graph)) < 0.5, counts + 1, 0)))
    return data, one_hot(is_mine.astype(int)), learner(data)


def test_self_training_helps_with_few_labels(topics):
    data, members, learn = topics
    plain = learner(data, ["self_training"])
    gains = [accuracy(learn, members, 13, seed) - accuracy(plain, members, 13, seed) for seed in range(5)]
    assert np.mean(gains) > 0.03


def test_self_training_gives_way_where_neighbours_mislead():
    rng = np.random.default_rng(0)
    classes = rng.integers(2, size=600)
    data = dataset(nx.gnm_random_graph(600, 6000, seed=0), rng.standard_normal((600, 40)))
    by_degree = one_hot((data.graph.degrees() > 20).astype(int))
    assert accuracy(learner(data), by_degree, 100) > 0.9
    assert accuracy(learner(data), one_hot(classes), 100) == pytest.approx(0.5, abs=0.07)


def test_messages_find_the_mines_and_cite_neighbours(mines):
    data, members, learn = mines
    train, test = split(len(members), 650)
    fitted, plain = (each(train, members[train]) for each in (learn, learner(data, ["messages"])))
    ours, without = (roc_auc_score(members[test, 1], each.scores(test)[:, 1]) for each in (fitted, plain))
    assert ours > 0.97 and ours > without + 0.03
    reasons = zip(test, fitted.reasons(test, fitted.scores(test).argmax(axis=1)), strict=True)
    cited = [(node, row) for node, (kind, rows) in reasons if "of its neighbours" in kind for row in rows]
    assert len(cited) > len(test) and all(data.graph.adjacency[pair] for pair in cited)


def test_trees_learn_an_interaction_of_features():
    features = np.random.default_rng(0).standard_normal((900, 3))
    data = dataset(nx.gnm_random_graph(900, 10_000, seed=0), features)
    members = one_hot((np.abs(features[:, 0]) > 0.67).astype(int) * (1 + (features[:, 1] > 0)))
    assert accuracy(learner(data), members, 600) > accuracy(learner(data, ["trees"]), members, 600) + 0.2


def test_the_labels_around_a_node_ignore_its_own():
    adjacency = dataset(nx.barabasi_albert_graph(60, 2, seed=0)).graph.adjacency
    classes = np.arange(60) % 3
    before = trees.labels_around(adjacency, Known(np.arange(60), one_hot(classes)))
    assert before[:, :3] == pytest.approx((adjacency @ one_hot(classes) + 1 / 3) / (before[:, -1:] + 1))
    # Swapping labels with an isolated node keeps their frequencies.
    wider = sparse.block_diag([adjacency, [[0]]], format="csr", dtype=np.float32)
    for node in range(20):
        both = [np.append(classes, (classes[node] + 1) % 3) for _ in range(2)]
        both[1][[node, 60]] = both[1][[60, node]]
        one, two = (trees.labels_around(wider, Known(np.arange(61), one_hot(each))) for each in both)
        assert np.array_equal(one[node], two[node]) and not np.array_equal(one, two)


def test_kernel_ridge_agrees_with_scikit_learn(topics):
    data, members, _ = topics
    steps, content = transition(data.graph.adjacency), balanced(data.features.toarray())
    train, test = split(len(members), 200)
    ours = kernel_ridge.classifier(steps, content)(Known(train, members[train])).scores(test)
    points = np.hstack([content, balanced(steps @ content), balanced(steps @ balanced(steps @ content))])
    points, mean = points / np.sqrt(3), members[train].mean(axis=0)
    theirs = KernelRidge(alpha=kernel_ridge.RIDGE, kernel="rbf", gamma=0.5).fit(
        points[train], members[train] - mean
    )
    assert ours / kernel_ridge.SHARPNESS == pytest.approx(theirs.predict(points[test]) + mean, abs=1e-3)


def test_diffusion_is_close_to_personalised_pagerank():
    graph = nx.karate_club_graph()
    steps = transition(dataset(graph).graph.adjacency)
    visits = self_training.diffused(steps, np.eye(34), 0.2)[5]
    assert visits == pytest.approx(list(nx.pagerank(graph, 0.8, {5: 1}).values()), abs=0.01)


def test_the_blend_recovers_planted_weights():
    rng = np.random.default_rng(0)
    scores, planted = rng.standard_normal((20_000, 4, 3)).astype(np.float32), np.array([1.5, 0.4, -0.5])
    truth = one_hot((scores @ planted + rng.gumbel(size=(20_000, 4))).argmax(axis=1))
    free = blending.softmax_weights(scores, truth, np.ones(3), np.eye(3), np.full(3, -np.inf))
    assert free == pytest.approx(planted, abs=0.04)
    assert blending.softmax_weights(scores, truth, np.ones(3), np.eye(3), np.zeros(3))[2] == 0


@pytest.mark.parametrize("shuffled", [False, True])
def test_probabilities_and_held_out_scores_foretell_the_accuracy(topics, shuffled):
    _, members, learn = topics
    members = np.random.default_rng(1).permutation(members) if shuffled else members
    train, test = split(len(members), 400)
    fitted = learn(train, members[train])
    chances = decisions.probabilities(fitted, test, fitted.scores(test), False)
    right = members[test, chances.argmax(axis=1)].mean()
    assert chances.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert right == pytest.approx(1 / 3, abs=0.06) if shuffled else right > 0.7
    assert chances.max(axis=1).mean() == pytest.approx(right, abs=0.07)
    assert members[train, fitted.held_out().argmax(axis=1)].mean() == pytest.approx(right, abs=0.08)


@pytest.mark.parametrize("n_train", [30, 150])
def test_taking_away_the_cited_labels_weakens_the_prediction(topics, n_train):
    _, members, learn = topics
    train, test = split(len(members), n_train)
    fitted, rng, drops = learn(train, members[train]), np.random.default_rng(0), []
    given = fitted.scores(test[:6]).argmax(axis=1)
    for node, label, (_, cited) in zip(test, given, fitted.reasons(test[:6], given), strict=False):
        holders = train[members[train, label]]
        if cited and np.isin(cited, holders).all():
            others = rng.permutation(np.setdiff1d(holders, cited))[: len(cited)]
            kept = [train[~np.isin(train, gone)] for gone in (others, cited)]
            control, without = (
                learn(each, members[each]).scores(np.array([node]))[0, label] for each in kept
            )
            drops.append(control - without)
    assert len(drops) >= 4 and np.median(drops) > 0.1


def test_validation_labels_move_only_the_weights(topics, monkeypatch):
    _, members, learn = topics
    train, rest = split(len(members), 30)
    wrong = Known(rest[:400], np.roll(members[rest[:400]], 1, axis=1))
    plain, misled = (expit(learn(train, members[train], each).scores(rest)) for each in (None, wrong))
    assert misled.max(axis=1).mean() < plain.max(axis=1).mean() - 0.1
    monkeypatch.setattr(blending.Blend, "temper", lambda *_: None)
    monkeypatch.setattr(blending, "_prior", lambda *_: ())
    monkeypatch.setattr(blending, "softmax_weights", lambda scores, _: np.ones(scores.shape[-1], np.float32))
    one, two = (learn(train, members[train], each).scores(rest) for each in (None, wrong))
    assert one.tobytes() == two.tobytes()


@pytest.mark.parametrize("name", ["topics", "mines"])
def test_threads_change_no_byte(request, name):
    data, members, _ = request.getfixturevalue(name)
    train, test = split(len(members), 300)
    found = set()
    for count in (1, 2):
        with use_threads(count):
            found.add(learner(data)(train, members[train]).scores(test).tobytes())
    assert len(found) == 1


def test_several_labels_a_node_and_a_label_never_seen(topics):
    data, classes, learn = topics
    members = np.column_stack([np.zeros(900, bool), classes, data.features.toarray()[:, 0] > 1])
    train, test = split(900, 400)
    fitted = learn(train, members[train], Known(test[:50], members[test[:50]]))
    scores = fitted.scores(test)
    assert (scores[:, 0] == -np.inf).all() and not decisions.probabilities(fitted, test, scores, False)[
        :, 0
    ].any()
    assert min(roc_auc_score(members[test, label], scores[:, label]) for label in range(1, 5)) > 0.85
    asked = test[scores[:, 4] > 0]
    cited = [row for reason in fitted.reasons(asked, np.full(len(asked), 4)) for row in reason.nodes]
    assert members[cited, 4].mean() > 0.9


@pytest.mark.parametrize("features", [None, np.ones((300, 2)), np.eye(300, 50)])
@pytest.mark.parametrize("classes", [[0], [0, 0], [0, 1], [0] * 249 + [1], list(range(250))])
def test_awkward_labels_and_features(features, classes):
    graph = nx.star_graph(200)
    graph.add_nodes_from(range(300))
    members = one_hot(np.array(classes))
    fitted = learner(dataset(graph, features))(np.arange(len(classes)), members)
    everyone = np.arange(300)
    assert np.isfinite(fitted.scores(everyone)).all() and np.isfinite(fitted.held_out()).all()
    assert len(fitted.reasons(everyone, fitted.scores(everyone).argmax(axis=1))) == 300
    assert fitted.scores(everyone[:0]).shape == (0, members.shape[1])
    assert fitted.reasons(everyone[:0], everyone[:0]) == []


def test_many_labels_skip_the_costly_classifiers(topics):
    data = replace(topics[0], features=topics[0].features[:, :5])
    suited_to = labels._Classifiers(Parts(embed(candidates.METHOD, data, PARAMS)), data).suited_to
    assert suited_to(one_hot(np.arange(4000) % 3)) == ["self_training", "trees", "messages"]
    assert suited_to(one_hot(np.arange(4000) % 1000)) == []


def test_one_fold_weighs_the_opinions_of_many_nodes_and_the_others_follow_on_request(monkeypatch):
    data = dataset(nx.planted_partition_graph(3, 200, 0.03, 0.005, seed=0))
    members = one_hot(data.graph.ids.astype(int) // 200)
    train, test = split(600, 300)
    learn = learner(data, without=["trees"])
    by_three = learn(train, members[train])
    fits, vote = [], labels.mixture.frequency
    monkeypatch.setattr(labels.mixture, "frequency", lambda known: fits.append(known) or vote(known))
    monkeypatch.setattr(labels, "MANY_SCORES", members[train].size)
    by_one = learn(train, members[train])
    assert sorted(len(known.nodes) for known in fits) == [200, 300]
    assert np.mean(by_one.scores(test).argmax(axis=1) == by_three.scores(test).argmax(axis=1)) > 0.97
    assert np.mean(by_one.held_out().argmax(axis=1) == by_three.held_out().argmax(axis=1)) > 0.97
    assert len(fits) == 4
