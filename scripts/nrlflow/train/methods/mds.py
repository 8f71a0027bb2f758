"""Metric multidimensional scaling: points whose distances match the shortest-path lengths.

SMACOF lowers the stress Σ (‖xᵢ − xⱼ‖ − hopsᵢⱼ)², starting from Isomap's points.
"""

import numpy as np
from pydantic import PositiveInt

from nrlflow.embedding import Embedding
from nrlflow.progress import Progress
from nrlflow.proximity.distances import classical_scaling, hop_counts
from nrlflow.proximity.factorise import working_memory
from nrlflow.recipe import Inputs, Method
from nrlflow.settings import Settings
from nrlflow.threads import parallel_map

ROWS_AT_ONCE = 128


class Params(Settings):
    dim: PositiveInt = 128
    iterations: PositiveInt = 30


def guttman_step(points: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    squares = np.einsum("ij,ij->i", points, points)
    # Twins start at one point, and rounding alone must not decide which way they part.
    coincident = 1e-5 * squares.max()

    def moved(start: int) -> np.ndarray:
        rows = slice(start, start + ROWS_AT_ONCE)
        gaps = (-2 * points[rows]) @ points.T
        gaps += squares
        gaps += squares[rows, None]
        gaps[gaps <= coincident] = np.inf
        ratios = np.divide(wanted[rows], np.sqrt(gaps, out=gaps), out=gaps)
        return ratios.sum(axis=1, keepdims=True) * points[rows] - ratios @ points

    return np.vstack(parallel_map(moved, range(0, len(points), ROWS_AT_ONCE))) / len(points)


def fit(inputs: Inputs, params: Params) -> Embedding:
    graph = inputs.data.graph
    hops = hop_counts(graph)
    points = classical_scaling(hops, params.dim)
    progress = Progress("mds", params.iterations)
    for _ in range(params.iterations):
        points = guttman_step(points, hops)
        progress.advance()
    return Embedding(graph.ids, points)


METHOD = Method(
    params=Params,
    fit=fit,
    memory=lambda size, params: 8 * size.nodes**2 + working_memory(size, params.dim),
    seeded=False,
    citation="Cox and Cox, Multidimensional Scaling, 2000",
)
