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
from nrlflow.progress import log
from nrlflow.proximity.factorise import classifier_scale, svd, working_memory
from nrlflow.proximity.matrices import need, with_entries
from nrlflow.proximity.products import inner, polynomial_times, times
from nrlflow.recipe import Inputs, Method
from nrlflow.settings import Settings
from nrlflow.text.features import scaled_features
from nrlflow.text.tfidf import rarity, tfidf


class Params(Settings):
    """`dim` counts both halves; `feature_dim` is the number of rows of T and `penalty` is λ."""

    dim: int = Field(160, ge=2)
    feature_dim: PositiveInt = 200
    penalty: PositiveFloat = 0.2
    alternations: PositiveInt = 10


def weighted_features(data: Dataset) -> sparse.csr_array:
    """The scaled features beside the TF-IDF of the text. It has no entries if no attribute varies."""
    features = None if data.features is None else scaled_features(data.features)
    words = tfidf(data.text or [])
    if features is None and not words.nnz:
        raise InputError("tadw found no word at any node. Check the file, or use netmf.")
    if features is None or (words.nnz and not features.nnz):
        return with_entries(words, words.data / words.data.max())
    if not words.nnz:
        return features
    # A word of the text then weighs as much as a feature that marks a word.
    factor = np.linalg.norm(rarity(words)[words.indices]) / np.linalg.norm(words.data)
    return sparse.hstack([features, with_entries(words, factor * words.data)], format="csr")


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
    features = weighted_features(inputs.data)
    if not features.nnz:
        log.warning("tadw: all nodes have the same features, so it describes each by its neighbours instead.")
        features = inputs.made["transition"]
    values, reduced = svd(features, params.feature_dim)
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
