"""The committed record of a run: a study's numbers and figures, and what they were made with."""

import json
import shutil
import subprocess
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from nrlflow.files import atomic
from nrlflow.home import WORKFLOW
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


def _distinct(values: Iterable[str]) -> str:
    return "; ".join(sorted(set(values)))


def write(results: Results, source: Path) -> None:
    target = REFERENCE / results.name
    used = results.environments
    stamp = {
        "commit": _commit(),
        "date": str(date.today()),
        "machine": _distinct(each["machine"] for each in used),
        "versions": {
            name: _distinct(each["versions"][name] for each in used) for name in used[0]["versions"]
        },
    }
    for stale in [file for pattern in KEPT for file in target.glob(pattern)]:
        stale.unlink()
    for file in (file for pattern in KEPT for file in source.glob(pattern)):
        with atomic(target / file.relative_to(source)) as scratch:
            shutil.copyfile(file, scratch)
    with atomic(target / "stamp.json") as scratch:
        scratch.write_text(json.dumps(stamp, indent=1) + "\n")
