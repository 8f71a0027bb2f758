"""LIBLINEAR's primal problems, solved for many labels at once.

Each label minimises ½‖w‖² + C Σ loss(y w·x) by its own L-BFGS, but all labels share the two matrix
products of an iteration, and a line search reads only the stored margins.
"""

from typing import Literal

import numpy as np

from nrlflow.jit import kernel

Loss = Literal["logistic", "svm"]

HISTORY = 12
LABELS_AT_ONCE = 96
MAX_ITERATIONS = 1000
# A label is done when the next step would move its scores near the boundary by about this much.
SCORE_TOLERANCE = 1e-3
# On separable data with a large C that estimate is far too low. But half the squared gradient bounds the
# objective's excess, so it must be small beside the objective too, unless steps have sunk into rounding.
EXCESS_TOLERANCE = 2e-4
ROUNDING = 1e-11
ROWS_FOR_AXES = 20_000
MAX_POOLED_NEGATIVES = 500_000


def principal_axes(features: np.ndarray) -> np.ndarray:
    """A rotation that makes the columns orthogonal.

    It changes no score at the optimum, and lets `solve` precondition with a diagonal. So one rotation
    of all rows, which sees no label, serves every split.
    """
    sample = features[:: len(features) // ROWS_FOR_AXES + 1].astype(np.float64)
    return np.linalg.eigh(sample.T @ sample)[1].astype(np.float32)


def solve(
    features: np.ndarray, members: np.ndarray, loss: Loss, cost: float, start: np.ndarray | None = None
) -> np.ndarray:
    """Weights (labels × columns) from float32 features and a boolean matrix of rows × labels."""
    shape = members.shape[1], features.shape[1]
    weights = np.zeros(shape, np.float32) if start is None else start.copy()
    energy = np.einsum("ij,ij->j", features, features) / np.float32(len(features))
    for first in range(0, len(weights), LABELS_AT_ONCE):
        block = slice(first, first + LABELS_AT_ONCE)
        signs = np.ascontiguousarray(members[:, block].T, dtype=np.float32) * 2 - 1
        _descend(features, energy, signs, loss == "svm", float(cost), weights[block])
    return weights


def solve_pooled(described: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The weights of one logistic regression for all labels, from nodes × labels × columns.

    The last column must be constant 1. Very many negatives are sampled, which shifts only its weight.
    """
    table, truth = described.reshape(members.size, -1), members.reshape(-1, 1)
    share = min(MAX_POOLED_NEGATIVES / max(int((~truth).sum()), 1), 1)
    if share < 1:
        kept = truth[:, 0] | (np.random.default_rng(0).random(len(truth)) < share)
        table, truth = table[kept], truth[kept]
    axes = principal_axes(table)
    weights: np.ndarray = axes @ solve(table @ axes, truth, "logistic", 1)[0]
    weights[-1] += np.log(share)
    return weights


def total_loss(scores: np.ndarray, members: np.ndarray, loss: Loss) -> float:
    """The loss of the finite scores."""
    margins = np.where(members, scores, -scores)[np.isfinite(scores)]
    if loss == "svm":
        return float(np.square(np.maximum(1 - margins, 0)).sum(dtype=float))
    return float((np.log1p(np.exp(-np.abs(margins))) - np.minimum(margins, 0)).sum(dtype=float))


def _descend(
    features: np.ndarray, energy: np.ndarray, signs: np.ndarray, svm: bool, cost: float, weights: np.ndarray
) -> None:
    labels, columns = weights.shape
    live = np.arange(labels)
    margins = np.zeros_like(signs)
    residuals = np.empty_like(signs)
    # The first "step" goes from zero to the starting weights, and is taken whole.
    directions, gradients = weights.copy(), np.zeros_like(weights)
    weights[:] = 0
    slopes, curvatures = np.zeros(labels), np.zeros(labels)
    moves = np.zeros((labels, HISTORY, columns), np.float32)
    changes = np.zeros_like(moves)
    for iteration in range(MAX_ITERATIONS):
        along = directions[live] @ features.T
        _step(live, along, signs, svm, cost, slopes, directions, weights, margins, residuals, curvatures)
        fresh = residuals[: len(live)] @ features + weights[live]
        moves[live, iteration % HISTORY] = directions[live]
        changes[live, iteration % HISTORY] = fresh - gradients[live] if iteration else 0
        gradients[live] = fresh
        _turn(live, iteration, moves, changes, gradients, curvatures, energy, directions, slopes)
        moving = -slopes[live] > SCORE_TOLERANCE**2 * curvatures[live]
        if not moving.all():
            size = _squares(weights[live]) + _squares(residuals[: len(live)]) / cost  # about the objective
            moving |= (_squares(fresh) > EXCESS_TOLERANCE * size) & (-slopes[live] > ROUNDING * size)
        live = live[moving]
        if not len(live):
            return


def _squares(rows: np.ndarray) -> np.ndarray:
    return np.vecdot(rows, rows)


@kernel(fastmath=True)
def _derivatives(margin: np.float32, svm: bool) -> tuple[np.float32, np.float32]:
    """Minus the first derivative of the loss, and the second."""
    zero, one, two = np.float32(0), np.float32(1), np.float32(2)
    if svm:
        return max(two - two * margin, zero), two if margin < one else zero
    # exp(x) as exp(x / 32)³², because a polynomial vectorises and the library's exp does not.
    x = min(max(margin, np.float32(-20)), np.float32(20)) * np.float32(1 / 32)
    tail = np.float32(1 / 24) + x * (np.float32(1 / 120) + x * np.float32(1 / 720))
    power = one + x * (one + x * (np.float32(1 / 2) + x * (np.float32(1 / 6) + x * tail)))
    for _ in range(5):
        power *= power
    wrong = one / (one + power)
    return wrong, wrong * wrong * power


@kernel(fastmath=True)
def _step(
    live: np.ndarray,
    along: np.ndarray,
    signs: np.ndarray,
    svm: bool,
    cost: float,
    slopes: np.ndarray,
    directions: np.ndarray,
    weights: np.ndarray,
    margins: np.ndarray,
    residuals: np.ndarray,
    curvatures: np.ndarray,
) -> None:
    """Move each live label to about the minimum along its direction, which becomes the move made."""
    for slot in range(len(live)):
        label = live[slot]
        sign, margin, change, residual = signs[label], margins[label], along[slot], residuals[slot]
        direction, weight = directions[label], weights[label]
        outward = squared = 0.0
        for j in range(len(weight)):
            outward += weight[j] * direction[j]
            squared += direction[j] * direction[j]
        low, high, length = 0.0, 1e30, 1.0
        for attempt in range(30):
            pull = bend = total = np.float32(0)
            for i in range(len(margin)):
                first, second = _derivatives(margin[i] + np.float32(length) * sign[i] * change[i], svm)
                residual[i] = np.float32(-cost) * sign[i] * first
                pull += residual[i] * change[i]
                bend += second * change[i] * change[i]
                total += second
            curvatures[label] = cost * (total + 1e-3)
            slope = outward + length * squared + float(pull)
            if slopes[label] == 0 or abs(slope) <= -0.2 * slopes[label] or attempt == 29:
                break
            if slope < 0:
                low = length
            else:
                high = length
            length -= slope / (squared + cost * float(bend))
            if not low < length < high:
                length = (low + high) / 2
        for i in range(len(margin)):
            margin[i] += np.float32(length) * sign[i] * change[i]
        for j in range(len(weight)):
            direction[j] *= np.float32(length)
            weight[j] += direction[j]


@kernel(fastmath=True)
def _turn(
    live: np.ndarray,
    iteration: int,
    moves: np.ndarray,
    changes: np.ndarray,
    gradients: np.ndarray,
    curvatures: np.ndarray,
    energy: np.ndarray,
    directions: np.ndarray,
    slopes: np.ndarray,
) -> None:
    """L-BFGS's two loops, around the Hessian that a label would have if all rows had its mean curvature."""
    shares, inverses = np.empty(HISTORY, np.float32), np.empty(HISTORY, np.float32)
    kept, columns = min(iteration, HISTORY), len(energy)
    for label in live:
        direction, gradient = directions[label], gradients[label]
        for j in range(columns):
            direction[j] = -gradient[j]
        for age in range(kept):
            slot = (iteration - age) % HISTORY
            move, change = moves[label, slot], changes[label, slot]
            bend = share = np.float32(0)
            for j in range(columns):
                bend += move[j] * change[j]
                share += move[j] * direction[j]
            inverses[age] = 1 / bend if bend > 1e-30 else 0
            share *= inverses[age]
            shares[age] = share
            for j in range(columns):
                direction[j] -= share * change[j]
        curvature = np.float32(curvatures[label])
        for j in range(columns):
            direction[j] /= np.float32(1) + curvature * energy[j]
        for age in range(kept - 1, -1, -1):
            slot = (iteration - age) % HISTORY
            move, change = moves[label, slot], changes[label, slot]
            share = np.float32(0)
            for j in range(columns):
                share += change[j] * direction[j]
            share = shares[age] - share * inverses[age]
            for j in range(columns):
                direction[j] += share * move[j]
        slope = np.float32(0)
        for j in range(columns):
            slope += gradient[j] * direction[j]
        slopes[label] = slope
