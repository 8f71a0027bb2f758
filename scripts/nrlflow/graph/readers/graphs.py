"""Choosing the reader for a graph, by its type, its suffix or its first bytes."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.graph.graph import Graph
from nrlflow.graph.lookup import own_ids
from nrlflow.graph.readers.edge_tables import read_edge_table, read_edge_text
from nrlflow.graph.readers.edges import Edges
from nrlflow.graph.readers.layout import frame_table, open_table
from nrlflow.graph.readers.matrices import matrix_edges, read_matrix_file
from nrlflow.graph.readers.networks import NETWORKX_FORMATS, networkx_edges, read_networkx_file
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.graph.readers.sources import suffix

MATRIX_FORMATS = ("mtx", "mat", "npz")
# How files begin whose suffix does not tell their format.
OPENINGS = {
    "mtx": rb"%%MatrixMarket",
    "graphml": rb"(?s)<.*<graphml|<graphml",
    "gml": rb"(Creator.*\s+)?(Version.*\s+)?graph\s*\[",
    "pajek": rb"(?i)(%.*\s+)*\*(vertices|network)\b",
    "dimacs": rb"(c\b.*\s+)*p +[a-z]+ +\d+ +\d+ *\n",
    "other": rb'(?i)<\?xml|<!doctype|<html|(strict )?(di)?graph\b.*\{\s|[\[{]\s*(\[|\{\s*"|"[^"]*"\s*:)',
}


def list_edges(source: Any, origin: str, options: ReadOptions, with_negatives: bool = False) -> Edges:
    """`origin` is what messages call a source that is no file."""
    if isinstance(source, str | os.PathLike):
        path, sheets, origin = Path(source), (origin.removeprefix("the "), "links"), str(source)
        form = options.format or suffix(path)[1:]
        if form not in MATRIX_FORMATS + NETWORKX_FORMATS:
            source = open_table(path, sheets, options)
        if isinstance(source, bytes) and not options.format:
            form = next(
                (name for name, start in OPENINGS.items() if re.match(start, source[:9000].lstrip())), form
            )
        if form == "other":
            raise InputError(
                f"{path} looks like JSON, XML, HTML or DOT, which are not read. Export it as CSV or GraphML, "
                "or set format=edgelist if it is a list of edges."
            )
        if form in MATRIX_FORMATS:
            return read_matrix_file(path, form, options)
        if form in NETWORKX_FORMATS:
            source = read_networkx_file(path, form, options)
        elif isinstance(source, bytes):
            return read_edge_text(path, source, form, options, with_negatives)
    if isinstance(source, Graph):
        if options.bipartite and source.sides is None and not source.directed:
            raise InputError("This graph was read without sides. Read its file again with bipartite=True.")
        pairs, weights = source.edges()
        sides = None if options.bipartite is False else source.sides
        edges = Edges(
            origin,
            source.ids.tolist() if sides is None else own_ids(source),
            pairs[:, 0],
            pairs[:, 1],
            sides=sides,
        )
        edges.weights = None if options.columns.weight is False else weights
        return replace(edges, directed=source.directed, mutual=np.full(len(pairs), not source.directed))
    if isinstance(source, list | tuple) and all(isinstance(row, list | tuple) for row in source):
        source = pd.DataFrame(source, dtype=object)
    elif isinstance(source, np.ndarray) and _holds_pairs(source, origin, options):
        source = pd.DataFrame(source)
    if isinstance(source, pd.Series):
        source = source.to_frame(source.name or "weight")
    if isinstance(source, pd.DataFrame):
        is_numbered = source.index.dtype.kind == "i" and not any(source.index.names)
        is_matrix = len(source) > 3 and source.index.equals(source.columns)
        is_matrix |= options.format == "matrix" and all(kind.kind in "biuf" for kind in source.dtypes)
        table = frame_table(source, origin, with_index=is_matrix or not is_numbered)
        is_bare = table.header == tuple(map(str, range(table.width)))
        return read_edge_table(replace(table, header=()) if is_bare else table, options, with_negatives)
    if sparse.issparse(source) or isinstance(source, np.ndarray):
        return matrix_edges(source, origin, options)
    if hasattr(source, "is_multigraph"):
        return networkx_edges(source, origin, options)
    raise InputError(
        "A graph must be a path, DataFrame, list of pairs, networkx graph or matrix, not a "
        f"{type(source).__name__}."
    )


def _holds_pairs(array: np.ndarray, origin: str, options: ReadOptions) -> bool:
    """Whether an array lists edges, and is not an adjacency matrix."""
    if options.format or array.ndim != 2 or array.dtype.kind in "UO":
        return array.ndim == 2 and options.format != "matrix"
    (rows, columns), beyond_flags = array.shape, array.size > 0 and array.max() > 1
    if beyond_flags and (rows == 2 or (columns == 3 != rows and options.bipartite)):
        raise InputError(
            f"{origin}: a {rows:,} × {columns:,} array may list edges or be a matrix. Give each edge a row "
            "and set format=edgelist, or set format=matrix."
        )
    return rows != columns and (columns == 2 or (columns == 3 and not options.bipartite))
