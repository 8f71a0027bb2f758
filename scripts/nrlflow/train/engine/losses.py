"""Logistic objectives between lists of handles. Each adds to the gradients of both sides."""

import numpy as np

from nrlflow.jit import helper, inlined
from nrlflow.train.engine.simd import add_products, add_row, add_rows, dot, dots, logistic_slopes
from nrlflow.train.engine.workspace import (
    PADDING_HANDLE,
    Workspace,
    gradient_at,
    temporary,
    use,
    value_at,
)
from nrlflow.walks.alias import alias_table, draw
from nrlflow.walks.rng import random_below

NOISE_POWER = 0.75
GROUP = 16  # vectors that share their noise rows
MAX_NOISE_ROWS = 48  # of a group
DRAWS_PER_PAIR = 3.5  # the most independent noise draws that one shared pair stands for; more cost accuracy


@inlined
def _locate(space: Workspace, handles: np.ndarray, values: np.ndarray, gradients: np.ndarray) -> None:
    count = len(handles)
    for k in range(count):
        values[k], gradients[k] = value_at(space, handles[k]), gradient_at(space, handles[k])
    for k in range(count, count + 3):
        values[k], gradients[k] = values[0], gradient_at(space, space.state[PADDING_HANDLE])


@inlined
def _find_slopes(
    space: Workspace, left: np.ndarray, right: np.ndarray, weights: np.ndarray, start: int, stride: int
) -> None:
    lefts, rights, slopes = space.offsets[0], space.offsets[2], space.slopes
    _locate(space, left, lefts, space.offsets[1])
    _locate(space, right, rights, space.offsets[3])
    dots(space.memory, space.width, lefts, len(left), rights, len(right), slopes, slopes.shape[1])
    for i in range(len(left)):
        logistic_slopes(slopes[i], weights, start + i * stride, len(right))


@inlined
def _add_to_left(space: Workspace, factors: np.ndarray, rows: int, columns: int) -> None:
    into, rights = space.offsets[1], space.offsets[2]
    add_products(space.memory, space.width, into, rows, rights, columns, factors, factors.shape[1], 1)


@inlined
def _add_to_right(space: Workspace, factors: np.ndarray, rows: int, columns: int) -> None:
    into, lefts = space.offsets[3], space.offsets[0]
    add_products(space.memory, space.width, into, columns, lefts, rows, factors, 1, factors.shape[1])


@helper
def learn_band(
    space: Workspace, left: np.ndarray, right: np.ndarray, weights: np.ndarray, start: int, stride: int
) -> None:
    """Σ |w| log σ(sign(w) left[i] · right[j]) with w = weights.flat[start + i × stride + j].

    Neither list may be longer than the engine's `tile`, and fifteen more weights may be read.
    """
    if len(left) and len(right):
        _find_slopes(space, left, right, weights, start, stride)
        _add_to_left(space, space.slopes, len(left), len(right))
        _add_to_right(space, space.slopes, len(left), len(right))


@inlined
def learn_tile(space: Workspace, left: np.ndarray, right: np.ndarray) -> None:
    """The same with w = `space.weights[i, j]`, which the caller has set. Multiples of four waste nothing."""
    learn_band(space, left, right, space.weights[0], np.int64(0), space.weights.shape[1])


@helper
def learn_counts(space: Workspace, left: np.ndarray, right: np.ndarray) -> None:
    """Σ p log σ(s) + q log σ(−s) with s = left[i] · right[j].

    The caller sets p = `space.weights[i, j]` and q = `space.weights[len(left) + i, j]`, which is overwritten.
    """
    rows, columns, weights, slopes = len(left), len(right), space.weights, space.slopes
    if rows and columns:
        # The slope is p − (p + q) σ(s).
        for i in range(rows):
            for j in range(columns):
                weights[rows + i, j] = -weights[i, j] - weights[rows + i, j]
        _find_slopes(space, left, right, weights[rows], np.int64(0), weights.shape[1])
        for i in range(rows):
            for j in range(columns):
                slopes[i, j] += weights[i, j]
        _add_to_left(space, slopes, rows, columns)
        _add_to_right(space, slopes, rows, columns)


