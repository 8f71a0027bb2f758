from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from nrlflow.evaluate.advice import standings
from nrlflow.evaluate.intervals import paired, samples
from nrlflow.published import published_cells
from nrlflow.report.reproduction import reproduction, verdict
from nrlflow.study import Study
from workflow_runner import snakemake


@pytest.mark.parametrize(
    ("ours", "sd", "expected"),
    [
        (0.49, 0.001, "reproduced"),
        (0.489, 0.001, "below"),
        (0.515, 0.008, "reproduced"),
        (0.517, 0.008, "above"),
        (0.476, 0.2, "reproduced"),
        (0.474, 0.2, "below"),
        (0.485, float("nan"), "below"),
    ],
)
def test_verdict_rule(ours, sd, expected):
    assert verdict(0.5, ours, sd) == expected


@given(st.integers(0, 10**6), st.integers(2, 12))
def test_paired_interval_is_scipys(seed, count):
    first, second = map(pd.Series, np.random.default_rng(seed).random((2, count)))
    tables = [samples(pd.DataFrame({"split": each.index, "value": each})) for each in (first, second[::-1])]
    assert paired(*tables)[1:] == pytest.approx(stats.ttest_rel(first, second).confidence_interval())


def test_a_steady_small_gap_is_no_tie_and_a_noisy_large_one_is():
    values = {"best": [0.5, 0.7, 0.9], "steady": [0.49, 0.689, 0.891], "noisy": [0.8, 0.3, 0.7]}
    rows = [(method, split, value) for method in values for split, value in enumerate(values[method])]
    table = standings(pd.DataFrame(rows, columns=["method", "split", "value"]).assign(metric="auc"))
    assert table["top"].to_dict() == {"best": True, "steady": False, "noisy": True}


def test_a_mismatch_takes_its_first_experiment_and_not_the_closest():
    """The paper prints 0.810, 0.888 and 0.829 for these three heuristics on Facebook."""
    measured = {
        "paper": {"CommonNeighbors": 0.97, "Jaccard": 0.97, "AdamicAdar": 0.83},
        "first": {"CommonNeighbors": 0.819, "Jaccard": 0.876, "AdamicAdar": 0.5},
        "second": {"CommonNeighbors": 0.81, "Jaccard": 0.888},
    }
    tasks = [{"task": "link_prediction", "name": name} for name in measured]
    tasks[0]["published"] = [{"paper": "node2vec"}]
    experiments = [{"name": "first", "text": "One."}, {"name": "second", "text": "Two."}]
    study = Study.parse({"datasets": ["d"], "tasks": tasks, "experiments": experiments}, "s")
    scores = pd.DataFrame(
        [
            {"entry": entry, "method": method, "mean": mean, "sd": 0.012 if entry else 0.001}
            for entry, means in enumerate(measured.values())
            for method, mean in means.items()
        ]
    ).assign(dataset="d", metric="auc", train_ratio=0.5, negatives="uniform", n=3)
    results = SimpleNamespace(
        study=study,
        tasks=study.tasks,
        scores=scores,
        held_back={},
        manifest=SimpleNamespace(analyses={}),
        datasets={"d": SimpleNamespace(origin=SimpleNamespace(title="Facebook"))},
    )
    assert reproduction(results).fillna(0).iloc[:, -4:].to_numpy().tolist() == [
        ["above", "Possible cause: One.", "first", 0.819],
        ["above", "Unexplained. Tried, without reaching the figure: One.", "first", 0.876],
        ["reproduced", "", "", 0],
    ]


def test_an_experiment_can_be_another_figure():
    cell = next(cell for cell in published_cells() if cell["paper"] == "SNS")
    means = {"raw": float(cell["value"]) + 0.5, "scaled": float(cell["value"])}
    figures = [{"name": name, "caption": "."} for name in means]
    figures[0]["published"] = [{"paper": "SNS"}]
    experiments = [{"name": "unit", "figure": "scaled", "text": "One."}]
    study = Study.parse({"datasets": ["d"], "figures": figures, "experiments": experiments}, "s")
    results = SimpleNamespace(
        study=study,
        tasks=[],
        scores=pd.DataFrame(),
        manifest=SimpleNamespace(analyses=means),
        analysis=lambda name: (None, pd.DataFrame([cell | {"mean": means[name], "sd": 0.0, "n": 3}])),
    )
    [row] = reproduction(results).iloc[:, -4:].to_numpy().tolist()
    assert row == ["above", "Possible cause: One.", "unit", means["scaled"]]


def test_a_papers_cells_and_claims(tmp_path):
    """Majority on a made-up "BlogCatalog" whose nodes all share one label scores exactly 1."""
    (tmp_path / "e.csv").write_text("".join(f"n{node},n{node + 1}\n" for node in range(39)))
    (tmp_path / "l.csv").write_text("".join(f"n{node},all\n" for node in range(40)))
    task = {
        "task": "classification",
        "name": "t",
        "train_ratios": [0.5],
        "published": [{"paper": "deepwalk"}],
    }
    study = {
        "datasets": ["BlogCatalog"],
        "methods": {"Majority": {"method": "majority"}, "twin": {"method": "majority"}},
        "tasks": [task, {"task": "classification", "name": "rare", "train_ratios": [0.5]}],
        "experiments": [
            {"name": "rare", "metric": "micro_f1", "methods": {"Majority": "twin"}, "text": "A guess."}
        ],
        "published": [{"paper": "deepwalk", "table": 2}],
        "reasons": [{"method": "wvRN", "text": "Left out."}],
        "claims": [
            {"text": "It wins.", "better": "Majority", "than": "twin"},
            {"text": "It keeps up.", "better": "Majority", "than": "twin", "relation": "no_worse"},
        ],
    }
    snakemake(
        tmp_path,
        config={"datasets": {"BlogCatalog": {"edges": "e.csv", "labels": "l.csv"}}, "studies": {"p": study}},
    )
    cells = pd.read_csv(tmp_path / "results/p/reproduction.csv")
    assert ",".join(cells.columns) == (
        "paper,table,dataset,task,method,metric,train_ratio,published,ours,sd,n,verdict,reason,"
        "experiment,experiment_score"
    )
    assert cells["verdict"].value_counts().to_dict() == {"not_run": 106, "above": 2}
    assert cells.query("verdict == 'above'")[["published", "ours", "n"]].to_numpy().tolist() == [
        [0.1691, 1, 10],
        [0.0258, 1, 10],
    ]
    assert set(cells.query("reason == 'Left out.'")["method"]) == {"wvRN"}
    assert cells.query("verdict == 'above'").astype(object).fillna("").iloc[:, -3:].to_numpy().tolist() == [
        ["Unexplained. Tried, without reaching the figure: A guess.", "rare", 1],
        ["Unexplained.", "", ""],
    ]
    claims = pd.read_csv(tmp_path / "results/p/tables/claims.csv")
    assert claims["verdict"].tolist() == ["does not hold", "holds"]
