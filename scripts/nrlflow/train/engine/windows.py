"""word2vec's objectives on walks: skip-gram and CBOW, with negative sampling or a hierarchical softmax.

The table has n input rows, then the output rows: one for each node, or for each fork of the tree.
A method with inputs of its own copies `_cbow_noise`, and hands mixtures to `learn_cbow_noise`.
"""

from typing import Any, NamedTuple

import numpy as np

from nrlflow.train.engine.desk import Desk, blank, block_number, mix, unmix, use
from nrlflow.train.engine.losses import learn_noise, learn_pairs, learn_tile
from nrlflow.train.engine.rounds import Shift, next_block, worker
from nrlflow.train.engine.tree import ROOT
from nrlflow.walks.rng import below, inlined, inner, viewing
from nrlflow.walks.walker import END

SPAN = 80  # the most centres in a block


class Objective(NamedTuple):
    """With no negatives `links` is the tree; otherwise `noise` is the alias table."""

    n_nodes: int
    window: int
    negatives: int
    noise: np.ndarray
    links: np.ndarray


def blocks_per_walk(length: int) -> int:
    return -(-length // SPAN)


@viewing
def stretch(desk: Desk, paths: np.ndarray, window: int) -> tuple[np.ndarray, int, int]:
    """The block's nodes, and where among them its centres start and stop.

    The blocks of a long walk overlap by a window, so that no pair is lost.
    """
    block, pieces = block_number(desk), (paths.shape[1] + SPAN - 1) // SPAN
    size = (paths.shape[1] + pieces - 1) // pieces
    path, first = paths[block // pieces], block % pieces * size
    start, stop = max(first - window, 0), min(first + size + window, len(path))
    while stop > start and path[stop - 1] == END:
        stop -= 1
    if stop <= first or stop - start == 1:
        start = stop = first
    return path[start:stop], first - start, min(first + size, stop) - start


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
    for i in range(1, len(left)):
        for j in range(depth):
            desk.weights[i, j] = signs[j]
    learn_tile(desk, left, forks[:depth])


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
    """Four centres at a time share one draw of the window, which makes their pairs a small tile."""
    n, window, pairs = objective.n_nodes, objective.window, desk.amounts
    while next_block(desk, shift):
        nodes, first, last = stretch(desk, paths, window)
        inputs = use_all(desk, nodes[first:last], 0, desk.lists[0])
        outputs = use_all(desk, nodes, n, desk.lists[1])
        for top in range(first, last, 4):
            rows, reach = min(4, last - top), 1 + below(desk.stream, window)
            start, stop = max(top - reach, 0), min(top + rows + reach, len(nodes))
            for i in range(rows):
                centre = top + i
                for j in range(stop - start):
                    desk.weights[i, j] = abs(start + j - centre) <= reach
                desk.weights[i, centre - start] = 0
                pairs[centre - first] = min(centre + reach, stop - 1) - max(centre - reach, start)
            learn_tile(desk, inputs[top - first : top - first + rows], outputs[start:stop])
        learn_noise(desk, inputs, pairs, objective.negatives, objective.noise, n)


@inlined
def _bag(desk: Desk, inputs: np.ndarray, centre: int, start: int, stop: int) -> int:
    bag = blank(desk)
    for k in range(start, stop - 1):
        mix(desk, bag, inputs[k + (k >= centre)], 1 / (stop - start - 1))
    return bag


@inlined
def _unbag(desk: Desk, bag: int, inputs: np.ndarray, centre: int, start: int, stop: int) -> None:
    # As in word2vec, each input gets the whole gradient of the mean, not its share.
    for k in range(start, stop - 1):
        unmix(desk, bag, inputs[k + (k >= centre)], 1.0)


@inner
def learn_cbow_noise(
    desk: Desk, inputs: np.ndarray, nodes: np.ndarray, first: int, last: int, objective: Objective
) -> None:
    """Predict each centre from the mean of the handles `inputs` around it, one for each of `nodes`.

    It overwrites `desk.amounts` and `desk.lists[1:]`.
    """
    n, count, ones = objective.n_nodes, last - first, desk.amounts
    outputs, bags = use_all(desk, nodes[first:last], n, desk.lists[1]), desk.lists[2, :count]
    windows = desk.lists[2, count:]
    for k in range(count):
        start, stop = _draw_window(desk, first + k, len(nodes), objective.window)
        bags[k], ones[k] = _bag(desk, inputs, first + k, start, stop), 1
        windows[2 * k], windows[2 * k + 1] = start, stop
    learn_pairs(desk, bags, outputs, ones)
    learn_noise(desk, bags, ones, objective.negatives, objective.noise, n)
    for k in range(count):
        _unbag(desk, bags[k], inputs, first + k, windows[2 * k], windows[2 * k + 1])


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
        inputs, bag = use_all(desk, nodes, 0, desk.lists[0]), desk.lists[1, :1]
        for centre in range(first, last):
            start, stop = _draw_window(desk, centre, len(nodes), objective.window)
            bag[0] = _bag(desk, inputs, centre, start, stop)
            _learn_path(desk, bag, nodes[centre], objective)
            _unbag(desk, bag[0], inputs, centre, start, stop)


def window_worker(cbow: bool, negatives: int) -> Any:
    if negatives:
        return _cbow_noise if cbow else _skip_gram_noise
    return _cbow_tree if cbow else _skip_gram_tree