@helper
def learn_pairs(space: Workspace, left: np.ndarray, right: np.ndarray, weights: np.ndarray) -> None:
    """Σ |w| log σ(sign(w) left[k] · right[k]) with w = weights[k]. The lists may have any length."""
    memory, width, slopes = space.memory, space.width, space.slopes[0]
    for first in range(0, len(left), GROUP):
        count = min(GROUP, len(left) - first)
        for k in range(count):
            slopes[k] = dot(
                memory, width, value_at(space, left[first + k]), value_at(space, right[first + k])
            )
            space.weights[0, k] = weights[first + k]
        logistic_slopes(slopes, space.weights, 0, count)
        for k in range(count):
            one, other = left[first + k], right[first + k]
            add_row(memory, width, gradient_at(space, one), value_at(space, other), slopes[k])
            add_row(memory, width, gradient_at(space, other), value_at(space, one), slopes[k])


def noise_shares(counts: np.ndarray) -> np.ndarray:
    """word2vec's noise distribution."""
    powers = np.asarray(counts, dtype=np.float64) ** NOISE_POWER
    shares: np.ndarray = powers / (powers.sum() or 1)
    return shares


def noise_table(counts: np.ndarray) -> np.ndarray:
    return alias_table(noise_shares(counts))


def noise_handles(vectors: int) -> int:
    """The handles to allow for one call of `learn_noise`."""
    return (vectors // GROUP + 2) * (MAX_NOISE_ROWS + GROUP)


@inlined
def _centre(slopes: np.ndarray, centred: np.ndarray, rows: int, count: int, total: int) -> None:
    """Split each row's Σ slope × vector into a covariance and the slopes' sum × the mean vector.

    The mean is then taken over the block's `total` vectors instead of these `count`, which removes
    most of the variance that sharing adds. The factor keeps the estimate unbiased.
    """
    factor = np.float32((count - count / total) / max(count - 1, 1))
    for i in range(rows):
        summed = np.float32(0)
        for j in range(count):
            summed += slopes[i, j]
        mean = summed / np.float32(count)
        for j in range(count):
            centred[i, j] = (slopes[i, j] - mean) * factor
        centred[i, count] = summed


@inlined
def _mean(space: Workspace, handles: np.ndarray) -> int:
    mean, terms = temporary(space), space.offsets[0]
    for first in range(0, len(handles), GROUP):
        count = min(GROUP, len(handles) - first)
        for k in range(count):
            terms[k] = value_at(space, handles[np.uint64(first + k)])
        add_rows(space.memory, space.width, value_at(space, mean), terms, count, 1 / len(handles))
    return value_at(space, mean)


@helper
def learn_noise(
    space: Workspace, left: np.ndarray, weights: np.ndarray, negatives: int, noise: np.ndarray, first_row: int
) -> None:
    """In expectation, Σ weights[k] × negatives × log σ(−left[k] · z) over rows z = first_row + draw(noise).

    Groups of vectors share their noise rows. The groups are drawn at random, as neighbours in a walk
    would all push a row the same way at once. It overwrites `space.ints[3]`.
    """
    size, draws = len(left), 0.0
    if size == 0:
        return
    for k in range(size):
        draws += weights[k] * negatives
    count = min((max(int(draws / size / DRAWS_PER_PAIR), negatives, 1) + 7) & -8, MAX_NOISE_ROWS)
    total, share = (size + GROUP - 1) // GROUP * count, np.float32(-negatives / count)
    drawn, order, group = space.ints[3, :total], space.ints[3, total:], space.ints[3, total + size :]
    for k in range(total):
        drawn[k] = first_row + draw(space.stream, noise)
    for k in range(total):
        drawn[k] = use(space, drawn[k])
    for k in range(size):
        other = random_below(space.stream, k + 1)
        order[k] = order[other]
        order[other] = k
    mean_left, mean_noise, factors = _mean(space, left), _mean(space, drawn), space.weights
    for first in range(0, size, GROUP):
        rows = min(GROUP, size - first)
        for i in range(rows):
            group[i], weight = left[order[first + i]], weights[order[first + i]] * share
            for j in range(count):
                factors[i, j] = weight
        _find_slopes(space, group[:rows], drawn[:count], factors[0], np.int64(0), factors.shape[1])
        space.offsets[0, rows], space.offsets[2, count] = mean_left, mean_noise
        _centre(space.slopes, factors, rows, count, total)
        _add_to_left(space, factors, rows, count + 1)
        _centre(space.slopes.T, factors.T, count, rows, size)
        _add_to_right(space, factors, rows + 1, count)
        drawn = drawn[count:]
