"""Recommendation: how many of a node's held-out links are among its best-ranked new ones."""

from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt
from scipy import sparse

from nrlflow.embedding import Embedding
from nrlflow.evaluate import ranking
from nrlflow.evaluate.chooser import Chooser
from nrlflow.evaluate.pair_scorers import ScorePairs, Similarity
from nrlflow.evaluate.ranking import Best, Ranker
from nrlflow.evaluate.score import Score
from nrlflow.progress import log
from nrlflow.split.edges import EdgeSplit, Splits

CONTROLS = ranking.CONTROLS

TUNING_NODES = 1000


class Protocol(Splits):
    """At most `nodes` nodes each get a list of `k` links. The scorer `auto` is chosen on tuning edges."""

    k: int = Field(10, ge=1, le=ranking.SHORTLIST)
    nodes: PositiveInt = 3000
    scorer: Literal["auto", "model", Similarity] = "auto"


def score(
    split: EdgeSplit,
    subject: Embedding | Chooser | str,
    protocol: Protocol,
    seed: int,
    score_pairs: ScorePairs | None = None,
) -> list[Score]:
    """Score an embedding of `split.train`, or the control of that name. NDCG comes first."""
    graph = split.train.graph
    if isinstance(subject, str):
        ranker = CONTROLS[subject](split.train, seed)
    elif isinstance(subject, Chooser):
        ranker = subject.ranker(split.train, subject.ranking_weights(split.train, split.tuning, seed))
    else:
        scorer = choose_scorer(split, subject, protocol, seed, score_pairs)
        ranker = ranking.by_embedding(split.train, subject, scorer, score_pairs)
    # Tuning edges are neither hits nor misses.
    tuning = ranking.links_by_node(graph, split.tuning.edges)
    wanted = ranking.links_by_node(graph, split.held_out) > tuning
    nodes = ranking.sample_nodes(graph, wanted, protocol.nodes, [seed, split.params.split])
    values = measure(ranker, nodes, wanted, ranking.known_links(graph) + tuning, protocol.k)
    ratio, number = split.params.train_ratio, split.params.split
    return [Score(f"{metric}_at_{protocol.k}", ratio, number, value) for metric, value in values.items()]


def validate(
    split: EdgeSplit,
    embedding: Embedding | Chooser,
    protocol: Protocol,
    seed: int,
    score_pairs: ScorePairs | None = None,
) -> float:
    """NDCG on a split of the training graph."""
    return score(split, embedding, protocol, seed, score_pairs)[0].value


def choose_scorer(
    split: EdgeSplit,
    embedding: Embedding,
    protocol: Protocol,
    seed: int,
    score_pairs: ScorePairs | None = None,
) -> str:
    """The protocol's scorer; for `auto`, the one with the best NDCG on the tuning edges."""
    if protocol.scorer != "auto":
        return protocol.scorer
    graph, names = split.train.graph, ranking.scorer_names(embedding, score_pairs)
    if not len(split.tuning.edges):
        return names[0]
    wanted, barred = ranking.links_by_node(graph, split.tuning.edges), ranking.known_links(graph)
    nodes = ranking.sample_nodes(graph, wanted, min(protocol.nodes, TUNING_NODES), [seed, split.params.split])

    def merit(name: str) -> float:
        ranker = ranking.by_embedding(split.train, embedding, name, score_pairs)
        # Longer lists than the test's, since a node has few tuning edges.
        return measure(ranker, nodes, wanted, barred, ranking.SHORTLIST)["ndcg"]

    best = max(names, key=merit)
    log.info("recommendation: %s ranks the tuning edges best", best)
    return best


def measure(
    ranker: Ranker, nodes: np.ndarray, wanted: sparse.csr_array, barred: sparse.csr_array, k: int
) -> dict[str, float]:
    """NDCG, recall and precision of the top k, averaged over nodes and over all orders of tied scores."""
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

    means = np.vstack(ranking.rank(ranker, nodes, barred, k, per_node)).mean(axis=0)
    return dict(zip(("ndcg", "recall", "precision"), means.tolist(), strict=True))
