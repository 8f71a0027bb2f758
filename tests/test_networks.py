import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nrlflow
from nrlflow.errors import InputError
from nrlflow.evaluate import classification, link_prediction, recommendation
from nrlflow.evaluate.tasks import without_labels
from nrlflow.graph.dataset import Dataset, Labels
from nrlflow.graph.graph import Graph
from nrlflow.metrics import auc
from nrlflow.models.networks import model as networks
from nrlflow.models.registry import NETWORKS, model_of
from nrlflow.pipeline.workflow import Workflow
from nrlflow.split.edges import split_edges
from nrlflow.threads import use_threads
from workflow_runner import ROOT, needs

with_torch = needs(find_spec("torch_geometric"), "the extra gnn")
each_network = pytest.mark.parametrize("name", NETWORKS)
NODES, QUICK = 240, {"dim": 16, "epochs": 40}
GROUPS = np.arange(NODES) % 4
KNOWN = np.arange(NODES // 2)


def planted(within=0.15, between=0.003):
    chances = np.where(GROUPS[:, None] == GROUPS, within, between)
    graph = Graph.from_matrix(np.triu(np.random.default_rng(0).random(chances.shape) < chances, 1))
    return Dataset(graph, Labels.from_pairs(KNOWN, GROUPS[KNOWN], NODES))


def test_planning_and_the_core_never_import_pytorch():
    code = f"""
import sys, pydoc
sys.path.insert(0, {str(ROOT / "scripts")!r})
import nrlflow
from nrlflow.pipeline.workflow import Workflow
from nrlflow.models.networks import model
model.find_spec = bool
assert "gcn" in pydoc.render_doc(nrlflow.fit)
Workflow({{}}).plan("standard_splits").targets()
assert not {{"gcn", "sage"}} & {{each.name for each in Workflow({{}}).plan("demo").compared}}
import nrlflow.cli, nrlflow.pipeline.runner, nrlflow.report.page
assert not {{"torch", "torch_geometric"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_without_the_extra_planning_stops_with_the_install_command(monkeypatch):
    monkeypatch.setattr(networks, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"extra gnn\. Run: pip install"):
        Workflow({"studies": {"s": {"datasets": ["karate"], "methods": ["sage"]}}}).plan("s")


@with_torch
@each_network
def test_outputs_and_gradients_equal_those_of_the_unchanged_layers(name):
    import torch
    from torch_geometric.nn import GCNConv, SAGEConv

    from nrlflow.models.networks.layers import Network

    rng, graph = np.random.default_rng(0), planted(within=0.03).graph
    inputs = sparse.random_array((NODES, 7), density=0.4, rng=rng, dtype=np.float32, format="csr")
    network = Network(name, graph, inputs, [5, 5, 3])
    network.set_weights({key: rng.normal(size=old.shape) for key, old in network.weights().items()})
    weights, hidden = network.state_dict(), torch.tensor(inputs.toarray())
    if name == "gcn":
        plain, first = [GCNConv(7, 5), GCNConv(5, 3)], network.layers[0].lin.weight
        weights["layers.0.lin.weight"] = weights["layers.0.lin.weight"].T
    else:
        plain, first = [SAGEConv(5, 5), SAGEConv(5, 3)], network.first.weight
        projection = weights.pop("first.weight").clone().requires_grad_()
        hidden = hidden @ projection
    torch.nn.ModuleDict({"layers": torch.nn.ModuleList(plain)}).load_state_dict(weights)
    edges = torch.tensor(np.array(graph.adjacency.nonzero()), dtype=torch.int64)
    ours, theirs = network(), plain[1](plain[0](hidden, edges).relu(), edges)
    (ours.square().mean() + theirs.square().mean()).backward()
    gradient = plain[0].lin.weight.grad.T if name == "gcn" else projection.grad
    torch.testing.assert_close((ours, first.grad), (theirs, gradient), atol=1e-4, rtol=1e-4)


@with_torch
@each_network
def test_label_tasks_find_planted_groups_without_features(name):
    data, unknown = planted(), GROUPS[len(KNOWN) :]
    predicted = model_of(data, name, **QUICK).predict()
    assert (predicted["label"].astype(int) == unknown).mean() > 0.9

    numbers = replace(Labels.from_pairs(KNOWN, 1e6 + 1e3 * GROUPS[KNOWN], NODES), kind="numbers")
    values = model_of(replace(data, labels=numbers), name, **QUICK).predict()["value"]
    assert np.abs(values - 1e6 - 1e3 * unknown).mean() < 500  # a constant is off by 1,000

    positives = replace(Labels.from_pairs(KNOWN[::4], ["yes"] * 30, NODES), kind="positives")
    ranked = model_of(replace(data, labels=positives), name, **QUICK).prioritise()
    assert (GROUPS[ranked["node"].astype(int)[:30]] == 0).mean() > 0.6  # of 30 among 210


@with_torch
def test_a_node_can_get_several_labels():
    names = np.append(GROUPS[KNOWN].astype(str), np.where(GROUPS[KNOWN] < 2, "low", "high"))
    data = replace(planted(), labels=Labels.from_pairs(np.tile(KNOWN, 2), names, NODES))
    given = model_of(data, "gcn", dim=16, epochs=100).predict().groupby("node")["label"].agg(set)
    right = [
        labels == {str(int(node) % 4), "low" if int(node) % 4 < 2 else "high"}
        for node, labels in given.items()
    ]
    assert np.mean(right) > 0.8


@with_torch
@pytest.mark.parametrize("kind", ["features", "text"])
def test_attributes_are_read_whatever_their_unit(kind):
    attributes = {
        "features": sparse.csr_array(1e9 + 1e6 * np.eye(4)[GROUPS]),
        "text": [f"w{n}" for n in GROUPS],
    }
    data = replace(planted(0.02, 0.02), **{kind: attributes[kind]})
    assert (
        model_of(data, "sage", **QUICK).predict()["label"].astype(int) == GROUPS[len(KNOWN) :]
    ).mean() > 0.9


@with_torch
@each_network
def test_links_are_found_in_planted_groups_and_not_in_a_random_graph(name):
    def first_score(task, data, **settings):
        protocol = task.Protocol(train_ratios=[0.6], **settings)
        split = split_edges(data, protocol.splits()[0], 0)
        return task.score(model_of(split.train, name, **QUICK), split, protocol, 0)[0]

    assert first_score(link_prediction, planted(), negatives=["degree_matched"]).value > 0.7
    assert (
        abs(first_score(link_prediction, planted(0.06, 0.06), negatives=["degree_matched"]).value - 0.5)
        < 0.06
    )
    ranking = first_score(recommendation, planted())
    assert ranking.value > 2 * ranking.chance


@with_torch
@each_network
def test_a_seed_gives_the_same_scores_on_any_threads(name):
    import torch

    def values(threads, seed):
        torch.manual_seed(threads)
        data, protocol = planted(0.05, 0.02), classification.Protocol(repeats=2, rank_by="auc")
        with use_threads(threads):
            return classification.score(
                model_of(without_labels(data), name, seed, dim=8, epochs=10), data, protocol, 0
            )

    assert values(1, 0) == values(2, 0) != values(1, 1)


@with_torch
def test_learned_links_survive_saving_and_growth(tmp_path, monkeypatch):
    from nrlflow.models.networks import training

    edges = pd.DataFrame(planted().graph.edges()[0], columns=["source", "target"])
    pairs = np.array([(0, other) for other in range(1, NODES)])
    model = nrlflow.fit(edges, "gcn")
    scores = model.score_pairs(pairs)
    model.save(tmp_path / "m.npz")
    monkeypatch.delattr(training, "train")
    assert (nrlflow.Model.load(tmp_path / "m.npz").score_pairs(pairs) == scores).all()

    newcomer = pd.DataFrame({"source": -1, "target": [1, 5, 9, 13]})
    grown = model.update(pd.concat([newcomer, edges[::-1]]))
    assert np.corrcoef(grown.score_pairs(pairs), scores)[0, 1] > 0.99
    liked = grown.score_pairs([(-1, other) for other in range(NODES)])
    assert auc(liked[GROUPS == 1], liked[GROUPS != 1]) > 0.9


@with_torch
@each_network
def test_tiny_and_directed_bipartite_graphs_are_answered(name):
    edges = pd.DataFrame({"source": list("aabc"), "target": list("xyyz")})
    model = nrlflow.fit(
        edges, name, labels={"a": "p", "c": "q"}, bipartite=True, directed=True, layers=1, epochs=3
    )
    assert model.predict()["node"].tolist() == ["b"]
    assert model.recommend(["a"])["target"].tolist() == ["z"]
