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

from harness import THREADS, like_youtube, timed
from nrlflow.graph.dataset import Dataset
from nrlflow.home import WORKFLOW
from nrlflow.pipeline.job import with_upstream
from nrlflow.pipeline.workflow import Workflow


def configuration(data: Dataset) -> dict:
    np.savetxt("edges.txt", data.graph.edges()[0], fmt="%d")
    labelled = data.labels.labelled()
    np.savetxt("labels.txt", np.column_stack([labelled, data.labels.members[labelled].indices]), fmt="%d")
    walking = {"walks": 10, "length": 40}
    methods = {
        "deepwalk": walking,
        "node2vec": {**walking, "q": 0.5},
        "line": {"samples": 300 * data.size.nodes},
    }
    methods |= {f"{name}+neu": settings for name, settings in methods.items()}
    tasks = [
        {"task": "classification", "repeats": 3},
        {"task": "link_prediction", "methods": ["adamic_adar", "random"], "repeats": 1},
    ]
    return {"edges": "edges.txt", "labels": "labels.txt", "methods": methods, "tasks": tasks}


def memory_by_job(config: dict) -> pd.DataFrame:
    flow = Workflow(config)
    outputs, store = flow.outputs("custom"), flow.store
    jobs = with_upstream(outputs.plan.targets())
    logs = {store.log(job): (job.title, job.resources.mem_mb()) for job in jobs}
    for writer in outputs.writers:
        logs[store.logs / writer / "custom.log"] = writer, outputs.resources(writer).mem_mb()
    rows = [
        (*request, int(re.findall(r"peak memory (\d+)", log.read_text())[0]))
        for log, request in logs.items()
        if log.exists()
    ]
    return pd.DataFrame(rows, columns=["job", "asked", "peak"]).assign(
        ratio=lambda jobs: jobs.asked / jobs.peak
    )


def run(data: Dataset) -> float:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        config = configuration(data)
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
        seconds, done = timed(lambda: subprocess.run([*command, f"--cores={THREADS}"], capture_output=True))
        if done.returncode:
            sys.exit(done.stderr.decode())
        kept = sum(file.stat().st_size for file in Path("results/cache").rglob("*")) / 1e9
        print(f"{data.size.nodes:,} nodes: {seconds:.0f} s, {kept:.1f} GB left in the cache. Memory in MB:")
        print(memory_by_job(config).round(2).to_string(index=False))
        print(pd.read_csv("results/custom/tables/costs.csv").iloc[:, 1:5].round(1).to_string(index=False))
        scores = pd.read_csv("results/custom/scores.csv").query("metric == 'accuracy' and train_ratio == 0.5")
        print(scores[["method", "mean"]].to_string(index=False), flush=True)
    return seconds


def million() -> None:
    tenth = run(like_youtube(0.1))
    print(f"Ten times the graph takes {run(like_youtube()) / tenth:.1f} times as long.")


CASES = {"million": million}
