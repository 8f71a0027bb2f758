"""Leading eigenpairs of a large symmetric operator, by Chebyshev-filtered subspace iteration.

ARPACK works on one vector at a time: it is bound by memory traffic, and it loses copies of a
repeated eigenvalue, which graphs have in plenty. A block of vectors has neither fault.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from nrlflow.progress import Progress, log
from nrlflow.proximity.products import column_lengths, inner, mix, over_rows

Operator = Callable[[np.ndarray], np.ndarray]

ANGLE = 0.02  # the sine between a finished vector and the true leading subspace, at most about
ROUNDING = 4e-6  # the relative residual that float32 can always reach
NEGLIGIBLE = 1e-10  # an eigenvalue this far below the largest is zero
MAX_GROWTH = 1e5  # a filter that favours one vector by more drowns the others in rounding
MIN_GAP = 5e-4  # keeps the filter working when one repeated eigenvalue fills the spare vectors too
MAX_DEGREE = 100
MAX_PRODUCTS = 3000
LANCZOS_STEPS = 50
TIE, TIE_RESIDUAL = 5e-5, 1e-3  # a relative gap that counts as none, and the relative residual allowed then
STALL_DEGREE, STALL_GAP = 27, 0.1  # a stall: the filter is this long, and the gap this far below a residual


def block_width(count: int) -> int:
    """Spare vectors open a gap between the wanted eigenvalues and the damped ones."""
    return 16 * -(-(count + max(16, count // 4)) // 16)


def iterate(
    operator: Operator, size: int, count: int, floor: float | None = None, products: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The `count` largest eigenvalues, falling, and their vectors.

    No eigenvalue is below `floor`. With `products`, the best result after that many is accepted.
    """
    rng = np.random.default_rng(0)
    if floor is None:
        floor = _lower_bound(operator, rng.standard_normal((size, 1), np.float32))
    block = rng.random((size, block_width(count)), np.float32)
    block -= 0.5
    found, found_values = np.empty((size, 0), np.float32), np.empty(0)
    progress = Progress("eigenvectors", count)
    left, max_degree = products or MAX_PRODUCTS, 1
    while True:
        block = _orthonormal(block, found)
        values, block, image = _ritz_pairs(block, _without(found, operator(block)))
        left -= 1
        wanted = count - len(found_values)
        largest = max(abs(floor), abs(values[0]), *found_values[:1])
        gap, long_filter = values[wanted - 1] - values[-1], max_degree >= STALL_DEGREE
        # Where the last wanted eigenvalue ties with all spare ones, there is no one leading subspace to find.
        is_tied = long_filter and gap <= TIE * abs(values[wanted - 1])
        allowed = ANGLE * gap + NEGLIGIBLE * largest + is_tied * TIE_RESIDUAL * abs(values[wanted - 1])
        allowed += ROUNDING * np.maximum(abs(values), abs(floor))
        residuals = _residuals(values, block, image)
        excess = (residuals / (allowed + 1e-300))[:wanted]
        done = wanted if left <= 0 or excess.max() <= 1 else int(np.argmax(excess > 1))
        if done:
            found, found_values = np.hstack([found, block[:, :done]]), np.append(found_values, values[:done])
            progress.advance(done)
        if done == wanted:
            if products is None and excess.max() > 1:
                log.warning("The eigenvalues lie too close together: some eigenvectors are approximate.")
            order = np.argsort(-found_values, kind="stable")
            return found_values[order], found.take(order, axis=1)
        block = np.ascontiguousarray(block[:, done:])
        image = np.ascontiguousarray(image[:, done:])
        damped = min(values[-1] - floor, (1 - MIN_GAP) * (values[wanted - 1] - floor))
        last = slice(wanted - 1 - done, wanted - done)
        if long_filter and excess[-1] > 1 and gap < STALL_GAP * residuals[wanted - 1]:
            # One eigenvalue fills the spare vectors too, as on a graph of many like components. The next
            # eigenvalue may be far below it, and the residual shows where.
            residual = image[:, last] - np.float32(values[wanted - 1]) * block[:, last]
            below = _rayleigh_quotient(operator, _without(found, residual))
            damped = min(damped, (3 * below + values[wanted - 1]) / 4 - floor)
        radius = max(damped, NEGLIGIBLE * largest) / 2
        rates = np.arccosh(np.maximum((values[done:wanted] - floor) / radius - 1, 1 + 1e-9))
        enough = np.ceil(np.max(np.arccosh(np.maximum(2 * excess[done:], 1)) / rates))
        # Early Ritz values underrate the growth, so the degree rises step by step.
        degree = int(max(1, min(enough, np.arccosh(MAX_GROWTH) / rates[0], max_degree, left)))
        block = _filter(operator, block, image, found, floor + radius, radius, degree)
        del image
        left -= degree - 1
        max_degree = min(3 * max_degree, MAX_DEGREE)


