"""Running the workflow as a user does, in a scratch folder."""

import json
import os
import subprocess
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]


def snakemake(folder, *arguments, config=None, root=ROOT, succeeds=True, launcher=()):
    if config is not None:
        (folder / "mine.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        arguments = (*arguments, "--configfile", "mine.yaml")
    command = [
        *launcher,
        sys.executable,
        "-m",
        "snakemake",
        "--snakefile",
        root / "Snakefile",
        "--cores",
        "2",
        *arguments,
    ]
    environment = {
        key: value for key, value in os.environ.items() if key not in ("NRLFLOW_MIRROR", "PYTHONPATH")
    }
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=900)
    output = done.stdout + done.stderr
    assert (done.returncode == 0) == succeeds, output
    return output


def finished_jobs(folder):
    """The record of each cached job, by its folder."""
    return {path.parent: json.loads(path.read_text()) for path in folder.glob("results/cache/*/*/job.json")}
