"""Node features on a common scale, so that no method depends on a column's unit or offset."""

import numpy as np
from scipy import sparse


def scaled_features(features: sparse.csr_array) -> sparse.csr_array:
    """The same columns as float32, each measured from a baseline and scaled. A constant one becomes empty.

    A column of two values marks a word: its baseline is the lower value, and its entries become
    ln(nodes / nodes that have the word). Any other column has its median as the baseline, and its entries
    get that number, but at least ln 2, as their root mean square. A value of 0 at most nodes is always the
    baseline, so a sparse matrix stays sparse.
    """
    n_nodes, n_columns = features.shape
    shifted, is_word = _from_baselines(features)
    columns = shifted.indices
    holders = np.bincount(columns, minlength=n_columns).clip(min=1)
    spreads = np.sqrt(np.bincount(columns, np.square(shifted.data), n_columns) / holders)
    weights = np.log(n_nodes / holders)
    weights[~is_word] = weights[~is_word].clip(min=np.log(2))
    entries = (shifted.data / spreads[columns] * weights[columns]).astype(np.float32)
    return sparse.csr_array((entries, *sparse.safely_cast_index_arrays(shifted, np.int32)), features.shape)


def _from_baselines(features: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    """The differences from the baselines, and which of the columns that are mostly not 0 have two values."""
    shifted = features.astype(np.float64)
    shifted.eliminate_zeros()
    n_nodes, n_columns = shifted.shape
    full = np.flatnonzero(2 * np.bincount(shifted.indices, minlength=n_columns) >= n_nodes)
    is_word = np.zeros(n_columns, bool)
    if len(full):
        values = shifted[:, full].toarray()
        low, high = values.min(axis=0), values.max(axis=0)
        is_word[full] = ((values == low) | (values == high)).all(axis=0)
        baselines = np.where(is_word[full], low, np.quantile(values, 0.5, axis=0, method="lower"))
        parts = np.tile(baselines, n_nodes), np.tile(full, n_nodes), len(full) * np.arange(n_nodes + 1)
        shifted = shifted - sparse.csr_array(parts, shifted.shape)
    return shifted, is_word
