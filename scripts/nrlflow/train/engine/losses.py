"""Logistic objectives between lists of handles. Each adds to the gradients of both sides."""

import numpy as np

from nrlflow.train.engine.desk import WASTE, Desk, blank, gradient_at, mix, use, value_at
from nrlflow.train.engine.simd import add_products, add_row, dot, dots, logistic_slopes
from nrlflow.walks.alias import alias_table, draw
from nrlflow.walks.rng import below, inlined, inner

NOISE_POWER = 0.75
GROUP = 16  # vectors that share their noise rows
MOST_NOISE_ROWS = 48  # of a group
DRAWS_PER_PAIR = 3.5  # the most independent noise draws that one shared pair stands for; more cost accuracy


@inlined
def _locate(desk: Desk, handles: np.ndarray, values: np.ndarray, gradients: np.ndarray) -> None:
    count = len(handles)
    for k in range(count):
        values[k], gradients[k] = value_at(desk, handles[k]), gradient_at(desk, handles[k])
    for k in range(count, count + 3):
        values[k], gradients[k] = values[0], gradient_at(desk, desk.own[WASTE])


@inlined
def _find_slopes(
    desk: Desk, left: np.ndarray, right: np.ndarray, weights: np.ndarray, start: int, stride: int
) -> None:
    lefts, rights, slopes = desk.offsets[0], desk.offsets[2], desk.slopes
    _locate(desk, left, lefts, desk.offsets[1])
    _locate(desk, right, rights, desk.offsets[3])
    dots(desk.memory, desk.width, lefts, len(left), rights, len(right), slopes, slopes.shape[1])
    for i in range(len(left)):
        logistic_slopes(slopes[i], weights, start + i * stride, len(right))


@inlined
def _add_to_left(desk: Desk, factors: np.ndarray, rows: int, columns: int) -> None:
    into, rights = desk.offsets[1], desk.offsets[2]
    add_products(desk.memory, desk.width, into, rows, rights, columns, factors, factors.shape[1], 1)


@inlined
def _add_to_right(desk: Desk, factors: np.ndarray, rows: int, columns: int) -> None:
    into, lefts = desk.offsets[3], desk.offsets[0]
    add_products(desk.memory, desk.width, into, columns, lefts, rows, factors, 1, factors.shape[1])


@inner
def learn_band(
    desk: Desk, left: np.ndarray, right: np.ndarray, weights: np.ndarray, start: int, stride: int
) -> None:
    """Σ |w| log σ(sign(w) left[i] · right[j]) with w = weights.flat[start + i × stride + j].

    Neither list may be longer than the engine's `tile`, and fifteen more weights may be read.
    """
    if len(left) and len(right):
        _find_slopes(desk, left, right, weights, start, stride)
        _add_to_left(desk, desk.slopes, len(left), len(right))
        _add_to_right(desk, desk.slopes, len(left), len(right))


@inlined
def learn_tile(desk: Desk, left: np.ndarray, right: np.ndarray) -> None:
    """The same with w = `desk.weights[i, j]`, which the caller has set. Multiples of four waste nothing."""
    learn_band(desk, left, right, desk.weights[0], np.int64(0), desk.weights.shape[1])


@inner
def learn_pairs(desk: Desk, left: np.ndarray, right: np.ndarray, weights: np.ndarray) -> None:
    """Σ |w| log σ(sign(w) left[k] · right[k]) with w = weights[k]. The lists may have any length."""
    memory, width, slopes = desk.memory, desk.width, desk.slopes[0]
    for first in range(0, len(left), GROUP):
        count = min(GROUP, len(left) - first)
        for k in range(count):
            slopes[k] = dot(memory, width, value_at(desk, left[first + k]), value_at(desk, right[first + k]))
            desk.weights[0, k] = weights[first + k]
        logistic_slopes(slopes, desk.weights, 0, count)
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


def noise_handles(vectors: int) -> int:
    """The handles to allow for one call of `learn_noise`."""
    return (vectors // GROUP + 2) * (MOST_NOISE_ROWS + GROUP)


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
def _mean(desk: Desk, handles: np.ndarray) -> int:
    mean = blank(desk)
    for handle in handles:
        mix(desk, mean, handle, 1 / len(handles))
    return value_at(desk, mean)


@inner
def learn_noise(
    desk: Desk, left: np.ndarray, weights: np.ndarray, negatives: int, noise: np.ndarray, first_row: int
) -> None:
    """In expectation, Σ weights[k] × negatives × log σ(−left[k] · z) over rows z = first_row + draw(noise).

    Groups of vectors share their noise rows. The groups are drawn at random, as neighbours in a walk
    would all push a row the same way at once. It overwrites `desk.lists[3]`.
    """
    size, draws = len(left), 0.0
    if size == 0:
        return
    for k in range(size):
        draws += weights[k] * negatives
    count = min((max(int(draws / size / DRAWS_PER_PAIR), negatives, 1) + 7) & -8, MOST_NOISE_ROWS)
    total, share = (size + GROUP - 1) // GROUP * count, np.float32(-negatives / count)
    drawn, order, group = desk.lists[3, :total], desk.lists[3, total:], desk.lists[3, total + size :]
    for k in range(total):
        drawn[k] = first_row + draw(desk.stream, noise)
    for k in range(total):
        drawn[k] = use(desk, drawn[k])
    for k in range(size):
        other = below(desk.stream, k + 1)
        order[k] = order[other]
        order[other] = k
    mean_left, mean_noise, factors = _mean(desk, left), _mean(desk, drawn), desk.weights
    for first in range(0, size, GROUP):
        rows = min(GROUP, size - first)
        for i in range(rows):
            group[i], weight = left[order[first + i]], weights[order[first + i]] * share
            for j in range(count):
                factors[i, j] = weight
        _find_slopes(desk, group[:rows], drawn[:count], factors[0], np.int64(0), factors.shape[1])
        desk.offsets[0, rows], desk.offsets[2, count] = mean_left, mean_noise
        _centre(desk.slopes, factors, rows, count, total)
        _add_to_left(desk, factors, rows, count + 1)
        _centre(desk.slopes.T, factors.T, count, rows, size)
        _add_to_right(desk, factors, rows + 1, count)
        drawn = drawn[count:]
