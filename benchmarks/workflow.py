"""A graph of YouTube's size through the whole workflow, beside one a tenth as large."""

import re
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from harness import THREADS, skewed_graph, timed
from nrlflow.home import WORKFLOW
from nrlflow.study.job import with_upstream
from nrlflow.study.workflow import Workflow

LABELLED = 0.03  # as on YouTube


def configuration(nodes: int, edges: int, walks: int, samples_per_node: int) -> dict:
    data = skewed_graph(nodes, edges)
    np.savetxt("edges.txt", pairs := data.graph.edges()[0], fmt="%d")
    labelled = np.random.default_rng(0).permutation(np.unique(pairs))[: int(LABELLED * nodes)]
    np.savetxt("labels.txt", np.column_stack([labelled, data.labels.members[labelled].indices]), fmt="%d")
    walking = {"walks": walks, "length": 40}
    methods = {
        "deepwalk": walking,
        "node2vec": {**walking, "q": 0.5},
        "line": {"samples": samples_per_node * nodes},
    }
    methods |= {f"{name}+neu": settings for name, settings in methods.items()}
    tasks = [
        {"task": "classification", "repeats": 3},
        {"task": "link_prediction", "methods": ["adamic_adar", "random"], "repeats": 1},
    ]
    return {"edges": "edges.txt", "labels": "labels.txt", "methods": methods, "tasks": tasks}


def memory_by_job(config: dict) -> pd.DataFrame:
    flow = Workflow(config)
    publication = flow.publication("custom")
    asked = [
        (job.rule, job.key, job.title, job.resources) for job in with_upstream(publication.plan.targets())
    ]
    asked += [(step, "custom", step, publication.resources(step)) for step in publication.steps]
    logs = {
        Path(f"results/logs/{rule}/{key}.log"): (title, wanted.mem_mb()) for rule, key, title, wanted in asked
    }
    rows = [
        (*request, int(re.findall(r"peak memory (\d+)", log.read_text())[0]))
        for log, request in logs.items()
        if log.exists()
    ]
    return pd.DataFrame(rows, columns=["job", "asked", "peak"]).assign(
        ratio=lambda jobs: jobs.asked / jobs.peak
    )


def run(nodes: int, edges: int, walks: int = 10, samples_per_node: int = 300) -> float:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        config = configuration(nodes, edges, walks, samples_per_node)
        Path("mine.yaml").write_text(yaml.safe_dump(config))
        command = [
            sys.executable,
            "-m",
            "snakemake",
            "-s",
            WORKFLOW / "Snakefile",
            "--configfile",
            "mine.yaml",
        ]
        command += ["--max-threads", "1"]  # two jobs at a time get more done than two threads on each
        seconds, done = timed(lambda: subprocess.run([*command, f"--cores={THREADS}"], capture_output=True))
        if done.returncode:
            sys.exit(done.stderr.decode())
        kept = sum(file.stat().st_size for file in Path("results/cache").rglob("*")) / 1e9
        print(f"{nodes:,} nodes: {seconds:.0f} s, {kept:.1f} GB left in the cache. Memory in MB:")
        print(memory_by_job(config).round(2).to_string(index=False))
        print(pd.read_csv("results/custom/tables/costs.csv").iloc[:, 1:5].round(1).to_string(index=False))
        scores = pd.read_csv("results/custom/scores.csv").query("metric == 'accuracy' and train_ratio == 0.5")
        print(scores[["method", "mean"]].to_string(index=False), flush=True)
    return seconds


def million() -> None:
    tenth = run(114_000, 300_000)
    print(f"Ten times the graph takes {run(1_140_000, 3_000_000) / tenth:.1f} times as long.")


CASES = {"million": million}
