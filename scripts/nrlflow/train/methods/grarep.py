"""GraRep: one block of columns for each power of P, from the SVD of its shifted logarithm."""

import numpy as np
from pydantic import PositiveInt

from nrlflow.embedding import Embedding, unit_rows
from nrlflow.graph.dataset import Size
from nrlflow.progress import Progress
from nrlflow.proximity.factorise import left_factor, working_memory
from nrlflow.proximity.logs import log_powers
from nrlflow.proximity.matrices import need
from nrlflow.recipe import Inputs, Method
from nrlflow.settings import Settings


class Params(Settings):
    """`order` is the paper's K. `dim` counts all its blocks together."""

    dim: PositiveInt = 768
    order: PositiveInt = 6


def fit(inputs: Inputs, params: Params) -> Embedding:
    graph = inputs.data.graph
    vectors = np.empty((graph.n_nodes, params.dim), np.float32)
    blocks = np.array_split(vectors, min(params.order, params.dim), axis=1)
    progress = Progress("grarep", len(blocks))
    for block, logs in zip(blocks, log_powers(inputs.made["transition"], len(blocks)), strict=True):
        block[:] = unit_rows(left_factor(logs, block.shape[1]))
        progress.advance()
    return Embedding(graph.ids, vectors)


def memory(size: Size, params: Params) -> float:
    power_and_logs = 10 * size.nodes**2 if params.order > 1 else 0
    return power_and_logs + 4 * size.nodes * params.dim + working_memory(size, -(-params.dim // params.order))


METHOD = Method(
    params=Params,
    fit=fit,
    needs=lambda params: need("transition", loops=False),
    memory=memory,
    seeded=False,
    uses=("weights",),
    citation="Cao, Lu and Xu, GraRep: learning graph representations with global structural information, "
    "CIKM 2015",
)
