"""Files as released versions wrote them. Add samples for a new format; never change these."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import nrlflow
from nrlflow.home import read_yaml
from nrlflow.pipeline.workflow import Workflow

STORED = Path(__file__).with_name("stored")


def test_an_embedding_opens_whole_and_can_be_extended():
    old = nrlflow.Embedding.load(STORED / "embedding-1.npz")
    assert sorted(old.ids) == ["007", "a", "蛋白"] and set(old.state) == {"outputs", "strengths", "visits"}
    grown = nrlflow.extend(old, nx.path_graph(["a", "007", "蛋白", "new"]), "node2vec", dim=2)
    assert np.array_equal(grown.vectors[grown.ids == "a"], old.vectors[old.ids == "a"])


def test_a_study_plans_all_its_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("edges.csv").write_text("a,b\nb,c\nc,a\n")
    plan = Workflow(read_yaml(STORED / "study-1.yaml")).plan("kept")
    assert {row.method for row in plan.scores} >= {"auto", "Walks", "line (dim=4)", "line (dim=8)"}
    assert {row.task.entry.name or row.task.entry.task for row in plan.scores} == {"half", "link_prediction"}


@pytest.mark.parametrize("name", ["auto", "node2vec"])
def test_a_model_gives_the_answers_that_it_gave_when_it_was_saved(name):
    model = nrlflow.Model.load(STORED / f"model-1-{name}.npz")
    given = json.loads((STORED / "model-1-answers.json").read_text())[name]
    table = model.predict()
    assert table["label"].tolist() == given["labels"] and table["name"][0] == "member 0"
    assert table["confidence"].tolist() == pytest.approx(given["confidence"], abs=1e-4)
    assert model.recommend([0, 33], k=3)["target"].tolist() == given["targets"]
    assert model.score_pairs([(1, 8), (16, 29)]) == pytest.approx(given["scores"], abs=1e-3)
    assert model.neighbours([0], k=3)["neighbour"].tolist() == given["neighbours"]
    grown = nx.karate_club_graph()
    grown.add_edges_from([("guest", 32), ("guest", 33)], weight=3)
    assert model.update(grown).predict(["guest"])["label"].item() == "Officer"
