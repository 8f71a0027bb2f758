"""A random graph's held-out edges cannot be predicted, so any score off 0.5 is a leak or a bias."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from nrlflow.evaluate.link_prediction import CONTROLS, Protocol, score
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.split.edges import split_edges
from nrlflow.train.registry import find_method, method_names
from nrlflow.train.run import embed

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
    if name in CONTROLS:
        [row] = score(split, name, PROTOCOL, 0)
    else:
        method = find_method(name)
        params = method.params(**{key: QUICK[key] for key in QUICK.keys() & method.params.model_fields})
        subject = embed(method.chooses.candidates if method.chooses else method, split.train, params)
        subject = method.chooses.chooser(subject) if method.chooses else subject
        [row] = score(split, subject, PROTOCOL, 0, method.score_pairs)
    return abs(row.value - 0.5) * np.sqrt(6 * len(split.test.edges))


@pytest.mark.parametrize("name", [*method_names(), "prone+neu", *CONTROLS])
def test_every_method_scores_chance(split, name):
    assert standard_errors_off(split, name) < 3.5


@pytest.mark.parametrize("name", ["node2vec", "preferential_attachment", "degree"])
def test_direction_gives_nothing_away(name):
    assert standard_errors_off(split_edges(random_data(directed=True), PROTOCOL.splits()[0], 0), name) < 3.5


def test_a_leak_would_show(split):
    assert standard_errors_off(replace(split, train=random_data(directed=False)), "prone") > 10
