"""Regression: predicting a number for each node."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from nrlflow.errors import InputError
from nrlflow.evaluate.label_splits import NodeSplits, all_labels, scored_splits, validation_splits
from nrlflow.evaluate.score import Score, block_of, jackknife, mean_jackknife
from nrlflow.graph.dataset import Dataset
from nrlflow.models.model import Model
from nrlflow.split.nodes import NodeSplit
from nrlflow.threads import parallel_map

Protocol = NodeSplits


def score(model: Model, data: Dataset, protocol: Protocol, seed: int) -> list[Score]:
    """R², which ranks the methods, and the mean absolute error, on each split."""
    values, splits = _values(data), scored_splits(data, protocol, seed)
    predicted = _predict(model, values, splits)
    return [
        row for split, each in zip(splits, predicted, strict=True) for row in _scores(values, split, each)
    ]


def validate(model: Model, data: Dataset, protocol: Protocol, seed: int) -> float:
    """R² on nodes that are never tested."""
    values, splits = _values(data), validation_splits(data, protocol, seed)
    truth = values[np.concatenate([split.test for split in splits])]
    return float(np.nan_to_num(r2(truth, np.concatenate(_predict(model, values, splits)))))


def r2(truth: np.ndarray, predicted: np.ndarray) -> float:
    """The share of the variance that is explained; NaN if there is none to explain."""
    variance = truth.var() if len(truth) else 0
    return float(1 - np.square(truth - predicted).mean() / variance) if variance else np.nan


def _predict(model: Model, values: np.ndarray, splits: list[NodeSplit]) -> list[np.ndarray]:
    regressor = model.regressor()
    return parallel_map(lambda split: regressor(split.train, values[split.train])[split.test], splits)


def _scores(values: np.ndarray, split: NodeSplit, predicted: np.ndarray) -> Iterator[Score]:
    truth, blocks = values[split.test], block_of(split.test)
    row = partial(Score, train_ratio=split.ratio, split=split.number, protocol=split.protocol)
    value, spread = jackknife(lambda block: r2(truth[blocks != block], predicted[blocks != block]))
    if not np.isnan(value):
        yield row("r2", value=value, blocks=spread)
    value, spread = mean_jackknife(np.abs(truth - predicted), split.test)
    yield row("mae", value=value, chance=float(np.abs(truth - np.median(truth)).mean()), blocks=spread)


def _values(data: Dataset) -> np.ndarray:
    labels = all_labels(data)
    if labels.kind != "numbers":
        raise InputError(f"The labels were read as {labels.kind}. For a regression set label_kind=numbers.")
    return labels.values()
