"""SNS's model: CBOW in which a context node stands for c1 × itself + c2 × Σ s × its similar nodes.

The table holds each share as the logarithm of a factor on its starting value: on its odds for c1 and
c2, and before normalising for s. So c stays between 0 and 1, and a node's s sum to 1, without clipping.

Time goes into the rows that change, so two gradients are sampled, without bias: one similar node, drawn
by s, takes the step of them all, and the shares take one larger step in several blocks. `exact`
updates sample neither. `printed` ones do not either, and follow the paper's rules to the letter: the table
then holds what is added to each share, and shares are clipped.
"""

from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from nrlflow.jit import helper, inlined
from nrlflow.recipe import Inputs
from nrlflow.train.engine.rounds import worker
from nrlflow.train.engine.scheduler import SharedState, next_block
from nrlflow.train.engine.simd import add_row, dot, prefetch_row
from nrlflow.train.engine.windows import MAX_CENTRES, Objective, blocks_per_walk, learn_cbow_noise, segment
from nrlflow.train.engine.word2vec import Word2Vec, Word2VecParams
from nrlflow.train.engine.workspace import (
    Workspace,
    block_number,
    gradient,
    gradient_at,
    mix,
    row_at,
    temporary,
    unmix,
    use,
    value_at,
)

Updates = Literal["sampled", "exact", "printed"]

BLOCKS_PER_SHARE_STEP = 8
MIN_SHARE = np.float32(1e-4)  # of a clipped share, so that a node's s can still be scaled to sum to 1
GOLDEN_RATIO = (5**0.5 - 1) / 2
MAX_LOG = np.float32(30)
MAX_SIMILAR = MAX_CENTRES  # their derivatives reuse the part of `Workspace.floats` that CBOW needed


class Branch(NamedTuple):
    """Shares are numbered: c1 and c2 of each tier, then the entries of the similarity matrix.

    What is learned of them fills the table from `first_row` on, `per_row` to a row.
    """

    tier: np.ndarray
    indptr: np.ndarray  # into the numbered shares
    similar: np.ndarray  # the node of each numbered share
    start: np.ndarray
    first_row: int
    per_row: int
    max_similar: int
    learned: bool
    sampled: bool
    printed: bool


