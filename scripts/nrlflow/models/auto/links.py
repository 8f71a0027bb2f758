"""Choosing for links: a logistic regression on each part's likeness of two nodes, and on their paths."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import nnls

from nrlflow.embedding import unit_rows
from nrlflow.graph.dataset import Dataset
from nrlflow.jit import kernel
from nrlflow.models import heuristics, ranking
from nrlflow.models import links as link_scorers
from nrlflow.models.auto.parts import Parts
from nrlflow.models.learners import separating_direction
from nrlflow.models.links import Scorer, in_blocks
from nrlflow.models.ranking import Ranker
from nrlflow.text.tfidf import tfidf

FEWEST_EXAMPLES = 5
# How many candidates for a node's list come from paths, from likeness and from popularity.
SHORTLISTS = (40, 40, 10)
MOST_TUNING_NODES = 3000


@kernel(fastmath=True)
def _cosines(vectors: np.ndarray, borders: np.ndarray, pairs: np.ndarray, out: np.ndarray) -> None:
    for k in range(len(pairs)):
        for part in range(len(borders) - 1):
            u = vectors[pairs[k, 0], borders[part] : borders[part + 1]]
            v = vectors[pairs[k, 1], borders[part] : borders[part + 1]]
            uv = uu = vv = np.float32(0)
            for j in range(len(u)):
                uv, uu, vv = uv + u[j] * v[j], uu + u[j] * u[j], vv + v[j] * v[j]
            out[k, part] = uv / np.sqrt(uu * vv + np.float32(1e-20))


def cosines(parts: Parts, pairs: np.ndarray) -> np.ndarray:
    out = np.empty((len(pairs), len(parts.names)), np.float32)
    _cosines(parts.vectors, parts.borders, np.ascontiguousarray(pairs, dtype=np.int64), out)
    return out


def shares(parts: Parts, edges: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The weights, none negative, with which the parts' cosines best tell the edges from other pairs."""
    if not (len(edges) and len(others)):
        return np.ones(len(parts.names))
    likeness = cosines(parts, np.vstack([edges, others])).astype(float)
    is_edge = np.arange(len(likeness)) < len(edges)
    weights: np.ndarray = nnls(likeness - likeness.mean(axis=0), is_edge - is_edge.mean())[0]
    return weights


def _describer(parts: Parts, data: Dataset) -> Callable[[np.ndarray], np.ndarray]:
    """What is known of pairs. None of it depends on a rotation of the vectors, so weights carry over."""
    graph, links = data.graph, data.graph.without_loops().adjacency.sign()
    simple, degrees = graph.simple(), [np.log1p(links.sum(axis=axis)) for axis in (1, 0)]
    words = None if data.text is None else tfidf(data.text)
    likeness_of = in_blocks(lambda pairs: cosines(parts, pairs))

    def describe(pairs: np.ndarray) -> np.ndarray:
        u, v = pairs.T
        paths = [heuristics.overlap(simple, pairs, measure) for measure in ("adamic_adar", "salton")]
        out, into = degrees[0][u], degrees[1][v]
        columns = [np.log1p(paths[0]), paths[0] > 0, np.sqrt(paths[1]), np.minimum(out, into), out * into]
        columns += [out, into, np.minimum(out, into) == 0]
        if graph.directed:
            columns += [links[v, u], degrees[1][u], degrees[0][v]]
        if words is not None:
            columns.append(np.sqrt(words[u].multiply(words[v]).sum(axis=1)))
        likeness = likeness_of(pairs)
        return np.column_stack([*columns, likeness, likeness * np.abs(likeness)]).astype(np.float32)

    return describe


def _weights(described: np.ndarray, is_edge: np.ndarray) -> np.ndarray:
    if min(is_edge.sum(), (~is_edge).sum()) < FEWEST_EXAMPLES:
        return np.eye(described.shape[1], dtype=np.float32)[0]  # Adamic–Adar
    spread = described.std(axis=0, dtype=float).astype(np.float32)
    spread[spread < 1e-6] = np.inf
    weights: np.ndarray = separating_direction(described / spread, is_edge)[0] / spread
    return weights


def pair_weights(parts: Parts, data: Dataset, edges: np.ndarray, others: np.ndarray) -> np.ndarray:
    is_edge = np.arange(len(edges) + len(others)) < len(edges)
    return _weights(_describer(parts, data)(np.vstack([edges, others])), is_edge)


def pair_scorer(parts: Parts, data: Dataset, weights: np.ndarray) -> Scorer:
    describe = _describer(parts, data)
    return lambda pairs: np.einsum("ij,j->i", describe(pairs), weights)


def _shortlister(parts: Parts, data: Dataset) -> Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]:
    """For some nodes, the rows and target columns of the few links that are worth describing."""
    targets, barred = ranking.link_targets(data.graph), ranking.Barred.of(data)
    near = [name.startswith(("prone", "node2vec+neu", "text")) for name in parts.names]
    joined = unit_rows(parts.mixed(parts.best(np.array(near, dtype=float))))
    rankers = [
        link_scorers.overlap(data.graph, "adamic_adar").rows,
        link_scorers.similarity(joined, targets, "dot").rows,
        link_scorers.popularity(data.graph).rows,
    ]

    def shortlist(nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        places = []
        for ranker, count in zip(rankers, SHORTLISTS, strict=True):
            best = ranking.best_of(barred.strike(nodes, ranker(nodes)), count)
            rows, ranks = np.nonzero(np.isfinite(best.scores) & (best.scores != 0))
            places.append(rows * len(targets) + best.columns[rows, ranks])
        return np.divmod(np.unique(np.concatenate(places)), len(targets))

    return shortlist


def ranking_weights(parts: Parts, data: Dataset, edges: np.ndarray, seed: int) -> np.ndarray:
    """Learn which of the shortlisted links of these edges' ends are among the edges."""
    shortlist, targets = _shortlister(parts, data), ranking.link_targets(data.graph)
    wanted = ranking.links_by_node(data.graph, edges)
    nodes = ranking.sample_nodes(data.graph, wanted, MOST_TUNING_NODES, seed)

    def listed(block: np.ndarray) -> np.ndarray:
        rows, columns = shortlist(block)
        return np.column_stack([block[rows], columns])

    places = np.vstack([np.zeros((0, 2), int), *ranking.in_row_blocks(listed, nodes, len(targets))])
    rows, columns = (places if len(places) else np.zeros((1, 2), int)).T
    return _weights(_describer(parts, data)(np.column_stack([rows, targets[columns]])), wanted[rows, columns])


def ranker(parts: Parts, data: Dataset, weights: np.ndarray) -> Ranker:
    targets, shortlist, describe = (
        ranking.link_targets(data.graph),
        _shortlister(parts, data),
        _describer(parts, data),
    )

    def rank(nodes: np.ndarray) -> np.ndarray:
        rows, columns = shortlist(nodes)
        scores = np.full((len(nodes), len(targets)), -np.inf, np.float32)
        if len(rows):
            described = describe(np.column_stack([nodes[rows], targets[columns]]))
            scores[rows, columns] = np.einsum("ij,j->i", described, weights)
        return scores

    return rank
