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
    "DIMACS": rb"(c\b.*\s+)*p +[a-z]+ +\d+ +\d+ *\n",
    "JSON": rb'[\[{]\s*(\[|\{\s*"|"[^"]*"\s*:)',
    "XML or HTML": rb"(?i)<\?xml|<!doctype|<html",
    "DOT": rb"(?i)(strict )?(di)?graph\b.*\{\s",
}
UNREAD_FORMATS = ("DIMACS", "JSON", "XML or HTML", "DOT")


def list_edges(source: Any, origin: str, options: ReadOptions, with_negatives: bool = False) -> Edges:
    """`origin` is what messages call a source that is no file."""
    if isinstance(source, str | os.PathLike):
        return _read_file(Path(source), origin.removeprefix("the "), options, with_negatives)
    if isinstance(source, Graph):
        return _graph_edges(source, origin, options)
    if isinstance(source, list | tuple) and all(isinstance(row, list | tuple) for row in source):
        source = pd.DataFrame(source, dtype=object)
    elif isinstance(source, np.ndarray) and _holds_pairs(source, origin, options):
        source = pd.DataFrame(source)
    elif isinstance(source, pd.Series):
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
    forms = "a path, DataFrame, list of pairs, networkx graph or matrix"
    raise InputError(f"A graph must be {forms}, not a {type(source).__name__}.")


def _read_file(path: Path, sheet: str, options: ReadOptions, with_negatives: bool) -> Edges:
    form = options.format or suffix(path)[1:]
    is_table = form not in MATRIX_FORMATS + NETWORKX_FORMATS
    content = open_table(path, (sheet, "links"), options.encoding) if is_table else b""
    if not isinstance(content, bytes):
        return list_edges(content, str(path), options, with_negatives)
    if not options.format:
        form = next((name for name in OPENINGS if re.match(OPENINGS[name], content[:9000].lstrip())), form)
    if form in UNREAD_FORMATS:
        other = "" if form == "DIMACS" else ", or set format=edgelist if it is a list of edges"
        raise InputError(f"{path} looks like {form}, which is not read. Export it as CSV or GraphML{other}.")
    if form in MATRIX_FORMATS:
        return read_matrix_file(path, form, options)
    if form in NETWORKX_FORMATS:
        return networkx_edges(read_networkx_file(path, form, options), str(path), options)
    return read_edge_text(path, content, form, options, with_negatives)


def _graph_edges(graph: Graph, origin: str, options: ReadOptions) -> Edges:
    if options.bipartite and graph.sides is None and not graph.directed:
        raise InputError("This graph was read without sides. Read its file again with bipartite=True.")
    (pairs, weights), sides = graph.edges(), None if options.bipartite is False else graph.sides
    ids = graph.ids.tolist() if sides is None else own_ids(graph)
    edges = Edges(origin, ids, pairs[:, 0], pairs[:, 1], weights, graph.directed, sides)
    edges.mutual = np.full(len(pairs), not graph.directed)
    return replace(edges, weights=None) if options.columns.weight is False else edges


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
