"""Eigenpairs of the normalised Laplacian, on graphs with any number of components."""

import numpy as np
from scipy import sparse

from nrlflow.proximity.factorise import eigenpairs
from nrlflow.proximity.matrices import with_entries
from nrlflow.proximity.products import mix, times


def smoothest(
    normalised: sparse.csr_array, degrees: np.ndarray, count: int, max_components: int
) -> tuple[np.ndarray, np.ndarray]:
    """The `count` largest eigenvalues of D^-½ A D^-½ and their vectors, with zeros for isolated nodes.

    Each component has the eigenvalue 1, with a known vector that says only which nodes belong to it.
    Those of the `max_components` largest components come first; the others are left out.
    """
    linked = np.flatnonzero(degrees)
    values, vectors = np.zeros(count, np.float32), np.zeros((len(degrees), count), np.float32)
    if not len(linked):
        return values, vectors
    matrix = normalised[linked][:, linked]
    by_component = _component_vectors(matrix, degrees[linked])
    by_node = by_component.T.tocsr()

    def operator(block: np.ndarray) -> np.ndarray:
        # This moves the known vectors to the eigenvalue −1.05, below all others.
        return mix(times(matrix, block), 1, times(by_node, times(by_component, block)), -2.05)

    kept = min(by_component.shape[0], max_components, count)
    values[:kept], vectors[linked, :kept] = 1, by_component[:kept].toarray().T
    if rest := min(count - kept, len(linked) - by_component.shape[0]):
        values[kept : kept + rest], vectors[linked, kept : kept + rest] = eigenpairs(
            operator, len(linked), rest
        )
    return values, vectors


def _component_vectors(matrix: sparse.csr_array, degrees: np.ndarray) -> sparse.csr_array:
    """One unit row a component, the largest first: √degree on its nodes."""
    from scipy.sparse.csgraph import connected_components

    _, component = connected_components(matrix, directed=False)
    entries = np.sqrt(degrees / np.bincount(component, degrees)[component])
    rows = sparse.csr_array((entries, (component, np.arange(len(degrees), dtype=np.int32))))
    rows = rows[np.argsort(-np.bincount(component), kind="stable")]
    return with_entries(rows, rows.data)
