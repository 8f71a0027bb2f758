"""The core-seconds that the demo books on a real SLURM, and those that it uses. It needs root and SLURM."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import psutil

from nrlflow.home import WORKFLOW

SNAKEMAKE = [sys.executable, "-m", "snakemake", "-s", WORKFLOW / "Snakefile", "--cores", "2"]
ON_SLURM = [
    *(
        sys.executable,
        WORKFLOW / "tests/local_slurm.py",
        *SNAKEMAKE,
        "--profile",
        WORKFLOW / "profiles/slurm",
    ),
    *("--slurm-status-command", "squeue", "--slurm-no-account"),
    *("--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1"),
]


def cpu_within_slurm_jobs(run: subprocess.Popen, folder: Path) -> float:
    """Sampled until the run ends, so a little of each process is missed."""
    seconds: dict[psutil.Process, float] = {}
    while run.poll() is None:
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process in seconds or process.environ().get("SLURM_SUBMIT_DIR") == str(folder):
                    seconds[process] = sum(process.cpu_times()[:2])
        time.sleep(0.1)
    return sum(seconds.values())


def booked_core_seconds(folder: Path) -> list[float]:
    lines = (folder / "slurm_jobs.txt").read_text().splitlines()
    jobs = [dict(re.findall(r"(\w+)=(\S*)", line)) for line in lines]
    times = [[datetime.fromisoformat(job[key]) for key in ("StartTime", "EndTime")] for job in jobs]
    return [
        int(job["ProcCnt"]) * (end - start).total_seconds()
        for job, (start, end) in zip(jobs, times, strict=True)
    ]


def demo() -> None:
    if not shutil.which("slurmctld") or os.geteuid():
        print("cluster.demo is skipped: it needs root and SLURM's daemons.")
        return
    with tempfile.TemporaryDirectory() as here, tempfile.TemporaryDirectory() as there:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run([*SNAKEMAKE, "demo"], cwd=here, check=True, **quiet)
        run = subprocess.Popen([*ON_SLURM, "--", "demo"], cwd=there, **quiet)
        used, booked = cpu_within_slurm_jobs(run, Path(there)), booked_core_seconds(Path(there))
        if run.returncode:
            sys.exit("The demo failed on SLURM.")
        records = Path(there).glob("results/cache/*/*/*/job.json")
        computing = sum(json.loads(record.read_text())["cpu_seconds"] for record in records)
        scores = {Path(folder, "results/demo/scores.csv").read_text() for folder in (here, there)}
    print(
        f"The demo as {len(booked)} SLURM jobs books {sum(booked):.0f} core-seconds and uses {used:.0f} "
        f"({used / sum(booked):.0%}), of which {computing:.0f} compute cached results. "
        f"Its scores {'are' if len(scores) == 1 else 'are NOT'} those of a local run."
    )


CASES = {"demo": demo}
