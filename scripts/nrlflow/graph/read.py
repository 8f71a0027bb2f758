"""Reading a user's graph, with what is known about its nodes. The options are those of `ReadOptions`."""

from typing import Any

from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.progress import log

__all__ = ["ReadOptions", "read_dataset", "read_graph"]


def read_graph(
    source: Any, directed: bool | None = None, bipartite: bool | None = None, **options: Any
) -> Graph:
    """Read a graph.

    Args:
        source: a path, a DataFrame or list of edges, a networkx graph or a matrix.
        directed: by default what the source states, and otherwise False.
        bipartite: whether the sources and the targets are two kinds of node.
        options: those of `ReadOptions`, such as `columns` or `encoding`.

    Returns:
        The graph, whose nodes are in the order of their ids.

    Example:
        >>> read_graph([("a", "b"), ("b", "c")]).ids.tolist()
        ['a', 'b', 'c']
    """
    return read_dataset(source, directed=directed, bipartite=bipartite, **options).graph


def read_dataset(
    edges: Any,
    labels: Any = None,
    features: Any = None,
    text: Any = None,
    names: Any = None,
    test_labels: Any = None,
    validation_labels: Any = None,
    test_edges: Any = None,
    validation_edges: Any = None,
    **options: Any,
) -> Dataset:
    """Read a graph and join to it, by id, what is known about its nodes.

    Args:
        edges: what `read_graph` takes, or a `Graph` or `Dataset` to add to.
        labels: a path, DataFrame, Series or mapping; or a list of the ids of known positives.
        features: the same, or a matrix with a row for each of `graph.ids`.
        text: a path, DataFrame, Series or mapping.
        names: the same, with the names to show beside the ids and perhaps the nodes' types.
        test_labels: like `labels`, for nodes that no model learns from.
        validation_labels: like `labels`, for nodes that a model may choose its settings by.
        test_edges: pairs that are not in the graph. A 0/1 column `label` marks known negatives.
        validation_edges: like `test_edges`.
        options: those of `ReadOptions`.

    Returns:
        The data set. Its `notes`, which are also logged, tell how each input was read.

    Example:
        >>> read_dataset([("a", "b"), ("b", "c")], labels={"a": "x", "c": "y"}).labels.names.tolist()
        ['x', 'y']
    """
    settings = ReadOptions.parse(options, "input")
    nodes = {"names": names, "labels": labels, "validation_labels": validation_labels}
    nodes |= {"test_labels": test_labels, "features": features, "text": text}
    nodes = {kind: source for kind, source in nodes.items() if source is not None}
    held_out = {"validation": validation_edges, "test": test_edges}
    held_out = {name: source for name, source in held_out.items() if source is not None}
    if isinstance(edges, Dataset | Graph) and not (
        nodes or held_out or settings.model_dump(exclude_defaults=True)
    ):
        return edges if isinstance(edges, Dataset) else Dataset(edges)
    from nrlflow.graph.assemble import assemble  # which imports pandas and Arrow

    data = assemble(edges, nodes, held_out, settings)
    for heading, note in data.notes.items():
        if not isinstance(edges, Dataset) or edges.notes.get(heading) != note:
            log.info("%s: %s", heading, note)
    return data
