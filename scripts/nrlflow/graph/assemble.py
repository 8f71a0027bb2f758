"""Putting a data set together from its inputs."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from nrlflow.errors import InputError, nearest
from nrlflow.files import load_arrays
from nrlflow.graph.dataset import Dataset, Labels
from nrlflow.graph.graph import Graph
from nrlflow.graph.lookup import own_ids
from nrlflow.graph.own_splits import ROLES, hold_out_edges, split_labels
from nrlflow.graph.readers import features, headings
from nrlflow.graph.readers.edges import Edges, build_dataset
from nrlflow.graph.readers.features import LabelColumns
from nrlflow.graph.readers.graphs import list_edges
from nrlflow.graph.readers.labels import join_labels, read_labels
from nrlflow.graph.readers.matrices import mat_variable
from nrlflow.graph.readers.networks import NETWORKX_FORMATS, node_attributes, read_networkx_file
from nrlflow.graph.readers.node_tables import NodeTable, join, matrix_table, read_node_table
from nrlflow.graph.readers.options import Columns, ReadOptions
from nrlflow.graph.readers.sources import check_archive, quoted, reading, suffix

KINDS = {
    "classes": "Classes, to be told apart.",
    "numbers": "Numbers, to be estimated.",
    "positives": "Known positives alone: the other nodes are ranked.",
}
MAX_NODE_TYPES = 100
MAT_LABELS, MAT_FEATURES = ("group", "labels", "label", "gnd", "y"), ("features", "fea", "attributes", "x")
Tables = dict[str, NodeTable]  # by the keywords of `read_dataset`


def assemble(source: Any, nodes: dict[str, Any], held_out: dict[str, Any], options: ReadOptions) -> Dataset:
    """`nodes` has the inputs about nodes by their keywords, and `held_out` the validation and test edges."""
    data, edges = _read_edges(source, options, with_negatives=bool(held_out))
    attributes = None if edges is None or edges.nodes is None else NodeTable(edges.nodes)
    if attributes and options.columns.label is not None and "labels" not in nodes:
        nodes = {"labels": attributes} | nodes
    if data.labels and "labels" not in nodes and (ROLES.keys() & nodes or options.label_kind):
        nodes = {"labels": _by_id(data.labels, data.graph)} | nodes
        options = options.model_copy(update={"label_kind": options.label_kind or data.labels.kind})
    # The names come first, as the other inputs may use them in place of ids.
    tables = {"names": open_nodes(nodes["names"], "names", data, options)} if "names" in nodes else {}
    data = _with_names(data, tables.get("names"), attributes, options)
    tables |= {kind: open_nodes(nodes[kind], kind, data, options) for kind in nodes if kind != "names"}
    if options.add_nodes and tables:
        data = _with_names(_add_nodes(data, edges, tables, options), tables.get("names"), attributes, options)
    matches = {kind: join(table, data, options.side) for kind, table in tables.items()}
    data, label_columns = _with_labels(data, tables, options)
    n_nodes = data.graph.n_nodes
    if "features" in tables:
        values = features.read_features(tables["features"], label_columns, options)
        data = replace(data, features=features.join_features(tables["features"], values, n_nodes))
    if "text" in tables:
        texts = features.read_texts(tables["text"], label_columns, options, "text")
        data = replace(data, text=features.join_texts(tables["text"], texts, n_nodes))
        if not any(data.text or ()):
            origin = tables["text"].table.origin
            raise InputError(f"{origin} gives no node of the graph a text. Check its columns.")
    described = [table for kind, table in tables.items() if kind not in ("test_labels", "validation_labels")]
    for table in [*described, attributes] if attributes else described:
        for role in ("name", "type"):
            data = _describe(data, table, role, label_columns, options)
    has_types = data.node_types or (data.edge_details and data.edge_details.types is not None)
    for role, found in (("name", data.names), ("type", has_types)):
        if (wanted := getattr(options.columns, role)) and not found:
            raise InputError(f"No input has the column {wanted!r} for columns.{role}. Check its spelling.")
    for kind, table in tables.items():
        remarks = dict.fromkeys([f"{table.table.origin}:", *table.table.remarks, matches[kind]])
        data.notes[kind.capitalize().replace("_", " ")] = " ".join(remarks)
    if held_out:
        parts = {name: _list_pairs(given, name, options) for name, given in held_out.items()}
        data = replace(data, held_out_edges=hold_out_edges(data.graph, parts, data.notes))
    return _with_predicted_type(data, options)


def _read_edges(source: Any, options: ReadOptions, with_negatives: bool) -> tuple[Dataset, Edges | None]:
    if isinstance(source, Graph | Dataset):
        data = Dataset(source) if isinstance(source, Graph) else replace(source, notes=dict(source.notes))
        graph, weighted = data.graph, options.columns.weight is not False
        keeps_nodes = options.bipartite in (None, graph.sides is not None) and not options.add_nodes
        if keeps_nodes and options.directed in (None, graph.directed) and weighted:
            return data, None
        if isinstance(source, Dataset):
            if not keeps_nodes or (options.directed and not graph.directed):
                raise InputError("bipartite, add_nodes and directed=True need the files. Read them again.")
            return data.simplified(options.directed is not False, weighted), None
    edges = list_edges(source, "the edges", options, with_negatives)
    return build_dataset(edges, options), edges


def _list_pairs(source: Any, name: str, options: ReadOptions) -> Edges:
    """Held-out edges are their ends alone. An array of them is never a matrix, and has no headings."""
    is_array = isinstance(source, np.ndarray | list | tuple)
    first, second = (1, 2) if is_array else (options.columns.source, options.columns.target)
    ends = Columns(source=first, target=second, weight=False, time=False, type=False)
    shared = (
        {"format": "edgelist"} if is_array else options.model_dump(include={"comments", "encoding", "header"})
    )
    options = ReadOptions(columns=ends, bipartite=False, **shared)
    return list_edges(source, f"the {name} edges", options, with_negatives=True)


def _by_id(labels: Labels, graph: Graph) -> dict[str, list[str]]:
    lists = sparse.lil_array(labels.members).rows
    return {graph.ids[row]: labels.names[lists[row]].tolist() for row in labels.labelled()}


def open_nodes(source: Any, kind: str, data: Dataset | None, options: ReadOptions) -> NodeTable:
    """Any input about nodes: a table, a matrix, or the attributes of a graph's nodes."""
    origin, form = f"the {kind}", ""
    if isinstance(source, str | os.PathLike):
        origin, form = str(source), suffix(Path(source))[1:]
    if isinstance(source, NodeTable):
        return source
    if form in NETWORKX_FORMATS:
        source = read_networkx_file(Path(origin), form, options)
    if hasattr(source, "is_multigraph"):
        return NodeTable(node_attributes(source, origin))
    if form == "npz":
        check_archive(Path(origin))
        with reading(Path(origin), "NumPy arrays"):
            arrays = load_arrays(origin)
        if not {"ids", "vectors"} <= arrays.keys() or arrays["ids"].ndim != 1:
            raise InputError(f"{origin} needs the arrays 'ids' and 'vectors', with one row for each id.")
        ids = arrays["ids"].astype(str) if arrays["ids"].dtype.kind == "S" else arrays["ids"]
        return matrix_table(origin, list(map(str, ids.tolist())), arrays["vectors"])
    if form == "mat":
        matrix = mat_variable(Path(origin), MAT_LABELS if kind in ROLES else MAT_FEATURES)
        matrix = sparse.lil_array(matrix.T if matrix.shape[0] == 1 else matrix)
        if kind not in ROLES:
            return matrix_table(origin, list(map(str, range(matrix.shape[0]))), matrix)
        source = dict(enumerate(matrix.toarray()[:, 0] if matrix.shape[1] == 1 else matrix.rows))
    if data and kind == "features" and (sparse.issparse(source) or isinstance(source, np.ndarray)):
        return matrix_table(origin, data.graph.ids.tolist(), source)
    known = [*data.graph.ids.tolist(), *own_ids(data.graph), *filter(None, data.names or ())] if data else []
    return read_node_table(source, kind, set(known), options)


