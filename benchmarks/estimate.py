"""The time and disk that `nrlflow run` announces, beside those that it takes."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import chdir
from pathlib import Path

from harness import THREADS, load_dataset, timed, write_files
from nrlflow.limits import amount
from nrlflow.pipeline import out_folder
from nrlflow.pipeline.workflow import Workflow


def measure(name: str, first_run: bool = False) -> None:
    """The jobs' logs give their CPU time, which shows where an estimate is off."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        if first_run:
            os.environ["NUMBA_CACHE_DIR"] = f"{folder}/compiled"
        config = write_files(load_dataset(name))
        forecast = Workflow(config, out_folder.store_for(Path("out"))).forecast(["custom"], THREADS)
        Path("mine.json").write_text(json.dumps(config))
        command = [sys.executable, "-c", "from nrlflow.cli import main; main()", "run", "--out", "out"]
        command += ["--configfile", "mine.json", "--cores", str(THREADS)]
        seconds, _ = timed(lambda: subprocess.run(command, check=True, capture_output=True))
        written = sum(file.stat().st_size for top in ("results", "out") for file in Path(top).rglob("*"))
        estimated, measured = Counter[str](), Counter[str]()
        for job in forecast.pending:
            kind = job.title.partition(" on ")[0]
            estimated[kind] += job.compile_seconds + job.resources.work
            cpu = re.findall(r"CPU time ([\d.]+)", job.log.read_text()) if job.log.exists() else []
            measured[kind] += sum(map(float, cpu))
    print(
        f"{name}{', compiling' * first_run}: estimated {forecast.seconds:.0f} s, took {seconds:.0f} s, "
        f"ratio {seconds / forecast.seconds:.2f}. Within jobs, {estimated.total():.0f} core-seconds "
        f"estimated and {measured.total():.0f} used. "
        f"Disk: {amount(forecast.disk_bytes)} estimated, {amount(written)} used."
    )
    for kind in sorted(estimated, key=lambda kind: -abs(estimated[kind] - measured[kind]))[:12]:
        print(f"  {kind:45}{estimated[kind]:7.1f} estimated{measured[kind]:7.1f} used", flush=True)


CASES = {
    "karate": lambda: measure("karate"),
    "cora": lambda: measure("cora"),
    "blogcatalog": lambda: measure("blogcatalog"),
    "first_run": lambda: measure("karate", first_run=True),
}
