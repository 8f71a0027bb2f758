"""Matrices, and the file formats that SciPy reads."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.graph.readers.edges import Edges, check_declared, check_weights
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.graph.readers.sources import quoted, read_bytes, read_text, reading


def mat_variable(path: Path, usual_names: tuple[str, ...], square: bool = False) -> Any:
    """The matrix of a MATLAB file that has one of the usual names, or else its only candidate."""
    with reading(path, "a MATLAB file of version 7 or older"):
        variables = scipy.io.loadmat(io.BytesIO(read_bytes(path)))
        if "Problem" in variables:  # the SuiteSparse collection
            variables["A"] = variables["Problem"]["A"][0, 0]
    matrices = {k: v for k, v in variables.items() if getattr(v, "ndim", 0) == 2 and v.dtype.kind in "biuf"}
    found = [name for name in matrices if name.lower() in usual_names]
    found = found or [name for name, v in matrices.items() if not square or v.shape[0] == v.shape[1] > 1]
    if len(found := found or list(matrices)) != 1:
        raise InputError(f"{path} holds the matrices {quoted(matrices, 8)}. Name one {usual_names[0]!r}.")
    return matrices[found[0]]


def read_matrix_file(path: Path, form: str, options: ReadOptions) -> Edges:
    if form == "mat":
        matrix = mat_variable(path, ("network", "a", "adj", "adjacency", "w"), square=True)
        return matrix_edges(matrix, str(path), options)
    with reading(path, "Matrix Market" if form == "mtx" else "a SciPy sparse matrix"):
        if form == "npz":
            return matrix_edges(sparse.load_npz(io.BytesIO(read_bytes(path))), str(path), options)
        text = read_text(path, options.encoding)
        _, _, entries, _, field, _ = scipy.io.mminfo(io.BytesIO(text))
        if entries > len(text):
            raise InputError(f"{path} declares {entries:,} entries, and is too short for them. Is it whole?")
        matrix = scipy.io.mmread(io.BytesIO(text))
    return matrix_edges(matrix.astype(bool) if field == "pattern" else matrix, str(path), options, first_id=1)


def matrix_edges(matrix: Any, origin: str, options: ReadOptions, first_id: int = 0) -> Edges:
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(f"{origin} needs 2 dimensions of real numbers, not {matrix.ndim} of {matrix.dtype}.")
    n_rows, n_columns = matrix.shape
    check_declared(origin, max(matrix.shape), matrix.size)
    if n_rows != n_columns and not options.bipartite:
        raise InputError(
            f"{origin} is {n_rows:,} × {n_columns:,}, but an adjacency matrix is square. "
            "If its rows and columns are different nodes, set bipartite=true."
        )
    merged = sparse.csr_array(matrix, dtype=np.float64, copy=True)
    merged.sum_duplicates()
    if options.columns.weight is False or matrix.dtype == bool:
        merged.data = (merged.data != 0).astype(np.float64)
    (rows, columns), weights = merged.tocoo().coords, merged.data
    place = "{}, row {}, column {}".format
    check_weights(weights, lambda e: (place(origin, rows[e] + first_id, columns[e] + first_id), weights[e]))
    ids = [str(row + first_id) for row in range(n_rows)]
    remarks = [f"Read as a matrix whose rows are the nodes {first_id} to {n_rows - 1 + first_id}."]
    directed = n_rows != n_columns or bool((merged != merged.T).nnz)
    if not options.bipartite:
        once = slice(None) if directed or options.directed else rows <= columns
        return Edges(origin, ids, rows[once], columns[once], weights[once], directed, remarks=remarks)
    if not directed and not merged.diagonal().any():
        raise InputError(
            f"{origin} is symmetric, so it does not say which side a node is on. With bipartite=true, "
            "give the matrix whose rows are one side and whose columns are the other."
        )
    ids += [str(column + first_id) for column in range(n_columns)]
    sides = np.arange(len(ids)) >= n_rows
    return Edges(origin, ids, rows, columns + n_rows, weights, sides=sides, remarks=remarks)
