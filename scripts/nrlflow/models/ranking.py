"""Ranking all possible targets of a node's links, a block of nodes at a time, never n × n."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.jit import kernel
from nrlflow.progress import Progress
from nrlflow.split.types import PairTypes, pair_types
from nrlflow.threads import parallel_map

# Takes some nodes and gives a new float32 array of their scores for each of `link_targets(graph)`.
Ranker = Callable[[np.ndarray], np.ndarray]
Result = TypeVar("Result")

SCORES_AT_ONCE = 1 << 22
MIN_ROWS_AT_ONCE = 32
SHORTLIST = 50
TUNING_NODES = 1000
MAX_SAMPLED_SCORES = 3e8
# On a large graph few lists have a hit, and it takes this many to tell a method from chance.
MIN_TUNING_NODES, MIN_TESTED_NODES = 300, 1500


class Best(NamedTuple):
    """The k best columns of each row, best first, and their scores. Too few candidates leave −∞."""

    columns: np.ndarray
    scores: np.ndarray

    @classmethod
    def empty(cls, rows: int, k: int) -> "Best":
        return cls(np.zeros((rows, k), np.int64), np.full((rows, k), -np.inf, np.float32))


def link_targets(graph: Graph) -> np.ndarray:
    """The nodes that can be recommended: all, or the second side of a bipartite graph."""
    return np.arange(graph.n_nodes) if graph.sides is None else np.flatnonzero(graph.sides)


@dataclass(frozen=True)
class Barred:
    """What is never suggested: the true entries of `links` (nodes × targets), and pairs of wrong types."""

    links: sparse.csr_array
    types: PairTypes | None = None
    targets: np.ndarray | None = None

    @classmethod
    def of(cls, data: Dataset) -> "Barred":
        """A node's own links, itself, and the kinds of node that its kind never links to."""
        graph, targets = data.graph, link_targets(data.graph)
        known = graph.adjacency + sparse.eye_array(graph.n_nodes, format="csr")
        return cls(known[:, targets], pair_types(data), targets)

    def strike(self, nodes: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Set the barred scores of these nodes to −∞, in place."""
        scores[self.links[nodes].nonzero()] = -np.inf
        if self.types is not None and self.targets is not None:
            scores[~self.types.between(nodes, self.targets)] = -np.inf
        return scores

    def holds(self, nodes: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Which of these few columns of each node are barred."""
        own, width = self.links[nodes].nonzero(), self.links.shape[1]
        keys = np.arange(len(nodes))[:, None] * width + columns
        held = np.isin(keys, own[0].astype(np.int64) * width + own[1])
        if self.types is not None and self.targets is not None:
            pairs = np.column_stack([nodes.repeat(columns.shape[1]), self.targets[columns.ravel()]])
            held |= ~self.types.allow(pairs).reshape(columns.shape)
        return held


def nodes_within(budget: float, graph: Graph) -> int:
    """How many nodes can be ranked for the cost of `budget` scores. Three-step paths may visit every edge."""
    return int(budget / (len(link_targets(graph)) + (0 if graph.sides is None else graph.adjacency.nnz // 2)))


def links_by_node(graph: Graph, edges: np.ndarray) -> sparse.csr_array:
    """Nodes × targets, true for these edges. An undirected edge belongs to both its ends."""
    edges = edges if graph.directed else np.vstack([edges, edges[:, ::-1]])
    matrix = sparse.csr_array((np.ones(len(edges), bool), tuple(edges.T)), shape=graph.adjacency.shape)
    return matrix[:, link_targets(graph)]


def sample_nodes(
    graph: Graph, wanted: sparse.csr_array, least: int, limit: int, seed: int | list[int]
) -> np.ndarray:
    """Nodes that have something to find: the same for every method, and fewer on a large graph."""
    limit = min(limit, max(nodes_within(MAX_SAMPLED_SCORES, graph), least))
    nodes = np.flatnonzero(np.diff(wanted.indptr))
    return np.sort(np.random.default_rng(seed).permutation(nodes)[:limit])


def rank(
    ranker: Ranker,
    nodes: np.ndarray,
    barred: Barred,
    k: int,
    use: Callable[[np.ndarray, np.ndarray, Best], Result],
) -> list[Result]:
    """Call `use(nodes, scores, best)` for each block of nodes. Barred entries score −∞."""
    progress = Progress("ranking", len(nodes))

    def run(block: np.ndarray) -> Result:
        scores = ranker(block)
        result = use(block, scores, best_of(barred.strike(block, scores), k))
        progress.advance(len(block))
        return result

    return in_row_blocks(run, nodes, barred.links.shape[1])


def best_exactly(ranker: Ranker, nodes: np.ndarray, barred: Barred, k: int) -> Best:
    blocks = rank(ranker, nodes, barred, k, lambda nodes, scores, best: best) if len(nodes) else []
    return Best(*map(np.vstack, zip(Best.empty(0, k), *blocks, strict=True)))


def in_row_blocks(function: Callable[[np.ndarray], Result], nodes: np.ndarray, targets: int) -> list[Result]:
    size = max(SCORES_AT_ONCE // targets, MIN_ROWS_AT_ONCE)
    return parallel_map(function, (nodes[start : start + size] for start in range(0, len(nodes), size)))


def best_of(scores: np.ndarray, k: int) -> Best:
    return improve(Best.empty(len(scores), k), scores)


def improve(best: Best, scores: np.ndarray, first: int = 0) -> Best:
    """Merge the scores of further columns, which are numbered from `first`, into `best`."""
    if not _keep_best(scores, first, *best):
        raise InputError(
            "A link's score is NaN; the vectors must be finite, and not so large as to overflow."
        )
    return best


@kernel()
def _keep_best(scores: np.ndarray, first: int, columns: np.ndarray, values: np.ndarray) -> bool:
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
            values[row, place], columns[row, place] = score, first + column
            least = values[row, last]
    return True


def measure(
    ranker: Ranker, nodes: np.ndarray, wanted: sparse.csr_array, barred: Barred, k: int
) -> np.ndarray:
    """For each node the NDCG, recall and precision of its top k, averaged over all orders of tied scores."""
    gains = np.append(0, np.cumsum(1 / np.log2(np.arange(k) + 2)))

    def per_node(block: np.ndarray, scores: np.ndarray, best: Best) -> np.ndarray:
        rows, columns = wanted[block].nonzero()
        n_wanted = np.bincount(rows, minlength=len(block))
        own, least = scores[rows, columns], best.scores[:, -1]
        listed = (own >= least[rows]) & (own > -np.inf)
        rows, own = rows[listed], own[listed, None]
        above, tied = (best.scores[rows] > own).sum(axis=1), (best.scores[rows] == own).sum(axis=1)
        # Only a tie for the last place can reach beyond the list.
        last = own[:, 0] == least[rows]
        counted, row_of = np.unique(rows[last], return_inverse=True)
        sizes = [np.count_nonzero(scores[row] == least[row]) for row in counted]
        tied[last] = np.array(sizes, dtype=int)[row_of]
        end = np.minimum(above + tied, k)
        hits = np.bincount(rows, (end - above) / tied, len(block))
        gain = np.bincount(rows, (gains[end] - gains[above]) / tied, len(block))
        return np.column_stack([gain / gains[np.minimum(n_wanted, k)], hits / n_wanted, hits / k])

    return np.vstack(rank(ranker, nodes, barred, k, per_node))


def tuning_merit(data: Dataset, edges: np.ndarray, seed: int | list[int]) -> Callable[[Ranker], float]:
    """The NDCG with which a ranker finds these held-out edges. Lists are long, as a node has few of them."""
    wanted, barred = links_by_node(data.graph, edges), Barred.of(data)
    nodes = sample_nodes(data.graph, wanted, MIN_TUNING_NODES, TUNING_NODES, seed)
    return lambda ranker: float(measure(ranker, nodes, wanted, barred, SHORTLIST).mean(axis=0)[0])
