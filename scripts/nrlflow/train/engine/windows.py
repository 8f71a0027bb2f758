"""word2vec's objectives on walks: skip-gram and CBOW, with negative sampling or a hierarchical softmax.

The table has n input rows, then the output rows: one for each node, or for each fork of the tree.
A method with inputs of its own copies `_cbow_noise`, and hands mixtures to `learn_cbow_noise`.
"""

from typing import Any, NamedTuple

import numpy as np

from nrlflow.train.engine.desk import Desk, blank, block_number, gradient_at, use, value_at
from nrlflow.train.engine.losses import learn_band, learn_noise, learn_pairs
from nrlflow.train.engine.rounds import worker
from nrlflow.train.engine.shifts import Shift, next_block
from nrlflow.train.engine.simd import add_rows
from nrlflow.train.engine.tree import ROOT
from nrlflow.walks.rng import below, inlined, inner, viewing
from nrlflow.walks.walker import END

SPAN = 80  # the most centres in a stretch of a walk
CENTRES = 2 * SPAN  # in a block of several stretches


class Objective(NamedTuple):
    """With no negatives `links` is the tree; otherwise `noise` is the alias table."""

    n_nodes: int
    window: int
    negatives: int
    noise: np.ndarray
    links: np.ndarray


def blocks_per_walk(length: int) -> int:
    return -(-length // SPAN)


def stretches_per_block(length: int, cbow: bool, negatives: int) -> int:
    """Skip-gram's noise is least noisy when it is shared among several walks."""
    return CENTRES // min(length, SPAN) if negatives and not cbow else 1


@viewing
def _stretch(paths: np.ndarray, number: int, window: int) -> tuple[np.ndarray, int, int]:
    pieces = (paths.shape[1] + SPAN - 1) // SPAN
    size = (paths.shape[1] + pieces - 1) // pieces
    path, first = paths[number // pieces], number % pieces * size
    start, stop = max(first - window, 0), min(first + size + window, len(path))
    while stop > start and path[stop - 1] == END:
        stop -= 1
    if stop <= first or stop - start == 1:
        start = stop = first
    return path[start:stop], first - start, min(first + size, stop) - start


@viewing
def stretch(desk: Desk, paths: np.ndarray, window: int) -> tuple[np.ndarray, int, int]:
    """The block's nodes, and where among them its centres start and stop.

    The stretches of a long walk overlap by a window, so that no pair is lost.
    """
    return _stretch(paths, block_number(desk), window)


@viewing
def use_all(desk: Desk, nodes: np.ndarray, first_row: int, room: np.ndarray) -> np.ndarray:
    for k in range(len(nodes)):
        room[k] = use(desk, first_row + nodes[k])
    return room[: len(nodes)]


@inlined
def _draw_window(desk: Desk, centre: int, count: int, window: int) -> tuple[int, int]:
    reach = 1 + below(desk.stream, window)
    return max(centre - reach, 0), min(centre + reach + 1, count)


@inlined
def _learn_path(desk: Desk, left: np.ndarray, node: int, objective: Objective) -> None:
    """log Pr(node | each of left) under the tree."""
    forks, signs, depth, link = desk.lists[3], desk.weights[0], 0, objective.links[node]
    while link != ROOT:
        row = objective.n_nodes + (link >> 1)
        forks[depth], signs[depth] = use(desk, row), 1 - 2 * (link & 1)
        depth, link = depth + 1, objective.links[row]
    learn_band(desk, left, forks[:depth], signs, np.int64(0), np.int64(0))


@worker
def _skip_gram_tree(desk: Desk, shift: Shift, paths: np.ndarray, objective: Objective) -> None:
    while next_block(desk, shift):
        nodes, first, last = stretch(desk, paths, objective.window)
        inputs, around = use_all(desk, nodes, 0, desk.lists[0]), desk.lists[1]
        for centre in range(first, last):
            start, stop = _draw_window(desk, centre, len(nodes), objective.window)
            for k in range(start, stop - 1):
                around[k - start] = inputs[k + (k >= centre)]
            _learn_path(desk, around[: stop - start - 1], nodes[centre], objective)


@worker
def _skip_gram_noise(desk: Desk, shift: Shift, paths: np.ndarray, objective: Objective) -> None:
    """A pair weighs its chance of lying within the shrunken window. Four centres make a tile."""
    n, window, centres = objective.n_nodes, objective.window, desk.lists[0]
    pairs, chances, middle = desk.amounts[:CENTRES], desk.amounts[CENTRES:], window + 3
    for distance in range(1, window + 1):
        chances[middle - distance] = chances[middle + distance] = (window + 1 - distance) / window
    together, stretches = (
        CENTRES // min(paths.shape[1], SPAN),
        len(paths) * ((paths.shape[1] - 1) // SPAN + 1),
    )
    while next_block(desk, shift):
        done, earlier = 0, block_number(desk) * together
        for number in range(earlier, min(earlier + together, stretches)):
            nodes, first, last = _stretch(paths, number, window)
            inputs = use_all(desk, nodes[first:last], 0, centres[done:])
            outputs = use_all(desk, nodes, n, desk.lists[1])
            for top in range(first, last, 4):
                start, four = max(top - window, 0), inputs[top - first : top - first + 4]
                around = outputs[start : top + 4 + window]
                learn_band(desk, four, around, chances, middle + start - top, np.int64(-1))
            for centre in range(first, last):
                before, after = min(centre, window), min(len(nodes) - 1 - centre, window)
                pairs[done] = before + after - (before * (before - 1) + after * (after - 1)) / (2 * window)
                done += 1
        learn_noise(desk, centres[:done], pairs, objective.negatives, objective.noise, n)


@inlined
def _bag(desk: Desk, inputs: np.ndarray, centre: int, first: int, window: int) -> None:
    """The mean of the inputs around a centre. `desk.lists[2]` gets the bags, their starts and their stops."""
    kept, terms = desk.lists[2, centre - first :], desk.offsets[0]
    start, stop = _draw_window(desk, centre, len(inputs), window)
    kept[0], kept[SPAN], kept[2 * SPAN], count = blank(desk), start, stop, stop - start - 1
    for k in range(start, stop - 1):
        terms[np.uint64(k - start)] = value_at(desk, inputs[np.uint64(k + (k >= centre))])
    add_rows(desk.memory, desk.width, value_at(desk, kept[0]), terms, count, 1 / count)


@inlined
def _unbag(desk: Desk, inputs: np.ndarray, first: int, last: int, window: int) -> None:
    """As in word2vec, each input gets the whole gradient of the means that it is in, not its share."""
    bags, starts, stops = desk.lists[2], desk.lists[2, SPAN:], desk.lists[2, 2 * SPAN :]
    terms = desk.offsets[0]
    for k in range(len(inputs)):
        count = 0
        for centre in range(max(k - window, first), min(k + window + 1, last)):
            bag = np.uint64(centre - first)
            terms[np.uint64(count)] = gradient_at(desk, bags[bag])
            count += (centre != k) & (starts[bag] <= k) & (k < stops[bag])
        if count:
            add_rows(desk.memory, desk.width, gradient_at(desk, inputs[k]), terms, count, 1.0)


@inner
def learn_cbow_noise(
    desk: Desk, inputs: np.ndarray, nodes: np.ndarray, first: int, last: int, objective: Objective
) -> None:
    """Predict each centre from the mean of the handles `inputs` around it, one for each of `nodes`.

    It overwrites `desk.amounts` and `desk.lists[1:]`.
    """
    n, ones = objective.n_nodes, desk.amounts
    outputs, bags = desk.lists[1, : last - first], desk.lists[2, : last - first]
    for k in range(last - first):
        outputs[k], ones[k] = use(desk, n + nodes[first + k]), 1  # it arrives while the bag is summed
        _bag(desk, inputs, first + k, first, objective.window)
    learn_pairs(desk, bags, outputs, ones)
    learn_noise(desk, bags, ones, objective.negatives, objective.noise, n)
    _unbag(desk, inputs, first, last, objective.window)


@worker
def _cbow_noise(desk: Desk, shift: Shift, paths: np.ndarray, objective: Objective) -> None:
    while next_block(desk, shift):
        nodes, first, last = stretch(desk, paths, objective.window)
        inputs = use_all(desk, nodes, 0, desk.lists[0])
        learn_cbow_noise(desk, inputs, nodes, first, last, objective)


@worker
def _cbow_tree(desk: Desk, shift: Shift, paths: np.ndarray, objective: Objective) -> None:
    while next_block(desk, shift):
        nodes, first, last = stretch(desk, paths, objective.window)
        inputs = use_all(desk, nodes, 0, desk.lists[0])
        for k in range(last - first):
            _bag(desk, inputs, first + k, first, objective.window)
            _learn_path(desk, desk.lists[2, k : k + 1], nodes[first + k], objective)
        _unbag(desk, inputs, first, last, objective.window)


def window_worker(cbow: bool, negatives: int) -> Any:
    if negatives:
        return _cbow_noise if cbow else _skip_gram_noise
    return _cbow_tree if cbow else _skip_gram_tree
