"""Matrix products in float32, shared among threads by fixed ranges of rows."""

from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

import numpy as np
from scipy import sparse

from nrlflow.jit import kernel
from nrlflow.threads import parallel_map

Matrix: TypeAlias = np.ndarray | sparse.csr_array
Result = TypeVar("Result")

ROWS_AT_ONCE = 1024
MAX_PIECES = 64


def over_rows(job: Callable[[slice], Result], n_rows: int) -> list[Result]:
    step = max(ROWS_AT_ONCE, -(-n_rows // MAX_PIECES))
    if n_rows <= step:
        return [job(slice(0, n_rows))]
    return parallel_map(job, [slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step)])


def times(matrix: Matrix, block: np.ndarray, scratch: np.ndarray | None = None) -> np.ndarray:
    """matrix @ block, written to `scratch` if given: fresh memory costs as much as a sparse product."""
    block = np.ascontiguousarray(block, dtype=np.float32)
    n_rows = matrix.shape[0]
    out = np.empty((n_rows, block.shape[1]), np.float32) if scratch is None else scratch
    if isinstance(matrix, np.ndarray):
        over_rows(lambda rows: np.matmul(matrix[rows], block, out=out[rows]), n_rows)
    else:
        parts = matrix.indptr, matrix.indices, matrix.data
        over_rows(lambda rows: _sparse_rows(*parts, block, out, rows.start, rows.stop), n_rows)
    return out


def inner(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """leftᵀ @ right for tall blocks, in float64."""
    pieces = over_rows(lambda rows: left[rows].T @ right[rows], len(left))
    return sum(pieces[1:], start=pieces[0].astype(np.float64))


def column_lengths(block: np.ndarray) -> np.ndarray:
    squares = over_rows(lambda rows: np.einsum("ij,ij->j", block[rows], block[rows], dtype=float), len(block))
    return np.sqrt(sum(squares))


def mix(target: np.ndarray, own: float, other: np.ndarray, weight: float) -> np.ndarray:
    """Overwrite `target` with own × target + weight × other, in one pass."""
    factors = np.float32(own), np.float32(weight)
    over_rows(lambda rows: _mix(target[rows].reshape(-1), other[rows].reshape(-1), *factors), len(target))
    return target


def polynomial_times(matrix: Matrix, coefficients: Sequence[float], block: np.ndarray) -> np.ndarray:
    """(c₀ I + c₁ matrix + c₂ matrix² + …) @ block, without forming a power. The degree is at least 1."""
    block = np.ascontiguousarray(block, dtype=np.float32)
    total, pending = block, coefficients[-1]
    for coefficient in reversed(coefficients[:-1]):
        total, pending = mix(times(matrix, total), pending, block, coefficient), 1
    return total


@kernel(fastmath={"contract"})
def _sparse_rows(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    block: np.ndarray,
    out: np.ndarray,
    start: int,
    stop: int,
) -> None:
    width = block.shape[1]
    for row in range(start, stop):
        for j in range(width):
            out[row, j] = 0
        at, end = np.int64(indptr[row]), np.int64(indptr[row + 1])
        # Four rows at a time: their cache misses overlap, and the sum is stored a quarter as often.
        while at + 4 <= end:
            a, b, c, d = indices[at], indices[at + 1], indices[at + 2], indices[at + 3]
            wa, wb, wc, wd = data[at], data[at + 1], data[at + 2], data[at + 3]
            for j in range(width):
                out[row, j] += wa * block[a, j] + wb * block[b, j] + wc * block[c, j] + wd * block[d, j]
            at += 4
        for rest in range(at, end):
            a, wa = indices[rest], data[rest]
            for j in range(width):
                out[row, j] += wa * block[a, j]


@kernel(fastmath={"contract"})
def _mix(target: np.ndarray, other: np.ndarray, own: float, weight: float) -> None:
    for i in range(len(target)):
        target[i] = own * target[i] + weight * other[i]
