"""Whole default runs, from the files to the report: time, memory, what stays on disk, and the answers."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, suppress
from pathlib import Path

import pandas as pd
import psutil

import nrlflow
from engine import gensim_training, walks_on
from harness import THREADS, like_youtube, load_dataset, timed, write_files
from nrlflow.home import WORKFLOW
from nrlflow.pipeline.job import with_upstream
from nrlflow.pipeline.workflow import Workflow
from nrlflow.train.methods import node2vec

WEB_GRAPH = "cnr_2000/cnr-2000.tsv.gz"  # within the mirror; a line for each arc


def peak_bytes(process: subprocess.Popen) -> int:
    """Of all its processes together, with shared pages counted once. Sampled until it ends."""
    peak, root = 0, psutil.Process(process.pid)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_full_info().pss for each in [root, *root.children(True)]))
        time.sleep(1)
    return peak


def jobs_table(config: dict) -> pd.DataFrame:
    flow = Workflow(config)
    outputs, store = flow.outputs("custom"), flow.store
    logs = {store.log(job): (job.title, job.resources) for job in with_upstream(outputs.plan.targets())}
    logs |= {store.output_log(name, "custom"): (name, outputs.resources(name)) for name in outputs.writers}
    rows = [
        (title, resources.work, float(cpu), resources.mem_mb(), int(peak))
        for log, (title, resources) in logs.items()
        for peak, cpu in re.findall(r"peak memory (\d+) MB, CPU time ([\d.]+)", log.read_text())
    ]
    return pd.DataFrame(rows, columns=["job", "estimated s", "CPU s", "asked MB", "peak MB"])


def run(config: dict) -> float:
    """In the current folder. Returns the seconds."""
    Path("mine.json").write_text(json.dumps(config))
    command = [sys.executable, "-m", "snakemake", "-s", WORKFLOW / "Snakefile", "--configfile", "mine.json"]
    with open("snakemake.log", "w") as log:
        process = subprocess.Popen([*command, f"--cores={THREADS}"], stdout=log, stderr=log)
        seconds, peak = timed(lambda: peak_bytes(process))
    if process.returncode:
        sys.exit(Path("snakemake.log").read_text())
    files = {file.stat().st_ino: file.stat().st_size for file in Path("results").rglob("*")}
    print(
        f"{seconds:.0f} s, at most {peak / 1e9:.1f} GB of memory, {sum(files.values()) / 1e6:,.0f} MB left."
    )
    print(jobs_table(config).nlargest(15, "CPU s").round().to_string(index=False))
    print(pd.read_csv("results/custom/advice.csv").iloc[:, 1:].round(3).to_string(index=False))
    for table in json.loads(Path("results/custom/answers/custom/.summary.json").read_text())["tables"]:
        print(f"{table['name']} by {table['method']}: {table['count']:,} rows. {table['note']}", flush=True)
    return seconds


def blogcatalog() -> None:
    """Against one training by gensim, which stands in for the speed of the machine."""
    data, params = load_dataset("blogcatalog"), node2vec.Params()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        files = write_files(data)

        def in_python() -> None:
            nrlflow.fit(files["edges"], labels=files["labels"], threads=THREADS).predict(data.graph.ids)

        whole, python = run(files), timed(in_python)[0]
        peer = gensim_training(data.graph, walks_on(data.graph, params, folder), params, 1, workers=1)[0]
    print(
        f"gensim's 10 × 80 on one worker takes {peer:.0f} s, and the whole run {whole / peer:.2f} times that."
    )
    print(f"fit and predict take {python:.1f} s, {python / peer:.2f} times that.")


def web() -> None:
    edges = Path(os.environ.get("NRLFLOW_MIRROR", ""), WEB_GRAPH).resolve()
    if not edges.exists():
        print(f"workflow.web is skipped: it needs {WEB_GRAPH} in NRLFLOW_MIRROR.")
        return
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        run({"edges": str(edges), "directed": True})


def million() -> None:
    """A graph of YouTube's size and its tenth, both with the default methods of the larger."""
    walks = {"length": 40}
    methods, seconds = {"auto": {}, "node2vec": walks, "node2vec+neu": walks, "prone": {}}, []
    for share in (0.1, 1):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            seconds.append(run(write_files(like_youtube(share)) | {"methods": methods}))
    print(f"Ten times the graph takes {seconds[1] / seconds[0]:.1f} times as long.")


CASES = {"blogcatalog": blogcatalog, "web": web, "million": million}
