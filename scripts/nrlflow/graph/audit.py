"""The counts that describe a graph at the top of a report."""

import numpy as np
from scipy.sparse import csgraph

from nrlflow.graph.dataset import TEST, VALIDATION, Dataset
from nrlflow.graph.graph import Graph

HELD_OUT = (("validation", VALIDATION), ("test", TEST))


def isolated(graph: Graph) -> np.ndarray:
    """True for the nodes with no neighbour but themselves: the edges teach a method nothing about them."""
    loops = graph.adjacency.diagonal() > 0
    incoming = np.bincount(graph.adjacency.indices, minlength=graph.n_nodes)
    return (graph.degrees() == loops) & (incoming == loops)


def audit(data: Dataset) -> dict[str, int]:
    """Counts by the names that a reader sees. Edges include loops; components ignore direction."""
    graph = data.graph
    loops = graph.adjacency.diagonal() > 0
    alone = isolated(graph)
    n_components, component = csgraph.connected_components(graph.adjacency, directed=False)
    counts = {
        "nodes": graph.n_nodes,
        "edges": graph.adjacency.nnz if graph.directed else (graph.adjacency.nnz + loops.sum()) // 2,
        "components": n_components,
        "nodes in the largest component": np.bincount(component).max(),
        "isolated nodes": alone.sum(),
        "sinks": np.sum((graph.degrees() == loops) & ~alone),
        "loops": loops.sum(),
        "largest degree": graph.degrees().max(),
    }
    if graph.sides is not None:
        counts |= {"source nodes": np.sum(~graph.sides), "target nodes": graph.sides.sum()}
    if data.labels is not None:
        per_node = np.diff(data.labels.members.indptr)
        counts |= {
            "labels": len(data.labels.names),
            "labelled nodes": np.sum(per_node > 0),
            "nodes with several labels": np.sum(per_node > 1),
        }
    if data.features is not None:
        counts["features"] = data.features.shape[1]
    if data.text is not None:
        counts["nodes with text"] = sum(map(bool, data.text))
    if data.node_types is not None:
        counts["types of node"] = len(set(data.node_types))
    if data.edge_details is not None and data.edge_details.type_names is not None:
        counts["types of edge"] = len(data.edge_details.type_names)
    if data.label_splits is not None:
        roles = data.label_splits.roles[0]
        counts |= {f"{name} nodes": np.sum(roles == role) for name, role in HELD_OUT if role in roles}
    for name, _ in HELD_OUT:
        if (pairs := getattr(data.held_out_edges, name, None)) is not None:
            counts[f"{name} edges"] = len(pairs)
    return {name: int(count) for name, count in counts.items()}


def headed_audit(data: Dataset) -> dict[str, int]:
    """`audit` in the user's own words: the sides go by their columns' headings, and labels by their kind."""
    names = dict(zip(("source nodes", "target nodes"), data.end_headings or (), strict=False))
    names = {side: f"{heading} nodes" for side, heading in names.items() if len(set(names.values())) == 2}
    if data.labels is not None and data.labels.kind == "numbers":
        names |= {"labels": "different numbers", "labelled nodes": "nodes with a number"}
    if data.labels is not None and data.labels.kind == "positives":
        names |= {"labelled nodes": "known positives"}
    return {names.get(name, name): count for name, count in audit(data).items()}
