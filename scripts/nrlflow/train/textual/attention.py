"""Mutual attention between a source's text and each of its partners', and its gradient.

With P and Q the convolved texts, a row for each position: F = tanh(P A Qᵀ); the source's vector is
softmax(row means of F) · P, and the partner's is softmax(column means of F) · Q. All of a source's
partners are stacked in Q, so that one product serves them all.
"""

from typing import NamedTuple

import numpy as np

from nrlflow.jit import kernel
from nrlflow.train.textual.convolution import Batch, convolve, inner_loop

ZERO, ONE = np.float32(0), np.float32(1)
# Lambert's continued fraction for tanh, to nine terms. It reaches 1 at LIMIT, and errs by under 1e-5.
N0, N1, N2, N3 = (np.float32(n) for n in (34459425, 4729725, 135135, 990))
D1, D2, D3, D4 = (np.float32(n) for n in (16216200, 945945, 13860, 45))
LIMIT = np.float32(6.29)


class Attention(NamedTuple):
    """The tables that give P or Q and P A, and what `attend` leaves for `attend_backward`.

    `match` has each group's F, from `match_starts[group]` on. `weights[j, position]` is the weight
    of a position of a source or its partner j, when those two attend to each other.
    """

    table: np.ndarray
    query_table: np.ndarray
    match: np.ndarray
    match_starts: np.ndarray
    weights: np.ndarray


@kernel(fastmath=True)
def attend(batch: Batch, state: Attention, first: int, last: int, vectors: np.ndarray) -> None:
    """Fill `vectors`, groups × partners × (source, partner) × dim, for a range of groups."""
    for group in range(first, last):
        own, theirs, source, query, partners, match = _operands(batch, state, group)
        np.dot(query, partners.T, match)
        _tanh(state.match[state.match_starts[group] : state.match_starts[group + 1]])
        for j in range(batch.partners):
            a, b = theirs[j] - theirs[0], theirs[j + 1] - theirs[0]
            rows, columns = state.weights[j, own[0] : own[1]], state.weights[j, theirs[j] : theirs[j + 1]]
            _add_up(match, a, rows, columns)
            _pool(source, rows, len(columns), vectors[group, j, 0])
            _pool(partners[a:b], columns, len(rows), vectors[group, j, 1])


@kernel(fastmath=True)
def attend_backward(
    batch: Batch,
    state: Attention,
    first: int,
    last: int,
    vector_slopes: np.ndarray,
    slopes: np.ndarray,
    query_slopes: np.ndarray,
) -> None:
    """Fill the gradient of each position of P and Q (`slopes`) and of P A. This overwrites F."""
    for group in range(first, last):
        own, theirs, source, query, partners, match = _operands(batch, state, group)
        by_row, by_column = np.empty(len(source), np.float32), np.empty(len(partners), np.float32)
        for j in range(batch.partners):
            a, b = theirs[j] - theirs[0], theirs[j + 1] - theirs[0]
            rows, columns = state.weights[j, own[0] : own[1]], state.weights[j, theirs[j] : theirs[j + 1]]
            shares = by_column[a:b]
            _pool_backward(source, rows, len(columns), vector_slopes[group, j, 0], by_row)
            _pool_backward(partners[a:b], columns, len(rows), vector_slopes[group, j, 1], shares)
            _add_up_backward(match, a, by_row, shares)
        np.dot(match, partners, query_slopes[own[0] : own[1]])
        np.dot(match.T, query, slopes[theirs[0] : theirs[-1]])
        slopes[own[0] : own[1]].fill(ZERO)
        for j in range(batch.partners):
            _spread(vector_slopes[group, j, 0], state.weights[j], own[0], own[1], slopes)
            _spread(vector_slopes[group, j, 1], state.weights[j], theirs[j], theirs[j + 1], slopes)


@kernel(helper=True)
def _operands(batch: Batch, state: Attention, group: int) -> tuple[np.ndarray, ...]:
    """The texts' borders, P, P A, Q and F. Convolving again is faster than keeping P and Q in memory."""
    first = batch.groups + group * batch.partners
    own, theirs = batch.starts[group : group + 2], batch.starts[first : first + batch.partners + 1]
    m, n = own[1] - own[0], theirs[-1] - theirs[0]
    rows = np.empty((2 * m + n, state.table.shape[2]), np.float32)
    source, query, partners = rows[:m], rows[m : 2 * m], rows[2 * m :]
    convolve(state.table, batch.tokens, own, source)
    convolve(state.query_table, batch.tokens, own, query)
    convolve(state.table, batch.tokens, theirs, partners)
    match = state.match[state.match_starts[group] : state.match_starts[group + 1]]
    return own, theirs, source, query, partners, match.reshape(m, n)


@inner_loop
def _add_up(match: np.ndarray, first: int, rows: np.ndarray, columns: np.ndarray) -> None:
    """The row and column sums of one partner's F, which starts at the column `first`."""
    for k in range(len(columns)):
        columns[k] = ZERO
    for i in range(len(rows)):
        line, total = match[i, first:], ZERO
        for k in range(len(columns)):
            total += line[k]
            columns[k] += line[k]
        rows[i] = total


@inner_loop
def _add_up_backward(match: np.ndarray, first: int, rows: np.ndarray, columns: np.ndarray) -> None:
    """Replace one partner's F by the gradient before its tanh, given that of the sums."""
    for i in range(len(rows)):
        line, row = match[i, first:], rows[i]
        for k in range(len(columns)):
            line[k] = (ONE - line[k] * line[k]) * (row + columns[k])


@inner_loop
def _tanh(values: np.ndarray) -> None:
    """A ratio of polynomials vectorises; the library's tanh does not."""
    for i in range(len(values)):
        x = min(max(values[i], -LIMIT), LIMIT)
        s = x * x
        above = N0 + s * (N1 + s * (N2 + s * (N3 + s)))
        values[i] = x * above / (N0 + s * (D1 + s * (D2 + s * (D3 + s * D4))))


@inner_loop
def _pool(positions: np.ndarray, weights: np.ndarray, terms: int, vector: np.ndarray) -> None:
    """Turn sums of `terms` values into the softmax of their means, and average the positions by it."""
    total = ZERO
    for i in range(len(weights)):
        weights[i] = np.exp(weights[i] / np.float32(terms))  # a mean of tanh cannot overflow
        total += weights[i]
    for c in range(len(vector)):
        vector[c] = ZERO
    for i in range(len(weights)):
        weights[i] /= total
        weight, position = weights[i], positions[i]
        for c in range(len(vector)):
            vector[c] += weight * position[c]


@inner_loop
def _pool_backward(
    positions: np.ndarray, weights: np.ndarray, terms: int, slope: np.ndarray, sum_slopes: np.ndarray
) -> None:
    mean = ZERO
    for i in range(len(weights)):
        position, product = positions[i], ZERO
        for c in range(len(slope)):
            product += position[c] * slope[c]
        sum_slopes[i] = product
        mean += weights[i] * product
    for i in range(len(weights)):
        sum_slopes[i] = weights[i] * (sum_slopes[i] - mean) / np.float32(terms)


@inner_loop
def _spread(slope: np.ndarray, weights: np.ndarray, start: int, end: int, slopes: np.ndarray) -> None:
    for at in range(start, end):
        weight, row = weights[at], slopes[at]
        for c in range(len(slope)):
            row[c] += weight * slope[c]
