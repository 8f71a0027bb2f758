"""Prioritisation: how high held-out positives rank among all nodes that are not known to be positive."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from nrlflow import metrics
from nrlflow.errors import InputError
from nrlflow.evaluate.label_splits import all_labels, has_test_labels
from nrlflow.evaluate.score import Score, ranking_jackknife
from nrlflow.graph.dataset import TEST, VALIDATION, Dataset
from nrlflow.models import decisions
from nrlflow.models.model import Model
from nrlflow.settings import Settings
from nrlflow.split.nodes import NodeSplit, askable, cross_validation, reserved_nodes
from nrlflow.threads import parallel_map

METRICS = ("average_precision", "auc", "hits_at_100")


class Protocol(Settings):
    """The known positives are held out in `folds`. The share `reserve` is kept for a search."""

    folds: int = Field(10, ge=2)
    reserve: float = Field(default=0, ge=0, lt=1)

    def passes(self) -> float:
        return self.folds / 2


def score(model: Model, data: Dataset, protocol: Protocol, seed: int) -> list[Score]:
    """Average precision comes first, and ranks the methods."""
    known = decisions.positives(data.labels)
    if has_test_labels(data):
        splits = [_given(data, TEST)]
    else:
        reserved = reserved_nodes(known, protocol.reserve, seed)
        splits = cross_validation(known, np.zeros(len(known)), reserved, protocol.folds, seed)
    return _score(model, data, splits)


def validate(model: Model, data: Dataset, protocol: Protocol, seed: int) -> float:
    """The average precision on positives that are never tested."""
    if data.label_splits is not None and (data.label_splits.roles[0] == VALIDATION).any():
        splits = [_given(data, VALIDATION)]
    else:
        reserved = reserved_nodes(decisions.positives(data.labels), protocol.reserve, seed)
        splits = cross_validation(reserved, np.zeros(len(reserved)), reserved[:0], protocol.folds, seed)
    return float(np.mean([row.value for row in _score(model, data, splits) if row.metric == METRICS[0]]))


def _given(data: Dataset, role: int) -> NodeSplit:
    assert data.label_splits is not None
    known, positives = decisions.positives(data.labels), decisions.positives(all_labels(data))
    tested = positives[data.label_splits.roles[0, positives] == role]
    return NodeSplit(known, tested, round(len(known) / len(positives), 3), 0, "given")


def _score(model: Model, data: Dataset, splits: list[NodeSplit]) -> list[Score]:
    positives = decisions.positives(all_labels(data))
    others = np.setdiff1d(askable(data, positives), positives)
    if not (splits and len(others) and all(len(split.test) and len(split.train) for split in splits)):
        raise InputError("Prioritisation needs positives to learn from, some to hold out, and other nodes.")
    prioritise = model.prioritiser()

    def run(split: NodeSplit) -> list[Score]:
        return list(_scores(prioritise(np.sort(split.train)), split, others))

    return [row for rows in parallel_map(run, splits) for row in rows]


def _scores(scores: np.ndarray, split: NodeSplit, others: np.ndarray) -> Iterator[Score]:
    for metric in METRICS:
        sides = scores[split.test], scores[others], split.test, others
        value, blocks = ranking_jackknife(metrics.by_name(metric), *sides)
        chance = metrics.chance(metric, len(split.test), len(others))
        yield Score(metric, split.ratio, split.number, value, split.protocol, "", chance, blocks)
