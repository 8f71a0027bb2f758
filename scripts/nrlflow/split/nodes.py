"""Splits of the labelled nodes. They depend on the seed alone, so all methods get the same ones."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nrlflow.errors import InputError
from nrlflow.graph.dataset import VALIDATION, Dataset

_RESERVE, _SPLIT, _FOLDS = range(3)
MIN_FOLDS, ENOUGH_TEST_NODES = 3, 2500


class Known(NamedTuple):
    """Labelled nodes: their rows, and their labels as a boolean matrix."""

    nodes: np.ndarray
    members: np.ndarray


class NodeSplit(NamedTuple):
    """`train` is in random order. `ratio`, `number` and `protocol` say which split this is."""

    train: np.ndarray
    test: np.ndarray
    ratio: float
    number: int
    protocol: str = ""
    validation: np.ndarray | None = None


def askable(data: Dataset, labelled: np.ndarray) -> np.ndarray:
    """The rows on the sides, and of the types, that have labels: users have no genre."""
    fits = np.ones(data.graph.n_nodes, bool)
    for kinds in (data.graph.sides, data.node_types):
        if kinds is not None:
            fits &= np.isin(kinds, np.unique(np.asarray(kinds)[labelled]))
    return np.flatnonzero(fits)


def validation_labels(data: Dataset) -> Known | None:
    """Those of the data's first split, in the columns of its training labels."""
    if data.label_splits is None or data.labels is None:
        return None
    everything, nodes = data.label_splits.labels, np.flatnonzero(data.label_splits.roles[0] == VALIDATION)
    column_of = {name: column for column, name in enumerate(everything.names.tolist())}
    columns = [column_of[name] for name in data.labels.names.tolist()]
    return Known(nodes, everything.members[nodes][:, columns].toarray()) if len(nodes) else None


def cross_validation(
    labelled: np.ndarray, strata: np.ndarray, reserved: np.ndarray, count: int, seed: int
) -> list[NodeSplit]:
    """Folds with like shares of each stratum. Of many nodes only so many folds are tested as are needed."""
    rng = np.random.default_rng([seed, _FOLDS])
    order = rng.permutation(len(labelled))
    testable = order[~np.isin(labelled[order], reserved)]
    testable = labelled[testable[np.argsort(strata[testable], kind="stable")]]
    tests = [np.sort(testable[held]) for _, held in folds(len(testable), count)]
    needed = max(MIN_FOLDS, -(-ENOUGH_TEST_NODES * count // max(len(testable), 1)))
    return [
        NodeSplit(
            rng.permutation(np.setdiff1d(labelled, test)),
            test,
            round(1 - 1 / count, 4),
            number,
            "cross_validation",
        )
        for number, test in enumerate(tests[:needed])
    ]


def reserved_nodes(labelled: np.ndarray, share: float, seed: int) -> np.ndarray:
    """The nodes whose labels may choose a method's parameters, in random order."""
    return np.random.default_rng([seed, _RESERVE]).permutation(labelled)[: int(share * len(labelled))]


def split_nodes(
    labelled: np.ndarray, reserved: np.ndarray, train_ratio: float, split: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Training nodes, in random order, and test nodes. A reserved node may train, but is never tested."""
    if len(labelled) < 2:
        raise InputError(f"Classification needs at least 2 labelled nodes, and there are {len(labelled)}.")
    order = np.random.default_rng([seed, _SPLIT, split]).permutation(labelled)
    testable = ~np.isin(order, reserved)
    # Rounding must leave one node to train on and one to test, however few there are.
    last = np.flatnonzero(testable)[-1]
    order[[last, -1]], testable[[last, -1]] = order[[-1, last]], testable[[-1, last]]
    size = min(max(round(train_ratio * len(order)), 1), len(order) - 1)
    return order[:size], np.sort(order[size:][testable[size:]])


def folds(size: int, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The kept and held-out positions for cross-validation of a sequence in random order."""
    fold = np.arange(size) % count
    for held in range(min(count, size) if size > 1 else 0):
        yield np.flatnonzero(fold != held), np.flatnonzero(fold == held)
