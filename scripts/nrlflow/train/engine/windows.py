"""word2vec's objectives on walks: skip-gram and CBOW, with negative sampling or a hierarchical softmax.

The table has n input rows, then the output rows: one for each node, or for each inner node of the tree.
A method with inputs of its own copies `_cbow_noise`, and hands mixtures to `learn_cbow_noise`.
"""

from typing import Any, NamedTuple

import numpy as np

from nrlflow.jit import helper, inlined, inlined_view
from nrlflow.train.engine.losses import learn_band, learn_noise, learn_pairs
from nrlflow.train.engine.rounds import worker
from nrlflow.train.engine.scheduler import SharedState, next_block
from nrlflow.train.engine.simd import add_rows
from nrlflow.train.engine.tree import ROOT
from nrlflow.train.engine.workspace import Workspace, block_number, gradient_at, temporary, use, value_at
from nrlflow.walks.rng import random_below
from nrlflow.walks.walker import END

MAX_CENTRES = 80  # the most centres in a segment of a walk
BLOCK_CENTRES = 2 * MAX_CENTRES  # in a block of several segments


class Objective(NamedTuple):
    """`links` is the tree of the hierarchical softmax; with negatives, `noise` is their alias table."""

    n_nodes: int
    window: int
    negatives: int
    noise: np.ndarray
    links: np.ndarray


