"""Laplacian eigenmaps: the solutions of L y = λ D y with the least λ, after the constant one."""

import numpy as np
from pydantic import Field, PositiveInt

from nrlflow.embedding import Embedding
from nrlflow.proximity.factorise import classifier_scale, working_memory
from nrlflow.proximity.laplacian import smoothest
from nrlflow.proximity.matrices import need, reciprocal, strengths
from nrlflow.recipe import Inputs, Method
from nrlflow.settings import Settings


class Params(Settings):
    """At most `component_share` of the columns do no more than mark a component."""

    dim: PositiveInt = 128
    component_share: float = Field(0.25, ge=0, le=1)


def fit(inputs: Inputs, params: Params) -> Embedding:
    graph = inputs.data.graph.undirected()
    degrees = strengths(graph.adjacency)
    components = 1 + int(params.component_share * params.dim)
    _, vectors = smoothest(inputs.made["normalised"], degrees, params.dim + 1, components)
    scale = np.sqrt(degrees.mean() * reciprocal(degrees)).astype(np.float32)
    return Embedding(graph.ids, classifier_scale(vectors[:, 1:] * scale[:, None]))


METHOD = Method(
    params=Params,
    fit=fit,
    needs=lambda params: need("normalised"),
    memory=lambda size, params: 1.4 * working_memory(size, params.dim + 1),
    seeded=False,
    uses=("weights",),
    citation="Belkin and Niyogi, Laplacian eigenmaps and spectral techniques for embedding and clustering, "
    "NIPS 2001",
)
