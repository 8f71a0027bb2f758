"""Setting the engine up for walks, and feeding them to it."""

from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from nrlflow.graph.audit import isolated
from nrlflow.graph.dataset import Size
from nrlflow.graph.direction import DirectionParams
from nrlflow.recipe import Inputs
from nrlflow.train.engine.losses import noise_handles, noise_shares, noise_table
from nrlflow.train.engine.rounds import Engine, Schedule, engine_memory
from nrlflow.train.engine.simd import CACHE_LINE
from nrlflow.train.engine.tree import huffman_tree, inner_node_shares
from nrlflow.train.engine.windows import (
    BLOCK_CENTRES,
    MAX_CENTRES,
    MAX_TOP_NODES,
    blocks_per_walk,
    objective_for,
    segments_per_block,
)
from nrlflow.walks.corpus import CHUNK, Walks

TYPICAL_DEPTH = 32
FULL_RUN_VISITS = 640  # of the mean node; a run with as many starts as word2vec does
MAX_START_SPREAD = 1.4  # × √dim, at which a vector starts with the length 0.4


class Word2VecParams(DirectionParams):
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


class WarmStart(NamedTuple):
    """A trained model to continue from. `step_scale` scales the steps of each row of `table`."""

    visits: np.ndarray
    links: np.ndarray
    table: np.ndarray
    step_scale: np.ndarray


def _handles(params: Word2VecParams, depth: int) -> int:
    """The handles of one block: inputs, outputs, CBOW's means, and negatives or inner nodes."""
    if params.negatives and not params.cbow:
        return 2 * BLOCK_CENTRES + 4 * (MAX_CENTRES + params.window) + noise_handles(BLOCK_CENTRES)
    return 4 * (MAX_CENTRES + params.window) + (
        noise_handles(MAX_CENTRES) if params.negatives else MAX_CENTRES * depth + MAX_TOP_NODES
    )


def _start_spread(params: Word2VecParams) -> float:
    """How much wider than word2vec's the random start is. A short run would be spent on growing from that."""
    visits = params.epochs * params.walks * params.length
    return float(min(FULL_RUN_VISITS / visits, MAX_START_SPREAD * params.dim**0.5))


def word2vec_memory(size: Size, params: Word2VecParams) -> float:
    """The table, a copy of the vectors if its rows are padded, and a chunk of walks while it is counted."""
    table = engine_memory(2 * size.nodes, params.dim, _handles(params, TYPICAL_DEPTH))
    return table + 4.0 * size.nodes * params.dim * (params.dim % CACHE_LINE > 0) + 24 * CHUNK


def word2vec_work(size: Size, params: Word2VecParams) -> float:
    pairs = size.nodes * params.walks * params.length * params.epochs * (params.window + 1)
    return pairs * (params.dim + 32) * (params.negatives + 5 if params.negatives else 30) * 5e-11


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
        warm_start: WarmStart | None = None,
    ) -> None:
        n, (count, length) = inputs.data.graph.n_nodes, walks.paths.shape
        self.walks, self.epochs, self.pieces = walks, params.epochs, blocks_per_walk(length)
        self.per_block = segments_per_block(length, params.cbow, params.negatives)
        seen = walks.visits(n)
        self.visits = seen if warm_start is None else warm_start.visits
        blocks = self._blocks(count)
        centres = seen / blocks  # of each node in a block
        contexts = min(params.window + 1, length - 1)
        predictions = centres * (1 if params.cbow else contexts)
        if params.negatives:
            links, noise, depth = np.empty(0, np.int32), noise_table(self.visits), 0
            outputs = predictions + params.negatives * predictions.sum() * noise_shares(self.visits)
        else:
            links, noise = (
                huffman_tree(seen) if warm_start is None else warm_start.links,
                np.empty((0, 2), np.uint32),
            )
            outputs, depth = inner_node_shares(links, predictions)
        self.objective = objective_for(seen, params.window, params.negatives, noise, links)
        loads = np.concatenate([centres * contexts, outputs, [] if extra_rows is None else extra_rows])
        if warm_start is not None:
            loads *= warm_start.step_scale
        schedule = Schedule(
            "training",
            params.epochs * blocks,
            params.rate,
            inputs.seed,
            inputs.checkpoint,
            params.final_share,
        )
        handles = _handles(params, depth) + extra_handles * (MAX_CENTRES + 2 * params.window)
        self.engine = Engine(
            loads, params.dim, schedule, handles, tile=max(2 * params.window + MAX_CENTRES, depth)
        )
        if warm_start is None:
            self.engine.randomise(n)
            if (spread := _start_spread(params)) > 1:
                self.engine.table[:n] *= np.where(isolated(inputs.data.graph), 1, spread).astype(np.float32)[
                    :, None
                ]
        else:
            self.engine.table[:] = warm_start.table
            self.engine.steps *= warm_start.step_scale

    def _blocks(self, walks: int) -> int:
        return -(-walks * self.pieces // self.per_block)

    def train(self, work: Any, *arguments: Any) -> None:
        """Run `work(space, shared, paths, objective, *arguments)` over all walks."""
        for _ in range(self.epochs):
            for paths in self.walks.chunks():
                self.engine.run(work, self._blocks(len(paths)), paths, self.objective, *arguments)
