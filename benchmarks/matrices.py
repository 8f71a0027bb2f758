"""The matrix methods and NEU beside plain NumPy and SciPy, whose BLAS gets the same threads."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
from scipy.sparse.linalg import svds
from threadpoolctl import threadpool_limits

from harness import THREADS, compare, load_dataset, skewed_graph, timed
from nrlflow.embedding import Embedding, unit_rows
from nrlflow.enhancement import neu
from nrlflow.evaluate import classification
from nrlflow.graph.dataset import Dataset
from nrlflow.machine import peak_mb
from nrlflow.proximity.matrices import transition
from nrlflow.threads import use_threads
from nrlflow.train.registry import find_method
from nrlflow.train.run import embed

PROTOCOL = classification.Protocol(repeats=3, rule="top_k", C=1, scaling="none", reserve=0)


def ours(name: str, data: Dataset, repeats: int = 1) -> tuple[float, Embedding]:
    method = find_method(name)
    embed(method, load_dataset("karate"), method.params())  # compile
    return timed(lambda: embed(method, data, method.params()), repeats)


def peer(job: Callable[[], Any]) -> tuple[float, Any]:
    with threadpool_limits(THREADS, user_api="blas"):
        return timed(job)


def with_peak(job: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """Run a job in a process of its own, for its peak memory in GB."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_measured, job, *arguments).result()


def _measured(job: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    with use_threads(THREADS):
        result = job(*arguments)
    return result, peak_mb() / 1000


def f1(data: Dataset, vectors: np.ndarray) -> str:
    rows = classification.score_vectors(data, Embedding(data.graph.ids, vectors), PROTOCOL, 0)
    return ", ".join(
        f"{metric} at {ratio:.0%} {np.mean([row.value for row in rows if row[:2] == (metric, ratio)]):.4f}"
        for metric in ("micro_f1", "macro_f1")
        for ratio in PROTOCOL.train_ratios
    )


def dense_grarep(data: Dataset) -> np.ndarray:
    """In float32, like ours; NumPy's default of float64 would double its time."""
    steps = transition(data.graph.adjacency).toarray()
    power, blocks = steps, []
    for k in range(1, 7):
        power = power @ steps if k > 1 else power
        logs = np.log(np.maximum(power / power.sum(axis=0) * len(power), 1))
        left, values, _ = svds(logs, 128, rng=0)
        blocks.append(unit_rows(left * np.sqrt(values)))
    return np.hstack(blocks)


def grarep() -> None:
    data = load_dataset("blogcatalog")
    (seconds, embedding), peak = with_peak(ours, "grarep", data)
    theirs, expected = peer(lambda: dense_grarep(data))
    compare("GraRep on BlogCatalog, 6 × 128", "dense NumPy and svds", theirs, seconds, f"Peak {peak:.2f} GB.")
    print(f"  peer: {f1(data, expected)}\n  ours: {f1(data, embedding.vectors)}")


def prone_and_neu(nodes: int) -> tuple[float, float]:
    data = skewed_graph(nodes, 3 * nodes)
    training, embedding = ours("prone", data)
    enhancing, _ = timed(lambda: neu.enhance(embedding, data.graph, neu.Params(rounds=3)), 3)
    return training, enhancing


def large() -> None:
    for nodes in (10**5, 10**6):
        (training, enhancing), peak = with_peak(prone_and_neu, nodes)
        print(
            f"{nodes:,} nodes, {3 * nodes:,} edges: ProNE {training:.2f} s, "
            f"3 rounds of NEU {enhancing:.2f} s, peak {peak:.2f} GB",
            flush=True,
        )


CASES = {"grarep": grarep, "large": large}
