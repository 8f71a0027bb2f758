"""A graph with what is known about its nodes and edges. Nodes are in the order of `graph.ids`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from scipy import sparse

from nrlflow.files import load_arrays, pack_csr, save_arrays, text_array, unpack_csr
from nrlflow.graph.graph import Graph

LabelKind = Literal["classes", "numbers", "positives"]
Arrays = dict[str, np.ndarray]

UNUSED, TRAIN, VALIDATION, TEST = range(4)


class Size(NamedTuple):
    """What estimates of memory go by. `arcs` counts an undirected edge twice."""

    nodes: int
    arcs: int
    smaller_side: int = 0  # of a bipartite graph


@dataclass(frozen=True, eq=False)
class Labels:
    """`members[i, k]` is True when node i has the label `names[k]`. An empty row is an unlabelled node.

    Of the kind `numbers`, each name spells a number. Of the kind `positives` there is one name, and an
    unlabelled node may or may not deserve it.
    """

    names: np.ndarray
    members: sparse.csr_array
    kind: LabelKind = "classes"

    @classmethod
    def from_pairs(cls, rows: np.ndarray, labels: np.ndarray, n_nodes: int) -> Self:
        names, columns = np.unique(np.asarray(labels, dtype=str), return_inverse=True)
        entries = np.ones(len(rows), dtype=bool), (rows, columns)
        return cls(names, sparse.csr_array(entries, shape=(n_nodes, len(names))))

    def labelled(self) -> np.ndarray:
        """The rows that have a label."""
        return np.flatnonzero(np.diff(self.members.indptr))

    def values(self) -> np.ndarray:
        """Each node's number, or NaN, for labels of the kind `numbers`."""
        values = np.full(self.members.shape[0], np.nan)
        values[self.labelled()] = self.names.astype(float)[self.members.indices]
        return values


@dataclass(frozen=True, eq=False)
class LabelSplits:
    """Splits that came with the data. `labels` has all labels, the test nodes' too.

    `roles[s, i]` is the role of node i in split s: UNUSED, TRAIN, VALIDATION or TEST.
    """

    labels: Labels
    roles: np.ndarray


