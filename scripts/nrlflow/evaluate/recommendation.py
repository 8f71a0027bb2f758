"""Recommendation: how many of a node's held-out links are among its best-ranked new ones."""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.evaluate.score import Score, mean_jackknife
from nrlflow.graph.audit import isolated
from nrlflow.models import ranking
from nrlflow.models.links import Similarity
from nrlflow.models.model import Model
from nrlflow.split.edge_split import EdgeSplit, Splits

METRICS = ("ndcg", "recall", "precision")


class Protocol(Splits):
    """At most `nodes` nodes each get a list of `k` links. The scorer `auto` is chosen on tuning edges."""

    split: Literal["random", "fair", "time", "time_per_source", "given"] | None = None
    k: int = Field(10, ge=1, le=ranking.SHORTLIST)
    nodes: PositiveInt | Literal["all"] = 3000
    scorer: Literal["auto", "model", Similarity] = "auto"
    rank_by: Literal["ndcg", "recall", "precision"] = "ndcg"


def score(model: Model, split: EdgeSplit, protocol: Protocol, seed: int) -> list[Score]:
    """Score a model of `split.train`. The metric that ranks the methods comes first."""
    graph, params = split.train.graph, split.params
    state = model.learned["recommendation"] = model.tune_for(
        "recommendation", split, "uniform", protocol.scorer
    )
    ranker = model.ranker(state)
    # Tuning edges are neither hits nor misses.
    tuning, barred = ranking.links_by_node(graph, split.tuning.edges), ranking.Barred.of(split.train)
    barred = replace(barred, links=barred.links + tuning)
    wanted = ranking.links_by_node(graph, split.held_out) > tuning
    if params.kind.startswith("time"):  # a node that is yet to come is given no list
        wanted = (wanted * ~isolated(graph)[:, None]).tocsr()
        wanted.eliminate_zeros()
    if protocol.nodes == "all":
        nodes = np.flatnonzero(np.diff(wanted.indptr))
    else:
        nodes = ranking.sample_nodes(
            graph, wanted, ranking.MIN_TESTED_NODES, protocol.nodes, [seed, params.split]
        )
    if not len(nodes):
        raise InputError("No node has both earlier and later edges to recommend from. Set split=random.")
    values = ranking.measure(ranker, nodes, wanted, barred, protocol.k)
    chances = _chance(nodes, wanted, barred, protocol.k)
    rows = []
    for column in sorted(range(3), key=lambda column: METRICS[column] != protocol.rank_by):
        value, blocks = mean_jackknife(values[:, column], nodes)
        metric = f"{METRICS[column]}_at_{protocol.k}"
        rows.append(Score(metric, params.train_ratio, params.split, value, "", "", chances[column], blocks))
    return rows


def validate(model: Model, split: EdgeSplit, protocol: Protocol, seed: int) -> float:
    """The first metric, on a split of the training graph."""
    return score(model, split, protocol, seed)[0].value


def _chance(nodes: np.ndarray, wanted: sparse.csr_array, barred: ranking.Barred, k: int) -> list[float]:
    """A constant score earns the mean over all orders."""
    sample, width = nodes[:: len(nodes) // ranking.TUNING_NODES + 1], wanted.shape[1]
    values = ranking.measure(
        lambda block: np.ones((len(block), width), np.float32), sample, wanted, barred, k
    )
    means: list[float] = values.mean(axis=0).tolist()
    return means
