"""Kernel ridge regression on a node's features and the means of those one and two steps away."""

import numpy as np
from scipy import linalg, sparse

from nrlflow.models.auto.classifiers.opinion import Classifier, Opinion, examples_behind
from nrlflow.models.auto.parts import balanced
from nrlflow.proximity.products import times
from nrlflow.split.nodes import Known

MAX_ROWS = 5000  # the solver's time is cubic in them
GAMMA, RIDGE = np.float32(0.5), 0.1  # for rows whose mean squared length is 1
MAX_LENGTH = 4  # the distances between longer rows would round so much that the factorisation could fail
SHARPNESS = np.float32(7)  # from least-squares scores to log odds


def classifier(steps: sparse.csr_array, content: np.ndarray) -> Classifier:
    near = balanced(times(steps, content))
    points = balanced(np.hstack([content, near, balanced(times(steps, near))]))
    points /= (np.linalg.norm(points, axis=1, keepdims=True) / MAX_LENGTH).clip(min=1)
    squares = np.vecdot(points, points)

    def similarity(nodes: np.ndarray, others: np.ndarray) -> np.ndarray:
        distances = squares[nodes, None] + squares[others] - 2 * points[nodes] @ points[others].T
        return np.asarray(np.exp(-GAMMA * distances))

    def fit(known: Known) -> Opinion:
        known = Known(known.nodes[:MAX_ROWS], known.members[:MAX_ROWS])
        gram, mean = similarity(known.nodes, known.nodes), known.members.mean(axis=0, dtype=np.float32)
        np.fill_diagonal(gram, 1 + RIDGE)
        duals = linalg.cho_solve(linalg.cho_factor(gram.T, overwrite_a=True), known.members - mean)

        def scores(nodes: np.ndarray) -> np.ndarray:
            return np.asarray(SHARPNESS * (similarity(nodes, known.nodes) @ duals + mean))

        def influence(nodes: np.ndarray, examples: np.ndarray, label: int) -> np.ndarray:
            return np.asarray(similarity(nodes, known.nodes[examples]) * duals[examples, label])

        return Opinion(scores, examples_behind("nodes with similar features", known, influence))

    return fit