def _add_nodes(data: Dataset, edges: Edges | None, tables: Tables, options: ReadOptions) -> Dataset:
    if edges is None or data.graph.sides is not None:
        raise InputError("add_nodes cannot tell the side of a new node in a bipartite graph. Leave it out.")
    added: set[str] = set()
    for table in tables.values():
        join(table, data)  # ids that are spelled another way must not pass as new nodes
        added.update(name for name, row in zip(table.ids, table.rows, strict=True) if row < 0)
    grown = build_dataset(replace(edges, ids=[*edges.ids, *added]), options)
    grown.notes["Added nodes"] = f"{len(added):,} ids that have no edge were added as isolated nodes."
    return grown


def _with_labels(data: Dataset, tables: Tables, options: ReadOptions) -> tuple[Dataset, LabelColumns]:
    """Also returns the columns that hold labels, which nothing else may be read from."""
    if "labels" not in tables:
        if ROLES.keys() & tables:
            raise InputError("test_labels and validation_labels need labels to train on. Give labels too.")
        if not (data.labels and tables):
            return data, []
        earlier = read_node_table(_by_id(data.labels, data.graph), "labels", set(), options)
        join(earlier, data)
        return data, [(earlier, [1])]
    parts: dict[str, Labels] = {}
    columns, separator = [], None
    for kind in filter(tables.__contains__, ROLES):
        tokens = read_labels(tables[kind], options, separator)
        parts[kind] = join_labels(tables[kind], tokens, data.graph.n_nodes, options, parts.get("labels"))
        columns.append((tables[kind], tokens.columns))
        separator = tokens.separator if kind == "labels" else separator
    reason = "Set by label_kind." if options.label_kind else "Found from the labels; label_kind overrides it."
    data.notes["Kind of label"] = f"{KINDS[parts['labels'].kind]} {reason}"
    splits = split_labels(parts, tables) if len(parts) > 1 else None
    return replace(data, labels=parts["labels"], label_splits=splits), columns


