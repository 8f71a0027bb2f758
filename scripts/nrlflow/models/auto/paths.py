"""Parts of products of sparse matrices, at a cost that hubs do not make quadratic."""

import numpy as np
from scipy import sparse

from nrlflow.jit import kernel
from nrlflow.proximity.matrices import with_entries
from nrlflow.proximity.products import over_rows

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]  # indptr, indices and data

MAX_FAN_OUT = 1000  # a path through a node with more links says little, and there are very many of them
SEARCH_RATIO = 32  # a row this many times as long as its partner is searched, not read


def scaled(
    matrix: sparse.csr_array, rows: np.ndarray | None = None, columns: np.ndarray | None = None
) -> sparse.csr_array:
    """diag(rows) @ matrix @ diag(columns)."""
    entries = matrix.data if rows is None else matrix.data * rows.repeat(np.diff(matrix.indptr))
    return with_entries(matrix, entries if columns is None else entries * columns[matrix.indices])


def pair_products(left: sparse.csr_array, right: sparse.csr_array, pairs: np.ndarray) -> np.ndarray:
    """The sum, length and maximum (3 × m) of `left[u] * right[v]` for each pair (u, v).

    The indices of `right` must be sorted. It is quickest if pairs with the same u lie together.
    """
    return _pair_products(_rows(left), _rows(right), np.ascontiguousarray(pairs, np.int64), left.shape[1])


def largest_products(
    left: sparse.csr_array,
    right: sparse.csr_array,
    nodes: np.ndarray,
    count: int,
    barred: sparse.csr_array | None = None,
    relations: tuple[np.ndarray, np.ndarray] | None = None,
) -> sparse.csr_array:
    """The `count` largest entries in each row of `left[nodes] @ right`, whose factors are positive.

    Rows of `right` with more than MAX_FAN_OUT entries are skipped. Node u takes no column of `barred[u]`,
    and, with `relations`, only a column v for which `relations[0][u] & relations[1][v]` has a true entry.
    """
    starts, ends = (np.ascontiguousarray(each) for each in relations or np.zeros((2, 0, 0), bool))
    barred = sparse.csr_array((left.shape[0], 1)) if barred is None else barred
    factors, width = (_rows(left), _rows(right), _rows(barred)), right.shape[1]

    def of_rows(rows: slice) -> sparse.csr_array:
        chosen = nodes[rows].astype(np.int64)
        found = _largest_products(*factors, starts, ends, chosen, count, width)
        return sparse.csr_array(found, shape=(len(chosen), width)).sorted_indices()

    return sparse.vstack(over_rows(of_rows, len(nodes)), format="csr")


def _rows(matrix: sparse.csr_array) -> Rows:
    """With one set of types, so that each kernel compiles once."""
    indptr, indices = (each.astype(np.int32, copy=False) for each in (matrix.indptr, matrix.indices))
    return indptr, indices, matrix.data.astype(np.float32, copy=False)


@kernel()
def _pair_products(left: Rows, right: Rows, pairs: np.ndarray, width: int) -> np.ndarray:
    (left_starts, left_columns, left_values), (starts, columns, values) = left, right
    out, dense, loaded = np.zeros((3, len(pairs)), np.float32), np.zeros(width, np.float32), -1
    for pair in range(len(pairs)):
        u, v = pairs[pair, 0], pairs[pair, 1]
        total = squares = largest = np.float32(0)
        if starts[v + 1] - starts[v] > SEARCH_RATIO * (left_starts[u + 1] - left_starts[u]):
            for at in range(left_starts[u], left_starts[u + 1]):
                place = starts[v] + np.searchsorted(columns[starts[v] : starts[v + 1]], left_columns[at])
                if place < starts[v + 1] and columns[place] == left_columns[at]:
                    term = left_values[at] * values[place]
                    total, squares, largest = total + term, squares + term * term, max(largest, term)
        else:
            if u != loaded:
                if loaded >= 0:
                    for at in range(left_starts[loaded], left_starts[loaded + 1]):
                        dense[left_columns[at]] = 0
                for at in range(left_starts[u], left_starts[u + 1]):
                    dense[left_columns[at]] = left_values[at]
                loaded = u
            for at in range(starts[v], starts[v + 1]):
                term = dense[columns[at]] * values[at]
                total, squares, largest = total + term, squares + term * term, max(largest, term)
        out[0, pair], out[1, pair], out[2, pair] = total, np.sqrt(squares), largest
    return out


@kernel()
def _largest_products(
    left: Rows,
    right: Rows,
    barred: Rows,
    starts: np.ndarray,
    ends: np.ndarray,
    nodes: np.ndarray,
    count: int,
    width: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    sums, reached = np.zeros(width, np.float32), np.empty(width + 1, np.int32)
    indptr, indices = np.zeros(len(nodes) + 1, np.int32), np.empty(len(nodes) * count, np.int32)
    data, kept = np.empty(len(indices), np.float32), 0
    for row, u in enumerate(nodes):
        size = _accumulate(left, right, u, sums, reached)
        for at in range(barred[0][u], barred[0][u + 1]):
            sums[barred[1][at]] = 0
        values, columns = data[kept : kept + count], indices[kept : kept + count]
        values[:] = 0
        for column in reached[:size]:
            value, sums[column] = sums[column], 0
            if value > values[0]:
                allowed = starts.shape[1] == 0
                for relation in range(starts.shape[1]):
                    allowed |= starts[u, relation] and ends[column, relation]
                if allowed:
                    _replace_least(values, columns, value, column)
        for at in range(count):
            if values[at] > 0:
                data[kept], indices[kept] = values[at], columns[at]
                kept += 1
        indptr[row + 1] = kept
    return data[:kept], indices[:kept], indptr


@kernel()
def _replace_least(values: np.ndarray, columns: np.ndarray, value: float, column: int) -> None:
    """`values` is a binary heap with its least entry first."""
    parent, child = 0, 1
    while child < len(values):
        child += child + 1 < len(values) and values[child + 1] < values[child]
        if values[child] >= value:
            break
        values[parent], columns[parent] = values[child], columns[child]
        parent, child = child, 2 * child + 1
    values[parent], columns[parent] = value, column


@kernel()
def _accumulate(left: Rows, right: Rows, u: int, sums: np.ndarray, reached: np.ndarray) -> int:
    """Add `left[u] @ right` to the zeros of `sums`, list its columns in `reached`, and return how many."""
    (left_starts, left_columns, left_values), (starts, columns, values) = left, right
    size = 0
    for step in range(left_starts[u], left_starts[u + 1]):
        middle, weight = left_columns[step], left_values[step]
        if starts[middle + 1] - starts[middle] <= MAX_FAN_OUT:
            for at in range(starts[middle], starts[middle + 1]):
                reached[size] = columns[at]
                size += sums[columns[at]] == 0
                # The floor keeps a product that underflows from listing its column twice.
                sums[columns[at]] += max(weight * values[at], np.float32(1e-30))
    return size
