"""Predicting a number for each node."""

from collections.abc import Callable

import numpy as np

from nrlflow.embedding import mean_square
from nrlflow.graph.graph import Graph
from nrlflow.models import propagation
from nrlflow.models.learners import FOLDS
from nrlflow.proximity.matrices import normalised
from nrlflow.proximity.products import inner
from nrlflow.split.nodes import folds

# From the training nodes, in random order, and their values, to a value for every node.
Regressor = Callable[[np.ndarray, np.ndarray], np.ndarray]

PENALTIES = 4.0 ** np.arange(-5, 9)  # for rows whose mean squared length is 1


def ridge(vectors: np.ndarray) -> Regressor:
    return lambda train, values: fit_ridge(vectors, train, values)[0]


def fit_ridge(vectors: np.ndarray, train: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression, with the penalty of least leave-one-out error.

    Returns every node's value, and each training node's value as predicted from all the others.
    """
    centre, mean = vectors[train].mean(axis=0), values.mean()
    features, targets = vectors[train] - centre, values - mean
    squares, axes = np.linalg.eigh(inner(features, features))
    rotated = features @ axes
    shrinkage = 1 / (squares.clip(min=0)[:, None] + PENALTIES * (mean_square(features) or 1))
    weights = (rotated.T @ targets)[:, None] * shrinkage
    leverages = np.square(rotated) @ shrinkage + 1 / len(train)
    errors = (targets[:, None] - rotated @ weights) / (1 - leverages).clip(min=1e-9)
    best = np.square(errors).sum(axis=0).argmin()
    direction = (axes @ weights[:, best]).astype(np.float32)
    return (vectors @ direction - centre @ direction).astype(float) + mean, values - errors[:, best]


def constant(graph: Graph) -> Regressor:
    return lambda train, values: np.full(graph.n_nodes, values.mean())


def neighbour_mean(graph: Graph) -> Regressor:
    settle = propagation.neighbour_means(graph)

    def predict(train: np.ndarray, values: np.ndarray) -> np.ndarray:
        mean, spread = values.mean(), values.std() or 1  # the relaxation's tolerance is for values near 1
        predicted: np.ndarray = settle(train, ((values - mean) / spread)[:, None])[:, 0] * spread + mean
        return predicted

    return predict


def diffused_means(graph: Graph) -> Regressor:
    """Label spreading for numbers: a mean of the known values, each weighed by how much of it arrives."""
    steps = normalised(graph.undirected().without_loops().adjacency)

    def means(train: np.ndarray, values: np.ndarray) -> np.ndarray:
        start = np.zeros((graph.n_nodes, 2), np.float32)
        start[train, 0], start[train, 1] = values - values.mean(), 1
        arrived = np.array(propagation.spread(steps, start), float)
        by_alpha: np.ndarray = arrived[..., 0] / (arrived[..., 1] + propagation.TINY) + values.mean()
        return by_alpha

    def predict(train: np.ndarray, values: np.ndarray) -> np.ndarray:
        errors = np.zeros(len(propagation.ALPHAS))
        for kept, held in folds(len(train), FOLDS):
            errors += np.square(means(train[kept], values[kept])[:, train[held]] - values[held]).sum(axis=1)
        predicted: np.ndarray = means(train, values)[errors.argmin()]
        return predicted

    return predict
