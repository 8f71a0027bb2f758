from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy import optimize, sparse

import nrlflow
import scoring
from nrlflow.embedding import PARTS, Embedding
from nrlflow.evaluate import classification, link_prediction, recommendation
from nrlflow.evaluate.tasks import without_labels
from nrlflow.graph.dataset import Labels, Size
from nrlflow.graph.generated import synthetic_citations
from nrlflow.models.auto import candidates
from nrlflow.models.auto import labels as label_choice
from nrlflow.models.auto.parts import Parts
from nrlflow.models.registry import find_model
from nrlflow.pipeline.job import with_upstream
from nrlflow.pipeline.workflow import Workflow
from nrlflow.split.edge_split import Pairs, SplitParams
from nrlflow.split.edges import split_edges
from nrlflow.train.run import embed

PARAMS = candidates.Params(dim=16)
PROTOCOL = classification.Protocol(train_ratios=[0.5], repeats=5, reserve=0)


@pytest.fixture(scope="module")
def data():
    return synthetic_citations()


@pytest.fixture(scope="module")
def pool(data):
    return embed(candidates.METHOD, data, PARAMS)


def auto_on(data, pool=None):
    return find_model("auto").build(without_labels(data), PARAMS, 0, pool)


def accuracy(data, subject):
    return np.mean(
        [
            row.value
            for row in scoring.on_labels(classification.score)(data, subject, PROTOCOL, 0)
            if row.metric == "accuracy"
        ]
    )


def test_it_is_as_good_as_its_best_part(data, pool):
    alone = [
        Embedding(pool.ids, pool.vectors[:, pool.state[PARTS] == name]) for name in set(pool.state[PARTS])
    ]
    assert accuracy(data, auto_on(data, pool)) > max(accuracy(data, each) for each in [*alone, "wvrn"]) - 0.01


def test_shuffled_labels_score_chance(data):
    order = np.random.default_rng(0).permutation(data.size.nodes)
    shuffled = replace(data, labels=Labels(data.labels.names, data.labels.members[order]))
    assert accuracy(shuffled, auto_on(shuffled)) == pytest.approx(0.25, abs=0.06)


def test_test_labels_change_no_choice(data, pool):
    def predict(data, pool):
        return scoring.first_split(data, auto_on(data, pool), PROTOCOL)

    test, chosen = predict(data, pool)
    members = data.labels.members.toarray()
    members[test] = np.roll(members[test], 1, axis=1)
    changed = replace(data, labels=Labels(data.labels.names, sparse.csr_array(members)))
    again = embed(candidates.METHOD, changed, PARAMS)
    assert again.vectors.tobytes() == pool.vectors.tobytes()
    assert np.array_equal(predict(changed, again)[1], chosen)


def test_shares_maximise_the_evidence(monkeypatch):
    rng = np.random.default_rng(0)
    vectors = rng.standard_normal((150, 15)).astype(np.float32)
    members = vectors @ (
        rng.standard_normal((15, 6)) * np.repeat([1, 0.5, 0.3], 5)[:, None]
    ) > rng.standard_normal((150, 6))
    parts = Parts(Embedding(np.arange(150), vectors, {PARTS: np.repeat(list("abc"), 5)}))
    x, y = vectors - vectors.mean(axis=0), members - members.mean(axis=0)

    def minus_log_evidence(logs):
        covariance = (x * np.exp(logs[:3]).repeat(5)) @ x.T + np.exp(logs[3]) * np.eye(150)
        return 6 * np.linalg.slogdet(covariance)[1] + np.sum(y * np.linalg.solve(covariance, y))

    best = np.exp(optimize.minimize(minus_log_evidence, [-4, -4, -4, -2]).x[:3])
    assert label_choice.shares(parts, np.arange(150), members) == pytest.approx(best / best.sum(), abs=0.005)


def test_links_beat_the_heuristic_and_ignore_the_test_edges(data):
    split = split_edges(data, SplitParams(), 0)
    auto = auto_on(split.train)
    protocol = link_prediction.Protocol(negatives=["degree_matched"])
    [ours], [heuristic] = (
        scoring.on_links(link_prediction.score)(split, each, protocol, 0) for each in (auto, "adamic_adar")
    )
    assert ours.value > heuristic.value + 0.1
    swapped = Pairs(split.test.negatives["degree_matched"], {"degree_matched": split.test.edges})
    [reversed_] = scoring.on_links(link_prediction.score)(replace(split, test=swapped), auto, protocol, 0)
    assert reversed_.value == pytest.approx(1 - ours.value)
    ndcg = [
        scoring.on_links(recommendation.score)(split, each, recommendation.Protocol(), 0)[0].value
        for each in (auto, "random")
    ]
    assert ndcg[0] > 2 * ndcg[1]


def test_it_reports_its_choice_and_ignores_the_threads():
    graph = nx.barabasi_albert_graph(300, 2, seed=0)
    roles = {str(node): "hub" if degree > 3 else "leaf" for node, degree in graph.degree}
    one, two = (nrlflow.embed(graph, "auto", labels=roles, dim=8, threads=count) for count in (1, 2))
    assert one.vectors.tobytes() == two.vectors.tobytes()
    assert str(one.state["chosen"]) == "degrees 100%; chosen on the labels"
    assert str(nrlflow.embed(graph, "auto", dim=8).state["chosen"]).endswith("held-out edges")


@pytest.mark.parametrize(
    "graph", [nx.path_graph(2), nx.path_graph(3), nx.star_graph(50), nx.complete_graph(5)]
)
def test_awkward_graphs(graph):
    graph.add_node("alone")
    assert np.isfinite(nrlflow.embed(graph, "auto+neu", dim=4).vectors).all()


def test_the_budget_drops_the_dear_parts():
    def parts(nodes):
        return set(candidates.sized(candidates.Params(), Size(nodes, 10 * nodes)).parts)

    assert "netmf" in parts(10_000) - parts(100_000)
    assert parts(10**8) == {"prone"}


@pytest.mark.parametrize("name", ["auto", "auto+neu"])
def test_vectors_chosen_with_all_labels_are_never_scored(name):
    plan = Workflow({"studies": {"s": {"datasets": ["karate"], "methods": [name]}}}).plan("s")
    trained = {job.spec.get("method") for job in with_upstream([row.job for row in plan.scores])}
    assert name.replace("auto", "candidates") in trained and not trained & {"auto", "auto+neu"}


def test_an_analysis_gets_no_vectors_that_have_seen_the_labels():
    figure = {
        "name": "f",
        "caption": "c",
        "analysis": "degree_groups",
        "dataset": "karate",
        "methods": ["auto"],
    }
    plan = Workflow(
        {"studies": {"s": {"datasets": ["karate"], "methods": ["auto"], "figures": [figure]}}}
    ).plan("s")
    assert "labels" in plan.embeddings["karate", "auto"].inputs.data
    assert not any("labels" in job.inputs.data for job in with_upstream(plan.analyses["f"].inputs.embeddings))
