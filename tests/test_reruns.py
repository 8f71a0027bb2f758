"""What a second run in the same folder does, keeps and repairs. The tests share the folder, in order."""

import json
import re
import shlex
import subprocess
import sys

import networkx as nx
import pandas as pd
import pytest

from nrlflow.pipeline.in_process import compare
from workflow_runner import ENVIRONMENT, ROOT, finished_jobs, rule_of, snakemake

CLUB = nx.karate_club_graph()
METHODS = {"node2vec": {"dim": 8}}
TASKS = [
    {"task": "classification", "methods": ["node2vec", "degree"]},
    {"task": "link_prediction", "methods": ["node2vec", "adamic_adar"], "repeats": 2},
]
CONFIG = {"edges": "edges.csv", "labels": "labels.csv", "methods": METHODS, "tasks": TASKS, "seed": 3}
FOLDERS = ("figures", "tables", "answers", "answers/custom", "embeddings", "embeddings/custom")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reruns")
    pd.DataFrame(list(CLUB.edges), columns=["source", "target"]).to_csv(folder / "edges.csv", index=False)
    labels = pd.DataFrame(list(CLUB.nodes(data="club")), columns=["id", "label"])
    labels.to_csv(folder / "labels.csv", index=False)
    snakemake(folder, "--dry-run", config=CONFIG)
    assert not (folder / "results").exists()
    for name in FOLDERS:
        (folder / "results/custom" / name).mkdir(parents=True)
        (folder / "results/custom" / name / "mine.txt").write_text("mine")
    snakemake(folder, config=CONFIG)
    return folder


def rerun(folder, config=CONFIG):
    """The rules of the cached jobs that a run made, or made again."""
    before = {path: (path / "job.json").stat().st_mtime_ns for path in folder.glob("results/cache/*/*/*-*/")}
    snakemake(folder, config=config)
    after = finished_jobs(folder)
    return sorted(
        rule_of(path) for path in after if before.get(path) != (path / "job.json").stat().st_mtime_ns
    )


def test_paths_name_the_data_set_and_the_method(folder):
    assert list(folder.glob("results/cache/train/custom/node2vec-*/embedding.npz"))
    assert list(folder.glob("results/logs/evaluate/custom/link_prediction-adamic_adar-*.log"))


def test_compare_gives_the_workflows_scores(folder):
    files = {"graph": folder / "edges.csv", "labels": folder / "labels.csv"}
    scores = compare(**files, methods=METHODS, tasks=TASKS, seed=3, threads=1)
    assert len(scores) > 10
    pd.testing.assert_frame_equal(scores, pd.read_csv(folder / "results/custom/scores.csv"), check_exact=True)


def test_compare_needs_no_snakemake_and_leaves_no_file(tmp_path):
    program = """import sys, networkx
from nrlflow.pipeline.in_process import compare
scores = compare(networkx.karate_club_graph(), methods=[], tasks=["link_prediction"])
assert "adamic_adar" in set(scores["method"]) and "snakemake" not in sys.modules"""
    environment = ENVIRONMENT | {"PYTHONPATH": str(ROOT / "scripts"), "TMPDIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=environment, check=True)
    assert list(tmp_path.iterdir()) == []


def test_one_label_reruns_no_walk_split_or_training(folder):
    scores, labels = (folder / "results/custom/scores.csv"), folder / "labels.csv"
    before = scores.read_text()
    labels.write_text(labels.read_text().replace("0,Mr. Hi", "0,Officer", 1))
    assert [rule for rule in rerun(folder) if rule != "part"] == ["evaluate", "evaluate", "read"]
    assert scores.read_text() != before
    assert "Nothing to be done" in snakemake(folder, config=CONFIG)


def test_truncated_results_are_made_again_and_the_page_names_the_machine_that_computed(folder):
    records = finished_jobs(folder)
    for path, record in records.items():
        record["environments"] = [{"machine": "a far machine", "versions": {"numpy": "0.1"}}]
        (path / "job.json").write_text(json.dumps(record))
    scores = (folder / "results/custom/scores.csv").read_text()
    [table] = folder.glob("results/cache/evaluate/custom/link_prediction-adamic_adar-*/scores.csv")
    [graph] = folder.glob("results/cache/part/custom/graph-*/graph.npz")
    [record] = folder.glob("results/cache/evaluate/custom/link_prediction-node2vec-*/job.json")
    for file in (table, graph, record):
        file.write_bytes(file.read_bytes()[:60])
    snakemake(folder, config=CONFIG)
    assert all(file.stat().st_size > 60 for file in (table, graph, record))
    assert (folder / "results/custom/scores.csv").read_text() == scores
    page = (folder / "results/custom/report.html").read_text()
    assert "a far machine. numpy 0.1" in page and len(re.findall("BLAS kernel", page)) == 1


SHOW_ENVIRONMENT = """import json, os, sys
json.dump([dict(os.environ), os.path.dirname(sys.argv[1])], open("seen.json", "w"))
sys.exit(1)
"""


@pytest.mark.parametrize("fork_server", [True, False])
def test_a_failing_job_has_snakemakes_environment_and_costs_the_user_no_file(folder, fork_server):
    (folder / "show.py").write_text(SHOW_ENVIRONMENT)
    (folder / "scratch").mkdir(exist_ok=True)
    methods = {"show": {"command": f"{shlex.quote(sys.executable)} show.py {{output}}"}}
    config = {**CONFIG, "methods": methods, "tasks": [], "fork_server": fork_server}
    options = ["--set-resources", f"train:tmpdir='{folder}/scratch'", "--set-threads", "train=2"]
    snakemake(folder, *options, config=config, succeeds=False)
    variables, temporary = json.loads((folder / "seen.json").read_text())
    assert (variables["TMPDIR"], variables["OMP_NUM_THREADS"]) == (f"{folder}/scratch", "2")
    assert temporary.startswith(f"{folder}/scratch/")
    assert ("NRLFLOW_FORK_SERVER" in variables) == (fork_server and sys.platform == "linux")

    study = folder / "results/custom"
    assert all((study / name / "mine.txt").read_text() == "mine" for name in FOLDERS)
    assert not (study / "embeddings/custom/node2vec.npz").exists()


def test_large_vectors_are_kept_once_and_are_text_only_on_request(tmp_path):
    pd.DataFrame(list(CLUB.edges), columns=["source", "target"]).to_csv(tmp_path / "edges.csv", index=False)
    config = {
        "edges": "edges.csv",
        "methods": {"node2vec": {"dim": 60_000, "walks": 1, "length": 8}},
        "tasks": [{"task": "recommendation", "methods": ["node2vec"], "repeats": 1}],
    }
    snakemake(tmp_path, config=config)
    study, vectors = tmp_path / "results/custom", tmp_path / "results/custom/embeddings/custom/node2vec.npz"
    large = {file.stat().st_ino for file in tmp_path.rglob("*") if file.stat().st_size > 4e6}
    assert large == {vectors.stat().st_ino}
    assert not vectors.stat().st_mode & 0o222
    assert not list(tmp_path.glob("results/cache/walks/*/*"))
    assert len(pd.read_csv(study / "answers/custom/new_links.csv")) > 300

    # Overwritten at the same size, as its owner can: the cache must not take that for its own result.
    trained = vectors.read_bytes()
    vectors.chmod(0o644)
    vectors.write_bytes(trained[::-1])
    assert rerun(tmp_path, config | {"text_vectors": True}) == ["train"]
    assert vectors.read_bytes() == trained
    assert len((study / "answers/custom/node2vec.tsv").read_text().splitlines()) == 35
