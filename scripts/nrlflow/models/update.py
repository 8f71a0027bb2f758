"""Carrying a model over to a graph that has grown."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset, Labels
from nrlflow.graph.graph import Graph
from nrlflow.graph.lookup import matching_rows, row_index
from nrlflow.graph.read import read_dataset
from nrlflow.models.model import Model
from nrlflow.models.predictor import LINK_TASKS
from nrlflow.train.growth import fold_in, grow

MIN_EDGES_KEPT = 0.5


def update(model: Model, graph: Any, inputs: dict[str, Any]) -> Model:
    before = model.data
    if isinstance(graph, Graph | Dataset):
        options: dict[str, Any] = {}
    else:
        options = {"directed": before.graph.directed, "bipartite": before.graph.sides is not None}
        options |= model.read_options
    data = read_dataset(graph, **(options | inputs))
    rows = _new_rows(before.graph, data.graph)
    # A bipartite graph's ids get a prefix once its sides share one, so the old ids may be spelled anew.
    ids = np.where(rows >= 0, data.graph.ids[rows].astype(object), before.graph.ids.astype(object)).tolist()
    before = replace(before, graph=replace(before.graph, ids=np.array(ids, data.graph.ids.dtype.type)))
    data = _with_old_attributes(data, before, rows)

    def grown(old: Embedding | None, trained: bool) -> Embedding | None:
        if old is None:
            return None
        old = Embedding(before.graph.ids, old.vectors, old.state)
        if trained and model.kind.method:
            return grow(model.kind.method, model.params, old, before, data, model.seed)
        return fold_in(old, before, data)

    updated = model.on(data, grown(model.trained, trained=True))
    updated.exported = grown(model.exported, trained=False)
    updated.learned = {task: state for task, state in model.learned.items() if task in LINK_TASKS}
    return updated


def _new_rows(old: Graph, new: Graph) -> np.ndarray:
    """The row that each old node has in the new graph, or −1."""
    index, sides = row_index(new), [None] * old.n_nodes if old.sides is None else old.sides.tolist()
    found = (matching_rows(index, name, side) for name, side in zip(old.ids.tolist(), sides, strict=True))
    rows = np.array([each[0] if each else -1 for each in found])
    ends = rows[old.edges()[0]]
    ends = ends[(ends >= 0).all(axis=1)]
    kept = np.count_nonzero(new.adjacency[ends[:, 0], ends[:, 1]]) if len(ends) else 0
    if (rows < 0).all() or kept < MIN_EDGES_KEPT * len(old.edges()[0]):
        raise InputError(
            f"The new graph has only {kept:,} of the model's {len(old.edges()[0]):,} edges. "
            "Give the whole graph, old edges included, with the ids spelled as before."
        )
    return rows


def _with_old_attributes(data: Dataset, before: Dataset, rows: np.ndarray) -> Dataset:
    """Old nodes keep their labels, features, text, names and types, unless new ones are given for them."""
    stayed = np.flatnonzero(rows >= 0)
    shape = data.graph.n_nodes, before.graph.n_nodes
    move = sparse.csr_array((np.ones(len(stayed), np.float32), (rows[stayed], stayed)), shape=shape)

    def texts(old: list[str] | None, new: list[str] | None) -> list[str] | None:
        if old is None:
            return new
        merged = list(new or [""] * shape[0])
        for source in stayed.tolist():
            merged[rows[source]] = merged[rows[source]] or old[source]
        return merged

    def unlisted(new: sparse.csr_array) -> sparse.csr_array:
        return sparse.diags_array((np.diff(new.indptr) == 0).astype(np.float32)) @ move

    labels, features = data.labels, data.features
    if before.features is not None:
        if features is not None and features.shape[1] != before.features.shape[1]:
            raise InputError(f"The model has {before.features.shape[1]} features, not {features.shape[1]}.")
        features = (
            move @ before.features if features is None else features + unlisted(features) @ before.features
        )
    if before.labels is not None:
        old = (move if labels is None else unlisted(labels.members)) @ before.labels.members
        nodes, columns = old.nonzero()
        names = before.labels.names[columns]
        if labels is not None:
            new_nodes, new_columns = labels.members.nonzero()
            nodes, names = np.append(nodes, new_nodes), np.append(names, labels.names[new_columns])
        labels = replace(Labels.from_pairs(nodes, names, shape[0]), kind=before.labels.kind)
    return replace(
        data,
        labels=labels,
        features=None if features is None else sparse.csr_array(features),
        text=texts(before.text, data.text),
        names=texts(before.names, data.names),
        node_types=texts(before.node_types, data.node_types),
    )
