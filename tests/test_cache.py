import fcntl
import subprocess
import sys
from pathlib import Path

import pytest

from nrlflow import cache
from nrlflow.pipeline import locks
from workflow_runner import ENVIRONMENT, ROOT, finished_jobs, snakemake


def vectors_only(dim):
    return {"studies": {"s": {"datasets": ["karate"], "methods": {"prone": {"dim": dim}}, "tasks": []}}}


def test_pruning_deletes_only_unused_results(tmp_path, monkeypatch, capsys):
    for dim in (4, 8):
        snakemake(tmp_path, config=vectors_only(dim))
    monkeypatch.chdir(tmp_path)
    keyed, elsewhere = Path("results/cache/train/0123456789abcdef"), tmp_path / "elsewhere"
    mine = [keyed / "notes.txt", Path("results/cache/train/notes.txt"), elsewhere / "job.json"]
    for file in mine:
        file.parent.mkdir(exist_ok=True)
        file.write_text("{}")
    Path("results/cache/train/fedcba9876543210").symlink_to(elsewhere)
    before = finished_jobs(tmp_path)

    monkeypatch.setattr(sys, "argv", ["nrlflow-cache"])
    cache.main()
    assert "train" in capsys.readouterr().out and finished_jobs(tmp_path) == before

    monkeypatch.setattr(sys, "argv", ["nrlflow-cache", "--prune"])
    with locks.LOCK.open() as another_run, pytest.raises(SystemExit, match="a run holds this folder"):
        fcntl.flock(another_run, fcntl.LOCK_SH)
        cache.main()
    cache.main()
    [deleted] = before.keys() - finished_jobs(tmp_path).keys()
    assert before[deleted]["spec"]["candidates"][0]["dim"] == 4
    assert all(file.exists() for file in mine)
    assert "Nothing to be done" in snakemake(tmp_path, config=vectors_only(8))


def test_pruning_finds_checkpoints_and_the_results_of_an_earlier_release(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    key = "0123456789abcdef"
    unused = [f"train/{key}/job.json", f"checkpoints/{key}.1", f"checkpoints/karate/{key}"]
    kept = [f"download/{key}/job.json", "checkpoints/karate/notes.txt", f"train/a/b/c-{key}/job.json"]
    for name in unused + kept:
        Path("results/cache", name).parent.mkdir(parents=True, exist_ok=True)
        Path("results/cache", name).write_text("{}")
    monkeypatch.setattr(sys, "argv", ["nrlflow-cache", "--prune"])
    cache.main()
    assert [name for name in unused + kept if Path("results/cache", name).exists()] == kept


PROGRAM = """
import numpy as np
from nrlflow.train.engine import tree
print(tree.huffman_tree(np.array([1.0, 2, 4])), sum(tree._join_lightest.stats.cache_hits.values()))
"""


def compiling(folder):
    environment = ENVIRONMENT | {"NUMBA_CACHE_DIR": str(folder), "PYTHONPATH": str(ROOT / "scripts")}
    return subprocess.Popen(
        [sys.executable, "-c", PROGRAM], env=environment, stdout=subprocess.PIPE, text=True
    )


def test_compiled_code_is_shared_and_survives_damage(tmp_path):
    def outputs(count):
        return [run.communicate()[0] for run in [compiling(tmp_path) for _ in range(count)]]

    assert all(output.startswith("[ 0  1  3  2 -1]") for output in outputs(3))
    assert outputs(1) == ["[ 0  1  3  2 -1] 1\n"]
    [file] = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:100])
    assert outputs(1) == ["[ 0  1  3  2 -1] 0\n"]


def test_kernels_run_with_nowhere_to_write(tmp_path):
    (tmp_path / "file").touch()
    assert compiling(tmp_path / "file/folder").communicate()[0] == "[ 0  1  3  2 -1] 0\n"
