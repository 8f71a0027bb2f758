"""Isomap on a given graph: classical scaling of its shortest-path lengths."""

from pydantic import PositiveInt

from nrlflow.embedding import Embedding
from nrlflow.proximity.distances import classical_scaling, hop_counts
from nrlflow.proximity.factorise import working_memory
from nrlflow.recipe import Inputs, Method
from nrlflow.settings import Settings


class Params(Settings):
    dim: PositiveInt = 128


def fit(inputs: Inputs, params: Params) -> Embedding:
    graph = inputs.data.graph
    return Embedding(graph.ids, classical_scaling(hop_counts(graph), params.dim))


METHOD = Method(
    params=Params,
    fit=fit,
    memory=lambda size, params: 8 * size.nodes**2 + working_memory(size, params.dim),
    seeded=False,
    citation="Tenenbaum, de Silva and Langford, A global geometric framework for nonlinear dimensionality "
    "reduction, Science 2000",
)
