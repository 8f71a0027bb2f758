"""Numbers and known positives get their own tasks."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, mean_absolute_error, r2_score

import nrlflow
from workflow_runner import snakemake

MAP = nx.random_geometric_graph(300, 0.12, seed=0)
LONGITUDES = pd.Series({node: 100 * x - 120 for node, (x, _) in MAP.nodes(data="pos")}, name="label")
EDGES = pd.DataFrame(MAP.edges, columns=["source", "target"])
WESTERN = LONGITUDES.index[LONGITUDES < -100].tolist()
METHODS = {"prone": {"dim": 16}, "auto": {"dim": 16}}


def test_numbers_are_a_regression_whose_scores_equal_scikit_learns():
    table = nrlflow.compare(
        EDGES, labels=LONGITUDES[:150], test_labels=LONGITUDES[150:], methods=METHODS, tasks=["regression"]
    )
    scores = table.set_index(["method", "metric"])["mean"]
    for method in ("auto", "prone", "wvrn", "label_spreading", "random"):
        values = nrlflow.fit(EDGES, method, labels=LONGITUDES[:150], **METHODS.get(method, {})).predict()
        assert list(values) == ["node", "value"]
        assert scores[method, "r2"] == pytest.approx(r2_score(LONGITUDES[150:], values["value"]), abs=1e-5)
        assert scores[method, "mae"] == pytest.approx(
            mean_absolute_error(LONGITUDES[150:], values["value"]), abs=1e-4
        )
        assert (scores[method, "r2"] > 0.9) == (method != "random")
    with pytest.raises(nrlflow.InputError, match="label_kind=classes"):
        nrlflow.compare(EDGES, labels=LONGITUDES, methods=METHODS, tasks=["classification"])


def test_known_positives_give_a_ranked_list_that_is_scored_on_held_out_ones():
    known, hidden = WESTERN[::2], WESTERN[1::2]
    table = nrlflow.compare(
        EDGES, labels=known, test_labels=hidden, methods=METHODS, tasks=["prioritisation"]
    )
    scores = table.set_index(["method", "metric"])["mean"]
    for method in ("auto", "prone", "personalised_pagerank", "random"):
        ranked = nrlflow.fit(EDGES, method, labels=known, **METHODS.get(method, {})).predict()
        assert (
            ranked["rank"].tolist() == list(range(1, 301 - len(known)))
            and ranked["score"].is_monotonic_decreasing
        )
        precision = average_precision_score(ranked["node"].astype(int).isin(hidden), ranked["score"])
        assert scores[method, "average_precision"] == pytest.approx(precision, abs=1e-5)
        assert (precision > 0.7) == (method != "random")


def test_the_workflow_finds_the_task_and_writes_its_answers(tmp_path):
    EDGES.to_csv(tmp_path / "edges.csv", index=False)
    LONGITUDES[:200].rename_axis("id").to_csv(tmp_path / "numbers.csv")
    marked = LONGITUDES.index.to_series(name="label").isin(WESTERN[::2]).astype(int)
    marked.rename_axis("id").to_csv(tmp_path / "marked.csv")
    datasets = {name: {"edges": "edges.csv", "labels": f"{name}.csv"} for name in ("numbers", "marked")}
    study = {"datasets": list(datasets), "methods": ["wvrn"]}
    snakemake(tmp_path, config={"datasets": datasets, "studies": {"s": study}})
    advice = pd.read_csv(tmp_path / "results/s/advice.csv").set_index(["dataset", "task"])
    assert advice["metric"].drop(["link_prediction", "recommendation"], level=1).to_dict() == {
        ("numbers", "regression"): "r2",
        ("marked", "classification"): "auc",
        ("marked", "prioritisation"): "average_precision",
    }
    values = pd.read_csv(tmp_path / "results/s/answers/numbers/values.csv")
    assert np.abs(values["value"] - LONGITUDES[200:].to_numpy()).mean() < 8
    ranked = pd.read_csv(tmp_path / "results/s/answers/marked/priorities.csv")
    assert len(ranked) == (marked == 0).sum() and ranked["node"][:20].isin(WESTERN).mean() > 0.7
