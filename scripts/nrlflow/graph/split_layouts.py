"""Loaders for the registered data sets that were published with a split of their labels or edges."""

import pickle
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.files import load_arrays
from nrlflow.graph.dataset import TEST, TRAIN, UNUSED, VALIDATION, Dataset, HeldOutEdges, Labels, LabelSplits
from nrlflow.graph.graph import Graph

PLANETOID_VALIDATION_NODES = 500
# All that Planetoid's Python 2 pickles refer to. A pickle that names anything else could run code.
PICKLED_TYPES = {
    ("numpy.core.multiarray", "_reconstruct"): np.zeros(0).__reduce__()[0],
    ("numpy", "ndarray"): np.ndarray,
    ("numpy", "dtype"): np.dtype,
    ("scipy.sparse.csr", "csr_matrix"): sparse.csr_matrix,
    ("collections", "defaultdict"): defaultdict,
    ("__builtin__", "list"): list,
}


def planetoid(files: Mapping[str, Path]) -> Dataset:
    """The first nodes train, the next 500 validate, and those of the index are tested. Loops are dropped."""
    features = _planetoid_rows(files, "planetoid_allx", "planetoid_tx")
    n_nodes, n_train = features.shape[0], len(_unpickle(files["planetoid_y"]))
    lists = _unpickle(files["planetoid_graph"])
    pairs = np.array([(node, other) for node, others in lists.items() for other in others])
    rows, classes = _planetoid_rows(files, "planetoid_ally", "planetoid_ty").nonzero()
    labels = Labels.from_pairs(rows, classes, n_nodes)
    roles = np.full((1, n_nodes), UNUSED)
    roles[0, :n_train], roles[0, n_train : n_train + PLANETOID_VALIDATION_NODES] = TRAIN, VALIDATION
    roles[0, _numbers(files["planetoid_index"])] = TEST
    return _with_roles(Dataset(_simple_graph(pairs, n_nodes), labels, features), roles)


def heart(files: Mapping[str, Path]) -> Dataset:
    """Split edges among Planetoid's nodes, and negatives for each held-out edge. Loops are dropped."""
    features = _planetoid_rows(files, "planetoid_allx", "planetoid_tx")
    held_out = HeldOutEdges(
        _numbers(files["heart_test"]),
        np.load(files["heart_test_samples"]).astype(np.int32),
        _numbers(files["heart_valid"]),
        np.load(files["heart_valid_samples"]).astype(np.int32),
    )
    graph = _simple_graph(_numbers(files["heart_train"]), features.shape[0])
    return Dataset(graph, features=features, held_out_edges=held_out)


def masked(file: Path) -> Dataset:
    """The arrays of Platonov et al., with a row of masks for each split."""
    arrays = load_arrays(file)
    n_nodes = len(arrays["node_labels"])
    labels = Labels.from_pairs(np.arange(n_nodes), arrays["node_labels"], n_nodes)
    data = Dataset(_simple_graph(arrays["edges"], n_nodes), labels, sparse.csr_array(arrays["node_features"]))
    masks = [arrays[f"{part}_masks"] for part in ("train", "val", "test")]
    return _with_roles(data, np.select(masks, [TRAIN, VALIDATION, TEST], UNUSED))


def with_listed_split(data: Dataset, file: Path) -> Dataset:
    """`file` has the rows `train`, `valid` and `test`."""
    arrays, roles = load_arrays(file), np.full((1, data.graph.n_nodes), UNUSED)
    for part, role in (("train", TRAIN), ("valid", VALIDATION), ("test", TEST)):
        roles[0, arrays[part]] = role
    return _with_roles(data, roles)


def interactions(train_file: Path, test_file: Path) -> Dataset:
    """Two SciPy matrices of users × items."""
    train, test = (sparse.load_npz(file) for file in (train_file, test_file))
    n_users, n_items = train.shape

    def pairs(matrix: Any) -> np.ndarray:
        users, items = matrix.nonzero()
        return np.column_stack([users, n_users + items]).astype(np.int32)

    ids = [*(f"user {row}" for row in range(n_users)), *(f"item {column}" for column in range(n_items))]
    graph = _simple_graph(pairs(train), len(ids))
    graph = replace(graph, ids=np.array(ids), sides=np.arange(len(ids)) >= n_users)
    return Dataset(graph, held_out_edges=HeldOutEdges(pairs(test)))


def _with_roles(data: Dataset, roles: np.ndarray) -> Dataset:
    """All labels move into the splits, and only the first split's training labels stay in view."""
    assert data.labels is not None
    rows, columns = data.labels.members.nonzero()
    trains = roles[0, rows] == TRAIN
    visible = Labels.from_pairs(rows[trains], data.labels.names[columns[trains]], data.graph.n_nodes)
    return replace(data, labels=visible, label_splits=LabelSplits(data.labels, roles.astype(np.int8)))


def _planetoid_rows(files: Mapping[str, Path], first: str, tested: str) -> sparse.csr_array:
    """The rows of the first nodes, then each test row at the place that the index gives. Gaps stay empty."""
    head, tail = (sparse.csr_array(_unpickle(files[layout]), dtype=np.float32) for layout in (first, tested))
    places = np.append(np.arange(head.shape[0]), _numbers(files["planetoid_index"]))
    entries = sparse.vstack([head, tail], format="coo")
    rows = places[entries.row].astype(np.int32)
    return sparse.csr_array((entries.data, (rows, entries.col)), shape=(places.max() + 1, head.shape[1]))


def _simple_graph(pairs: np.ndarray, n_nodes: int) -> Graph:
    entries = np.ones(len(pairs), bool), tuple(pairs.T)
    return Graph.from_matrix(sparse.csr_array(entries, shape=(n_nodes, n_nodes))).without_loops()


def _numbers(file: Path) -> np.ndarray:
    return np.loadtxt(file, np.int32)


def _unpickle(path: Path) -> Any:
    class ArraysOnly(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            if (module, name) not in PICKLED_TYPES:
                raise InputError(f"{path.name} refers to {module}.{name}, which no file of Planetoid does.")
            return PICKLED_TYPES[module, name]

    with path.open("rb") as file:
        return ArraysOnly(file, encoding="latin1").load()
