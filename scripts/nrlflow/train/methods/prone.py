"""ProNE: the SVD of a sparse shifted logarithm, then a band-pass filter over the graph."""

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from scipy import sparse, special

from nrlflow.embedding import Embedding, unit_rows
from nrlflow.progress import Progress
from nrlflow.proximity.factorise import left_factor, working_memory
from nrlflow.proximity.matrices import need, relative_weights, transition, with_entries
from nrlflow.proximity.products import mix, times
from nrlflow.recipe import Inputs, Method
from nrlflow.settings import Settings


class Params(Settings):
    """`terms`, `mu` and `theta` are the filter's k, μ and θ."""

    dim: PositiveInt = 128
    power_iterations: PositiveInt = 5
    terms: int = Field(10, ge=2)
    mu: float = Field(0.2, ge=0, le=2)
    theta: PositiveFloat = Field(0.5, le=20)


def band_pass(looped: sparse.csr_array, vectors: np.ndarray, params: Params) -> np.ndarray:
    """R − exp(−θZ) R by its Chebyshev series, where Z = ½ (L − μI)² − I. It overwrites R."""
    shifted = sparse.eye_array(len(vectors), format="csr") * (1 - params.mu) - transition(looped)
    shifted = with_entries(shifted, shifted.data)
    weights = [float(2 * (-1) ** i * special.iv(i, params.theta)) for i in range(params.terms)]
    once, twice = np.empty_like(vectors), np.empty_like(vectors)
    before, current = vectors, mix(times(shifted, times(shifted, vectors, once)), 0.5, vectors, -1)
    total = mix(vectors.copy(), 1 - weights[0] / 2, current, -weights[1])
    progress = Progress("prone", params.terms - 2)
    for weight in weights[2:]:
        mix(before, -1, current, -2)
        before, current = current, mix(before, 1, times(shifted, times(shifted, current, once), twice), 1)
        mix(total, 1, current, -weight)
        progress.advance()
    return total


def fit(inputs: Inputs, params: Params) -> Embedding:
    graph = inputs.data.graph
    looped = relative_weights(graph) + sparse.eye_array(graph.n_nodes, dtype=np.float32, format="csr")
    # A randomised SVD makes one product more than it has power iterations.
    vectors = unit_rows(left_factor(inputs.made["edge_log"], params.dim, params.power_iterations + 1))
    vectors = times(looped, band_pass(looped, vectors, params))
    return Embedding(graph.ids, unit_rows(left_factor(vectors, params.dim)))


METHOD = Method(
    params=Params,
    fit=fit,
    needs=lambda params: need("edge_log"),
    memory=lambda size, params: working_memory(size, params.dim),
    seeded=False,
    uses=("weights",),
    citation="Zhang, Dong, Wang, Tang and Ding, ProNE: fast and scalable network representation learning, "
    "IJCAI 2019",
)