def _described_by(nodes: NodeTable, role: str, options: ReadOptions) -> list[int]:
    """The column of the nodes' `name` or `type`, if the table has one."""
    wanted, table = getattr(options.columns, role), nodes.table
    if isinstance(wanted, str) and not wanted.isdecimal() and table.has(wanted):
        return [table.locate(wanted, role)]
    if role == "name":
        return [] if wanted else features.find_names(nodes)
    typed = [c for c in nodes.others() if headings.plain(table.heading(c)) in ("type", "nodetype", "kind")]
    return [c for c in typed if wanted is not False and 1 < len(table.distinct(c)) <= MAX_NODE_TYPES][:1]


def _with_names(
    data: Dataset, given: NodeTable | None, own: NodeTable | None, options: ReadOptions
) -> Dataset:
    """From the table that was `given` as names, unless it holds types alone, or else the graph's `own`."""
    if given is None:
        return _describe(data, own, "name", [], options) if own else data
    join(given, data, options.side)
    if given.others() and given.others() == _described_by(given, "type", options):
        return data
    names = features.read_texts(given, [], options, "name")
    return replace(data, names=features.join_texts(given, names, data.graph.n_nodes))


def _describe(
    data: Dataset, nodes: NodeTable, role: str, labels: LabelColumns, options: ReadOptions
) -> Dataset:
    """Add the nodes' `name` or `type`, if they have none yet and the table has it beside the labels."""
    field, table = "names" if role == "name" else "node_types", nodes.table
    if getattr(data, field) or not (columns := _described_by(nodes, role, options)):
        return data
    if table.unit == "node":
        join(nodes, data, options.side)
    if table.heading(columns[0]) == options.columns.label or not features.without_labels(
        nodes, columns, labels
    ):
        return data
    texts = features.join_texts(nodes, table.text(columns[0]).to_pylist(), data.graph.n_nodes)
    if texts == data.graph.ids.tolist():
        return data
    examples = quoted(filter(None, dict.fromkeys(texts)))
    data.notes[f"Node {role}s"] = f"From {table.origin}, {table.name(*columns)}: {examples}."
    return replace(data, **{field: texts})  # type: ignore[arg-type]


def _with_predicted_type(data: Dataset, options: ReadOptions) -> Dataset:
    if options.predict_type is None:
        return data
    wanted, details = str(options.predict_type), data.edge_details
    if details is None or details.type_names is None:
        raise InputError('predict_type needs edges with types. Name their column, as in columns="{type: 3}".')
    if wanted not in (names := details.type_names.tolist()):
        raise InputError(f"predict_type: no edge has the type {wanted!r}; {nearest(wanted, names)}")
    data.notes["Predicted type"] = f"Link tasks ask about edges of the type {wanted!r}."
    return replace(data, edge_details=replace(details, predicted_type=np.array(wanted)))
