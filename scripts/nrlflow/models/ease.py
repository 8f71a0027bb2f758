"""EASE: each target is predicted from a node's other targets, by a ridge regression in closed form.

Steck, Embarrassingly shallow autoencoders for sparse data, WWW 2019.
"""

from functools import cache
from typing import Any

import numpy as np
from pydantic import PositiveFloat
from scipy import linalg, sparse

from nrlflow.errors import TooLargeError
from nrlflow.graph.dataset import Size
from nrlflow.graph.graph import Graph
from nrlflow.models import ranking
from nrlflow.models.model import Model
from nrlflow.models.predictor import State, Tuning
from nrlflow.models.ranking import Ranker
from nrlflow.proximity.products import over_rows, times
from nrlflow.settings import Settings

MAX_SIDE = 40_000  # a square matrix of the smaller side is inverted, which at this size takes 6.4 GB
PENALTY_STEP, MAX_STEPS = 3.0, 4


class Params(Settings):
    """`penalty` is λ. By default held-out edges choose it."""

    penalty: PositiveFloat | None = None


class Ease(Model):
    tasks = frozenset({"recommendation"})
    Params = Params
    evidence = "often linked together with its own links"

    @classmethod
    def training_cost(cls, size: Size, params: Any) -> tuple[float, float]:
        side = min(size.smaller_side or size.nodes, MAX_SIDE)
        return 4.5 * side**2, 1e-11 * side**3 * (1 if params.penalty else 4)

    @property
    def tunes(self) -> frozenset[str]:
        return frozenset() if self.params.penalty else self.tasks

    def tune_ranking(self, tuning: Tuning) -> State:
        """Climb from a guess, by factors of three, for as long as the held-out edges are found better."""
        if self.params.penalty or not len(tuning.edges):
            return {}
        merit = ranking.tuning_merit(self.data, tuning.edges, [self.seed, tuning.split])
        guess = _guess(self.data.graph)
        at = cache(lambda step: merit(ease(self.data.graph, guess * PENALTY_STEP**step)))
        step, direction = 0, 1 if at(1) > at(0) else -1
        while abs(step) < MAX_STEPS and at(step + direction) > at(step):
            step += direction
        return {"penalty": np.array(guess * PENALTY_STEP**step)}

    def ranker(self, state: State) -> Ranker:
        graph = self.data.graph
        return ease(graph, self.params.penalty or float(state.get("penalty", _guess(graph))))

    def searches(self, state: State) -> None:
        return None


def _guess(graph: Graph) -> float:
    return 2 * graph.adjacency.nnz / graph.n_nodes + 1


def ease(graph: Graph, penalty: float) -> Ranker:
    """Node u scores x − x P / diag(P), where x is its row of X and P = (XᵀX + λI)⁻¹."""
    links = graph.without_loops().adjacency.sign()
    if graph.sides is None:
        # With itself among its targets, a node is also drawn to those with which it shares neighbours.
        rows, position = links + sparse.eye_array(graph.n_nodes, dtype=np.float32), np.arange(graph.n_nodes)
    else:
        rows, position = links[~graph.sides][:, graph.sides], np.cumsum(~graph.sides) - 1
    rows = sparse.csr_array(rows, dtype=np.float32)
    columns = rows.T.tocsr()
    if min(rows.shape) > MAX_SIDE:
        raise TooLargeError(f"ease inverts a matrix of {min(rows.shape):,} rows; its limit is {MAX_SIDE:,}.")
    if rows.shape[1] <= rows.shape[0]:
        inverse = _inverse_gram(columns, rows, penalty)
        diagonal = inverse.diagonal()
        return lambda nodes: (
            rows[position[nodes]].toarray() - times(rows[position[nodes]], inverse) / diagonal
        )
    # With fewer rows than columns the smaller inverse K = (XXᵀ + λI)⁻¹ serves, since X P = K X.
    inverse = _inverse_gram(rows, columns, penalty)

    def leverages(part: slice) -> np.ndarray:
        return np.asarray(columns[part].multiply(times(columns[part], inverse)).sum(axis=1))

    diagonal = (1 - np.concatenate(over_rows(leverages, columns.shape[0]))) / np.float32(penalty)
    return lambda nodes: np.ascontiguousarray(
        rows[position[nodes]].toarray() - times(columns, inverse[position[nodes]].T).T / diagonal
    )


def _inverse_gram(matrix: sparse.csr_array, transposed: sparse.csr_array, penalty: float) -> np.ndarray:
    """(matrix matrixᵀ + λI)⁻¹, in the memory of one such matrix."""
    size = matrix.shape[0]
    gram = np.empty((size, size), np.float32)
    over_rows(lambda part: (matrix[part] @ transposed).toarray(out=gram[part]), size)
    gram[np.diag_indices(size)] += penalty
    # LAPACK works in place on the transpose, and fills one triangle.
    factor = linalg.cholesky(gram.T, overwrite_a=True, check_finite=False)
    inverse: np.ndarray = linalg.lapack.spotri(factor, overwrite_c=True)[0].T

    def mirror(part: slice) -> None:
        inverse[part, part.stop :] = inverse[part.stop :, part].T
        inverse[part, part] += np.tril(inverse[part, part], -1).T

    over_rows(mirror, size)
    return inverse
