"""Running the workflow as a user does, in a scratch folder."""

import json
import os
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[1]
ENVIRONMENT = {key: value for key, value in os.environ.items() if key not in ("NRLFLOW_MIRROR", "PYTHONPATH")}


def needs(able, what):
    """Skip on a machine that lacks something. CI installs it all, and so skips nothing."""
    return pytest.mark.skipif(not able and "NRLFLOW_TEST_ALL" not in os.environ, reason=f"needs {what}")


def copy_of_workflow(root):
    for name in ("rules", "scripts", "studies", "envs", "profiles"):
        shutil.copytree(ROOT / name, root / name)
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / name, root)
    return root


def start(folder, *arguments, config=None, root=ROOT, launcher=()):
    if config is not None:
        (folder / "mine.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        arguments = (*arguments, "--configfile", "mine.yaml")
    command = [
        *launcher,
        sys.executable,
        "-m",
        "snakemake",
        "-s",
        root / "Snakefile",
        "--cores",
        "2",
        *arguments,
    ]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    # A shell's background jobs ignore Ctrl-C, and pass that on to their children.
    hear_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(
        command, cwd=folder, env=ENVIRONMENT, start_new_session=True, preexec_fn=hear_interrupts, **streams
    )


def snakemake(folder, *arguments, succeeds=True, **options):
    process = start(folder, *arguments, **options)
    output, _ = process.communicate(timeout=900)
    assert (process.returncode == 0) == succeeds, output
    return output


def finished_jobs(folder):
    """The record of each cached job, by its folder."""
    return {path.parent: json.loads(path.read_text()) for path in folder.glob("results/cache/**/job.json")}


def rule_of(result):
    return result.parts[result.parts.index("cache") + 1]
