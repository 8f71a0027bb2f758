"""word2vec's objectives on walks: skip-gram and CBOW, with negative sampling or a hierarchical softmax.

The table has n input rows, then the output rows: one for each node, or for each inner node of the tree.
A method with inputs of its own copies `_cbow_noise`, and hands mixtures to `learn_cbow_noise`.
"""

from typing import Any, NamedTuple

import numpy as np

from nrlflow.jit import helper, inlined, inlined_view
from nrlflow.train.engine.losses import learn_band, learn_counts, learn_noise, learn_pairs
from nrlflow.train.engine.rounds import worker
from nrlflow.train.engine.scheduler import SharedState, next_block
from nrlflow.train.engine.simd import CACHE_LINE, add_rows
from nrlflow.train.engine.tree import ROOT, inner_node_shares
from nrlflow.train.engine.workspace import Workspace, block_number, gradient_at, temporary, use, value_at
from nrlflow.walks.rng import random_below
from nrlflow.walks.walker import END

MAX_CENTRES = 80  # the most centres in a segment of a walk
TILE_CENTRES = 4
MAX_TOP_NODES = 28
BLOCK_CENTRES = 2 * MAX_CENTRES  # in a block of several segments


class Objective(NamedTuple):
    """What a worker needs besides the walks. The arrays that its loss does not use are empty."""

    n_nodes: int
    window: int
    negatives: int
    noise: np.ndarray  # the alias table of the negatives
    links: np.ndarray  # the tree of the hierarchical softmax
    top_nodes: np.ndarray  # the inner nodes that most paths pass
    top_places: np.ndarray  # for each inner node, its place among those, or −1
    chances: np.ndarray  # of lying in the shrunken window, by offset + window + TILE_CENTRES


def objective_for(
    visits: np.ndarray, window: int, negatives: int, noise: np.ndarray, links: np.ndarray
) -> Objective:
    traffic = inner_node_shares(links, visits)[0] if len(links) else np.zeros(0)
    # A top node costs one product for each input, and saves one for each pair whose path it is on.
    top = np.argsort(-traffic, kind="stable")[: min((window + 2) * 3 // 8 * 4, MAX_TOP_NODES)].astype(
        np.int32
    )
    places = np.full(len(traffic), -1, np.int8)
    places[top] = np.arange(len(top))
    distances = np.abs(np.arange(-window - TILE_CENTRES, window + TILE_CENTRES + CACHE_LINE))
    chances = np.where(distances, np.maximum(window + 1 - distances, 0) / window, 0).astype(np.float32)
    return Objective(len(visits), window, negatives, noise, links, top, places, chances)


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
def _climb(space: Workspace, node: int, at: int, objective: Objective, skips_top: bool) -> tuple[int, Any]:
    """List the inner nodes above a leaf in `space.ints[3]`, from `at`, and its turns in `space.floats`.

    Returns the end of the list, and the link at which the climb stopped.
    """
    inner_nodes, signs, link = space.ints[3], space.floats, np.int64(objective.links[np.uint64(node)])
    while link != ROOT and not (skips_top and objective.top_places[np.uint64(link >> 1)] >= 0):
        row = objective.n_nodes + (link >> 1)
        inner_nodes[np.uint64(at)], signs[np.uint64(at)] = use(space, row), 1 - 2 * (link & 1)
        at, link = at + 1, np.int64(objective.links[np.uint64(row)])
    return at, link


@inlined
def _count_top_path(space: Workspace, link: int, centre: int, count: int, objective: Objective) -> None:
    """Add each context's chance to its count, in `space.weights`, of the turns from `link` up to the root."""
    start, stop = max(centre - objective.window, 0), min(centre + objective.window + 1, count)
    chances = objective.chances[start - centre + objective.window + TILE_CENTRES :]
    while link != ROOT:
        row = objective.top_places[link >> 1] + len(objective.top_nodes) * (link & 1)
        counts = space.weights[row, start:stop]
        for k in range(len(counts)):
            counts[k] += chances[k]
        link = objective.links[objective.n_nodes + (link >> 1)]


@worker
def _skip_gram_tree(space: Workspace, shared: SharedState, paths: np.ndarray, objective: Objective) -> None:
    """The paths of an input's pairs meet near the root, so there it scores each inner node only once."""
    while next_block(space, shared):
        nodes, first, last = segment(space, paths, objective.window)
        inputs, around = use_all(space, nodes, 0, space.ints[0]), space.ints[1]
        top = use_all(space, objective.top_nodes, objective.n_nodes, space.ints[2])
        space.weights[: 2 * len(top), : len(nodes)] = 0
        bottom = end = 0
        for centre in range(first - 1, last):
            following = end
            if centre + 1 < last:  # the next path's rows are fetched while this one is learned
                following, link = _climb(space, nodes[centre + 1], end, objective, True)
                _count_top_path(space, link, centre + 1, len(nodes), objective)
            if end > bottom:
                start, stop = _draw_window(space, centre, len(nodes), objective.window)
                for k in range(start, stop - 1):
                    around[np.uint64(k - start)] = inputs[np.uint64(k + (k >= centre))]
                path = space.ints[3, bottom:end]
                learn_band(space, around[: stop - start - 1], path, space.floats, bottom, np.int64(0))
            bottom, end = end, following
        learn_counts(space, top, inputs)


@worker
def _skip_gram_noise(space: Workspace, shared: SharedState, paths: np.ndarray, objective: Objective) -> None:
    """A pair weighs its chance of lying in the shrunken window, and a centre's noise the sum of those."""
    n, window, centres, pairs = objective.n_nodes, objective.window, space.ints[0], space.floats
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
            for top in range(first, last, TILE_CENTRES):
                start, tile = max(top - window, 0), inputs[top - first : top - first + TILE_CENTRES]
                around, offset = outputs[start : top + TILE_CENTRES + window], start - top
                learn_band(
                    space, tile, around, objective.chances, offset + window + TILE_CENTRES, np.int64(-1)
                )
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
            path = space.ints[3, : _climb(space, nodes[first + k], np.int64(0), objective, False)[0]]
            learn_band(space, space.ints[2, k : k + 1], path, space.floats, np.int64(0), np.int64(0))
        _spread_gradients(space, inputs, first, last, objective.window)


def window_worker(cbow: bool, negatives: int) -> Any:
    if negatives:
        return _cbow_noise if cbow else _skip_gram_noise
    return _cbow_tree if cbow else _skip_gram_tree
