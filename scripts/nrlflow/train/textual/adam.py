"""Adam (Kingma and Ba, 2015) that leaves alone the rows which a batch does not touch."""

from typing import NamedTuple, Self

import numpy as np

from nrlflow.train.textual.convolution import row_loop

DECAY, SQUARE_DECAY, EPSILON = np.float32(0.9), np.float32(0.999), np.float32(1e-8)
ONE = np.float32(1)


class Gradient(NamedTuple):
    """The gradient of some distinct rows of a matrix; that of the others is zero."""

    rows: np.ndarray
    values: np.ndarray

    @classmethod
    def dense(cls, values: np.ndarray) -> Self:
        return cls(np.arange(len(values), dtype=np.int32), values)


def adam_step(weights: np.ndarray, moments: np.ndarray, gradient: Gradient, rate: float, step: int) -> None:
    """`moments` is rows × 2 × columns, at first zero; `step` counts from 1."""
    corrected = rate * np.sqrt(1 - float(SQUARE_DECAY) ** step) / (1 - float(DECAY) ** step)
    _update(weights, moments, *gradient, np.float32(corrected))


@row_loop
def _update(
    weights: np.ndarray, moments: np.ndarray, rows: np.ndarray, slopes: np.ndarray, rate: float
) -> None:
    for i in range(len(rows)):
        weight, mean, square, slope = weights[rows[i]], moments[rows[i], 0], moments[rows[i], 1], slopes[i]
        for c in range(len(slope)):
            mean[c] = DECAY * mean[c] + (ONE - DECAY) * slope[c]
            square[c] = SQUARE_DECAY * square[c] + (ONE - SQUARE_DECAY) * slope[c] * slope[c]
            weight[c] -= rate * mean[c] / (np.sqrt(square[c]) + EPSILON)
