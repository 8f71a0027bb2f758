"""The committed record of a run: a study's numbers and figures, and what they were made with."""

import json
import shutil
import subprocess
from datetime import date
from pathlib import Path

from nrlflow.files import atomic
from nrlflow.home import WORKFLOW
from nrlflow.machine import machine, versions
from nrlflow.report.results import Results

REFERENCE = Path("results/reference")
KEPT = (
    "reproduction.csv",
    "scores.csv",
    "tables/claims.csv",
    "tables/costs.csv",
    "tables/ranks.csv",
    "figures/*.png",
)


def _commit() -> str:
    def git(*arguments: str) -> str:
        return subprocess.run(
            ["git", "-C", WORKFLOW, *arguments], capture_output=True, text=True
        ).stdout.strip()

    edited = git("status", "--porcelain", "--", "scripts", "studies", "rules")
    return (git("rev-parse", "HEAD") or "not a checkout") + (", edited" if edited else "")


def write(results: Results, receipt: Path) -> None:
    source, target = Path("results", results.name), REFERENCE / results.name
    stamp = {"commit": _commit(), "date": str(date.today()), "machine": machine(), "versions": versions()}
    with atomic(target) as scratch:
        for file in (file for pattern in KEPT for file in source.glob(pattern)):
            (scratch / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, scratch / file.relative_to(source))
        (scratch / "stamp.json").write_text(json.dumps(stamp, indent=1) + "\n")
        shutil.rmtree(target, ignore_errors=True)
    receipt.touch()
