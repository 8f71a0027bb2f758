"""Which pairs of nodes could be linked at all, in a graph whose nodes or edges have types."""

from dataclasses import dataclass

import numpy as np

from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph


@dataclass(frozen=True)
class PairTypes:
    """A relation is a pair of node types that occurs, or, where nodes have no types, a type of edge.

    `starts[i, r]` and `ends[i, r]` say whether node i can stand at each end of relation r. On an
    undirected graph every relation is also listed backwards.
    """

    starts: np.ndarray
    ends: np.ndarray

    def allow(self, pairs: np.ndarray) -> np.ndarray:
        return self.relations(pairs) >= 0

    def relations(self, pairs: np.ndarray) -> np.ndarray:
        """The first relation that each pair fits, or −1."""
        fits = self.starts[pairs[:, 0]] & self.ends[pairs[:, 1]]
        return np.where(fits.any(axis=1), fits.argmax(axis=1), -1)

    def between(self, nodes: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Nodes × targets, true where a link is possible."""
        return self.starts[nodes].astype(np.float32) @ self.ends[targets].T.astype(np.float32) > 0


def edge_keys(pairs: np.ndarray, graph: Graph) -> np.ndarray:
    """One number for each edge; on an undirected graph, the same for both its directions."""
    first, second = (pairs if graph.directed else np.sort(pairs, axis=1)).T.astype(np.int64)
    keys: np.ndarray = first * graph.n_nodes + second
    return keys


def asked_pairs(data: Dataset) -> np.ndarray | None:
    """The edges of the type to predict, if the user named one."""
    details = data.edge_details
    if details is None or details.predicted_type is None or details.type_names is None:
        return None
    pairs: np.ndarray = details.pairs[(details.type_names == details.predicted_type)[details.types]]
    return pairs


def pair_types(data: Dataset) -> PairTypes | None:
    """None if types rule out no pair."""
    graph, details, asked = data.graph, data.edge_details, asked_pairs(data)
    if data.node_types is not None:
        kind = np.unique(data.node_types, return_inverse=True)[1]
        occurring = np.unique(kind[graph.edges()[0] if asked is None else asked], axis=0)
        starts, ends = (kind[:, None] == occurring[:, end] for end in (0, 1))
    elif details is not None and details.types is not None:
        pairs, relation = (
            (details.pairs, details.types) if asked is None else (asked, np.zeros(len(asked), int))
        )
        if asked is None and not np.ptp(relation):
            return None
        starts, ends = np.zeros((2, graph.n_nodes, relation.max(initial=0) + 1), bool)
        starts[pairs[:, 0], relation] = ends[pairs[:, 1], relation] = True
        # A relation whose nodes often stand at both ends, as friends do, joins any two of them.
        mutual = 4 * (starts & ends).sum(axis=0) > np.minimum(starts.sum(axis=0), ends.sum(axis=0))
        starts[:, mutual] = ends[:, mutual] = (starts | ends)[:, mutual]
    else:
        return None
    if not graph.directed:
        starts, ends = np.hstack([starts, ends]), np.hstack([ends, starts])
    return None if not starts.shape[1] or (starts & ends).all(axis=0).any() else PairTypes(starts, ends)
