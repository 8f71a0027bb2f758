"""Graph factorisation, a name that the papers give to two methods.

`svd` is NEU's baseline, U Σ^½ of P. `sgd` is LINE's, from Ahmed et al.: it lowers
½ Σ (wᵢⱼ − uᵢ·uⱼ)² + ½ penalty Σ ‖uᵢ‖², where the first sum is over the edges alone.
"""

from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from nrlflow.embedding import Embedding
from nrlflow.graph.graph import Graph
from nrlflow.jit import kernel
from nrlflow.progress import Progress
from nrlflow.proximity.factorise import classifier_scale, left_factor, working_memory
from nrlflow.proximity.matrices import need, reciprocal
from nrlflow.recipe import Inputs, Method
from nrlflow.settings import Settings


class Params(Settings):
    """The last three are for `sgd`."""

    dim: PositiveInt = 128
    solver: Literal["svd", "sgd"] = "svd"
    epochs: PositiveInt = 50
    learning_rate: float = Field(0.1, gt=0)
    penalty: NonNegativeFloat = 0.1


def descend(graph: Graph, params: Params, seed: int) -> np.ndarray:
    """Weights are divided by the largest, since a step grows with the weight."""
    rng = np.random.default_rng(seed)
    pairs, weights = graph.edges()
    pairs, weights = pairs.astype(np.int64), weights / weights.max(initial=0)
    # A node's penalty is shared among the visits that it gets in an epoch.
    decay = (params.penalty * reciprocal(graph.degrees().astype(float))).astype(np.float32)
    vectors = 0.1 * params.dim**-0.5 * rng.standard_normal((graph.n_nodes, params.dim), np.float32)
    vectors[graph.degrees() == 0] = 0
    progress = Progress("gf", params.epochs)
    for epoch in range(params.epochs):
        order = rng.permutation(len(pairs))
        rate = np.float32(params.learning_rate * (1 - epoch / params.epochs))
        _epoch(pairs.take(order, axis=0), weights[order], decay, rate, vectors)
        progress.advance()
    return vectors


@kernel(fastmath=True)
def _epoch(
    pairs: np.ndarray, weights: np.ndarray, decay: np.ndarray, rate: float, vectors: np.ndarray
) -> None:
    for edge in range(len(pairs)):
        u, v = pairs[edge, 0], pairs[edge, 1]
        error = weights[edge]
        for k in range(vectors.shape[1]):
            error -= vectors[u, k] * vectors[v, k]
        pull, shrink_u, shrink_v = rate * error, rate * decay[u], rate * decay[v]
        first, second = vectors[u], vectors[v]
        for k in range(len(first)):
            a, b = first[k], second[k]
            first[k] = a + pull * b - shrink_u * a
            second[k] = b + pull * a - shrink_v * b


def fit(inputs: Inputs, params: Params) -> Embedding:
    graph = inputs.data.graph
    if params.solver == "sgd":
        return Embedding(graph.ids, descend(graph.undirected().without_loops(), params, inputs.seed))
    return Embedding(graph.ids, classifier_scale(left_factor(inputs.made["transition"], params.dim)))


METHOD = Method(
    params=Params,
    fit=fit,
    needs=lambda params: need("transition") if params.solver == "svd" else {},
    memory=lambda size, params: working_memory(size, params.dim),
    uses=("weights",),
    citation="Ahmed, Shervashidze, Narayanamurthy, Josifovski and Smola, Distributed large-scale natural "
    "graph factorization, WWW 2013",
)