def _filter(
    operator: Operator,
    block: np.ndarray,
    image: np.ndarray,
    found: np.ndarray,
    centre: float,
    radius: float,
    degree: int,
) -> np.ndarray:
    """Apply the Chebyshev polynomial that stays within ±1 on centre ± radius and soars above it."""
    before, current = block, mix(image, 1 / radius, block, -centre / radius)
    for _ in range(degree - 1):
        mix(before, -1, current, -2 * centre / radius)
        mix(before, 1, operator(current), 2 / radius)
        before, current = current, _without(found, before)
    return current


def _without(found: np.ndarray, block: np.ndarray) -> np.ndarray:
    """Remove, in place, the part of `block` that lies along the orthonormal `found`."""
    if found.shape[1]:
        overlap = inner(found, block).astype(np.float32)
        over_rows(lambda rows: np.subtract(block[rows], found[rows] @ overlap, out=block[rows]), len(block))
    return block


def _rotate(block: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    """block @ turn, in place."""
    rotation = rotation.astype(np.float32)
    over_rows(lambda rows: np.copyto(block[rows], block[rows] @ rotation), len(block))
    return block


def _orthonormal(block: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Shifted Cholesky QR, repeated until it starts from a block that is well conditioned."""
    identity = np.eye(block.shape[1])
    for _ in range(8):
        gram = inner(_without(found, block), block)
        lengths = np.sqrt(gram.diagonal()) + 1e-30
        gram /= np.outer(lengths, lengths)
        factor, failed = linalg.lapack.dpotrf(gram)
        if failed:
            factor = linalg.cholesky(gram + 1e-6 * len(gram) * identity)
        inverse, _ = linalg.lapack.dtrtri(factor)
        _rotate(block, inverse / lengths[:, None])
        if not failed and abs(inverse).max() < 2:
            break
    return block


def _ritz_pairs(block: np.ndarray, image: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    values, rotation = np.linalg.eigh(inner(block, image))
    return values[::-1], _rotate(block, rotation[:, ::-1]), _rotate(image, rotation[:, ::-1])


def _rayleigh_quotient(operator: Operator, vector: np.ndarray) -> float:
    vector = (vector / column_lengths(vector)).astype(np.float32)
    return float(inner(vector, operator(vector))[0, 0])


def _residuals(values: np.ndarray, block: np.ndarray, image: np.ndarray) -> np.ndarray:
    scale = values.astype(np.float32)
    pieces = over_rows(lambda rows: column_lengths(image[rows] - block[rows] * scale) ** 2, len(block))
    return np.sqrt(sum(pieces))


def _lower_bound(operator: Operator, vector: np.ndarray) -> float:
    """The least Lanczos value, less a margin far larger than its likely error."""
    diagonal, couplings = [], [0.0]
    before, vector = np.zeros_like(vector), vector / np.linalg.norm(vector)
    for _ in range(LANCZOS_STEPS):
        image = operator(vector) - couplings[-1] * before
        diagonal.append(float(np.vdot(vector, image)))
        image -= diagonal[-1] * vector
        couplings.append(float(np.linalg.norm(image)))
        if couplings[-1] <= ROUNDING * max(couplings):
            break
        before, vector = vector, image / couplings[-1]
    values = linalg.eigvalsh_tridiagonal(diagonal, couplings[1:-1])
    return float(values[0] - 0.03 * (values[-1] - values[0]))
