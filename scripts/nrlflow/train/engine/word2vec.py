"""Setting the engine up for walks, and feeding them to it."""

from typing import Any

import numpy as np
from pydantic import Field

from nrlflow.graph.dataset import Size
from nrlflow.recipe import Inputs
from nrlflow.settings import Settings
from nrlflow.train.engine.losses import noise_handles, noise_shares, noise_table
from nrlflow.train.engine.rounds import Engine, Schedule, engine_memory
from nrlflow.train.engine.tree import fork_shares, huffman_tree
from nrlflow.train.engine.windows import SPAN, Objective, blocks_per_walk
from nrlflow.walks.corpus import CHUNK, Walks

USUAL_DEPTH = 32


class Word2VecParams(Settings):
    """No negatives means the hierarchical softmax."""

    dim: int = Field(128, ge=1)
    walks: int = Field(10, ge=1)
    length: int = Field(80, ge=2, le=CHUNK)
    window: int = Field(10, ge=1, le=1000)
    negatives: int = Field(5, ge=0, le=1000)
    cbow: bool = False
    rate: float = Field(0.025, gt=0, le=10)
    epochs: int = Field(1, ge=1)


def _handles(params: Word2VecParams, depth: int) -> int:
    outputs = noise_handles(SPAN, params.negatives) if params.negatives else SPAN * depth
    return 2 * (SPAN + 2 * params.window) + 2 * SPAN * params.cbow + outputs


def word2vec_memory(size: Size, params: Word2VecParams) -> float:
    """The table, and a copy of its input half."""
    table = engine_memory(2 * size.nodes, params.dim, _handles(params, USUAL_DEPTH))
    return table + 4.0 * size.nodes * params.dim + 24 * CHUNK


class Word2Vec:
    """An engine with random input rows, ready for `train`.

    A method with inputs of its own names the loads of its `extra_rows`, which follow the output rows,
    and the `extra_handles` that it takes for each node of a block. `visits` and `links` replace the
    counts and the tree that the walks would give.
    """

    def __init__(
        self,
        inputs: Inputs,
        walks: Walks,
        params: Word2VecParams,
        extra_rows: np.ndarray | None = None,
        extra_handles: int = 0,
        visits: np.ndarray | None = None,
        links: np.ndarray | None = None,
    ) -> None:
        n, (count, length) = inputs.data.graph.n_nodes, walks.paths.shape
        self.walks, self.epochs, self.pieces = walks, params.epochs, blocks_per_walk(length)
        seen = walks.visits(n)
        self.visits = seen if visits is None else visits
        centres = seen / (count * self.pieces)  # of each node in a block
        contexts = min(params.window + 1, length - 1)
        predictions = centres * (1 if params.cbow else contexts)
        if params.negatives:
            links, noise, depth = np.empty(0, np.int32), noise_table(self.visits), 0
            outputs = predictions + params.negatives * predictions.sum() * noise_shares(self.visits)
        else:
            links, noise = huffman_tree(seen) if links is None else links, np.empty((0, 2), np.uint32)
            outputs, depth = fork_shares(links, predictions)
        self.objective = Objective(n, params.window, params.negatives, noise, links)
        loads = np.concatenate([centres * contexts, outputs, [] if extra_rows is None else extra_rows])
        blocks = params.epochs * count * self.pieces
        schedule = Schedule("training", blocks, params.rate, inputs.seed, inputs.checkpoint)
        handles = _handles(params, depth) + extra_handles * (SPAN + 2 * params.window)
        tile = max(2 * params.window + 4, params.negatives + 3, depth, 60)
        self.engine = Engine(loads, params.dim, schedule, handles, tile)
        self.engine.randomise(n)

    def train(self, work: Any, *arguments: Any) -> None:
        """Run `work(desk, shift, paths, objective, *arguments)` over all walks."""
        for _ in range(self.epochs):
            for paths in self.walks.chunks():
                self.engine.run(work, len(paths) * self.pieces, paths, self.objective, *arguments)
