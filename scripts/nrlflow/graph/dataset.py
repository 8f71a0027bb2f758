"""A graph with what is known about its nodes, all in the order of `graph.ids`."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from nrlflow.files import load_arrays, pack_csr, save_arrays, unpack_csr
from nrlflow.graph.graph import Graph


class Size(NamedTuple):
    """What estimates of memory go by. `arcs` counts an undirected edge twice."""

    nodes: int
    arcs: int


@dataclass(frozen=True, eq=False)
class Labels:
    """`members[i, k]` is True when node i has the label `names[k]`. An empty row is an unlabelled node."""

    names: np.ndarray
    members: sparse.csr_array

    @classmethod
    def from_pairs(cls, rows: np.ndarray, labels: np.ndarray, n_nodes: int) -> Self:
        names, columns = np.unique(np.asarray(labels, dtype=str), return_inverse=True)
        entries = np.ones(len(rows), dtype=bool), (rows, columns)
        return cls(names, sparse.csr_array(entries, shape=(n_nodes, len(names))))

    def labelled(self) -> np.ndarray:
        """The rows that have a label."""
        return np.flatnonzero(np.diff(self.members.indptr))


@dataclass(frozen=True, eq=False)
class Dataset:
    """`notes` tells the report how the files were read: a heading and a sentence each."""

    graph: Graph
    labels: Labels | None = None
    features: sparse.csr_array | None = None
    text: list[str] | None = None
    notes: dict[str, str] = field(default_factory=dict)

    @property
    def size(self) -> Size:
        return Size(self.graph.n_nodes, self.graph.adjacency.nnz)

    def simplified(self, directed: bool = True, weighted: bool = True, loops: bool = True) -> Self:
        """Drop from the graph what is set to False."""
        graph = self.graph if directed else self.graph.undirected()
        graph = graph if weighted else graph.unweighted()
        return replace(self, graph=graph if loops else graph.without_loops())

    def save(self, path: str | Path) -> None:
        graph = self.graph
        rest = json.dumps({"directed": graph.directed, "text": self.text, "notes": self.notes})
        arrays: dict[str, Any] = {"ids": graph.ids, "rest": np.frombuffer(rest.encode(), np.uint8)}
        arrays |= pack_csr("adjacency", graph.adjacency)
        if graph.sides is not None:
            arrays["sides"] = graph.sides
        if self.labels is not None:
            arrays |= {"label_names": self.labels.names, **pack_csr("labels", self.labels.members)}
        if self.features is not None:
            arrays |= pack_csr("features", self.features)
        save_arrays(path, arrays)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        arrays = load_arrays(path)
        rest = json.loads(arrays["rest"].tobytes())
        return cls(
            Graph(arrays["ids"], unpack_csr("adjacency", arrays), rest["directed"], arrays.get("sides")),
            Labels(arrays["label_names"], unpack_csr("labels", arrays)) if "label_names" in arrays else None,
            unpack_csr("features", arrays) if "features_data" in arrays else None,
            rest["text"],
            rest["notes"],
        )
