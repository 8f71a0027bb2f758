"""A random graph's held-out edges cannot be predicted, so any score off 0.5 is a leak or a bias."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

import scoring
from nrlflow.evaluate.link_prediction import Protocol, score
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.models.registry import NETWORKS, find_model, model_names
from nrlflow.split.edges import split_edges

NODES = 500
PROTOCOL = Protocol(train_ratios=[0.4], negatives=["degree_matched"], repeats=1)
QUICK = {"dim": 24, "walks": 4, "length": 20, "epochs": 2}


def random_data(directed):
    rng = np.random.default_rng(0)
    matrix = sparse.random_array((NODES, NODES), density=8 / NODES, rng=rng).sign()
    text = [" ".join(f"word{number}" for number in words) for words in rng.integers(200, size=(NODES, 6))]
    return Dataset(Graph.from_matrix(matrix, directed=directed), text=text)


@pytest.fixture(scope="module")
def split():
    return split_edges(random_data(directed=False), PROTOCOL.splits()[0], 0)


def standard_errors_off(split, name):
    kind = find_model(name)
    params = kind.params(**{key: QUICK[key] for key in QUICK.keys() & kind.params.model_fields})
    [row] = score(kind.build(split.train, params), split, PROTOCOL, 0)
    return abs(row.value - 0.5) * np.sqrt(6 * len(split.test.edges))


@pytest.mark.parametrize(
    "name", [*sorted({*model_names()} - {*NETWORKS}), "prone+neu", *scoring.controls("link_prediction")]
)
def test_every_method_scores_chance(split, name):
    assert standard_errors_off(split, name) < 3.5


@pytest.mark.parametrize("name", ["node2vec", "preferential_attachment", "degree"])
def test_direction_gives_nothing_away(name):
    assert standard_errors_off(split_edges(random_data(directed=True), PROTOCOL.splits()[0], 0), name) < 3.5


def test_a_leak_would_show(split):
    assert standard_errors_off(replace(split, train=random_data(directed=False)), "prone") > 10
