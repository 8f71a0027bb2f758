"""From vectors to the score of a node pair."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np

from nrlflow.embedding import Embedding, unit_rows
from nrlflow.evaluate.learners import separating_direction
from nrlflow.graph.dataset import Dataset
from nrlflow.threads import parallel_map

Scorer = Callable[[np.ndarray], np.ndarray]
ScorePairs = Callable[[Embedding, Dataset, np.ndarray], np.ndarray]
Operator = Literal["Average", "Hadamard", "Weighted-L1", "Weighted-L2"]
Similarity = Literal["cosine", "dot", "distance"]

PAIRS_AT_ONCE = 1024
OPERATORS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "Average": lambda u, v: (u + v) / 2,
    "Hadamard": lambda u, v: u * v,
    "Weighted-L1": lambda u, v: np.abs(u - v),
    "Weighted-L2": lambda u, v: np.square(u - v),
}


def auc(positive: np.ndarray, negative: np.ndarray) -> float:
    """The chance that a positive outscores a negative; a tie counts half."""
    negative = np.sort(negative)
    beaten = np.searchsorted(negative, positive, "left") + np.searchsorted(negative, positive, "right")
    return float(beaten.mean() / (2 * len(negative)))


def in_blocks(scorer: Scorer) -> Scorer:
    """Score few pairs at a time, so that their gathered vectors stay in the cache."""
    return lambda pairs: np.concatenate(
        parallel_map(scorer, np.array_split(pairs, len(pairs) // PAIRS_AT_ONCE + 1))
    )


def similarity(vectors: np.ndarray, name: str) -> Scorer:
    if name == "distance":
        return in_blocks(lambda pairs: -np.square(vectors[pairs[:, 0]] - vectors[pairs[:, 1]]).sum(axis=1))
    vectors = unit_rows(vectors) if name == "cosine" else vectors
    return _products(vectors, vectors)


def own_scorer(embedding: Embedding, data: Dataset, score_pairs: ScorePairs | None) -> Scorer | None:
    """The score that the model was trained to give, where that is not a similarity of its vectors."""
    if score_pairs:
        return partial(score_pairs, embedding, data)
    context = embedding.state.get("context")
    if context is None or context.shape != embedding.vectors.shape:
        return None
    forwards = _products(embedding.vectors, context)
    return forwards if data.graph.directed else lambda pairs: forwards(pairs) + forwards(pairs[:, ::-1])


def operator_features(vectors: np.ndarray, name: str) -> Callable[[np.ndarray], np.ndarray]:
    return lambda pairs: OPERATORS[name](vectors[pairs[:, 0]], vectors[pairs[:, 1]])


def fitted(
    features: Callable[[np.ndarray], np.ndarray], edges: np.ndarray, negatives: np.ndarray
) -> tuple[Scorer, float]:
    """A logistic regression on the features of pairs, and its cross-validated AUC."""
    if not (len(edges) and len(negatives)):
        return lambda pairs: np.zeros(len(pairs)), 0.5
    is_edge = np.arange(len(edges) + len(negatives)) < len(edges)
    direction, held_out = separating_direction(features(np.vstack([edges, negatives])), is_edge)
    # Not a BLAS product, which can round equal rows differently and so break their tie.
    scorer = in_blocks(lambda pairs: np.einsum("ij,j->i", features(pairs), direction))
    return scorer, auc(held_out[is_edge], held_out[~is_edge])


def _products(sources: np.ndarray, targets: np.ndarray) -> Scorer:
    return in_blocks(lambda pairs: np.einsum("ij,ij->i", sources[pairs[:, 0]], targets[pairs[:, 1]]))
