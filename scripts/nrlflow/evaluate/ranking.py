"""Ranking all possible targets of a node's links, a block of nodes at a time, never n × n."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar, get_args

import numpy as np
from scipy import sparse

from nrlflow.embedding import Embedding, unit_rows
from nrlflow.errors import InputError
from nrlflow.evaluate import heuristics
from nrlflow.evaluate.control_vectors import random_vectors
from nrlflow.evaluate.pair_scorers import ScorePairs, Similarity
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.jit import kernel
from nrlflow.progress import Progress
from nrlflow.text.tfidf import tfidf
from nrlflow.threads import parallel_map

# Takes some nodes and gives a new float32 array of their scores for each of `link_targets(graph)`.
Ranker = Callable[[np.ndarray], np.ndarray]
Result = TypeVar("Result")

SCORES_AT_ONCE = 1 << 22
LEAST_ROWS_AT_ONCE = 32
SHORTLIST = 50
MOST_SAMPLED_SCORES, LEAST_SAMPLED_NODES = 3e8, 300


class Best(NamedTuple):
    """The k best columns of each row, best first, and their scores. Too few candidates leave −∞."""

    columns: np.ndarray
    scores: np.ndarray


def link_targets(graph: Graph) -> np.ndarray:
    """The nodes that can be recommended: all, or the second side of a bipartite graph."""
    return np.arange(graph.n_nodes) if graph.sides is None else np.flatnonzero(graph.sides)


def known_links(graph: Graph) -> sparse.csr_array:
    """Nodes × targets: what is no candidate, being an edge or the node itself."""
    return (graph.adjacency + sparse.eye_array(graph.n_nodes, format="csr"))[:, link_targets(graph)]


def nodes_within(budget: float, graph: Graph) -> int:
    """How many nodes can be ranked for the cost of `budget` scores. Three-step paths may visit every edge."""
    return int(budget / (len(link_targets(graph)) + (0 if graph.sides is None else graph.adjacency.nnz // 2)))


def links_by_node(graph: Graph, edges: np.ndarray) -> sparse.csr_array:
    """Nodes × targets, true for these edges. An undirected edge belongs to both its ends."""
    edges = edges if graph.directed else np.vstack([edges, edges[:, ::-1]])
    matrix = sparse.csr_array((np.ones(len(edges), bool), tuple(edges.T)), shape=graph.adjacency.shape)
    return matrix[:, link_targets(graph)]


def sample_nodes(graph: Graph, wanted: sparse.csr_array, most: int, seed: int | list[int]) -> np.ndarray:
    """Nodes that have something to find: the same for every method, and fewer on a large graph."""
    most = min(most, max(nodes_within(MOST_SAMPLED_SCORES, graph), LEAST_SAMPLED_NODES))
    nodes = np.flatnonzero(np.diff(wanted.indptr))
    return np.sort(np.random.default_rng(seed).permutation(nodes)[:most])


def rank(
    ranker: Ranker,
    nodes: np.ndarray,
    barred: sparse.csr_array,
    k: int,
    use: Callable[[np.ndarray, np.ndarray, Best], Result],
) -> list[Result]:
    """Call `use(nodes, scores, best)` for each block of nodes. Barred entries score −∞."""
    progress = Progress("ranking", len(nodes))

    def run(block: np.ndarray) -> Result:
        scores = ranker(block)
        result = use(block, scores, best_of(scores, barred[block], k))
        progress.advance(len(block))
        return result

    return in_row_blocks(run, nodes, barred.shape[1])


def in_row_blocks(function: Callable[[np.ndarray], Result], nodes: np.ndarray, targets: int) -> list[Result]:
    size = max(SCORES_AT_ONCE // targets, LEAST_ROWS_AT_ONCE)
    return parallel_map(function, (nodes[start : start + size] for start in range(0, len(nodes), size)))


def best_of(scores: np.ndarray, barred: sparse.csr_array, k: int) -> Best:
    scores[barred.nonzero()] = -np.inf
    best = Best(np.zeros((len(scores), k), np.int64), np.full((len(scores), k), -np.inf, np.float32))
    if not _keep_best(scores, *best):
        raise InputError(
            "A link's score is NaN; the vectors must be finite, and not so large as to overflow."
        )
    return best


@kernel()
def _keep_best(scores: np.ndarray, columns: np.ndarray, values: np.ndarray) -> bool:
    """Of equal scores the first column wins. Returns False on meeting a NaN."""
    last = columns.shape[1] - 1
    for row in range(len(scores)):
        least = values[row, last]
        for column in range(scores.shape[1]):
            score = scores[row, column]
            if score <= least:
                continue
            if np.isnan(score):
                return False
            place = last
            while place > 0 and values[row, place - 1] < score:
                values[row, place], columns[row, place] = values[row, place - 1], columns[row, place - 1]
                place -= 1
            values[row, place], columns[row, place] = score, column
            least = values[row, last]
    return True


def by_similarity(vectors: np.ndarray, targets: np.ndarray, name: str) -> Ranker:
    if name == "distance":
        # −|u − v|² as one product. Centring keeps its three terms from cancelling.
        vectors = vectors - vectors.mean(axis=0)
        squares, ones = np.square(vectors).sum(axis=1), np.ones(len(vectors), np.float32)
        return _products(
            np.column_stack([2 * vectors, -squares, -ones]),
            np.column_stack([vectors, ones, squares])[targets],
        )
    vectors = unit_rows(vectors) if name == "cosine" else vectors
    return _products(vectors, vectors[targets])


def _products(sources: np.ndarray, targets: np.ndarray) -> Ranker:
    return lambda nodes: sources[nodes] @ targets.T


def scorer_names(embedding: Embedding, score_pairs: ScorePairs | None) -> list[str]:
    """The ways in which an embedding can rank links, simplest first."""
    context = embedding.state.get("context")
    has_model = score_pairs or (context is not None and context.shape == embedding.vectors.shape)
    return [*get_args(Similarity), *(["model"] if has_model else [])]


def by_embedding(data: Dataset, embedding: Embedding, scorer: str, score_pairs: ScorePairs | None) -> Ranker:
    """`model` is the score that the method was trained to give, and the dot product if it has no other."""
    vectors, targets = embedding.vectors, link_targets(data.graph)
    if scorer != "model" or scorer not in scorer_names(embedding, score_pairs):
        return by_similarity(vectors, targets, scorer)
    if score_pairs:
        return _reranked(data.graph, vectors, partial(score_pairs, embedding, data))
    context = embedding.state["context"].astype(np.float32)
    if data.graph.directed:
        return _products(vectors, context[targets])
    return _products(np.hstack([vectors, context]), np.hstack([context, vectors])[targets])


def _reranked(graph: Graph, vectors: np.ndarray, score: Callable[[np.ndarray], np.ndarray]) -> Ranker:
    """A model that reads each pair is too slow for all of them; it orders the best by cosine."""
    targets, barred = link_targets(graph), known_links(graph)
    cosines = by_similarity(vectors, targets, "cosine")

    def ranker(nodes: np.ndarray) -> np.ndarray:
        scores = cosines(nodes)
        shortlist = best_of(scores, barred[nodes], SHORTLIST)
        rows, places = np.nonzero(shortlist.scores > -np.inf)
        columns = shortlist.columns[rows, places]
        scores[:] = -np.inf
        if len(rows):
            scores[rows, columns] = score(np.column_stack([nodes[rows], targets[columns]]))
        return scores

    return ranker


def _overlap(measure: heuristics.Overlap, data: Dataset, seed: int) -> Ranker:
    graph = data.graph.simple()
    links, targets, degrees = graph.adjacency, link_targets(graph), graph.degrees().astype(float)
    step = (sparse.diags_array(heuristics.worth(degrees, measure)) @ links).tocsr()
    last_step, bipartite = step[:, targets], graph.sides is not None

    def ranker(nodes: np.ndarray) -> np.ndarray:
        paths = ((links[nodes] @ step if bipartite else links[nodes]) @ last_step).tocoo()
        ends = degrees[nodes[paths.row]], degrees[targets[paths.col]]
        scores = np.zeros(paths.shape, np.float32)
        scores[paths.row, paths.col] = heuristics.normalised(paths.data, *ends, measure, bipartite)
        return scores

    return ranker


def _popularity(data: Dataset, seed: int) -> Ranker:
    incoming = data.graph.without_loops().adjacency.sign().sum(axis=0)[link_targets(data.graph)]
    return lambda nodes: np.tile(incoming, (len(nodes), 1))


def _random(data: Dataset, seed: int) -> Ranker:
    return by_similarity(random_vectors(data.graph, seed), link_targets(data.graph), "cosine")


def _tfidf(data: Dataset, seed: int) -> Ranker:
    if data.text is None:
        raise InputError("tfidf needs node text: give text=FILE.")
    words = tfidf(data.text)
    of_targets = words[link_targets(data.graph)].T.tocsr()
    return lambda nodes: (words[nodes] @ of_targets).toarray()


CONTROLS: dict[str, Callable[[Dataset, int], Ranker]] = {
    **{measure: partial(_overlap, measure) for measure in get_args(heuristics.Overlap)},
    "degree": _popularity,
    "random": _random,
    "tfidf": _tfidf,
}
