"""networkx graphs, and the file formats that networkx reads."""

import io
import re
from collections import Counter
from dataclasses import replace
from datetime import date
from numbers import Number
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from nrlflow.errors import InputError
from nrlflow.graph.readers.edge_columns import read_attributes
from nrlflow.graph.readers.edges import Edges
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.graph.readers.sources import read_bytes, read_text, reading
from nrlflow.graph.readers.table import Table

NETWORKX_FORMATS = ("graphml", "gml", "gexf")


def read_networkx_file(path: Path, form: str, options: ReadOptions) -> Any:
    import networkx as nx

    with reading(path, form):
        if form == "gexf":
            graph = nx.read_gexf(io.BytesIO(read_bytes(path)))
            graph.graph["edge_default"] = {"weight": 1} | graph.graph.get("edge_default", {})
            return graph
        if form == "graphml":
            # networkx would drop the graphs that are nested in nodes, and all graphs after the first.
            root = ElementTree.fromstring(read_bytes(path))
            top, *others = root.findall(".//{*}graph")
            for other in others:
                top.extend([*other.findall("{*}node"), *other.findall("{*}edge")])
                other.clear()
            return nx.read_graphml(io.BytesIO(ElementTree.tostring(root)))
        # networkx refuses a repeated edge outside a multigraph, and an exponent without a point.
        text = read_text(path, options.encoding, by_lines=False).decode()
        if "multigraph" not in text:
            text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1", text, count=1)
        text = re.sub(r'"[^"]*"|(?<=\s)([-+]?\d+)(?=[eE][-+]?\d)', lambda m: m[0] + ".0" * bool(m[1]), text)
        graph = nx.parse_gml(text, label=None)
    labels = {node: str(label) for node, label in graph.nodes(data="label") if label is not None}
    return nx.relabel_nodes(graph, labels) if len(set(labels.values())) == len(graph) else graph


def _is_plain(value: Any) -> bool:
    is_listed = isinstance(value, list | tuple | set) or (isinstance(value, np.ndarray) and value.ndim > 0)
    items = value if is_listed else [value]
    return all(isinstance(item, str | Number | date | np.generic | None) for item in items)


def _attributes(origin: str, first: list[str], records: list[dict[Any, Any]], defaults: Any) -> Table:
    """A column `id`, then one for each attribute that holds texts, numbers or dates, or lists of them."""
    keys = dict.fromkeys(key for record in records for key in record if key != "id")
    columns = {key: [record.get(key, defaults.get(key)) for record in records] for key in keys}
    plain = [(key, values) for key, values in columns.items() if all(map(_is_plain, values))]
    return Table.of(origin, [("id", first), *plain], "node")


def node_attributes(graph: Any, origin: str) -> Table:
    records = [record for _, record in graph.nodes(data=True)]
    return _attributes(origin, list(map(str, graph)), records, graph.graph.get("node_default", {}))


def networkx_edges(graph: Any, origin: str, options: ReadOptions) -> Edges:
    ids, number = list(map(str, graph)), {node: row for row, node in enumerate(graph)}
    if len(set(ids)) < len(ids):
        twice = Counter(ids).most_common(1)[0][0]
        raise InputError(f"{origin}: two nodes have the id {twice!r} when written as text. Rename one.")
    listed = list(graph.edges(data=True))
    sources, targets = np.array([(number[u], number[v]) for u, v, _ in listed], np.int64).reshape(-1, 2).T
    edges = Edges(origin, ids, sources, targets, directed=graph.is_directed())
    edges.nodes, edges.mutual = node_attributes(graph, origin), np.full(len(listed), not graph.is_directed())
    places = [f"{ids[u]!r}, {ids[v]!r}" for u, v in zip(sources.tolist(), targets.tolist(), strict=True)]
    table = _attributes(origin, places, [edge[2] for edge in listed], graph.graph.get("edge_default", {}))
    edges.table = table = replace(table, lines=np.array(places, object), unit="edge")
    # Graph files hold many other numbers, such as those of a drawing, so only the usual keys are weights.
    usual = [key for key in ("weight", "Weight", "value") if key in table.header]
    weight = [*usual, False][0] if options.columns.weight is None else options.columns.weight
    columns, roles = options.columns.model_copy(update={"weight": weight}), {0: "id"}
    read_attributes(edges, table, roles, options.model_copy(update={"columns": columns}))
    edges.remarks = [f"The attribute {table.header[c]!r} is the {role}." for c, role in roles.items() if c]
    marks = [str(mark) for _, mark in graph.nodes(data="bipartite")]
    if options.bipartite and len(set(marks)) == 2 and "None" not in marks:
        edges.sides = np.array(marks) == max(marks)
        table.refuse(edges.sides[sources] == edges.sides[targets], "the edge stays on one side. Remove it.")
    elif options.bipartite and not graph.is_directed():
        raise InputError(f"{origin}: for bipartite=true, give each node the attribute 'bipartite', 0 or 1.")
    return edges
