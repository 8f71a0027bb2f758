"""Parts of products of sparse matrices, at a cost that hubs do not make quadratic."""

import numpy as np
from scipy import sparse

from nrlflow.jit import inlined, kernel
from nrlflow.proximity.matrices import with_entries
from nrlflow.proximity.products import over_rows

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]  # indptr, indices and data

MAX_FAN_OUT = 1000  # a path through a node with more links says little, and there are very many of them
SEARCH_RATIO = 12  # a row this many times as long as its partner is searched, not read


def scaled(
    matrix: sparse.csr_array, rows: np.ndarray | None = None, columns: np.ndarray | None = None
) -> sparse.csr_array:
    """diag(rows) @ matrix @ diag(columns)."""
    entries = matrix.data if rows is None else matrix.data * rows.repeat(np.diff(matrix.indptr))
    return with_entries(matrix, entries if columns is None else entries * columns[matrix.indices])


def pair_products(left: sparse.csr_array, right: sparse.csr_array, pairs: np.ndarray) -> np.ndarray:
    """The sum, length and maximum (3 × m) of `left[u] * right[v]` for each pair (u, v).

    The indices of both must be sorted. It is quickest if pairs with the same u lie together.
    """
    dense, out = np.zeros(left.shape[1], np.float32), np.empty((3, len(pairs)), np.float32)
    _pair_products(_rows(left), _rows(right), np.ascontiguousarray(pairs, np.int64), dense, out)
    return out


def largest_terms(
    left: sparse.csr_array, right: sparse.csr_array, pairs: np.ndarray, count: int
) -> np.ndarray:
    """The columns of the `count` largest terms of `left[u] * right[v]` for each pair, filled up with −1.

    The indices of both must be sorted.
    """
    return _largest_terms(_rows(left), _rows(right), np.ascontiguousarray(pairs, np.int64), count)


def largest_products(
    left: sparse.csr_array,
    right: sparse.csr_array,
    nodes: np.ndarray,
    count: int,
    barred: sparse.csr_array | None = None,
    relations: tuple[np.ndarray, np.ndarray] | None = None,
    fan_out: int = MAX_FAN_OUT,
) -> sparse.csr_array:
    """The `count` largest entries in each row of `left[nodes] @ right`, whose factors are positive.

    Rows of `right` with more than `fan_out` entries are skipped. Node u takes no column of `barred[u]`,
    and, with `relations`, only a column v for which `relations[0][u] & relations[1][v]` has a true entry.
    """
    starts, ends = (np.ascontiguousarray(each) for each in relations or np.zeros((2, 0, 0), bool))
    barred = sparse.csr_array((left.shape[0], 1)) if barred is None else barred
    factors, width = (_rows(left), _rows(right), _rows(barred)), right.shape[1]

    def of_rows(rows: slice) -> sparse.csr_array:
        chosen = nodes[rows].astype(np.int64)
        found = _largest_products(*factors, starts, ends, chosen, count, width, fan_out)
        return sparse.csr_array(found, shape=(len(chosen), width)).sorted_indices()

    return sparse.vstack(over_rows(of_rows, len(nodes)), format="csr")


def largest_entries(matrix: sparse.csr_array, count: int) -> sparse.csr_array:
    """The matrix with just the `count` largest entries of each row; of equals, the first."""
    kept = matrix.sorted_indices()
    rows = np.arange(kept.shape[0]).repeat(np.diff(kept.indptr))
    kept.data[np.lexsort((-kept.data, rows))[np.arange(len(rows)) - kept.indptr[rows] >= count]] = 0
    kept.eliminate_zeros()
    return kept


def _rows(matrix: sparse.csr_array) -> Rows:
    """With one set of types, so that each kernel compiles once."""
    indptr, indices = (each.astype(np.int32, copy=False) for each in (matrix.indptr, matrix.indices))
    return indptr, indices, matrix.data.astype(np.float32, copy=False)


@inlined
def _span(matrix: Rows, row: int) -> tuple[np.uint64, np.uint64]:
    """Unsigned, which spares each look-up the check for a negative index."""
    return np.uint64(matrix[0][row]), np.uint64(matrix[0][row + 1])


