"""auto for a numeric target: a ridge regression on the best candidates, corrected by the neighbours."""

import numpy as np

from nrlflow.graph.graph import Graph
from nrlflow.models.auto.labels import shares
from nrlflow.models.auto.parts import Parts
from nrlflow.models.learners import scale
from nrlflow.models.regression import Regressor, fit_ridge
from nrlflow.proximity.matrices import transition


def regressor(parts: Parts, graph: Graph) -> Regressor:
    steps = transition(graph.undirected().without_loops().adjacency)
    steps_back = steps.multiply(steps.T).sum(axis=1)  # the chance that two steps return to a node

    def near_and_far(values: np.ndarray) -> list[np.ndarray]:
        """Sums over the nodes one and two steps away. A node's own value never comes back to it."""
        near = steps @ values
        return [near, steps @ near - steps_back * values]

    def predict(train: np.ndarray, values: np.ndarray) -> np.ndarray:
        mean, spread = values.mean(), values.std() or 1
        targets = (values - mean) / spread
        guesses, left_out = fit_ridge(parts.mixed(shares(parts, train, targets[:, None])), train, targets)
        guesses[train] = left_out
        known, given, errors = np.zeros((3, graph.n_nodes))
        known[train], given[train], errors[train] = 1, targets, targets - left_out
        columns = [guesses]
        for weight, value, error in zip(*map(near_and_far, (known, given, errors)), strict=True):
            columns += [value, error, value / (weight + 1e-9), error / (weight + 1e-9)]
        stacked = scale(np.column_stack(columns).astype(np.float32), "standardised")
        predicted: np.ndarray = fit_ridge(stacked, train, targets)[0] * spread + mean
        return predicted

    return predict
