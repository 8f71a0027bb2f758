"""Drawing from fixed discrete distributions in constant time (Walker's alias method)."""

from typing import Any

import numpy as np

from nrlflow.jit import inlined, kernel
from nrlflow.walks.rng import random_below, uniform

CERTAIN = 2**32 - 1


def alias_table(weights: np.ndarray, borders: np.ndarray | None = None) -> np.ndarray:
    """One distribution, or one for each segment between `borders`, such as the rows of a CSR matrix.

    Row k has the chance of keeping k, out of 2³², and what to take otherwise: one cache miss a draw.
    A segment whose weights are all zero is uniform.
    """
    borders = np.asarray([0, len(weights)] if borders is None else borders, dtype=np.int64)
    table = np.empty((len(weights), 2), dtype=np.uint32)
    _fill(table, np.array(weights, dtype=np.float64), borders)
    return table


@kernel(allocates=False)
def _fill(table: np.ndarray, mass: np.ndarray, borders: np.ndarray) -> None:
    for segment in range(len(borders) - 1):
        start, stop = borders[segment], borders[segment + 1]
        mean = 0.0
        for k in range(start, stop):
            mean += mass[k] / (stop - start)
            table[k, 0], table[k, 1] = CERTAIN, k
        heavy = start
        for scanned in range(start, stop):
            light = scanned
            while mass[light] < mean:
                while heavy < stop and mass[heavy] < mean:
                    heavy += 1
                if heavy == stop:  # only rounding errors are left, so this entry is as good as full
                    break
                table[light, 0], table[light, 1] = int(mass[light] / mean * CERTAIN), heavy
                mass[heavy] -= mean - mass[light]
                if heavy > scanned:  # if it has become light, the scan will come to it
                    break
                light = heavy


@inlined
def draw_between(stream: np.ndarray, table: np.ndarray, start: int, stop: int) -> int:
    """A position from the segment start … stop − 1."""
    k = start + random_below(stream, stop - start)
    other: Any = np.int64(table[k, 1])
    return k if uniform(stream) * CERTAIN < table[k, 0] else other


@inlined
def draw(stream: np.ndarray, table: np.ndarray) -> int:
    return draw_between(stream, table, np.int64(0), len(table))