@inlined
def _searched_products(short: Rows, u: int, long: Rows, v: int) -> tuple[np.float32, np.float32, np.float32]:
    total = squares = largest = np.float32(0)
    (start, stop), (low, end) = _span(short, u), _span(long, v)
    for at in range(start, stop):
        high = end
        while low < high:
            middle = (low + high) >> np.uint64(1)
            low, high = (middle + np.uint64(1), high) if long[1][middle] < short[1][at] else (low, middle)
        if low < end and long[1][low] == short[1][at]:
            term = short[2][at] * long[2][low]
            total, squares, largest = total + term, squares + term * term, max(largest, term)
    return total, squares, largest


@inlined
def _spread_row(matrix: Rows, row: int, dense: np.ndarray, factor: np.float32) -> None:
    start, stop = _span(matrix, row)
    for at in range(start, stop):
        dense[np.uint32(matrix[1][at])] = factor * matrix[2][at]


@kernel(allocates=False)
def _pair_products(left: Rows, right: Rows, pairs: np.ndarray, dense: np.ndarray, out: np.ndarray) -> None:
    """All three ways add the terms in the order of their columns, and so round alike."""
    first = 0
    while first < len(pairs):
        u, last, partners = pairs[first, 0], first, 0
        while last < len(pairs) and pairs[last, 0] == u:
            partners += right[0][pairs[last, 1] + 1] - right[0][pairs[last, 1]]
            last += 1
        length = left[0][u + 1] - left[0][u]
        is_spread = length <= SEARCH_RATIO * partners
        if is_spread:
            _spread_row(left, u, dense, np.float32(1))
        for pair in range(first, last):
            v = pairs[pair, 1]
            if not is_spread:
                total, squares, largest = _searched_products(right, v, left, u)
            elif right[0][v + 1] - right[0][v] > SEARCH_RATIO * length:
                total, squares, largest = _searched_products(left, u, right, v)
            else:
                total = squares = largest = np.float32(0)
                start, stop = _span(right, v)
                for at in range(start, stop):
                    term = dense[np.uint32(right[1][at])] * right[2][at]
                    total, squares, largest = total + term, squares + term * term, max(largest, term)
            out[0, pair], out[1, pair], out[2, pair] = total, np.sqrt(squares), largest
        if is_spread:
            _spread_row(left, u, dense, np.float32(0))
        first = last


@kernel()
def _largest_terms(left: Rows, right: Rows, pairs: np.ndarray, count: int) -> np.ndarray:
    found, terms = np.full((len(pairs), count), -1), np.zeros(count, np.float32)
    for pair in range(len(pairs)):
        short, long, u, v = left, right, pairs[pair, 0], pairs[pair, 1]
        if left[0][u + 1] - left[0][u] > right[0][v + 1] - right[0][v]:
            short, long, u, v = right, left, v, u
        terms[:], start, stop = 0, long[0][v], long[0][v + 1]
        for at in range(short[0][u], short[0][u + 1]):
            match = start + np.searchsorted(long[1][start:stop], short[1][at])
            if match < stop and long[1][match] == short[1][at]:
                term, column = short[2][at] * long[2][match], short[1][at]
                for place in range(count):
                    if term > terms[place]:
                        for later in range(count - 1, place, -1):
                            terms[later], found[pair, later] = terms[later - 1], found[pair, later - 1]
                        terms[place], found[pair, place] = term, column
                        break
    return found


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
    fan_out: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    sums, reached = np.zeros(width, np.float32), np.empty(width + 1, np.uint32)
    indptr, indices = np.zeros(len(nodes) + 1, np.int32), np.empty(len(nodes) * count, np.int32)
    data, kept = np.empty(len(indices), np.float32), 0
    for row, u in enumerate(nodes):
        size = _accumulate(left, right, u, sums, reached, fan_out)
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


@inlined
def _accumulate(left: Rows, right: Rows, u: int, sums: np.ndarray, reached: np.ndarray, fan_out: int) -> int:
    """Add `left[u] @ right` to the zeros of `sums`, list its columns in `reached`, and return how many."""
    size = 0
    for step in range(left[0][u], left[0][u + 1]):
        (start, stop), weight = _span(right, left[1][step]), left[2][step]
        if stop - start <= fan_out:
            for at in range(start, stop):
                reached[np.uint64(size)] = column = np.uint32(right[1][at])
                size += sums[column] == 0
                # The floor keeps a product that underflows from listing its column twice.
                sums[column] += max(weight * right[2][at], np.float32(1e-30))
    return size
