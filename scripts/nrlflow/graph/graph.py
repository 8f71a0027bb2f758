"""The one graph type."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from nrlflow.errors import TooLargeError
from nrlflow.files import text_array

MAX_ARCS = 2**31 - 1


@dataclass(frozen=True, eq=False)
class Graph:
    """`adjacency[i, j]` is the weight of the edge from `ids[i]` to `ids[j]`.

    The matrix is float32 CSR with sorted indices and positive entries, and symmetric unless the
    graph is directed. In a bipartite graph `sides` is True for the nodes of the second side.
    """

    ids: np.ndarray
    adjacency: sparse.csr_array
    directed: bool = False
    sides: np.ndarray | None = None

    @classmethod
    def from_matrix(cls, matrix: Any, ids: Any = None, directed: bool = False) -> Self:
        """An undirected edge that is given both ways keeps the larger weight."""
        adjacency = sparse.csr_array(matrix, dtype=np.float32, copy=True)
        adjacency.sum_duplicates()
        if not directed:
            adjacency = adjacency.maximum(adjacency.T).tocsr()
        adjacency.eliminate_zeros()
        adjacency.sort_indices()
        if adjacency.nnz > MAX_ARCS:
            raise TooLargeError(
                f"The graph has {adjacency.nnz:,} arcs, and the limit is {MAX_ARCS:,}. Thin it."
            )
        # One index type for all graphs, so that each kernel compiles once.
        adjacency.indices, adjacency.indptr = sparse.safely_cast_index_arrays(adjacency, np.int32)
        if ids is None:
            ids = [str(row) for row in range(adjacency.shape[0])]
        return cls(text_array(ids), adjacency, directed)

    @property
    def n_nodes(self) -> int:
        return len(self.ids)

    @property
    def weighted(self) -> bool:
        weights = self.adjacency.data
        return bool(len(weights) and weights.min() != weights.max())

    def degrees(self) -> np.ndarray:
        """The number of out-neighbours of each node."""
        return np.diff(self.adjacency.indptr)

    def edges(self) -> tuple[np.ndarray, np.ndarray]:
        """Node pairs (m × 2) and their weights, an undirected edge once."""
        entries = self.adjacency.tocoo() if self.directed else sparse.triu(self.adjacency, format="coo")
        return np.column_stack([entries.row, entries.col]), entries.data

    def with_matrix(self, matrix: Any, directed: bool | None = None) -> Self:
        """The same nodes with other edges."""
        directed = self.directed if directed is None else directed
        return replace(self.from_matrix(matrix, self.ids, directed), sides=self.sides)

    def with_edges(self, pairs: np.ndarray, weights: np.ndarray) -> Self:
        return self.with_matrix(sparse.coo_array((weights, tuple(pairs.T)), shape=self.adjacency.shape))

    def undirected(self) -> Self:
        return self.with_matrix(self.adjacency, directed=False) if self.directed else self

    def unweighted(self) -> Self:
        return self if (self.adjacency.data == 1).all() else self.with_matrix(self.adjacency.sign())

    def without_loops(self) -> Self:
        loops = self.adjacency.diagonal()
        return self.with_matrix(self.adjacency - sparse.diags_array(loops)) if loops.any() else self

    def simple(self) -> Self:
        return self.undirected().without_loops().unweighted()
