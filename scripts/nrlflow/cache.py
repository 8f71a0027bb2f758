"""The `nrlflow-cache` command: see what the cache in this folder holds, and delete what no study uses."""

import argparse
import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from nrlflow.pipeline import locks
from nrlflow.pipeline.store import Store
from nrlflow.report.results import JOB_LIST
from nrlflow.result_files import RECORD


def entries(folder: Path, depth: int = 1) -> Iterator[Path]:
    """What jobs made in a rule's folder: results with their record, checkpoints, and scratch folders."""
    for path in sorted(path for path in folder.iterdir() if not path.is_symlink()):
        keyed = re.fullmatch(r"([\w+-]+-)?[0-9a-f]{16}(\.\d)?", path.name)
        is_result = keyed and (
            (path / RECORD).is_file() or ("checkpoints" in folder.parts[-2:] and path.is_file())
        )
        if is_result or re.fullmatch(r"\.partial-\w{8}", path.name):
            yield path
        elif depth and path.is_dir():  # a data set's folder
            yield from entries(path, depth - 1)


def _bytes(path: Path) -> int:
    return sum(each.lstat().st_size for each in [path, *path.rglob("*")] if each.is_file())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prune", action="store_true", help="delete the unused results; downloads stay")
    prune = parser.parse_args().prune
    if not (prune and Store().cache.exists()):
        _survey(Store(), prune=False)
        return
    with locks.exclusive() as alone:
        if not alone:
            sys.exit("nrlflow-cache: a run holds this folder. Wait for it.")
        _survey(Store(), prune=True)


def _survey(store: Store, prune: bool) -> None:
    studies = [*store.outputs.glob("*/"), *store.links.glob("*/*")]  # the second are those of nrlflow run
    lists = filter(Path.is_file, (study / "tables" / JOB_LIST for study in studies))
    used = {Path(line) for file in lists for line in file.read_text("utf-8").splitlines()}
    kept, unused = Counter[str](), Counter[str]()
    folders = [
        folder
        for folder in sorted(store.cache.glob("*/"))
        if not folder.is_symlink() and folder != store.links
    ]
    for rule, path in ((folder.name, path) for folder in folders for path in entries(folder)):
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
