"""Logistic objectives between lists of handles. Each adds to the gradients of both sides."""

import numpy as np

from nrlflow.train.engine.desk import WASTE, Desk, gradient_at, use, value_at
from nrlflow.train.engine.simd import add_products_4, add_row, dot, dots_2x4, logistic_slopes
from nrlflow.walks.alias import alias_table, draw
from nrlflow.walks.rng import inlined, inner

NOISE_POWER = 0.75
GROUP = 16  # vectors that share their noise rows
NOISE_ROWS = 8  # the fewest that a group draws


@inlined
def _locate(desk: Desk, handles: np.ndarray, values: np.ndarray, gradients: np.ndarray) -> None:
    count = len(handles)
    for k in range(count):
        values[k], gradients[k] = value_at(desk, handles[k]), gradient_at(desk, handles[k])
    for k in range(count, count + 3):
        values[k], gradients[k] = values[0], gradient_at(desk, desk.own[WASTE])


@inner
def learn_tile(desk: Desk, left: np.ndarray, right: np.ndarray) -> None:
    """Σ |w| log σ(sign(w) left[i] · right[j]) with w = `desk.weights[i, j]`, which the caller has set.

    Neither list may be longer than the engine's `tile`. Multiples of four waste nothing.
    """
    rows, columns = len(left), len(right)
    if rows == 0 or columns == 0:
        return
    memory, width, slopes, stride = desk.memory, desk.width, desk.slopes, desk.slopes.shape[1]
    lefts, left_sums, rights, right_sums = desk.offsets[0], desk.offsets[1], desk.offsets[2], desk.offsets[3]
    _locate(desk, left, lefts, left_sums)
    _locate(desk, right, rights, right_sums)
    for i in range(0, rows, 2):
        for j in range(0, columns, 4):
            dots_2x4(memory, width, lefts[i:], rights[j:], slopes[i, j:], stride)
    for i in range(rows):
        logistic_slopes(slopes[i], desk.weights[i], columns)
    for i in range(0, rows, 4):
        add_products_4(memory, width, left_sums[i:], rights, columns, slopes[i], stride, 1)
    for j in range(0, columns, 4):
        add_products_4(memory, width, right_sums[j:], lefts, rows, slopes[0, j:], 1, stride)


@inner
def learn_pairs(desk: Desk, left: np.ndarray, right: np.ndarray, weights: np.ndarray) -> None:
    """Σ |w| log σ(sign(w) left[k] · right[k]) with w = weights[k]. The lists may have any length."""
    memory, width, slopes = desk.memory, desk.width, desk.slopes[0]
    for first in range(0, len(left), GROUP):
        count = min(GROUP, len(left) - first)
        for k in range(count):
            slopes[k] = dot(memory, width, value_at(desk, left[first + k]), value_at(desk, right[first + k]))
            desk.weights[0, k] = weights[first + k]
        logistic_slopes(slopes, desk.weights, count)
        for k in range(count):
            one, other = left[first + k], right[first + k]
            add_row(memory, width, gradient_at(desk, one), value_at(desk, other), slopes[k])
            add_row(memory, width, gradient_at(desk, other), value_at(desk, one), slopes[k])


def noise_shares(counts: np.ndarray) -> np.ndarray:
    """word2vec's noise distribution."""
    powers = np.asarray(counts, dtype=np.float64) ** NOISE_POWER
    shares: np.ndarray = powers / (powers.sum() or 1)
    return shares


def noise_table(counts: np.ndarray) -> np.ndarray:
    return alias_table(noise_shares(counts))


def noise_handles(vectors: int, negatives: int) -> int:
    """The most handles that `learn_noise` takes."""
    return -(-vectors // GROUP) * max(NOISE_ROWS, negatives + 3)


@inner
def learn_noise(
    desk: Desk, left: np.ndarray, weights: np.ndarray, negatives: int, noise: np.ndarray, first_row: int
) -> None:
    """In expectation, Σ weights[k] × negatives × log σ(−left[k] · z) over rows z = first_row + draw(noise).

    It overwrites `desk.lists[3]`.
    """
    count = max(NOISE_ROWS, (negatives + 3) & -4)
    drawn, share = desk.lists[3], np.float32(-negatives / count)
    for k in range((len(left) + GROUP - 1) // GROUP * count):
        drawn[k] = first_row + draw(desk.stream, noise)
    for k in range((len(left) + GROUP - 1) // GROUP * count):
        drawn[k] = use(desk, drawn[k])
    for first in range(0, len(left), GROUP):
        group = left[first : first + GROUP]
        for i in range(len(group)):
            for j in range(count):
                desk.weights[i, j] = weights[first + i] * share
        learn_tile(desk, group, drawn[:count])
        drawn = drawn[count:]
