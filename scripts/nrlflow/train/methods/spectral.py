"""Spectral clustering's features: the normalised Laplacian's eigenvectors of least eigenvalue."""

from pydantic import Field, PositiveInt

from nrlflow.embedding import Embedding
from nrlflow.proximity.factorise import classifier_scale, working_memory
from nrlflow.proximity.laplacian import smoothest
from nrlflow.proximity.matrices import need, strengths
from nrlflow.recipe import Inputs, Method
from nrlflow.settings import Settings


class Params(Settings):
    """At most `component_share` of the columns do no more than mark a component; 1 is the textbook's rule."""

    dim: PositiveInt = 128
    component_share: float = Field(0.25, ge=0, le=1)


def fit(inputs: Inputs, params: Params) -> Embedding:
    graph = inputs.data.graph.undirected()
    components = max(1, int(params.component_share * params.dim))
    _, vectors = smoothest(inputs.made["normalised"], strengths(graph.adjacency), params.dim, components)
    return Embedding(graph.ids, classifier_scale(vectors))


METHOD = Method(
    params=Params,
    fit=fit,
    needs=lambda params: need("normalised"),
    memory=lambda size, params: 1.4 * working_memory(size, params.dim),
    seeded=False,
    uses=("weights",),
    citation="Tang and Liu, Leveraging social media networks for classification, DMKD 2011",
)
