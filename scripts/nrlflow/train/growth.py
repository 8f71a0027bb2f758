"""Vectors for a graph that has grown since it was embedded, in the space of the old ones."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from nrlflow.embedding import PARTS, Embedding, unit_rows
from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.direction import Direction
from nrlflow.graph.graph import Graph
from nrlflow.proximity.factorise import svd
from nrlflow.recipe import Inputs, Method
from nrlflow.text.features import scaled_features
from nrlflow.text.tfidf import tfidf
from nrlflow.train.neighbour_regression import Neighbourhoods, Ridge

NEW = -1
MAX_TRAINING_NODES = 2000  # of each side, for the regression
ATTRIBUTE_COLUMNS, SVD_PRODUCTS = 256, 4
ROWS_AT_ONCE = 16384


def grow(
    method: Method, params: Any, old: Embedding, old_data: Dataset, data: Dataset, seed: int = 0
) -> Embedding:
    """Vectors for `data`, in its order, given the embedding `old` that `method` made of `old_data`.

    A method with a pair score of its own, such as CANE, extends its own model. All others use `fold_in`.
    """
    if method.score_pairs and method.extend:
        return method.extend(old, Inputs(data, seed), params)
    return fold_in(old, old_data, data, seed)


def fold_in(old: Embedding, old_data: Dataset, data: Dataset, seed: int = 0) -> Embedding:
    """Vectors for `data`, in its order, given any embedding `old` of `old_data`.

    A ridge regression on the old nodes learns how a vector follows from the neighbours' vectors, the
    degree, and any features or text. New nodes get its prediction, in order of their distance from the old
    ones. A new node that no path joins to them gets a prediction from its attributes alone, or else zeros.
    An old node whose edges have changed moves by the change in its prediction; the others keep their bytes.

    Of `state`, the result keeps the parts' names and single values, and
    has context or output vectors if `old` has.
    """
    growth = _Growth(old, old_data, data, seed)
    state = {name: value for name, value in old.state.items() if name == PARTS or np.ndim(value) == 0}
    for name in ("context", "outputs"):
        if name in old.state and old.state[name].shape == old.vectors.shape:
            vectors, second = growth.extended([old.vectors, old.state[name]])
            return Embedding(data.graph.ids, vectors, state | {name: second})
    # The parts of a wide matrix are predicted apart, which keeps each regression small.
    names = old.state.get(PARTS, np.zeros(1))
    parts = np.hsplit(old.vectors, np.flatnonzero(names[1:] != names[:-1]) + 1)
    return Embedding(data.graph.ids, np.hstack([growth.extended([part])[0] for part in parts]), state)


def fold_in_new_nodes(old: Embedding, graph: Graph, seed: int) -> Embedding:
    """`fold_in` for when the old graph is not at hand: it is taken to be the edges among the old nodes."""
    kept = np.flatnonzero(earlier_rows(old, graph) != NEW)
    among = Graph.from_matrix(graph.adjacency[kept][:, kept], graph.ids[kept], graph.directed)
    return fold_in(old, Dataset(among), Dataset(graph), seed)


class _Growth:
    """Two states of a graph. Rows are those of the grown one, unless they are called old."""

    def __init__(self, old: Embedding, old_data: Dataset, data: Dataset, seed: int) -> None:
        graph, old_graph = data.graph, old_data.graph
        self.embedding_rows = earlier_rows(old, old_graph)
        if (self.embedding_rows == NEW).any():
            raise InputError(
                "The old graph has nodes that the embedding lacks: give the graph that it is of."
            )
        self.old_rows = earlier_rows(old_graph, graph)
        old_attributes, attributes = _attributes(old_data, data, self.old_rows)
        directed = old_graph.directed and graph.directed
        self.before = Neighbourhoods(old_graph, directed, old_attributes)
        self.after = Neighbourhoods(graph, directed, attributes)

        # A vector that was trained without any edge says nothing about the node's first edges.
        was_linked, linked = carried_over(self.before.strengths > 0, self.old_rows), self.after.strengths > 0
        self.known = (self.old_rows != NEW) & (was_linked | ~linked)
        self.changed = np.flatnonzero(was_linked & linked & _changed_nodes(old_graph, graph, self.old_rows))

        # Each side of a bipartite graph gets a regression of its own, fitted on these old rows.
        self.sides = np.zeros(graph.n_nodes, bool) if graph.sides is None else graph.sides
        usable = np.flatnonzero(was_linked if was_linked.any() else self.old_rows != NEW)
        usable, self.examples = np.random.default_rng(seed).permutation(usable), {}
        for side in np.unique(self.sides):
            alike = usable[self.sides[usable] == side]
            self.examples[side] = self.old_rows[alike if len(alike) else usable][:MAX_TRAINING_NODES]

    def extended(self, tables: list[np.ndarray]) -> list[np.ndarray]:
        """The rows of these tables of one shape, which are predicted together, for the grown graph."""
        old = np.hstack(tables, dtype=np.float32)[self.embedding_rows]
        vectors, known, all_old = carried_over(old, self.old_rows), self.known.copy(), np.ones(len(old), bool)
        vectors[~known] = 0
        regressions = {
            side: Ridge.fit(self.before.predictors(rows, old, all_old), old[rows])
            for side, rows in self.examples.items()
        }

        def predicted(rows: np.ndarray, before: bool = False) -> np.ndarray:
            result = np.empty((len(rows), old.shape[1]), np.float32)
            for side, regression in regressions.items():
                alike = np.flatnonzero(self.sides[rows] == side)
                for start in range(0, len(alike), ROWS_AT_ONCE):
                    at = alike[start : start + ROWS_AT_ONCE]
                    result[at] = regression(
                        self.before.predictors(self.old_rows[rows[at]], old, all_old)
                        if before
                        else self.after.predictors(rows[at], vectors, known)
                    )
            return result

        # Without a limit on their length, the vectors along a chain of new nodes could grow without bound.
        longest = np.linalg.norm(old, axis=1).max()
        frontier = np.flatnonzero(~known & (self.after.links @ known > 0))
        while len(frontier):
            vectors[frontier], known[frontier] = _limited(predicted(frontier), longest), True
            beyond = np.unique(self.after.links[frontier].indices)
            frontier = beyond[~known[beyond]]
        self._predict_from_attributes(old, vectors, ~known)
        vectors[self.changed] += predicted(self.changed) - predicted(self.changed, before=True)

        grown, moved = np.hsplit(vectors, len(tables)), np.union1d(self.changed, np.flatnonzero(~self.known))
        for table, result in zip(tables, grown, strict=True):
            lengths = np.linalg.norm(table, axis=1)
            if lengths.any() and np.ptp(lengths[lengths > 0]) < 1e-4 * lengths.max():  # as ProNE's and LINE's
                result[moved] = unit_rows(result[moved]) * lengths.max()
        return grown

    def _predict_from_attributes(self, old: np.ndarray, vectors: np.ndarray, wanted: np.ndarray) -> None:
        if self.before.attributes is None or self.after.attributes is None:
            return
        for side, examples in self.examples.items():
            if len(rows := np.flatnonzero(wanted & (self.sides == side))):
                regression = Ridge.fit([self.before.attributes[examples]], old[examples])
                vectors[rows] = regression([self.after.attributes[rows]])


def _limited(vectors: np.ndarray, longest: float) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors * np.divide(longest, lengths, out=np.ones_like(lengths), where=lengths > longest)


def _changed_nodes(old_graph: Graph, graph: Graph, old_rows: np.ndarray) -> np.ndarray:
    """Whether each node of `graph` has gained or lost an edge, or has one of another weight."""
    kept = np.flatnonzero(old_rows != NEW)
    gone = np.setdiff1d(np.arange(old_graph.n_nodes), old_rows)
    size, place = graph.n_nodes + len(gone), np.empty(old_graph.n_nodes, np.int64)
    place[old_rows[kept]], place[gone] = kept, np.arange(graph.n_nodes, size)
    arcs, now = old_graph.adjacency.tocoo(), graph.adjacency.copy()
    now.resize((size, size))
    differs = now != sparse.csr_array((arcs.data, (place[arcs.row], place[arcs.col])), (size, size))
    return (np.diff(differs.indptr) + np.bincount(differs.indices, minlength=size))[: graph.n_nodes] > 0


def _attributes(old_data: Dataset, data: Dataset, old_rows: np.ndarray) -> tuple[Any, Any]:
    """The features and text of the old and of the grown graph's nodes, reduced to the same few columns."""
    blocks = []
    features = None if data.features is None else scaled_features(data.features)
    for matrix in (features, None if data.text is None else tfidf(data.text)):
        if matrix is not None and matrix.nnz:
            values, vectors = svd(matrix, min(ATTRIBUTE_COLUMNS, *matrix.shape), SVD_PRODUCTS)
            blocks.append(vectors * (values / np.linalg.norm(values)))
    if not blocks:
        return None, None
    grown, kept = np.hstack(blocks), old_rows != NEW
    old = np.zeros((old_data.graph.n_nodes, grown.shape[1]), np.float32)
    old[old_rows[kept]] = grown[kept]
    return old, grown


def earlier_rows(old: Embedding | Graph, graph: Graph) -> np.ndarray:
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


def recording_direction(embedding: Embedding, given: Graph, used: Graph) -> Embedding:
    """Note if training ignored the direction, since the rule may decide otherwise on a grown graph."""
    if given.directed and not used.directed:
        embedding.state["ignores_direction"] = np.array(True)
    return embedding


def trained_direction(old: Embedding) -> Direction:
    return "ignore" if "ignores_direction" in old.state else "follow"


def check_model(old: Embedding, dim: int, state: Iterable[str]) -> None:
    if old.vectors.shape[1] != dim:
        raise InputError(f"The embedding has {old.vectors.shape[1]} dimensions, not {dim}: set dim to match.")
    if missing := sorted(set(state) - old.state.keys()):
        raise InputError(
            f"The embedding lacks {', '.join(missing)}, so it was not trained by this method with these "
            "settings. Give the method and the settings that it was trained with."
        )
