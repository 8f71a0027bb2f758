import os
import re
import shutil
import sys
from pathlib import Path

import networkx as nx
import pandas as pd

from nrlflow.files import checksum_of
from workflow_runner import ROOT, needs, snakemake

pytestmark = needs(shutil.which("slurmctld") and os.geteuid() == 0, "root and SLURM's daemons")

BESIDE_SLURM = (sys.executable, Path(__file__).with_name("local_slurm.py"))
# This cluster keeps no accounts, and its jobs take seconds.
ON_SLURM = [
    *("--profile", ROOT / "profiles/slurm", "--retries", "0", "--latency-wait", "2"),
    *("--slurm-status-command", "squeue", "--slurm-no-account", "--slurm-keep-successful-logs"),
    *("--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1"),
]
METHODS = {"node2vec": {"dim": 8}, "broken": {"command": "false {output}"}}
TASKS = [
    {"task": "classification", "methods": ["node2vec", "broken"]},
    {"task": "link_prediction", "methods": ["node2vec"], "repeats": 2},
]


def configuration(mirror):
    club, files = nx.karate_club_graph(), {}
    labels = [(node, int(faction == "Officer")) for node, faction in club.nodes(data="club")]
    for layout, pairs in (("edges", club.edges), ("labels", labels)):
        (mirror / layout).write_text("".join(f"{first} {second}\n" for first, second in pairs))
        files[layout] = {"path": layout, "checksum": checksum_of(mirror / layout), "urls": []}
    return {
        "mirror": str(mirror),
        "datasets": {"club": {"title": "club", "nodes": 34, "arcs": 156, "files": files}},
        "studies": {"small": {"datasets": ["club"], "methods": METHODS, "tasks": TASKS}},
    }


def test_a_cluster_gives_the_local_scores_and_outlives_a_failure(tmp_path):
    here, there = tmp_path / "here", tmp_path / "there"
    here.mkdir()
    there.mkdir()
    snakemake(here, config=configuration(tmp_path), succeeds=False)
    output = snakemake(
        there, *ON_SLURM, config=configuration(tmp_path), succeeds=False, launcher=BESIDE_SLURM
    )
    local, remote = (folder / "results/small/scores.csv" for folder in (here, there))
    assert remote.read_text() == local.read_text(), output
    assert pd.read_csv(remote).groupby("method")["n"].max().to_dict() == {"node2vec": 10, "broken": 0}
    assert "Your command failed" in (there / "results/small/report.html").read_text()
    submitted = re.findall(r"submitted with SLURM jobid .*slurm_logs/(rule_\w+|group)", output)
    assert set(submitted) == {"group", "rule_graph", "rule_train"}  # no download; only `broken` trains alone
    assert len(submitted) < 0.7 * len(list(there.glob("results/logs/*/*/*.log")))
    assert set(re.findall(r"ProcCnt=(\d+)", (there / "slurm_jobs.txt").read_text())) == {"1"}
    logs = [log.read_text() for log in there.glob(".snakemake/slurm_logs/group*/**/*.log")]
    assert logs and all(log.count("Building DAG") == 2 for log in logs)  # not once more for each member


def test_a_request_that_no_node_can_meet_is_refused(tmp_path):
    config = configuration(tmp_path)
    config["datasets"]["club"]["nodes"] = 100_000
    config["studies"]["small"] |= {"methods": ["deepwalk", "netmf"], "tasks": []}
    output = snakemake(tmp_path, *ON_SLURM, config=config, succeeds=False, launcher=BESIDE_SLURM)
    assert re.search(r"netmf on club needs about .* more than 8,000 MB, so it would never start", output)
    assert "submitted" not in output
