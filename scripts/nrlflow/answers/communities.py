"""Groups of nodes that link mostly among themselves, by scikit-network's Louvain method."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from nrlflow.graph.audit import isolated
from nrlflow.graph.dataset import Dataset
from nrlflow.models.tables import named

if TYPE_CHECKING:
    import pandas as pd

TYPICAL_MEMBERS = 5


def communities(data: Dataset) -> "pd.DataFrame":
    """Divide the nodes that have an edge into communities. Weights count, and direction does not.

    Args:
        data: the graph, and the nodes' names if it has any.

    Returns:
        The columns `node, community, size, typical`. Communities are numbered from 1, largest first, and
        each starts with its typical members. `attrs["inside"]` is the share of the edges' weight that
        stays within communities, and `attrs["modularity"]` is that share less what chance would give.

    Example:
        >>> communities(nrlflow.read_dataset("edges.csv")).query("typical")  # doctest: +SKIP
    """
    import pandas as pd

    rows = np.flatnonzero(~isolated(data.graph))
    adjacency = data.graph.undirected().without_loops().adjacency[rows][:, rows].astype(float)
    found = _louvain(adjacency) if len(rows) else np.zeros(0, int)
    arcs = adjacency.tocoo()
    inside = np.bincount(arcs.row, arcs.data * (found[arcs.row] == found[arcs.col]), len(rows))
    strength = adjacency.sum(axis=1)

    # A typical member has many links within its community and few elsewhere. A name says more than an id.
    unnamed = np.array([not (data.names and data.names[row]) for row in rows], bool)
    sizes = np.bincount(found)[found]
    order = np.lexsort((-inside * (inside / strength), unnamed, found, -sizes))
    table = named(data, node=rows[order], community=pd.factorize(found[order])[0] + 1, size=sizes[order])
    table["typical"] = table.groupby("community").cumcount() < TYPICAL_MEMBERS
    total = strength.sum() or 1
    share, by_chance = inside.sum() / total, np.square(np.bincount(found, strength) / total).sum()
    table.attrs |= {"inside": float(share), "modularity": float(share - by_chance)}
    return table


def _louvain(adjacency: sparse.csr_array) -> np.ndarray:
    """Nodes are visited in their own order, so no seed is needed."""
    from sknetwork.clustering import Louvain

    louvain = Louvain(modularity="newman", return_probs=False, return_aggregate=False)
    return np.asarray(louvain.fit_predict(sparse.csr_matrix(adjacency / adjacency.data.max())))
