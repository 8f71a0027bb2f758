"""What a network reads about each node."""

from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from scipy import sparse

from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.graph.lookup import own_ids
from nrlflow.text.features import scaled_features
from nrlflow.text.tfidf import weigh
from nrlflow.text.tokens import tokenize


class NodeInputs(NamedTuple):
    """`keys` identify the columns of `matrix`, so that learned weights find theirs in a grown graph."""

    matrix: sparse.csr_array
    keys: np.ndarray

    def in_columns(self, keys: np.ndarray) -> sparse.csr_array:
        """The matrix with the columns `keys`. Those that this graph lacks are empty."""
        _, own, wanted = np.intersect1d(self.keys, keys, return_indices=True)
        moves = np.ones(len(own), np.float32), (own, wanted)
        return self.matrix @ sparse.csr_array(moves, shape=(len(self.keys), len(keys)))


def node_inputs(data: Dataset) -> NodeInputs:
    """Features and words. Without either, each node has a column of its own and one for its degree."""
    blocks: list[tuple[sparse.csr_array, list[str]]] = []
    if data.features is not None:
        scaled = scaled_features(data.features)
        length = np.sqrt(np.square(scaled.data, dtype=float).sum() / data.graph.n_nodes) or 1
        blocks.append((scaled / length, [f"feature {column}" for column in range(scaled.shape[1])]))
    if data.text is not None:
        corpus = tokenize(data.text)
        blocks.append((weigh(corpus.counts()), [f"word {word}" for word in corpus.words]))
    if not any(matrix.count_nonzero() for matrix, _ in blocks):
        blocks = _from_structure(data.graph)
    keys = b"".join(blake2b(name.encode(), digest_size=8).digest() for _, names in blocks for name in names)
    matrix = sparse.hstack([matrix for matrix, _ in blocks], format="csr", dtype=np.float32)
    return NodeInputs(matrix, np.frombuffer(keys, "<i8"))


def _from_structure(graph: Graph) -> list[tuple[sparse.csr_array, list[str]]]:
    bins = np.log2(graph.undirected().degrees() + 1).astype(int)
    sides = [False] * graph.n_nodes if graph.sides is None else graph.sides.tolist()
    nodes = [f"node {side:d} {name}" for side, name in zip(sides, own_ids(graph), strict=True)]
    return [
        (sparse.eye_array(graph.n_nodes, format="csr"), nodes),
        (
            sparse.eye_array(bins.max() + 1, format="csr")[bins],
            [f"degree {n}" for n in range(bins.max() + 1)],
        ),
    ]