class StructuralCbow:
    """`c` has the starting c1 and c2 of each tier, and `scores` the starting s."""

    def __init__(
        self,
        inputs: Inputs,
        params: Word2VecParams,
        scores: sparse.csr_array,
        tier: np.ndarray,
        c: np.ndarray,
        learned: bool,
        updates: Updates,
    ) -> None:
        walks, nodes, counts = inputs.made["walks"], len(tier), np.diff(scores.indptr)
        c_rows, most = -(-c.size // params.dim), int(counts.max())
        first_s = c_rows * params.dim
        start = np.concatenate([np.resize(c, first_s), scores.data]).astype(np.float32)
        similar = np.concatenate([np.zeros(first_s), scores.indices]).astype(np.int32)
        indptr = scores.indptr.astype(np.int64) + first_s
        self.c = c
        rules = learned, updates == "sampled", learned and updates == "printed"
        self.branch = Branch(
            tier.astype(np.int32), indptr, similar, start, 2 * nodes, params.dim, most, *rules
        )

        count, length = walks.paths.shape
        loads = walks.visits(nodes) / (count * blocks_per_walk(length)) * min(params.window + 1, length - 1)
        s_loads = np.maximum.reduceat(loads.repeat(counts), np.arange(0, scores.nnz, params.dim))
        share_loads = learned * np.concatenate([np.full(c_rows, loads.sum()), s_loads])
        self.model = Word2Vec(inputs, walks, params, share_loads, handles_per_node(most, updates))
        engine = self.model.engine
        # A node also moves whenever one that it resembles is a context.
        engine.steps[:nodes] = engine.damping(loads * c[tier, 0] + scores.T @ (loads * c[tier, 1]))
        if not self.branch.printed:
            # A tier takes the mean of its nodes' steps. Their sum would throw c to 0 or 1 by its noise alone.
            engine.steps[2 * nodes : 2 * nodes + c_rows] *= min(len(c) / nodes, 1)

    def train(self) -> None:
        self.model.train(_work, self.branch)

    def current_c(self) -> np.ndarray:
        stored = self.model.engine.table[self.branch.first_row :].flat[: self.c.size].reshape(self.c.shape)
        if self.branch.printed:
            clipped: np.ndarray = (self.c + stored).clip(MIN_SHARE, 1)
            return clipped
        odds: np.ndarray = self.c * np.exp(stored.clip(-MAX_LOG, MAX_LOG))
        return odds / (odds + (1 - self.c))


def handles_per_node(similar: int, updates: Updates) -> int:
    """Two for the mixture, and one each for the node, the similar nodes that move and the shares."""
    return 3 + (1 if updates == "sampled" else similar) + similar + 2


@inlined
def _entry(branch: Branch, number: int) -> tuple[np.int64, np.int64]:
    """The row and column of what is learned of a share."""
    row = np.int64(np.uint32(number) // np.uint32(branch.per_row))
    return branch.first_row + row, number - row * branch.per_row


@inlined
def _unnormalised_share(space: Workspace, branch: Branch, number: int) -> float:
    if not branch.learned:
        return branch.start[number]
    row, column = _entry(branch, number)
    stored = space.memory[np.uint64(row_at(space, row) + column)]
    if branch.printed:
        return min(max(branch.start[number] + stored, MIN_SHARE), np.float32(1))  # type: ignore[return-value]
    return branch.start[number] * np.exp(min(max(stored, -MAX_LOG), MAX_LOG))


@inlined
def _read_shares(space: Workspace, branch: Branch, node: int, shares: np.ndarray) -> None:
    """Fill `shares` with the node's c1, c2 and s."""
    for k in range(2):
        number = 2 * branch.tier[node] + k
        odds = _unnormalised_share(space, branch, number)
        shares[k] = odds if branch.printed else odds / (odds + (1 - branch.start[number]))
    first, total = branch.indptr[node], np.float32(0)
    for k in range(branch.indptr[node + 1] - first):
        shares[2 + k] = _unnormalised_share(space, branch, first + k)
        total += shares[2 + k]
    for k in range(branch.indptr[node + 1] - first):
        shares[2 + k] /= total


@inlined
def _move_share(space: Workspace, branch: Branch, number: int, slope: float) -> None:
    row, column = _entry(branch, number)
    factor = BLOCKS_PER_SHARE_STEP if branch.sampled else 1
    if branch.printed:
        share = _unnormalised_share(space, branch, number)
        if (share >= 1 and slope > 0) or (share <= MIN_SHARE and slope < 0):
            factor = 0  # a clipped share only moves inwards
    gradient(space, use(space, row))[column] += factor * slope


@helper
def _learn_shares(space: Workspace, branch: Branch, node: int, mixture: int, shares: np.ndarray) -> None:
    memory, width, pull, slopes = space.memory, space.width, gradient_at(space, mixture), space.floats
    first, count, c1, c2 = (
        branch.indptr[node],
        branch.indptr[node + 1] - branch.indptr[node],
        shares[0],
        shares[1],
    )
    own, borrowed = dot(memory, width, pull, row_at(space, node)), 0.0
    for k in range(count):
        slopes[k] = dot(memory, width, pull, row_at(space, branch.similar[first + k]))
        borrowed += shares[2 + k] * slopes[k]
    plain = branch.printed
    _move_share(space, branch, 2 * branch.tier[node], own if plain else c1 * (1 - c1) * own)
    _move_share(space, branch, 2 * branch.tier[node] + 1, borrowed if plain else c2 * (1 - c2) * borrowed)
    for k in range(count):
        slope = slopes[k] if plain else c2 * shares[2 + k] * (slopes[k] - borrowed)
        _move_share(space, branch, first + k, slope)


@worker
def _work(
    space: Workspace, shared: SharedState, paths: np.ndarray, objective: Objective, branch: Branch
) -> None:
    memory, width, indptr, room = space.memory, space.width, branch.indptr, branch.max_similar + 2
    longest = MAX_CENTRES + 2 * objective.window
    mixtures, selves, drawn = space.ints[0], space.ints[0, longest:], space.ints[0, 2 * longest :]
    shares = space.floats[MAX_CENTRES:]  # `room` for each node
    while next_block(space, shared):
        nodes, first, last = segment(space, paths, objective.window)
        for k in range(len(nodes)):
            _read_shares(space, branch, nodes[k], shares[k * room :])
        for k in range(len(nodes)):
            node, ahead, mine = nodes[k], nodes[min(k + 1, len(nodes) - 1)], shares[k * room :]
            for number in range(indptr[ahead], indptr[ahead + 1]):
                prefetch_row(memory, width, row_at(space, branch.similar[number]))
            selves[k], mixtures[k] = use(space, node), temporary(space)
            # Evenly spread draws, which leave the block's random stream to CBOW.
            left = (block_number(space) + k * longest) * GOLDEN_RATIO % 1
            for number in range(indptr[node], indptr[node + 1]):
                s, similar = mine[2 + number - indptr[node]], branch.similar[number]
                add_row(memory, width, value_at(space, mixtures[k]), row_at(space, similar), mine[1] * s)
                drawn[k] = similar if left >= 0 else drawn[k]
                left -= s
            mix(space, mixtures[k], selves[k], mine[0])
        learn_cbow_noise(space, mixtures[: len(nodes)], nodes, first, last, objective)
        for k in range(len(nodes)):
            node, mine = nodes[k], shares[k * room :]
            unmix(space, mixtures[k], selves[k], mine[0])
            if branch.sampled:
                unmix(space, mixtures[k], use(space, drawn[k]), mine[1])
            else:
                for number in range(indptr[node], indptr[node + 1]):
                    s = mine[2 + number - indptr[node]]
                    unmix(space, mixtures[k], use(space, branch.similar[number]), mine[1] * s)
            if branch.learned and (not branch.sampled or block_number(space) % BLOCKS_PER_SHARE_STEP == 0):
                _learn_shares(space, branch, node, mixtures[k], mine)
