"""Scores for links. Each is written once, and serves both given pairs and the ranking of all targets."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from nrlflow.embedding import unit_rows
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.metrics import auc
from nrlflow.models import heuristics, ranking, search
from nrlflow.models.learners import separating_direction
from nrlflow.models.paths import MAX_FAN_OUT, largest_entries, largest_products, scaled
from nrlflow.models.ranking import Ranker, link_targets
from nrlflow.threads import parallel_map

# Takes pairs of rows (m × 2), and gives a score for each.
Scorer = Callable[[np.ndarray], np.ndarray]
PairFeatures = Callable[[np.ndarray], np.ndarray]
Operator = Literal["Average", "Hadamard", "Weighted-L1", "Weighted-L2"]
Similarity = Literal["cosine", "dot", "distance"]

PAIRS_AT_ONCE = 1024
MAX_SECOND_NEIGHBOURS = 200  # through which a search on a bipartite graph takes its third step
OPERATORS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "Average": lambda u, v: (u + v) / 2,
    "Hadamard": lambda u, v: u * v,
    "Weighted-L1": lambda u, v: np.abs(u - v),
    "Weighted-L2": lambda u, v: np.square(u - v),
}


class LinkScorer(NamedTuple):
    """One score, for some `pairs` or for whole `rows` of nodes × targets.

    `searches` find each node's best targets on a graph that is too large for whole rows.
    """

    pairs: Scorer
    rows: Ranker
    searches: search.Searches | None = None


def in_blocks(scorer: Scorer) -> Scorer:
    """Score few pairs at a time, so that their gathered vectors stay in the cache."""
    return lambda pairs: np.concatenate(
        parallel_map(scorer, np.array_split(pairs, len(pairs) // PAIRS_AT_ONCE + 1))
    )


def products(sources: np.ndarray, contexts: np.ndarray, targets: np.ndarray) -> LinkScorer:
    """u → v scores `sources[u] · contexts[v]`."""
    of_targets = cache(lambda: contexts if len(targets) == len(contexts) else contexts[targets])
    return LinkScorer(
        in_blocks(lambda pairs: np.einsum("ij,ij->i", sources[pairs[:, 0]], contexts[pairs[:, 1]])),
        lambda nodes: sources[nodes] @ of_targets().T,
        lambda: search.among_vectors(sources, of_targets()),
    )


def both_ways(vectors: np.ndarray, contexts: np.ndarray, targets: np.ndarray) -> LinkScorer:
    """`vectors[u] · contexts[v]` plus the same for v and u."""
    forwards, backwards = products(vectors, contexts, targets), products(contexts, vectors, targets)

    def searches() -> Iterator[search.Search]:
        return search.among_vectors(
            np.hstack([vectors, contexts]), np.hstack([contexts[targets], vectors[targets]])
        )

    return LinkScorer(
        lambda pairs: forwards.pairs(pairs) + forwards.pairs(pairs[:, ::-1]),
        lambda nodes: forwards.rows(nodes) + backwards.rows(nodes),
        searches,
    )


def similarity(vectors: np.ndarray, targets: np.ndarray, name: str) -> LinkScorer:
    if name != "distance":
        vectors = unit_rows(vectors) if name == "cosine" else vectors
        return products(vectors, vectors, targets)

    @cache
    def expanded() -> tuple[Ranker, np.ndarray]:
        # −|u − v|² = 2 u · v − |u|² − |v|². Centring keeps the three terms from cancelling.
        centred = vectors - vectors.mean(axis=0)
        return products(centred, centred, targets).rows, np.vecdot(centred, centred)

    def rows(nodes: np.ndarray) -> np.ndarray:
        product, squares = expanded()
        scores = product(nodes)
        scores *= 2
        scores -= squares[nodes, None]
        scores -= squares[targets]
        return scores

    return LinkScorer(
        in_blocks(lambda pairs: -np.square(vectors[pairs[:, 0]] - vectors[pairs[:, 1]]).sum(axis=1)),
        rows,
        lambda: search.among_vectors(vectors, vectors[targets], by_distance=True),
    )


def sparse_products(rows: sparse.csr_array, targets: np.ndarray) -> LinkScorer:
    of_targets = rows[targets].T.tocsr()
    pairs = in_blocks(lambda pairs: rows[pairs[:, 0]].multiply(rows[pairs[:, 1]]).sum(axis=1))
    return LinkScorer(
        pairs,
        lambda nodes: (rows[nodes] @ of_targets).toarray(),
        lambda: search.along_paths(rows, of_targets, _by_column(pairs, targets)),
    )


def _by_column(scorer: Scorer, targets: np.ndarray) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    return lambda nodes, columns: scorer(np.column_stack([nodes, targets[columns]]))


def overlap(graph: Graph, measure: heuristics.Overlap) -> LinkScorer:
    """One of the classical measures of shared neighbours."""
    graph = graph.simple()
    links, targets, degrees = graph.adjacency, link_targets(graph), graph.degrees().astype(float)
    step = (sparse.diags_array(heuristics.path_weights(degrees, measure)) @ links).tocsr()
    last_step, bipartite = step[:, targets], graph.sides is not None

    def rows(nodes: np.ndarray) -> np.ndarray:
        paths = ((links[nodes] @ step if bipartite else links[nodes]) @ last_step).tocoo()
        ends = degrees[nodes[paths.row]], degrees[targets[paths.col]]
        scores = np.zeros(paths.shape, np.float32)
        scores[paths.row, paths.col] = heuristics.normalised(paths.data, *ends, measure, bipartite)
        return scores

    def searches() -> Iterator[search.Search]:
        near = links
        if bipartite:
            everyone = np.arange(graph.n_nodes)
            near = largest_products(
                links, largest_entries(step, MAX_FAN_OUT), everyone, MAX_SECOND_NEIGHBOURS
            )
        # What one path to each target is worth, from a node of the mean degree.
        worth = heuristics.normalised(
            np.ones(len(targets)), degrees.mean(keepdims=True), degrees[targets], measure, bipartite
        )
        return search.along_paths(near, scaled(last_step, columns=worth), _by_column(pairs, targets))

    pairs = partial(heuristics.overlap, graph, measure=measure)
    return LinkScorer(pairs, rows, searches)


def popularity(graph: Graph) -> LinkScorer:
    """Preferential attachment: u's out-degree times v's in-degree. Within a row only the second matters."""
    incoming = graph.without_loops().adjacency.sign().sum(axis=0)[link_targets(graph)]
    return LinkScorer(
        partial(heuristics.preferential_attachment, graph),
        lambda nodes: np.tile(incoming, (len(nodes), 1)),
        lambda: search.same_for_all(incoming),
    )


def reranked(data: Dataset, first: Ranker, score: Scorer) -> LinkScorer:
    """For a score that is too slow for all pairs: it orders each node's best targets by `first`."""
    targets, barred = link_targets(data.graph), ranking.Barred.of(data)

    def rows(nodes: np.ndarray) -> np.ndarray:
        scores = barred.strike(nodes, first(nodes))
        shortlist = ranking.best_of(scores, ranking.SHORTLIST)
        rows, places = np.nonzero(shortlist.scores > -np.inf)
        columns = shortlist.columns[rows, places]
        scores[:] = -np.inf
        if len(rows):
            scores[rows, columns] = score(np.column_stack([nodes[rows], targets[columns]]))
        return scores

    return LinkScorer(score, rows)


def operator_features(vectors: np.ndarray, name: str) -> PairFeatures:
    return lambda pairs: OPERATORS[name](vectors[pairs[:, 0]], vectors[pairs[:, 1]])


def fit_weights(features: PairFeatures, edges: np.ndarray, negatives: np.ndarray) -> tuple[np.ndarray, float]:
    """The weights of a logistic regression on the features of pairs, and its cross-validated AUC."""
    described = features(np.vstack([edges, negatives]))
    if not (len(edges) and len(negatives)):
        return np.zeros(described.shape[1], np.float32), 0.5
    is_edge = np.arange(len(described)) < len(edges)
    weights, held_out = separating_direction(described, is_edge)
    return weights, auc(held_out[is_edge], held_out[~is_edge])


def weighted(features: PairFeatures, weights: np.ndarray) -> Scorer:
    # Not a BLAS product, which can round equal rows differently and so break their tie.
    return in_blocks(lambda pairs: np.einsum("ij,j->i", features(pairs), weights))
