"""The `nrlflow-cache` command: see what the cache in this folder holds, and delete what no study uses."""

import argparse
import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from nrlflow.pipeline.store import CACHE
from nrlflow.result_files import RECORD, USED

LOCKS = Path(".snakemake/locks")


def entries() -> Iterator[Path]:
    """Only what a job made: a result with its record, a checkpoint, or the scratch folder of a killed job."""
    for rule in sorted(Path(CACHE).glob("*/")):
        for path in () if rule.is_symlink() else sorted(rule.iterdir()):
            keyed = re.fullmatch(r"[0-9a-f]{16}(\.\d)?", path.name)
            made = keyed and ((path / RECORD).is_file() or (rule.name == "checkpoints" and path.is_file()))
            if not path.is_symlink() and (made or re.fullmatch(r"\.partial-\w{8}", path.name)):
                yield path


def _bytes(path: Path) -> int:
    return sum(each.lstat().st_size for each in [path, *path.rglob("*")] if each.is_file())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prune", action="store_true", help="delete the unused results; downloads stay")
    prune = parser.parse_args().prune
    if prune and any(LOCKS.glob("*")):
        sys.exit(
            "nrlflow-cache: a run holds this folder. Wait for it, or, if it was killed, run nrlflow --unlock."
        )
    used = {
        Path(line) for file in Path("results").glob(f"*/tables/{USED}") for line in file.read_text().split()
    }
    kept, unused = Counter[str](), Counter[str]()
    for path in entries():
        rule = path.parent.name
        keep = path in used or (rule == "download" and (path / RECORD).exists())
        (kept if keep else unused)[rule] += _bytes(path)
        if prune and not keep:
            _delete(path)
    print(f"{'rule':<12}{'in use, MB':>14}{'deleted, MB' if prune else 'unused, MB':>14}")
    for rule in sorted({*kept, *unused}):
        print(f"{rule:<12}{kept[rule] / 1e6:>14,.1f}{unused[rule] / 1e6:>14,.1f}")


def _delete(path: Path) -> None:
    if path.is_file():
        path.unlink()
    else:  # renamed first, so that an interruption leaves no half of a result under its name
        shutil.rmtree(path.rename(path.with_name(f".partial-{path.name[-8:]}")))