def blocks_per_walk(length: int) -> int:
    return -(-length // MAX_CENTRES)


def segments_per_block(length: int, cbow: bool, negatives: int) -> int:
    """Skip-gram's noise is least noisy when it is shared among several walks."""
    return BLOCK_CENTRES // min(length, MAX_CENTRES) if negatives and not cbow else 1


@inlined_view
def _segment(paths: np.ndarray, number: int, window: int) -> tuple[np.ndarray, int, int]:
    pieces = (paths.shape[1] + MAX_CENTRES - 1) // MAX_CENTRES
    size = (paths.shape[1] + pieces - 1) // pieces
    path, first = paths[number // pieces], number % pieces * size
    start, stop = max(first - window, 0), min(first + size + window, len(path))
    while stop > start and path[stop - 1] == END:
        stop -= 1
    if stop <= first or stop - start == 1:
        start = stop = first
    return path[start:stop], first - start, min(first + size, stop) - start


@inlined_view
def segment(space: Workspace, paths: np.ndarray, window: int) -> tuple[np.ndarray, int, int]:
    """The block's nodes, and where among them its centres start and stop.

    The segments of a long walk overlap by a window, so that no pair is lost.
    """
    return _segment(paths, block_number(space), window)


@inlined_view
def use_all(space: Workspace, nodes: np.ndarray, first_row: int, room: np.ndarray) -> np.ndarray:
    for k in range(len(nodes)):
        room[k] = use(space, first_row + nodes[k])
    return room[: len(nodes)]


@inlined
def _draw_window(space: Workspace, centre: int, count: int, window: int) -> tuple[int, int]:
    reach = 1 + random_below(space.stream, window)
    return max(centre - reach, 0), min(centre + reach + 1, count)


@inlined
def _learn_path(space: Workspace, left: np.ndarray, node: int, objective: Objective) -> None:
    """log Pr(node | each of left) under the tree."""
    inner_nodes, signs, depth, link = space.ints[3], space.weights[0], 0, objective.links[node]
    while link != ROOT:
        row = objective.n_nodes + (link >> 1)
        inner_nodes[depth], signs[depth] = use(space, row), 1 - 2 * (link & 1)
        depth, link = depth + 1, objective.links[row]
    learn_band(space, left, inner_nodes[:depth], signs, np.int64(0), np.int64(0))


@worker
def _skip_gram_tree(space: Workspace, shared: SharedState, paths: np.ndarray, objective: Objective) -> None:
    while next_block(space, shared):
        nodes, first, last = segment(space, paths, objective.window)
        inputs, around = use_all(space, nodes, 0, space.ints[0]), space.ints[1]
        for centre in range(first, last):
            start, stop = _draw_window(space, centre, len(nodes), objective.window)
            for k in range(start, stop - 1):
                around[k - start] = inputs[k + (k >= centre)]
            _learn_path(space, around[: stop - start - 1], nodes[centre], objective)


@worker
def _skip_gram_noise(space: Workspace, shared: SharedState, paths: np.ndarray, objective: Objective) -> None:
    """A pair weighs its chance of lying within the shrunken window. Four centres make a tile."""
    n, window, centres = objective.n_nodes, objective.window, space.ints[0]
    pairs, chances, middle = space.floats[:BLOCK_CENTRES], space.floats[BLOCK_CENTRES:], window + 3
    for distance in range(1, window + 1):
        chances[middle - distance] = chances[middle + distance] = (window + 1 - distance) / window
    per_block, segments = (
        BLOCK_CENTRES // min(paths.shape[1], MAX_CENTRES),
        len(paths) * ((paths.shape[1] - 1) // MAX_CENTRES + 1),
    )
    while next_block(space, shared):
        done, earlier = 0, block_number(space) * per_block
        for number in range(earlier, min(earlier + per_block, segments)):
            nodes, first, last = _segment(paths, number, window)
            inputs = use_all(space, nodes[first:last], 0, centres[done:])
            outputs = use_all(space, nodes, n, space.ints[1])
            for top in range(first, last, 4):
                start, four = max(top - window, 0), inputs[top - first : top - first + 4]
                around = outputs[start : top + 4 + window]
                learn_band(space, four, around, chances, middle + start - top, np.int64(-1))
            for centre in range(first, last):
                before, after = min(centre, window), min(len(nodes) - 1 - centre, window)
                pairs[done] = before + after - (before * (before - 1) + after * (after - 1)) / (2 * window)
                done += 1
        learn_noise(space, centres[:done], pairs, objective.negatives, objective.noise, n)


@inlined
def _average_context(space: Workspace, inputs: np.ndarray, centre: int, first: int, window: int) -> None:
    """The mean of the inputs around a centre. `space.ints[2]` gets the means and their windows' borders."""
    kept, terms = space.ints[2, centre - first :], space.offsets[0]
    start, stop = _draw_window(space, centre, len(inputs), window)
    kept[0], kept[MAX_CENTRES], kept[2 * MAX_CENTRES], count = temporary(space), start, stop, stop - start - 1
    for k in range(start, stop - 1):
        terms[np.uint64(k - start)] = value_at(space, inputs[np.uint64(k + (k >= centre))])
    add_rows(space.memory, space.width, value_at(space, kept[0]), terms, count, 1 / count)


@inlined
def _spread_gradients(space: Workspace, inputs: np.ndarray, first: int, last: int, window: int) -> None:
    """As in word2vec, each input gets the whole gradient of the means that it is in, not its share."""
    means, starts, stops = space.ints[2], space.ints[2, MAX_CENTRES:], space.ints[2, 2 * MAX_CENTRES :]
    terms = space.offsets[0]
    for k in range(len(inputs)):
        count = 0
        for centre in range(max(k - window, first), min(k + window + 1, last)):
            mean_index = np.uint64(centre - first)
            terms[np.uint64(count)] = gradient_at(space, means[mean_index])
            count += (centre != k) & (starts[mean_index] <= k) & (k < stops[mean_index])
        if count:
            add_rows(space.memory, space.width, gradient_at(space, inputs[k]), terms, count, 1.0)


@helper
def learn_cbow_noise(
    space: Workspace, inputs: np.ndarray, nodes: np.ndarray, first: int, last: int, objective: Objective
) -> None:
    """Predict each centre from the mean of the handles `inputs` around it, one for each of `nodes`.

    It overwrites `space.floats` and `space.ints[1:]`.
    """
    n, ones = objective.n_nodes, space.floats
    outputs, means = space.ints[1, : last - first], space.ints[2, : last - first]
    for k in range(last - first):
        outputs[k], ones[k] = use(space, n + nodes[first + k]), 1  # prefetched while the mean is summed
        _average_context(space, inputs, first + k, first, objective.window)
    learn_pairs(space, means, outputs, ones)
    learn_noise(space, means, ones, objective.negatives, objective.noise, n)
    _spread_gradients(space, inputs, first, last, objective.window)


@worker
def _cbow_noise(space: Workspace, shared: SharedState, paths: np.ndarray, objective: Objective) -> None:
    while next_block(space, shared):
        nodes, first, last = segment(space, paths, objective.window)
        inputs = use_all(space, nodes, 0, space.ints[0])
        learn_cbow_noise(space, inputs, nodes, first, last, objective)


@worker
def _cbow_tree(space: Workspace, shared: SharedState, paths: np.ndarray, objective: Objective) -> None:
    while next_block(space, shared):
        nodes, first, last = segment(space, paths, objective.window)
        inputs = use_all(space, nodes, 0, space.ints[0])
        for k in range(last - first):
            _average_context(space, inputs, first + k, first, objective.window)
            _learn_path(space, space.ints[2, k : k + 1], nodes[first + k], objective)
        _spread_gradients(space, inputs, first, last, objective.window)


def window_worker(cbow: bool, negatives: int) -> Any:
    if negatives:
        return _cbow_noise if cbow else _skip_gram_noise
    return _cbow_tree if cbow else _skip_gram_tree
