"""The user's own training, validation and test sets, which must not overlap."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.graph.dataset import TEST, TRAIN, VALIDATION, HeldOutEdges, Labels, LabelSplits
from nrlflow.graph.graph import Graph
from nrlflow.graph.lookup import matching_rows, row_index
from nrlflow.graph.readers.edges import Edges
from nrlflow.graph.readers.node_tables import NodeTable
from nrlflow.graph.readers.sources import quoted

ROLES = {"labels": TRAIN, "validation_labels": VALIDATION, "test_labels": TEST}


def split_labels(parts: Mapping[str, Labels], tables: Mapping[str, NodeTable]) -> LabelSplits:
    """Both are by the keys of `ROLES`, and the training labels come first."""
    n_nodes = parts["labels"].members.shape[0]
    roles, names = np.zeros(n_nodes, np.int8), np.unique(np.concatenate([p.names for p in parts.values()]))
    rows, columns = [], []
    for kind, labels in parts.items():
        nodes, labelled = tables[kind], labels.labelled()
        for earlier, role in ROLES.items():
            if len(shared := labelled[roles[labelled] == role]):
                nodes.table.refuse(
                    np.isin(nodes.rows, shared),
                    f"this node also has a label in {tables[earlier].table.origin} (such nodes: "
                    f"{len(shared):,}). Keep each node in one of the training, validation and test sets.",
                )
        roles[labelled] = ROLES[kind]
        entries = labels.members.tocoo()
        rows.append(entries.row)
        columns.append(np.searchsorted(names, labels.names)[entries.col])
    places = np.concatenate(rows), np.concatenate(columns)
    members = sparse.csr_array((np.ones(len(places[0]), bool), places), (n_nodes, len(names)))
    return LabelSplits(Labels(names, members, parts["labels"].kind), roles[None])


def hold_out_edges(graph: Graph, parts: Mapping[str, Edges], notes: dict[str, str]) -> HeldOutEdges:
    """`parts` has the keys `validation` and `test`, or one of them. Adds a note on each."""
    pairs = graph.edges()[0].astype(np.int64)
    edges = {"the training edges": pairs[:, 0] * graph.n_nodes + pairs[:, 1]}
    listed = {name: _keys(graph, part) for name, part in parts.items()}
    negative = {
        name: np.zeros(len(listed[name]), bool) if p.negative is None else p.negative
        for name, p in parts.items()
    }
    for name, part in parts.items():
        _refuse_overlap(part, listed[name], ~negative[name], edges, "edge")
        edges[f"the {name} edges"] = listed[name][(listed[name] >= 0) & ~negative[name]]
    fields = {}
    for name, part in parts.items():
        _refuse_overlap(part, listed[name], negative[name], edges, "known negative")
        known = listed[name] >= 0
        if not (known & ~negative[name]).any():
            raise InputError(
                f"{part.origin} has no edge between nodes of the graph. It has the ids {quoted(part.ids)}, "
                f"and the graph {quoted(graph.ids)}. Spell ids alike."
            )
        counts = []
        for field, chosen in ((name, ~negative[name]), (f"{name}_negatives", negative[name])):
            counts.append(len(keys := np.unique(listed[name][known & chosen])))
            fields[field] = np.column_stack(np.divmod(keys, graph.n_nodes)) if len(keys) else None
        notes[f"{name.capitalize()} edges"] = (
            f"{part.origin}: {counts[0]:,} edges and {counts[1]:,} known negatives. "
            f"Pairs with a node that the graph lacks, left out: {np.sum(~known):,}."
        )
    return HeldOutEdges(**fields)


def _keys(graph: Graph, part: Edges) -> np.ndarray:
    """Source × the number of nodes + target, or -1 if the graph lacks either."""
    row_of, ends = row_index(graph), []
    for side, codes in ((False, part.sources), (True, part.targets)):
        ends.append(np.array([[*matching_rows(row_of, name, side), -1][0] for name in part.ids])[codes])
    low, high = np.minimum(*ends), np.maximum(*ends)
    sources, targets = ends if graph.directed else (low, high)
    return np.where(low >= 0, sources * graph.n_nodes + targets, -1)


def _refuse_overlap(
    part: Edges, keys: np.ndarray, chosen: np.ndarray, edges: Mapping[str, np.ndarray], what: str
) -> None:
    for name, others in edges.items():
        if len(shared := np.flatnonzero(chosen & np.isin(keys, others))):
            place = part.origin if part.table is None else part.table.place(shared[0])
            ends = quoted(part.ids[codes[shared[0]]] for codes in (part.sources, part.targets))
            raise InputError(
                f"{place}: the {what} {ends} is also among {name} (such pairs: {len(shared):,}). Keep each "
                "pair in one set; an undirected edge is the same in both directions."
            )
