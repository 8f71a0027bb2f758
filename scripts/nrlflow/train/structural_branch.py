"""SNS's model: CBOW in which a context node stands for c1 × itself + c2 × Σ s × its similar nodes.

The table holds each share as the logarithm of a factor on its starting value: on its odds for c1 and
c2, and before normalising for s. So c stays between 0 and 1, and a node's s sum to 1, without clipping.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from nrlflow.recipe import Inputs
from nrlflow.train.engine.desk import Desk, blank, gradient, mix, share_gradient, unmix, use, value
from nrlflow.train.engine.rounds import Shift, next_block, worker
from nrlflow.train.engine.windows import SPAN, Objective, blocks_per_walk, learn_cbow_noise, stretch
from nrlflow.train.engine.word2vec import Word2Vec, Word2VecParams
from nrlflow.walks.rng import inlined

LARGEST_LOG = 30.0
MOST_SIMILAR = SPAN - 2  # their slopes fit the part of `Desk.amounts` that CBOW has finished with


class Branch(NamedTuple):
    """Shares are numbered: c1 and c2 of each tier, then the entries of the similarity matrix.

    Their logarithms fill the table from `first_row` on, `per_row` to a row.
    """

    tier: np.ndarray
    indptr: np.ndarray  # into the numbered shares
    similar: np.ndarray  # the node of each numbered share
    start: np.ndarray
    first_row: int
    per_row: int
    learned: bool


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
    ) -> None:
        walks, nodes, counts = inputs.made["walks"], len(tier), np.diff(scores.indptr)
        start = np.concatenate([c.ravel(), scores.data]).astype(np.float32)
        similar = np.concatenate([np.zeros(c.size), scores.indices]).astype(np.int32)
        indptr = scores.indptr.astype(np.int64) + c.size
        self.branch = Branch(tier.astype(np.int32), indptr, similar, start, 2 * nodes, params.dim, learned)

        count, length = walks.paths.shape
        loads = walks.visits(nodes) / (count * blocks_per_walk(length)) * min(params.window + 1, length - 1)
        share_loads = np.concatenate([np.bincount(tier, loads, len(c)).repeat(2), loads.repeat(counts)])
        row_loads = np.maximum.reduceat(share_loads, np.arange(0, len(start), params.dim))
        self.model = Word2Vec(inputs, walks, params, row_loads, handles_per_node(int(counts.max())))
        # A node also moves whenever one that it resembles is a context.
        engine = self.model.engine
        engine.steps[:nodes] = engine.damping(loads * c[tier, 0] + scores.T @ (loads * c[tier, 1]))

    def train(self) -> None:
        self.model.train(_work, self.branch)

    def shares(self) -> tuple[np.ndarray, np.ndarray]:
        """c1 and c2 of each tier, and the entries of s, as they now stand."""
        indptr, start = self.branch.indptr, self.branch.start.astype(float)
        logs = self.model.engine.table[self.branch.first_row :].ravel()[: len(start)]
        grown = start * np.exp(logs.clip(-LARGEST_LOG, LARGEST_LOG))
        odds = grown[: indptr[0]]
        totals = np.add.reduceat(grown, indptr[:-1]).repeat(np.diff(indptr))
        return (odds / (odds + (1 - start[: indptr[0]]))).reshape(-1, 2), grown[indptr[0] :] / totals


def handles_per_node(similar: int) -> int:
    return 2 * similar + 6


@inlined
def _factor(desk: Desk, branch: Branch, number: int, slot: int, rows: np.ndarray) -> float:
    """The factor that a share has learned so far. Its row's handle goes to `rows[slot]`."""
    if not branch.learned:
        return 1.0
    rows[slot] = use(desk, branch.first_row + number // branch.per_row)
    return np.exp(min(max(value(desk, rows[slot])[number % branch.per_row], -LARGEST_LOG), LARGEST_LOG))


@inlined
def _move_share(desk: Desk, branch: Branch, number: int, handle: int, slope: float) -> None:
    gradient(desk, handle)[number % branch.per_row] += slope


@worker
def _work(desk: Desk, shift: Shift, paths: np.ndarray, objective: Objective, branch: Branch) -> None:
    """Each node of a block has slots for c1, c2 and its s: the share, its part's handle and its own."""
    indptr, start = branch.indptr, branch.start
    longest = SPAN + 2 * objective.window
    inputs, shares = desk.lists[0, :longest], desk.amounts[SPAN:]
    parts, rows = desk.lists[0, longest::2], desk.lists[0, longest + 1 :: 2]
    while next_block(desk, shift):
        nodes, first, last = stretch(desk, paths, objective.window)
        slot = 0
        for node in nodes:
            parts[slot] = use(desk, np.int64(node))
            for k in range(2):
                number = 2 * branch.tier[node] + k
                odds = start[number] * _factor(desk, branch, number, slot + k, rows)
                shares[slot + k] = odds / (odds + (1 - start[number]))
            slot += 2
            total = 0.0
            for number in range(indptr[node], indptr[node + 1]):
                parts[slot] = use(desk, np.int64(branch.similar[number]))
                shares[slot] = start[number] * _factor(desk, branch, number, slot, rows)
                total += shares[slot]
                slot += 1
            for k in range(slot - (indptr[node + 1] - indptr[node]), slot):
                shares[k] /= total

        slot = 0
        for place in range(len(nodes)):
            stop = slot + 2 + indptr[nodes[place] + 1] - indptr[nodes[place]]
            inputs[place] = blank(desk)
            mix(desk, inputs[place], parts[slot], shares[slot])
            for k in range(slot + 2, stop):
                mix(desk, inputs[place], parts[k], shares[slot + 1] * shares[k])
            slot = stop

        learn_cbow_noise(desk, inputs[: len(nodes)], nodes, first, last, objective)

        slot = 0
        for place in range(len(nodes)):
            node, mixture, c1, c2 = nodes[place], inputs[place], shares[slot], shares[slot + 1]
            stop = slot + 2 + indptr[node + 1] - indptr[node]
            unmix(desk, mixture, parts[slot], c1)
            for k in range(slot + 2, stop):
                unmix(desk, mixture, parts[k], c2 * shares[k])
            if branch.learned:
                own, borrowed, slopes = share_gradient(desk, mixture, parts[slot]), 0.0, desk.amounts
                for k in range(slot + 2, stop):
                    slopes[k - slot] = share_gradient(desk, mixture, parts[k])
                    borrowed += shares[k] * slopes[k - slot]
                _move_share(desk, branch, 2 * branch.tier[node], rows[slot], c1 * (1 - c1) * own)
                _move_share(desk, branch, 2 * branch.tier[node] + 1, rows[slot + 1], c2 * (1 - c2) * borrowed)
                for k in range(slot + 2, stop):
                    slope = c2 * shares[k] * (slopes[k - slot] - borrowed)
                    _move_share(desk, branch, indptr[node + 1] - (stop - k), rows[k], slope)
            slot = stop
