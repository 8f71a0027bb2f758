"""Matrices and networkx graphs, and the file formats that their libraries read."""

import io
import re
from collections import Counter
from collections.abc import Callable
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.graph.readers.edges import Edges, check_weights
from nrlflow.graph.readers.numbers import to_number
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.graph.readers.table import quoted, read_bytes, read_text

MOST_NODES = 10**8


def parse(path: Path, form: str, reader: Callable[[io.BytesIO], Any], content: bytes | None = None) -> Any:
    """Run a library's reader. They raise errors of every kind for a damaged file."""
    file = io.BytesIO(read_bytes(path) if content is None else content)
    try:
        return reader(file)
    except Exception as error:
        cause = str(error).rstrip(".")[:200]
        raise InputError(f"{path} cannot be read as {form}: {cause}. Export it again, or as CSV.") from None


def mat_variable(path: Path, usual_names: tuple[str, ...], square: bool = False) -> Any:
    """The matrix of a MATLAB file that has one of the usual names, or else its only candidate."""
    from scipy.io import loadmat

    variables = parse(path, "a MATLAB file of version 7 or older", loadmat)
    if "Problem" in variables and "A" in (
        variables["Problem"].dtype.names or ()
    ):  # the SuiteSparse collection
        variables["A"] = variables["Problem"]["A"][0, 0]
    matrices = {
        name: v for name, v in variables.items() if getattr(v, "ndim", 0) == 2 and v.dtype.kind in "biuf"
    }
    found = [name for name in matrices if name.lower() in usual_names]
    found = found or [name for name, v in matrices.items() if not square or v.shape[0] == v.shape[1] > 1]
    if len(found := found or list(matrices)) != 1:
        raise InputError(
            f"{path} holds {len(matrices)} matrices ({quoted(matrices, 8)}). "
            f"Name the one to use {usual_names[0]!r}."
        )
    return matrices[found[0]]


def read_matrix_file(path: Path, form: str, options: ReadOptions) -> Edges:
    from scipy.io import mmread

    if form == "mtx":
        matrix = parse(path, "Matrix Market", mmread, read_text(path, options.encoding))
        return matrix_edges(matrix, str(path), options, first_id=1)
    if form == "npz":
        return matrix_edges(parse(path, "a SciPy sparse matrix", sparse.load_npz), str(path), options)
    matrix = mat_variable(path, ("network", "a", "adj", "adjacency", "w"), square=True)
    return matrix_edges(matrix, str(path), options)


def matrix_edges(matrix: Any, origin: str, options: ReadOptions, first_id: int = 0) -> Edges:
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"{origin} must have two dimensions and real numbers, not {matrix.ndim} and {matrix.dtype}."
        )
    n_rows, n_columns = matrix.shape
    if n_rows != n_columns and not options.bipartite:
        raise InputError(
            f"{origin} is {n_rows:,} × {n_columns:,}, but an adjacency matrix is square. "
            "If its rows and columns are different nodes, set bipartite=true."
        )
    if max(matrix.shape) > MOST_NODES:
        raise InputError(f"{origin} has {max(matrix.shape):,} rows or columns; the limit is {MOST_NODES:,}.")
    merged = sparse.csr_array(matrix, dtype=np.float64, copy=True)
    merged.sum_duplicates()
    if options.columns.weight is False:
        merged.data = (merged.data != 0).astype(np.float64)
    entries = merged.tocoo()
    rows, columns, weights = entries.row, entries.col, entries.data
    check_weights(
        weights,
        lambda at: (
            f"{origin}, row {rows[at] + first_id}, column {columns[at] + first_id}",
            str(weights[at]),
        ),
    )
    names = [str(row + first_id) for row in range(n_rows)]
    remarks = [f"Read as a matrix whose rows are the nodes {first_id} to {n_rows - 1 + first_id}."]
    directed = n_rows != n_columns or bool((merged != merged.T).nnz)
    if options.bipartite:
        if not directed and not merged.diagonal().any():
            raise InputError(
                f"{origin} is symmetric, so it does not say which side a node is on. With bipartite=true, "
                "give the matrix whose rows are one side and whose columns are the other."
            )
        names += [str(column + first_id) for column in range(n_columns)]
        sides = np.arange(len(names)) >= n_rows
        return Edges(origin, names, rows, columns + n_rows, weights, sides=sides, remarks=remarks)
    once = slice(None) if directed or options.directed else rows <= columns
    return Edges(origin, names, rows[once], columns[once], weights[once], directed, remarks=remarks)


def read_networkx_file(path: Path, form: str, options: ReadOptions) -> Edges:
    import networkx as nx

    if form != "gml":
        graph = parse(path, form, nx.read_graphml if form == "graphml" else nx.read_gexf)
        return networkx_edges(graph, str(path), options)
    # Read as a multigraph, since networkx otherwise refuses a repeated edge.
    text = read_text(path, options.encoding).decode()
    if "multigraph" not in text:
        text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1", text, count=1)
    graph = parse(path, "GML", lambda _: nx.parse_gml(text, label=None), b"")
    labels = dict(graph.nodes(data="label"))
    if None not in labels.values() and len(set(map(str, labels.values()))) == len(labels):
        graph = nx.relabel_nodes(graph, {node: str(label) for node, label in labels.items()})
    return networkx_edges(graph, str(path), options)


def networkx_edges(graph: Any, origin: str, options: ReadOptions) -> Edges:
    names = [str(node) for node in graph]
    if len(set(names)) < len(names):
        twice = Counter(names).most_common(1)[0][0]
        raise InputError(f"{origin}: two nodes have the id {twice!r} when written as text. Rename one.")
    number = {node: row for row, node in enumerate(graph)}
    listed = list(graph.edges(data=True))
    if options.directed and not graph.is_directed():
        listed += [(v, u, attributes) for u, v, attributes in listed if u != v]
    sources, targets = np.array([(number[u], number[v]) for u, v, _ in listed], np.int64).reshape(-1, 2).T
    edges = Edges(origin, names, sources, targets, directed=graph.is_directed())

    present = {key for _, _, attributes in listed for key in attributes}
    wanted = options.columns.weight
    key = (
        next((key for key in ("weight", "Weight", "value") if key in present), False)
        if wanted is None
        else wanted
    )
    if key is not False:
        if key not in present:
            raise InputError(
                f"{origin}: no edge has the attribute {key!r}; they have {quoted(present, 8) or 'none'}."
            )
        default = graph.graph.get("edge_default", {}).get(key, "")
        written = [attributes.get(key, default) for _, _, attributes in listed]
        edges.weights = np.array(
            [w if isinstance(w, Real) else to_number(str(w), "point") for w in written], float
        )
        check_weights(
            edges.weights, lambda at: (f"{origin}, edge {quoted(listed[at][:2])}", str(written[at]))
        )
    edges.remarks = ["No weights." if key is False else f"The attribute {key!r} is the weight."]

    if options.bipartite:
        marks = [str(mark) for _, mark in graph.nodes(data="bipartite")]
        if len(set(marks)) == 2 and "None" not in marks:
            edges.sides = np.array(marks) == max(marks)
            if len(within := np.flatnonzero(edges.sides[sources] == edges.sides[targets])):
                raise InputError(
                    f"{origin}: the edge {quoted(listed[within[0]][:2])} stays on one side. Remove it."
                )
        elif not graph.is_directed():
            raise InputError(
                f"{origin}: for bipartite=true, give each node the attribute 'bipartite', 0 or 1."
            )
    return edges
