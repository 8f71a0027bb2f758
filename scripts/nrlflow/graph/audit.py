"""The counts that describe a graph at the top of a report."""

import numpy as np
from scipy.sparse import csgraph

from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph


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
    return {name: int(count) for name, count in counts.items()}
