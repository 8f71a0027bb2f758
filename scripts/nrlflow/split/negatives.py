"""Node pairs that are not edges, to rank held-out edges against."""

from typing import Literal

import numpy as np

from nrlflow.graph.graph import Graph
from nrlflow.split.types import PairTypes

Negatives = Literal["uniform", "degree_matched"]

ROUNDS = 30


def pair_keys(pairs: np.ndarray, n_nodes: int) -> np.ndarray:
    """One number for a pair and its reverse."""
    first, second = pairs.T.astype(np.int64)
    return np.minimum(first, second) * n_nodes + np.maximum(first, second)


def oriented(pairs: np.ndarray, graph: Graph) -> np.ndarray:
    """Undirected pairs in one order, the first side or lower row first, so that order tells nothing."""
    if graph.directed:
        return pairs
    backwards = pairs[:, 0] > pairs[:, 1] if graph.sides is None else graph.sides[pairs[:, 0]]
    return np.where(backwards[:, None], pairs[:, ::-1], pairs)


def draw_negatives(
    graph: Graph,
    edges: np.ndarray,
    kind: Negatives,
    barred: np.ndarray,
    rng: np.random.Generator,
    types: PairTypes | None = None,
) -> np.ndarray:
    """As many pairs as `edges`, drawn with replacement from those whose keys are not in the sorted `barred`.

    A graph that is nearly complete gives fewer, or none.
    """
    found = np.empty((0, 2), np.int32)
    for _ in range(ROUNDS):
        if len(found) >= len(edges):
            break
        count = len(edges) + 100
        pairs = (
            _propose_typed(types, edges, kind, count, rng)
            if types
            else _propose(graph, edges, kind, count, rng)
        )
        keys = pair_keys(pairs, graph.n_nodes)
        free = barred[np.searchsorted(barred, keys) % len(barred)] != keys
        ends = pairs if graph.sides is None else graph.sides[pairs]
        found = np.vstack([found, pairs[free & (ends[:, 0] != ends[:, 1])]], dtype=np.int32)
    return oriented(found[: len(edges)], graph)


def _propose(
    graph: Graph, edges: np.ndarray, kind: Negatives, count: int, rng: np.random.Generator
) -> np.ndarray:
    if kind == "degree_matched":
        if graph.directed or graph.sides is not None:
            return np.column_stack([rng.choice(edges[:, 0], count), rng.choice(edges[:, 1], count)])
        return rng.choice(edges.ravel(), (count, 2))
    if graph.sides is None:
        return rng.integers(graph.n_nodes, size=(count, 2))
    first, second = (rng.choice(np.flatnonzero(graph.sides == side), (count, 2)) for side in (False, True))
    # Each end is on the side of a real edge's, so a directed graph keeps its share of each direction.
    return np.where(graph.sides[rng.choice(edges, count)], second, first)


def _propose_typed(
    types: PairTypes, edges: np.ndarray, kind: Negatives, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Pairs of the same relations as the edges, in the same shares."""
    relations = types.relations(edges)
    drawn, pairs = rng.choice(relations, count), np.zeros((count, 2), np.int64)
    for relation in np.unique(drawn[drawn >= 0]):
        for end, able in enumerate((types.starts, types.ends)):
            pool = (
                edges[relations == relation, end]
                if kind == "degree_matched"
                else np.flatnonzero(able[:, relation])
            )
            pairs[drawn == relation, end] = rng.choice(pool, np.count_nonzero(drawn == relation))
    return pairs[drawn >= 0]


def shared_source_negatives(
    edges: np.ndarray, candidates: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """For each edge, its source with any other of the sorted candidates, be it a neighbour or the source."""
    if len(candidates) < 2:
        return edges[:0]
    place = np.searchsorted(candidates, edges[:, 1]) + rng.integers(1, len(candidates), len(edges))
    return np.column_stack([edges[:, 0], candidates[place % len(candidates)]])
