"""Reading a user's graph, with its labels, features and text. The options are those of `ReadOptions`."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.graph.readers import join, objects
from nrlflow.graph.readers.edge_tables import read_edge_table
from nrlflow.graph.readers.edges import Edges, build_graph
from nrlflow.graph.readers.features import read_features
from nrlflow.graph.readers.labels import read_labels
from nrlflow.graph.readers.node_files import NodeSource
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.graph.readers.table import read_text, suffix
from nrlflow.graph.readers.texts import read_texts

__all__ = ["ReadOptions", "read_dataset", "read_graph"]

MATRIX_FORMATS = ("mtx", "mat", "npz")
NETWORKX_FORMATS = ("graphml", "gml", "gexf")
# How files begin whose suffix does not tell their format.
OPENINGS = {
    "mtx": rb"%%MatrixMarket",
    "graphml": rb"(?s)<.*<graphml|<graphml",
    "gml": rb"(Creator.*\s+)?(Version.*\s+)?graph\s*\[",
    "other": rb"(?i)<\?xml|<!doctype|<html|\*vertices|\*network|(strict )?(di)?graph\b.*\{\s|"
    rb'[\[{]\s*(\[|\{\s*"|"[^"]*"\s*:)',
}


def read_graph(
    source: Any, directed: bool | None = None, bipartite: bool | None = None, **options: Any
) -> Graph:
    """Read a path, a networkx graph or a SciPy sparse matrix.

    Unless `directed` says otherwise, an edge list is undirected and any other source is what it states.
    """
    return read_dataset(source, directed=directed, bipartite=bipartite, **options).graph


def read_dataset(
    edges: Any,
    labels: NodeSource | None = None,
    features: NodeSource | None = None,
    text: NodeSource | None = None,
    **options: Any,
) -> Dataset:
    """Read a graph and join to it what is known about its nodes, each a path or a mapping by id."""
    settings = ReadOptions.parse(options, "input")
    if isinstance(edges, Graph) and _is_as_asked(edges, settings):
        graph, ends, notes = edges, ("", ""), dict[str, str]()
    else:
        listed = _list_edges(edges, settings)
        (graph, notes), ends = build_graph(listed, settings), listed.headings
    kinds = {
        "Labels": (labels, read_labels, join.join_labels),
        "Features": (features, read_features, join.join_features),
        "Text": (text, read_texts, join.join_texts),
    }
    given = {kind: steps for kind, steps in kinds.items() if steps[0] is not None}
    known = {*graph.ids.tolist(), *join.own_ids(graph)} if given else set()
    files = {
        kind: read(source, known, settings) for kind, (source, read, _) in given.items() if source is not None
    }
    for entries in files.values():
        join.name_side(entries, graph, ends, settings.side)
    if settings.add_nodes:
        for entries in files.values():
            join.match(entries, graph)  # ids spelled another way must not pass as new nodes
        before = graph.n_nodes
        graph = join.with_nodes(graph, (name for entries in files.values() for name in entries.ids))
        notes["Added nodes"] = (
            f"{graph.n_nodes - before:,} ids that have no edge were added as isolated nodes."
        )
    joined: dict[str, Any] = {}
    for kind, entries in files.items():
        rows, matches = join.match(entries, graph)
        joined[kind.lower()] = given[kind][2](entries, rows, graph.n_nodes)
        notes[kind] = " ".join([f"{entries.origin}:", *entries.remarks, matches])
    return Dataset(graph, notes=notes, **joined)


def _is_as_asked(graph: Graph, options: ReadOptions) -> bool:
    return (
        options.directed in (None, graph.directed)
        and options.bipartite in (None, graph.sides is not None)
        and options.columns.weight is not False
    )


def _list_edges(source: Any, options: ReadOptions) -> Edges:
    if isinstance(source, str | os.PathLike):
        return _read_file(Path(source), options)
    if isinstance(source, Graph):
        pairs, weights = source.with_matrix(
            source.adjacency, source.directed or bool(options.directed)
        ).edges()
        if options.bipartite and source.sides is None and not source.directed:
            raise InputError("This graph was read without sides. Read its file again with bipartite=True.")
        kept = None if options.columns.weight is False else weights
        sides = None if options.bipartite is False else source.sides
        ids = source.ids.tolist() if sides is None else join.own_ids(source)
        return Edges("the graph", ids, pairs[:, 0], pairs[:, 1], kept, source.directed, sides)
    if sparse.issparse(source) or isinstance(source, np.ndarray):
        return objects.matrix_edges(source, "the matrix", options)
    if hasattr(source, "is_multigraph"):
        return objects.networkx_edges(source, "the networkx graph", options)
    raise InputError(
        f"A graph must be a path, a networkx graph or a SciPy sparse matrix, not a {type(source).__name__}."
    )


def _read_file(path: Path, options: ReadOptions) -> Edges:
    form = options.format or suffix(path)[1:]
    if form not in MATRIX_FORMATS + NETWORKX_FORMATS:
        text = read_text(path, options.encoding)
        opening = b"" if options.format else text[:2000].lstrip()
        form = next((name for name, pattern in OPENINGS.items() if re.match(pattern, opening)), "")
        if not form:
            return read_edge_table(path, text, options)
    if form == "other":
        raise InputError(
            f"{path} looks like JSON, XML, HTML, DOT or Pajek, which are not read. Export it as CSV or "
            "GraphML, or set format=edgelist if it is a list of edges."
        )
    return (objects.read_matrix_file if form in MATRIX_FORMATS else objects.read_networkx_file)(
        path, form, options
    )
