"""What the benchmarks share: data, timing and output."""

import statistics
import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from scipy import sparse

from nrlflow.embedding import Embedding
from nrlflow.evaluate.classification import Protocol, score_vectors
from nrlflow.graph.dataset import Dataset, Labels
from nrlflow.graph.graph import Graph
from nrlflow.pipeline.download.load import load_dataset
from nrlflow.threads import available_cores

__all__ = [
    "REPEATS",
    "THREADS",
    "compare",
    "like_youtube",
    "load_dataset",
    "micro_f1",
    "skewed_graph",
    "timed",
    "write_files",
]

THREADS, REPEATS = min(available_cores(), 2), 3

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


def like_youtube(share: float = 1) -> Dataset:
    """A skewed graph with this share of YouTube's nodes and edges. As there, 3% of the nodes are labelled."""
    nodes = round(share * 1_140_000)
    data = skewed_graph(nodes, round(share * 3_000_000))
    known = np.random.default_rng(0).permutation(np.flatnonzero(data.graph.degrees()))[: int(0.03 * nodes)]
    return Dataset(data.graph, Labels.from_pairs(known, data.labels.members[known].indices, nodes))


def write_files(data: Dataset) -> dict[str, str]:
    """The data as a user's files in the current folder, by their keys in the configuration."""
    np.savetxt("edges.txt", data.graph.undirected().edges()[0], fmt="%d")
    np.savetxt("labels.txt", np.column_stack(data.labels.members.nonzero()), fmt="%d")
    return {"edges": "edges.txt", "labels": "labels.txt"}


def micro_f1(data: Dataset, vectors: np.ndarray) -> str:
    """At 10% and 50% of the labels, under DeepWalk's protocol: the mean of 10 splits."""
    protocol = Protocol(C=1, scaling="none", rule="top_k", reserve=0)
    rows = score_vectors(data, Embedding(data.graph.ids, vectors), protocol, seed=0)
    means = [np.mean([row.value for row in rows if row[:2] == ("micro_f1", ratio)]) for ratio in (0.1, 0.5)]
    return " / ".join(f"{mean:.4f}" for mean in means)
