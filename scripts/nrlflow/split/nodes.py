"""Splits of the labelled nodes. They depend on the seed alone, so all methods get the same ones."""

from collections.abc import Iterator

import numpy as np

from nrlflow.errors import InputError

_RESERVE, _SPLIT = range(2)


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
