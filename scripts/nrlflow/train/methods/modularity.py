"""The leading eigenvectors of the modularity matrix A − kkᵀ/2m, which is never formed."""

import numpy as np
from pydantic import PositiveInt

from nrlflow.embedding import Embedding
from nrlflow.proximity.factorise import classifier_scale, eigenpairs, working_memory
from nrlflow.proximity.matrices import strengths, with_entries
from nrlflow.proximity.products import inner, times
from nrlflow.recipe import Inputs, Method
from nrlflow.settings import Settings


class Params(Settings):
    dim: PositiveInt = 128


def fit(inputs: Inputs, params: Params) -> Embedding:
    graph = inputs.data.graph.undirected()
    vectors = np.zeros((graph.n_nodes, params.dim), np.float32)
    linked = np.flatnonzero(graph.degrees())
    if len(linked):
        adjacency = graph.adjacency[linked][:, linked]
        adjacency = with_entries(adjacency, adjacency.data / adjacency.data.max())
        degrees = strengths(adjacency)
        expected = (degrees / np.sqrt(degrees.sum())).astype(np.float32)[:, None]

        def operator(block: np.ndarray) -> np.ndarray:
            image = times(adjacency, block)
            image -= times(expected, inner(expected, block))
            return image

        _, vectors[linked] = eigenpairs(operator, len(linked), params.dim)
    return Embedding(graph.ids, classifier_scale(vectors))


METHOD = Method(
    params=Params,
    fit=fit,
    memory=lambda size, params: 1.4 * working_memory(size, params.dim),
    seeded=False,
    uses=("weights",),
    citation="Tang and Liu, Relational learning via latent social dimensions, KDD 2009",
)
