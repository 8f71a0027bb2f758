"""Vectors that learned nothing, to show what a score is worth."""

import numpy as np

from nrlflow.graph.graph import Graph

RANDOM_DIM = 128
DEGREE_STEPS = 8


def random_vectors(graph: Graph, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).standard_normal((graph.n_nodes, RANDOM_DIM), np.float32)


def degree_vectors(graph: Graph) -> np.ndarray:
    """Log degrees and strengths, in and out, with steps at their quantiles for a linear model to bend at."""
    matrices = [graph.adjacency.sign(), *([graph.adjacency] if graph.weighted else [])]
    axes = (1, 0) if graph.directed else (1,)
    columns = []
    for totals in (matrix.sum(axis=axis) for matrix in matrices for axis in axes):
        steps = np.quantile(totals, np.arange(1, DEGREE_STEPS) / DEGREE_STEPS)
        columns += [np.log1p(totals), *(totals > step for step in steps)]
    return np.column_stack(columns).astype(np.float32)
