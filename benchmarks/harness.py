"""What the benchmarks share: data, timing and output."""

import os
import platform
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import numpy as np
from scipy import sparse

from nrlflow.graph.dataset import Dataset, Labels
from nrlflow.graph.graph import Graph
from nrlflow.graph.registered import load_dataset
from nrlflow.threads import use_threads

__all__ = ["THREADS", "compare", "load_dataset", "main", "skewed_graph", "timed"]

THREADS = 2

Result = TypeVar("Result")


def timed(job: Callable[[], Result], repeats: int = 1) -> tuple[float, Result]:
    """The median wall time in seconds, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def compare(job: str, peer: str, peer_seconds: float, our_seconds: float, remark: str = "") -> None:
    ratio = peer_seconds / our_seconds
    print(
        f"{job}: {peer} {peer_seconds:.2f} s, nrlflow {our_seconds:.2f} s, {ratio:.1f}×. {remark}", flush=True
    )


def skewed_graph(nodes: int, edges: int, groups: int = 20, seed: int = 0) -> Dataset:
    """Power-law degrees and planted labels: four edges in five stay within their group."""
    rng = np.random.default_rng(seed)
    ends = (nodes * rng.random((2, edges)) ** 2.5).astype(np.int64)
    ends[0, :nodes] = np.arange(min(nodes, edges))
    within = np.minimum(ends[1] - ends[1] % groups + ends[0] % groups, nodes - 1)
    ends[1] = np.where(rng.random(edges) < 0.8, within, ends[1])
    matrix = sparse.csr_array((np.ones(edges, dtype=bool), tuple(ends)), shape=(nodes, nodes))
    rows = np.arange(nodes)
    return Dataset(Graph.from_matrix(matrix).without_loops(), Labels.from_pairs(rows, rows % groups, nodes))


def main(cases: Mapping[str, Callable[[], None]]) -> None:
    """Run the cases named on the command line, or all, inside `use_threads(THREADS)`."""
    chosen = sys.argv[1:] or list(cases)
    if not set(chosen) <= cases.keys():
        sys.exit(f"usage: python {Path(sys.argv[0])} [{' | '.join(cases)}] ...")
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "numba"))
    print(f"{platform.machine()}, {os.cpu_count()} cores, {THREADS} threads; {libraries}", flush=True)
    with use_threads(THREADS):
        for name in chosen:
            cases[name]()