@dataclass(frozen=True, eq=False)
class HeldOutEdges:
    """A split of the edges that came with the data. The graph has none of these pairs of rows (m × 2).

    Negatives are one pool for all edges (k × 2), or each edge's own (m × k × 2).
    """

    test: np.ndarray | None = None
    test_negatives: np.ndarray | None = None
    validation: np.ndarray | None = None
    validation_negatives: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class EdgeDetails:
    """Row i describes the edge `pairs[i]`, which has a row for each of its types.

    `times` are Unix seconds, and of a repeated edge the earliest. `types` index `type_names`.
    `predicted_type` names the type of edge that link tasks ask about, if they do not ask about all.
    """

    pairs: np.ndarray
    times: np.ndarray | None = None
    types: np.ndarray | None = None
    type_names: np.ndarray | None = None
    predicted_type: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    """`labels` are those that a model may learn from; with `label_splits`, the first split's training labels.

    `names` are shown beside the ids. `notes` tells how the files were read: a heading and a sentence each.
    `end_headings` are those of the edges' two columns, which name the sides of a bipartite graph.
    """

    graph: Graph
    labels: Labels | None = None
    features: sparse.csr_array | None = None
    text: list[str] | None = None
    notes: dict[str, str] = field(default_factory=dict)
    names: list[str] | None = None
    node_types: list[str] | None = None
    edge_details: EdgeDetails | None = None
    label_splits: LabelSplits | None = None
    held_out_edges: HeldOutEdges | None = None
    end_headings: list[str] | None = None

    @property
    def size(self) -> Size:
        sides = self.graph.sides
        smaller_side = 0 if sides is None else int(min(sides.sum(), (~sides).sum()))
        return Size(self.graph.n_nodes, self.graph.adjacency.nnz, smaller_side)

    def simplified(self, directed: bool = True, weighted: bool = True, loops: bool = True) -> Self:
        """Drop from the graph what is set to False."""
        graph = self.graph if directed else self.graph.undirected()
        graph = graph if weighted else graph.unweighted()
        return replace(self, graph=graph if loops else graph.without_loops())

    def parts(self) -> dict[str, Arrays]:
        """The data set as arrays, in parts that change apart. A part that it lacks is empty."""
        graph, splits = self.graph, self.label_splits
        sides = {} if graph.sides is None else {"sides": graph.sides}
        # Long ids are Python's strings, whose array has no bytes of its own to hash.
        ids = _pack_json(long_ids=graph.ids.tolist()) if graph.ids.dtype == object else {"ids": graph.ids}
        return {
            "graph": {**ids, **pack_csr("adjacency", graph.adjacency), **sides}
            | _pack_json(directed=graph.directed),
            "attributes": _pack_json(text=self.text)
            | ({} if self.features is None else pack_csr("features", self.features)),
            "labels": _pack_labels("labels", self.labels),
            "label_splits": {"roles": splits.roles, **_pack_labels("all", splits.labels)} if splits else {},
            "edge_details": _pack_fields(self.edge_details) | _pack_json(node_types=self.node_types),
            "held_out_edges": _pack_fields(self.held_out_edges),
            "description": _pack_json(notes=self.notes, names=self.names, end_headings=self.end_headings),
        }

    @classmethod
    def from_parts(cls, *parts: Mapping[str, np.ndarray]) -> Self:
        """From the graph and any other of `parts()`."""
        arrays = {name: array for part in parts for name, array in part.items()}
        directed = _unpack_json("directed", arrays)
        ids = arrays["ids"] if "ids" in arrays else text_array(_unpack_json("long_ids", arrays))
        all_labels = _unpack_labels("all", arrays)
        return cls(
            Graph(ids, unpack_csr("adjacency", arrays), directed, arrays.get("sides")),
            _unpack_labels("labels", arrays),
            unpack_csr("features", arrays) if "features_data" in arrays else None,
            _unpack_json("text", arrays),
            _unpack_json("notes", arrays) or {},
            _unpack_json("names", arrays),
            _unpack_json("node_types", arrays),
            _unpack_fields(EdgeDetails, arrays),
            LabelSplits(all_labels, arrays["roles"]) if all_labels else None,
            _unpack_fields(HeldOutEdges, arrays),
            _unpack_json("end_headings", arrays),
        )

    def save(self, path: str | Path) -> None:
        save_arrays(path, {name: array for part in self.parts().values() for name, array in part.items()})

    @classmethod
    def load(cls, path: str | Path) -> Self:
        return cls.from_parts(load_arrays(path))


def _pack_json(**values: Any) -> Arrays:
    given = {name: value for name, value in values.items() if value is not None}
    return {name: np.frombuffer(json.dumps(value).encode(), np.uint8) for name, value in given.items()}


def _unpack_json(name: str, arrays: Arrays) -> Any:
    return json.loads(arrays[name].tobytes()) if name in arrays else None


def _pack_labels(name: str, labels: Labels | None) -> Arrays:
    if labels is None:
        return {}
    return {f"{name}_names": labels.names, f"{name}_kind": np.array(labels.kind)} | pack_csr(
        name, labels.members
    )


def _unpack_labels(name: str, arrays: Arrays) -> Labels | None:
    if f"{name}_names" not in arrays:
        return None
    return Labels(arrays[f"{name}_names"], unpack_csr(name, arrays), arrays[f"{name}_kind"].item())


def _pack_fields(record: EdgeDetails | HeldOutEdges | None) -> Arrays:
    return {name: array for name, array in (vars(record) if record else {}).items() if array is not None}


def _unpack_fields(kind: Any, arrays: Arrays) -> Any:
    present = {each.name: arrays[each.name] for each in fields(kind) if each.name in arrays}
    return kind(**present) if present else None
