"""Text-associated DeepWalk: M = (P + P²)/2 is fitted by Wᵀ H T, where T holds the reduced features.

The loss ‖M − WᵀHT‖² + λ/2 (‖W‖² + ‖H‖²) covers all of M, yet depends on it only through M Tᵀ, and each
of its two halves has a closed-form minimum. So nothing is N × N and no step needs a solver.
"""

from collections.abc import Iterator

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from scipy import sparse

from nrlflow.embedding import Embedding, unit_columns
from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset
from nrlflow.proximity.factorise import classifier_scale, svd, working_memory
from nrlflow.proximity.matrices import need, with_entries
from nrlflow.proximity.products import inner, polynomial_times, times
from nrlflow.recipe import Inputs, Method
from nrlflow.settings import Settings
from nrlflow.text.tfidf import tfidf


class Params(Settings):
    """`dim` counts both halves; `feature_dim` is the number of rows of T and `penalty` is λ."""

    dim: int = Field(160, ge=2)
    feature_dim: PositiveInt = 200
    penalty: PositiveFloat = 0.2
    alternations: PositiveInt = 10


def weighted_features(data: Dataset) -> sparse.csr_array:
    """Features if there are any, else text. Features that are all 0 or 1 are weighed as words are."""
    features = tfidf(data.text or []) if data.features is None else data.features.astype(np.float32)
    features.eliminate_zeros()
    if not features.nnz:
        raise InputError("tadw found no word or non-zero feature at any node. Check the file, or use netmf.")
    if data.features is not None and (features.data == 1).all():
        holders = np.bincount(features.indices)[features.indices]
        return with_entries(features, np.log(features.shape[0] / holders))
    return with_entries(features, features.data / abs(features.data).max())


def alternate(
    gram: np.ndarray, half: int, penalty: float, seed: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield (V, H) after each alternation, where Wᵀ = M Tᵀ V, `gram` is T Mᵀ M Tᵀ and T Tᵀ = I."""
    ridge = penalty / 2 * np.eye(half)
    h = np.random.default_rng(seed).standard_normal((half, len(gram)))
    while True:
        v = np.linalg.solve(h @ h.T + ridge, h).T
        h = np.linalg.solve(v.T @ gram @ v + ridge, v.T @ gram)
        yield v, h


def fit(inputs: Inputs, params: Params) -> Embedding:
    values, reduced = svd(weighted_features(inputs.data), params.feature_dim)
    smoothed = polynomial_times(inputs.made["transition"], [0, 0.5, 0.5], reduced)
    steps = alternate(inner(smoothed, smoothed), params.dim // 2, params.penalty, inputs.seed)
    for _ in range(params.alternations):
        v, h = next(steps)
    # As in the authors' code, the output weighs the features by their singular values and the fit does not.
    # Weak features shrink V and H below the range of float32, so they are scaled first.
    halves = times(smoothed, unit_columns(v)), times(reduced, unit_columns((h * values).T))
    vectors = np.pad(np.hstack(halves), ((0, 0), (0, params.dim % 2)))
    return Embedding(inputs.data.graph.ids, classifier_scale(unit_columns(vectors)))


METHOD = Method(
    params=Params,
    fit=fit,
    needs=lambda params: need("transition"),
    memory=lambda size, params: working_memory(size, max(params.dim, params.feature_dim)),
    uses=("weights", "features", "text"),
    requires=("features", "text"),
    citation="Yang, Liu, Zhao, Sun and Chang, Network representation learning with rich text information, "
    "IJCAI 2015",
)
