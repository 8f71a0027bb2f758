"""Reading ten million edge lines, beside pandas."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from harness import compare, timed
from nrlflow.graph.read import read_graph


def write_edges(path: Path, lines: int, row: str) -> None:
    """Skewed ids in random order, a tenth as many nodes as lines, and weights that are all different."""
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        for _ in range(10):
            ends = (lines // 10 * rng.random((2, lines // 10)) ** 2).astype(int).tolist()
            file.writelines(map(row.format, *ends, rng.random(lines // 10).tolist()))


def with_pandas(path: Path) -> sparse.csr_array:
    """The least that gives a matrix with ids as text: no checks, no order, no merging of directions."""
    frame = pd.read_csv(path, header=None, dtype={0: object, 1: object}, na_filter=False)
    codes, ids = pd.factorize(np.concatenate([frame[0], frame[1]]))
    weights = frame[2] if 2 in frame else np.ones(len(frame))
    return sparse.csr_array((weights, tuple(codes.reshape(2, -1))), shape=(len(ids), len(ids)))


def race(lines: int, row: str, peer: str, read: Callable[[Path], object]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.csv")
        write_edges(path, 1000, row)
        read_graph(path)  # imports
        write_edges(path, lines, row)
        ours, graph = timed(lambda: read_graph(path))
        compare(
            f"{lines:,} lines of {row!r}",
            peer,
            timed(lambda: read(path))[0],
            ours,
            f"{graph.n_nodes:,} nodes",
        )


CASES = {
    "numbers": partial(race, 10**7, "{},{}\n", "pandas", with_pandas),
    "text": partial(race, 10**7, "user {}x,user {}x,{:.6f}\n", "pandas", with_pandas),
}
