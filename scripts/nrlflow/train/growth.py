"""Matching a trained model to a graph that has grown since."""

from collections.abc import Iterable

import numpy as np

from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.graph.graph import Graph

NEW = -1


def earlier_rows(old: Embedding, graph: Graph) -> np.ndarray:
    """The row that each node has in `old`, or NEW."""
    known = {name: row for row, name in enumerate(old.ids.tolist())}
    rows = np.array([known.get(name, NEW) for name in graph.ids.tolist()], dtype=np.int64)
    if (rows == NEW).all():
        raise InputError("The graph has no node of the embedding: give the whole graph, old edges included.")
    return rows


def carried_over(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Values by earlier row, in the graph's order and zero for new nodes."""
    carried: np.ndarray = values[rows]
    carried[rows == NEW] = 0
    return carried


def check_model(old: Embedding, dim: int, state: Iterable[str]) -> None:
    if old.vectors.shape[1] != dim:
        raise InputError(f"The embedding has {old.vectors.shape[1]} dimensions, not {dim}: set dim to match.")
    if missing := sorted(set(state) - old.state.keys()):
        raise InputError(
            f"The embedding lacks {', '.join(missing)}, so it was not trained by this method with these "
            "settings. Give the method and the settings that it was trained with."
        )
