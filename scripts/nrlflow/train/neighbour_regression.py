"""Predicting a node's vector from its neighbours' vectors, its degree and its attributes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from nrlflow.graph.graph import Graph
from nrlflow.proximity.matrices import reciprocal, strengths, with_entries
from nrlflow.proximity.products import times

PENALTIES = np.logspace(-5, 1, 13)  # per training row, on predictors of variance 1

Predictors = list[np.ndarray]  # blocks of columns, with a row for each node


class Neighbourhoods:
    """The predictors of a graph's nodes. `attributes` has a dense row for each node, if there are any."""

    def __init__(self, graph: Graph, directed: bool, attributes: np.ndarray | None) -> None:
        graph = graph.without_loops()
        self.links, self.attributes = graph.undirected().adjacency, attributes
        self.strengths = strengths(self.links)
        self.arcs = [graph.adjacency, graph.adjacency.T.tocsr()] if directed else []
        counts = np.log1p(np.column_stack([np.diff(each.indptr) for each in [self.links, *self.arcs]]))
        self.degrees = np.hstack([counts, counts**2], dtype=np.float32)

    def predictors(self, rows: np.ndarray, vectors: np.ndarray, known: np.ndarray) -> Predictors:
        """Only the `known` neighbours count."""
        steps = _mean_over(self.links[rows], known)
        # D^-½ A D^-½ beside D⁻¹A: eigenvectors of either are exact multiples of their own product with it.
        ratios = self.strengths[rows].repeat(np.diff(steps.indptr)) / self.strengths[steps.indices]
        means = [steps, with_entries(steps, steps.data * np.sqrt(ratios))]
        means += [_mean_over(arcs[rows], known) for arcs in self.arcs]
        blocks = [times(mean, vectors) for mean in means]
        blocks += np.hsplit(np.hstack([self.degrees[rows], steps @ self.degrees]), 2 * self.degrees.shape[1])
        if self.attributes is not None:
            blocks += [self.attributes[rows], times(steps, self.attributes)]
        return blocks


def _mean_over(arcs: sparse.csr_array, known: np.ndarray) -> sparse.csr_array:
    kept = with_entries(arcs, arcs.data * known[arcs.indices])
    return with_entries(kept, kept.data * reciprocal(strengths(kept)).repeat(np.diff(kept.indptr)))


@dataclass(frozen=True)
class Ridge:
    """A linear map with an intercept, whose penalty is chosen by generalised cross-validation."""

    weights: np.ndarray
    intercept: np.ndarray

    @classmethod
    def fit(cls, predictors: Predictors, targets: np.ndarray) -> Self:
        """Each block of predictors is scaled as a whole, so that its weak columns stay weak."""
        inputs, count = np.hstack(predictors), len(targets)
        centre, mean = inputs.mean(axis=0, dtype=float), targets.mean(axis=0, dtype=float)
        inputs, targets = inputs - centre, targets - mean
        widths = [block.shape[1] for block in predictors]
        squares = np.add.reduceat(np.square(inputs).mean(axis=0), np.cumsum([0, *widths[:-1]])) / widths
        scale = reciprocal(np.sqrt(squares * (squares > 1e-12 * np.square(centre).mean()))).repeat(widths)
        inputs *= scale
        values, axes = np.linalg.eigh(inputs.T @ inputs)
        values, moments = values.clip(min=0), axes.T @ (inputs.T @ targets)
        explained, total = np.square(moments).sum(axis=1), np.square(targets).sum()

        def error(penalty: float) -> float:
            # The factor 1.4 is the usual guard against too weak a penalty when examples are few.
            residual = total - explained @ ((values + 2 * penalty) / (values + penalty) ** 2)
            freedom = count - 1 - 1.4 * np.sum(values / (values + penalty))
            return float(residual / freedom**2) if freedom > 0 else np.inf

        penalty = min(count * PENALTIES[::-1], key=error)
        weights = scale[:, None] * (axes @ (moments / (values + penalty)[:, None]))
        return cls(weights.astype(np.float32), (mean - centre @ weights).astype(np.float32))

    def __call__(self, predictors: Predictors) -> np.ndarray:
        return times(np.hstack(predictors), self.weights) + self.intercept
