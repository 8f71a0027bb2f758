"""A small neural network that gives the log odds of a link from named features of a pair."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from nrlflow.jit import kernel
from nrlflow.models.predictor import State

Columns = Mapping[str, np.ndarray]

HIDDEN, LAYERS = (64, 32), ("first", "second", "output")
BATCH, EPOCHS, MIN_STEPS, MAX_STEPS, WARM_UP_STEPS = 512, 10, 100, 1500, 30
RATE, WEIGHT_DECAY = 0.008, 0.3
MAX_DEVIATIONS = 8  # a feature that was nearly constant in training must not swamp the others later


def fit(columns: Columns, is_edge: np.ndarray, rng: np.random.Generator) -> State:
    """Minimise the log loss by AdamW, at a rate that falls linearly to zero."""
    means, spreads = np.array([(column.mean(), column.std()) for column in columns.values()], np.float32).T
    spreads = np.where(spreads > 1e-4, spreads, np.inf)
    state = {"names": np.array(list(columns)), "means": means, "spreads": spreads}
    inputs, targets = _inputs(state, columns), is_edge.astype(np.float32)
    shapes = [(a + 1, b) for a, b in pairwise((len(columns), *HIDDEN, 1))]  # the last row is the bias
    borders = np.cumsum([a * b for a, b in shapes])
    weights, gradient, momentum, variance = np.zeros((4, borders[-1]), np.float32)
    layers, layer_gradients = (
        [part.reshape(shape) for part, shape in zip(np.split(flat, borders[:-1]), shapes, strict=True)]
        for flat in (weights, gradient)
    )
    for layer in layers:
        layer[:-1] = rng.standard_normal(layer[:-1].shape) / np.sqrt(len(layer))
    layers[-1][-1] = np.log(is_edge.sum() / (~is_edge).sum())
    steps = int(np.clip(EPOCHS * len(inputs) / BATCH, MIN_STEPS, MAX_STEPS))
    for step in range(1, steps + 1):
        rows = rng.integers(len(inputs), size=BATCH)
        backpropagate(layers, inputs.take(rows, axis=0), targets[rows], layer_gradients)
        momentum += 0.1 * (gradient - momentum)
        variance += 0.01 * (gradient**2 - variance)
        rate = RATE * min(step / WARM_UP_STEPS, 1) * (1 - step / steps)
        weights -= rate * (momentum / (np.sqrt(variance / (1 - 0.99**step)) + 1e-8) + WEIGHT_DECAY * weights)
    return state | dict(zip(LAYERS, layers, strict=True))


def backpropagate(
    layers: list[np.ndarray], inputs: np.ndarray, targets: np.ndarray, gradients: list[np.ndarray]
) -> None:
    """Write the gradient of the mean log loss to `gradients`."""
    activations = [inputs]
    for layer in layers[:-1]:
        activations.append(np.maximum(activations[-1] @ layer[:-1] + layer[-1], 0))
    logits = activations[-1] @ layers[-1][:-1] + layers[-1][-1]
    error = (0.5 + 0.5 * np.tanh(logits / 2) - targets[:, None]) / len(targets)
    for depth in reversed(range(len(layers))):
        gradients[depth][:-1], gradients[depth][-1] = activations[depth].T @ error, error.sum(axis=0)
        if depth:
            error = np.dot(error, layers[depth][:-1].T) * (activations[depth] > 0)


def predict(state: State, columns: Columns) -> np.ndarray:
    """The log odds. A feature that `columns` lacks takes its training mean, and a new one is ignored."""
    values = _inputs(state, columns)
    for depth, name in enumerate(LAYERS):
        values = _affine(np.maximum(values, 0) if depth else values, state[name])
    return values[:, 0]


def _inputs(state: State, columns: Columns) -> np.ndarray:
    inputs = np.zeros((len(state["names"]), len(next(iter(columns.values())))), np.float32)
    for row, name in enumerate(state["names"].tolist()):
        if name in columns:
            inputs[row] = (columns[name] - state["means"][row]) / state["spreads"][row]
    return np.ascontiguousarray(inputs.clip(-MAX_DEVIATIONS, MAX_DEVIATIONS, out=inputs).T)


@kernel(fastmath={"contract"})
def _affine(values: np.ndarray, layer: np.ndarray) -> np.ndarray:
    """Not a BLAS product, whose rounding would make a pair's score depend on its place in the batch."""
    out, inputs = np.empty((len(values), layer.shape[1]), np.float32), values.shape[1]
    for row in range(len(values)):
        for j in range(layer.shape[1]):
            out[row, j] = layer[inputs, j]
        for i in range(0, inputs - 3, 4):  # four terms for each load and store of a sum
            a, b, c, d = values[row, i], values[row, i + 1], values[row, i + 2], values[row, i + 3]
            for j in range(layer.shape[1]):
                out[row, j] += (
                    a * layer[i, j] + b * layer[i + 1, j] + c * layer[i + 2, j] + d * layer[i + 3, j]
                )
        for i in range(inputs & -4, inputs):
            for j in range(layer.shape[1]):
                out[row, j] += values[row, i] * layer[i, j]
    return out
