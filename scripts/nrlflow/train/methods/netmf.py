"""NetMF: the SVD of the matrix that DeepWalk factorises implicitly, ln max(1, vol/(bT) Σ Pᵗ D⁻¹)."""

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from nrlflow.embedding import Embedding
from nrlflow.proximity.factorise import left_factor, working_memory
from nrlflow.proximity.laplacian import smoothest
from nrlflow.proximity.logs import log_gram, log_window
from nrlflow.proximity.matrices import need, reciprocal, strengths
from nrlflow.recipe import Inputs, Method
from nrlflow.settings import Settings


class Params(Settings):
    """With `rank`, the sum of powers is approximated from that many eigenpairs; the paper takes 256."""

    dim: PositiveInt = 128
    window: PositiveInt = 10
    negatives: PositiveFloat = 1
    rank: PositiveInt | None = None


def fit(inputs: Inputs, params: Params) -> Embedding:
    graph = inputs.data.graph.undirected()
    degrees = strengths(graph.adjacency)
    scale = degrees.sum() / params.negatives * reciprocal(degrees)
    if params.rank is None:
        logs = log_window(inputs.made["transition"], params.window, scale)
    else:
        values, vectors = smoothest(inputs.made["normalised"], degrees, params.rank, params.rank)
        filtered = np.mean([values**power for power in range(1, params.window + 1)], axis=0)
        logs = log_gram(vectors * np.sqrt(np.outer(scale, filtered.clip(min=0)), dtype=np.float32))
    return Embedding(graph.ids, left_factor(logs, params.dim))


METHOD = Method(
    params=Params,
    fit=fit,
    needs=lambda params: need("normalised" if params.rank else "transition"),
    memory=lambda size, params: 4 * size.nodes**2 + working_memory(size, max(params.dim, params.rank or 0)),
    seeded=False,
    uses=("weights",),
    citation="Qiu, Dong, Ma, Li, Wang and Tang, Network embedding as matrix factorization, WSDM 2018",
)
