import re
import shutil

import numpy as np
import pandas as pd
import pytest

import nrlflow
from nrlflow.graph.generated import karate
from workflow_runner import copy_of_workflow, finished_jobs, rule_of, snakemake

STUDY = {
    "datasets": ["karate"],
    "methods": {"deepwalk": {"dim": 8, "walks": 20}},
    "tasks": [{"task": "classification", "train_ratios": [0.5], "methods": ["deepwalk"]}],
}
CONFIG = {"studies": {"small": STUDY}}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of the workflow that has run a small study."""
    root = copy_of_workflow(tmp_path_factory.mktemp("checkout"))
    snakemake(root, config=CONFIG, root=root)
    return root


def rules_due_after(root, file, old, new):
    path = root / "scripts/nrlflow" / file
    original = path.read_text()
    assert old in original
    path.write_text(original.replace(old, new, 1))
    try:
        output = snakemake(root, "--dry-run", config=CONFIG, root=root)
    finally:
        path.write_text(original)
    return set(re.findall(r"^(\w+) +\d+$", output, re.MULTILINE)) - {"total", "all"}


def test_workflow_and_python_give_the_same_vectors(checkout):
    with np.load(checkout / "results/small/embeddings/karate/deepwalk.npz") as stored:
        direct = nrlflow.embed(karate().graph, "deepwalk", dim=8, walks=20)
        assert stored["ids"].tolist() == [str(node) for node in range(34)]
        assert stored["vectors"].tobytes() == direct.vectors.tobytes()


def test_scores_summarise_the_splits(checkout):
    scores = pd.read_csv(checkout / "results/small/scores.csv")
    splits = pd.read_csv(checkout / "results/small/tables/splits.csv").query(
        "metric == 'accuracy' and protocol == 'fair'"
    )["value"]
    assert ",".join(scores.columns) == "dataset,method,task,protocol,metric,train_ratio,mean,sd,n"
    row = scores.set_index(["protocol", "metric"]).loc["fair", "accuracy"]
    assert [row["mean"], row["sd"], row["n"]] == pytest.approx([splits.mean(), splits.std(), 10], abs=1e-6)
    assert row["mean"] > 0.8


def test_editing_a_comment_reruns_nothing(checkout):
    assert rules_due_after(checkout, "train/engine/rounds.py", "\nimport ", "\n# A remark.\nimport ") == set()


def test_a_newer_copy_of_the_same_script_reruns_no_job(checkout):
    assert rules_due_after(checkout, "../train_embedding.py", "import", "import") == set()


def test_editing_the_trainer_reruns_training_and_not_the_graph(checkout):
    due = rules_due_after(checkout, "train/engine/rounds.py", "\nimport ", "\nEDITED = 1\nimport ")
    assert {"train", "evaluate", "tables", "embeddings", "page"} <= due
    assert "graph" not in due


def test_a_second_study_shares_the_intermediates(checkout):
    before = {path: path.stat().st_mtime_ns for path in finished_jobs(checkout)}
    wider = {**STUDY, "methods": {"deepwalk": {"dim": 16, "walks": 20}}}
    snakemake(checkout, "wider", config={"studies": {"small": STUDY, "wider": wider}}, root=checkout)
    assert sorted(rule_of(path) for path in finished_jobs(checkout).keys() - before) == [
        "evaluate",
        "train",
    ]
    assert all(path.stat().st_mtime_ns == stamp for path, stamp in before.items())
    assert "Nothing to be done" in snakemake(checkout, config=CONFIG, root=checkout)


def test_costs_outlast_deleted_walks(tmp_path):
    snakemake(tmp_path, config=CONFIG)
    costs = tmp_path / "results/small/tables/costs.csv"
    before, jobs = pd.read_csv(costs), finished_jobs(tmp_path)
    (training,) = (job for path, job in jobs.items() if rule_of(path) == "train")
    (walks,) = (cost for path, cost in training["upstream"].items() if "cache/walks/" in path)
    assert not list(tmp_path.glob("results/cache/walks/*/*"))
    assert before["seconds"].item() == pytest.approx(training["seconds"] + walks["seconds"], abs=0.001)
    shutil.rmtree(tmp_path / "results/small")
    snakemake(tmp_path, config=CONFIG)
    assert pd.read_csv(costs).equals(before)


def test_code_that_is_edited_during_a_run_is_not_stored_under_the_old_key(tmp_path):
    root = copy_of_workflow(tmp_path)
    with (root / "Snakefile").open("a") as file:  # its last line runs after planning
        file.write('open("scripts/nrlflow/train/methods/spectral.py", "a").write("EDITED = 1\\n")\n')
    config = {"studies": {"s": {"datasets": ["karate"], "methods": {"spectral": {"dim": 2}}, "tasks": []}}}
    output = snakemake(root, config=config, root=root, succeeds=False)
    assert "code changed after the run had started" in output
    assert {rule_of(path) for path in finished_jobs(root)} == {"graph", "proximity"}


def test_snakemakes_own_report(checkout):
    snakemake(checkout, "--report", "own.html", config=CONFIG, root=checkout)
    assert "comparison-karate.png" in (checkout / "own.html").read_text()


def test_a_typo_gets_one_line(tmp_path):
    output = snakemake(tmp_path, "--config", "edgs=a.csv", succeeds=False)
    assert output.splitlines()[-1] == "nrlflow: config: unknown key 'edgs'; did you mean 'edges'?"
    assert "Traceback" not in output


def test_a_typo_in_a_study_file_gets_no_traceback(checkout):
    (checkout / "studies/typo.yaml").write_text("datasets: [karate]\nmethods: [deepwlak]\n")
    output = snakemake(checkout, "typo", root=checkout, succeeds=False)
    assert "did you mean 'deepwalk'?" in output.splitlines()[-1] and "Traceback" not in output


def test_a_failed_method_is_marked_and_the_rest_is_reported(tmp_path):
    methods = {**STUDY["methods"], "broken": {"command": "false {output}"}}
    config = {"studies": {"small": {**STUDY, "methods": methods, "tasks": ["classification"]}}}
    config["studies"]["unasked"] = {**STUDY, "seed": 1}
    for _ in range(2):  # the incomplete report must not pass for a finished one
        snakemake(tmp_path, "small", config=config, succeeds=False)
        assert not (tmp_path / "results/unasked").exists()
        counts = pd.read_csv(tmp_path / "results/small/scores.csv").groupby("method")["n"].min()
        assert (counts["deepwalk"], counts["broken"]) == (10, 0)
    assert (
        "| broken | failed | failed |"
        in (tmp_path / "results/small/tables/karate-classification.md").read_text()
    )
    assert "Your command failed" in (tmp_path / "results/small/report.html").read_text()
    snakemake(tmp_path, config=CONFIG)
    assert "failed" not in (tmp_path / "results/small/report.html").read_text().partition("</style>")[2][:500]
