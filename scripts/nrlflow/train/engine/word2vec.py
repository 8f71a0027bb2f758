"""Setting the engine up for walks, and feeding them to it."""

from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from nrlflow.graph.dataset import Size
from nrlflow.recipe import Inputs
from nrlflow.settings import Settings
from nrlflow.train.engine.losses import noise_handles, noise_shares, noise_table
from nrlflow.train.engine.rounds import Engine, Schedule, engine_memory
from nrlflow.train.engine.simd import LINE
from nrlflow.train.engine.tree import fork_shares, huffman_tree
from nrlflow.train.engine.windows import CENTRES, SPAN, Objective, blocks_per_walk, stretches_per_block
from nrlflow.walks.corpus import CHUNK, Walks

USUAL_DEPTH = 32


class Word2VecParams(Settings):
    """No negatives means the hierarchical softmax. The rate falls to `final_share` of itself."""

    dim: int = Field(128, ge=1)
    walks: int = Field(10, ge=1)
    length: int = Field(80, ge=2, le=CHUNK)
    window: int = Field(10, ge=1, le=1000)
    negatives: int = Field(5, ge=0, le=1000)
    cbow: bool = False
    rate: float = Field(0.025, gt=0, le=10)
    final_share: float = Field(1e-4, ge=0, le=1)
    epochs: int = Field(1, ge=1)


class Earlier(NamedTuple):
    """A trained model to go on from. `mobility` scales the steps of each row of `table`."""

    visits: np.ndarray
    links: np.ndarray
    table: np.ndarray
    mobility: np.ndarray


def _handles(params: Word2VecParams, depth: int) -> int:
    """For a block: inputs, outputs, CBOW's bags, and noise or forks."""
    if params.negatives and not params.cbow:
        return 2 * CENTRES + 4 * (SPAN + params.window) + noise_handles(CENTRES)
    return 4 * (SPAN + params.window) + (noise_handles(SPAN) if params.negatives else SPAN * depth)


def word2vec_memory(size: Size, params: Word2VecParams) -> float:
    """The table, a copy of the vectors if its rows are padded, and a chunk of walks while it is counted."""
    table = engine_memory(2 * size.nodes, params.dim, _handles(params, USUAL_DEPTH))
    return table + 4.0 * size.nodes * params.dim * (params.dim % LINE > 0) + 24 * CHUNK


def word2vec_work(size: Size, params: Word2VecParams) -> float:
    pairs = size.nodes * params.walks * params.length * params.epochs * (params.window + 1)
    return pairs * (params.dim + 32) * (params.negatives + 5 if params.negatives else 30) * 2e-11


class Word2Vec:
    """An engine with random input rows, ready for `train`.

    A method with inputs of its own names the loads of its `extra_rows`, which follow the output rows,
    and the `extra_handles` that it takes for each node of a block.
    """

    def __init__(
        self,
        inputs: Inputs,
        walks: Walks,
        params: Word2VecParams,
        extra_rows: np.ndarray | None = None,
        extra_handles: int = 0,
        earlier: Earlier | None = None,
    ) -> None:
        n, (count, length) = inputs.data.graph.n_nodes, walks.paths.shape
        self.walks, self.epochs, self.pieces = walks, params.epochs, blocks_per_walk(length)
        self.together = stretches_per_block(length, params.cbow, params.negatives)
        seen = walks.visits(n)
        self.visits = seen if earlier is None else earlier.visits
        blocks = self._blocks(count)
        centres = seen / blocks  # of each node in a block
        contexts = min(params.window + 1, length - 1)
        predictions = centres * (1 if params.cbow else contexts)
        if params.negatives:
            links, noise, depth = np.empty(0, np.int32), noise_table(self.visits), 0
            outputs = predictions + params.negatives * predictions.sum() * noise_shares(self.visits)
        else:
            links, noise = (
                huffman_tree(seen) if earlier is None else earlier.links,
                np.empty((0, 2), np.uint32),
            )
            outputs, depth = fork_shares(links, predictions)
        self.objective = Objective(n, params.window, params.negatives, noise, links)
        loads = np.concatenate([centres * contexts, outputs, [] if extra_rows is None else extra_rows])
        if earlier is not None:
            loads *= earlier.mobility
        schedule = Schedule(
            "training",
            params.epochs * blocks,
            params.rate,
            inputs.seed,
            inputs.checkpoint,
            params.final_share,
        )
        handles = _handles(params, depth) + extra_handles * (SPAN + 2 * params.window)
        self.engine = Engine(loads, params.dim, schedule, handles, tile=max(2 * params.window + 4, depth))
        if earlier is None:
            self.engine.randomise(n)
        else:
            self.engine.table[:] = earlier.table
            self.engine.steps *= earlier.mobility

    def _blocks(self, walks: int) -> int:
        return -(-walks * self.pieces // self.together)

    def train(self, work: Any, *arguments: Any) -> None:
        """Run `work(desk, shift, paths, objective, *arguments)` over all walks."""
        for _ in range(self.epochs):
            for paths in self.walks.chunks():
                self.engine.run(work, self._blocks(len(paths)), paths, self.objective, *arguments)
