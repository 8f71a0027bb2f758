"""Shifted logarithms of the powers of P.

They are dense, and building one costs no more than reading it from disk, so they are not cached.
Each is built in narrow panels of columns, which stay in the CPU's cache from one power to the next.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse

from nrlflow.proximity.matrices import reciprocal
from nrlflow.proximity.products import Matrix, polynomial_times, times
from nrlflow.threads import parallel_map

PANEL = 128
SPARSE_SHARE = 0.1  # of non-zeros, above which dense products are faster


def log_powers(steps: sparse.csr_array, order: int) -> Iterator[Matrix]:
    """GraRep's max(0, ln(N Pᵏ / column sums of Pᵏ)) for k = 1 … order. Each may overwrite the last."""
    n_nodes = steps.shape[0]
    power, sums, k = steps, np.ones(n_nodes), 1
    while True:
        sums = sums @ steps
        logs = power.copy()
        logs.data = _clipped_log(logs.data * (n_nodes * reciprocal(sums))[logs.indices]).astype(np.float32)
        logs.eliminate_zeros()
        yield logs
        if k == order:
            return
        if np.diff(power.indptr)[steps.indices].sum() > SPARSE_SHARE * n_nodes**2:
            break
        power, k = steps @ power, k + 1

    columns = power.tocsc()
    panels = {
        start: columns[:, start : start + PANEL].toarray(order="C") for start in range(0, n_nodes, PANEL)
    }
    del power, columns, logs
    dense = np.empty((n_nodes, n_nodes), np.float32)

    def advance(panel: slice) -> np.ndarray:
        panels[panel.start] = times(steps, panels[panel.start])
        return panels[panel.start] * (n_nodes * reciprocal(sums[panel])).astype(np.float32)

    for _ in range(k, order):
        sums = sums @ steps
        yield _fill_with_logs(dense, advance)


def log_window(steps: sparse.csr_array, window: int, column_scale: np.ndarray) -> np.ndarray:
    """NetMF's max(0, ln((P + … + P^window) / window × diag(column_scale)))."""
    columns = steps.tocsc()

    def mean_power(panel: slice) -> np.ndarray:
        first = columns[:, panel].toarray(order="C") * (column_scale[panel] / window).astype(np.float32)
        return polynomial_times(steps, [1] * window, first) if window > 1 else first

    return _fill_with_logs(np.empty(steps.shape, np.float32), mean_power)


def log_gram(factor: np.ndarray) -> np.ndarray:
    """max(0, ln(factor factorᵀ))."""
    dense = np.empty((len(factor), len(factor)), np.float32)
    return _fill_with_logs(dense, lambda panel: factor @ factor[panel].T)


def _fill_with_logs(dense: np.ndarray, columns_of: Callable[[slice], np.ndarray]) -> np.ndarray:
    panels = [slice(start, start + PANEL) for start in range(0, len(dense), PANEL)]
    parallel_map(lambda panel: np.copyto(dense[:, panel], _clipped_log(columns_of(panel))), panels)
    return dense


def _clipped_log(values: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(values, 1, out=values), out=values)
