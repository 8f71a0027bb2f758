from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from nrlflow.analyses import degree_groups, embedding_map, perturbed_edges, size_scaling, walk_bias
from nrlflow.embedding import Embedding
from nrlflow.graph.dataset import Dataset, Labels
from nrlflow.graph.generated import karate, synthetic_citations
from nrlflow.graph.graph import Graph
from nrlflow.recipe import Inputs

QUICK = {"dim": 8, "walks": 4, "length": 20}
PROTOCOL = {"train_ratios": [0.5], "repeats": 3, "C": 1}


def run(module, data, vectors=None, **options):
    analysis = module.ANALYSIS
    options = analysis.options.parse(options, "options")
    embeddings = {name: Embedding(data.graph.ids, each) for name, each in (vectors or {}).items()}
    table = analysis.measure(Inputs(data), embeddings, options)
    figure = Figure(dpi=20, layout="constrained")
    analysis.draw(figure, table, options)
    figure.draw_without_rendering()
    return table, analysis.judge(table, options)


def telling_and_noise(data):
    noise = np.random.default_rng(0).normal(size=data.labels.members.shape)
    return data.labels.members.toarray() + 0.05 * noise, noise


@pytest.mark.parametrize("projection", ["tsne", "pca"])
def test_the_map_of_telling_vectors_is_the_purest(projection):
    data = synthetic_citations()
    telling, noise = telling_and_noise(data)
    options = {"projection": projection, "nodes": 60, "labels": 3, "others": False}
    table, findings = run(embedding_map, data, {"noise": noise, "telling": telling}, **options)
    assert findings["last_is_purest"].holds
    assert not embedding_map.judge(table[::-1], None)["last_is_purest"].holds
    assert (len(table), table["label"].nunique()) == (120, 3)


@pytest.mark.parametrize(("nodes", "dim"), [(1, 5), (3, 1), (30, 5)])
def test_equal_vectors_get_a_map_and_labels_stay_text(nodes, dim):
    labels = Labels.from_pairs(np.arange(1), np.array([r"_$\bad$"]), nodes)
    data = Dataset(Graph.from_matrix(np.eye(nodes, k=1)), labels)
    for each in (data, replace(data, labels=None)):
        table, _ = run(embedding_map, each, {r"$\bad$": np.ones((nodes, dim))})
        assert len(table) == nodes and np.isfinite(table[["x", "y"]].to_numpy()).all()


def test_degree_groups_tell_which_nodes_a_method_serves():
    data = synthetic_citations()
    telling, noise = telling_and_noise(data)
    low = (data.graph.degrees() <= 5)[:, None]
    vectors = {"rim": np.where(low, telling, 0.05 * noise), "hubs": np.where(low, 0.05 * noise, telling)}
    table, findings = run(degree_groups, data, vectors, borders=[5, 6, 9], protocol=PROTOCOL)
    assert list(table["degree"].unique()) == ["≤5", "6", "7–9", "≥10"]
    held = {name for name, finding in findings.items() if finding.holds}
    assert held == {"rim > hubs at low degree", "hubs > rim at high degree"}


def test_perturbing_drops_or_adds_the_share_asked_for():
    graph = synthetic_citations().graph
    few, half, whole, more = (
        {*map(tuple, perturbed_edges.perturbed(graph, share, 0).edges()[0])} for share in (0.1, 0.5, 1, 1.5)
    )
    assert few < half < whole < more and whole == {*map(tuple, graph.edges()[0])}
    assert [len(half) / len(whole), len(more) / len(whole)] == pytest.approx([0.5, 1.5], abs=0.01)


def test_scores_fall_with_the_edges():
    methods = {"node2vec": {"walks": QUICK}, "line": {"edges": {"dim": 8, "order": 1, "samples": 300_000}}}
    table, _ = run(perturbed_edges, synthetic_citations(), edges=[0.05, 1], protocol=PROTOCOL, **methods)
    means = table.pivot_table(index="method", columns="edges", values="value")
    assert (means[1] > means[0.05] + 0.2).all()


def test_walk_bias_favours_the_trained_vectors_for_communities():
    untrained = {"dim": 8, "walks": 1, "length": 2, "rate": 1e-9}
    _, findings = run(walk_bias, karate(), communities={"dim": 8}, roles=untrained, clusters=[2], seeds=4)
    assert findings["communities"].holds
    assert walk_bias.explained(np.array([0, 2, 4, 6.0]), np.array([0, 0, 1, 1])) == pytest.approx(0.8)


def test_size_scaling_tells_linear_from_quadratic():
    table, _ = run(size_scaling, karate(), nodes=[100, 20], node2vec=QUICK)
    assert list(table["nodes"]) == [20, 100]
    assert size_scaling.erdos_renyi(2000, 10, 0).degrees().mean() == pytest.approx(10, abs=0.1)
    for power in (1, 2):
        times = pd.DataFrame({"nodes": [10, 100], "seconds": [10**power, 100**power]})
        assert size_scaling.judge(times, None)["linear"].holds == (power == 1)
