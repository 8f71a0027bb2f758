"""The splits on which classification and regression are scored."""

from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt, field_validator

from nrlflow.errors import InputError
from nrlflow.graph.dataset import TEST, TRAIN, VALIDATION, Dataset, Labels
from nrlflow.models.decisions import checked
from nrlflow.settings import Settings
from nrlflow.split.nodes import NodeSplit, cross_validation, folds, reserved_nodes, split_nodes

VALIDATION_FOLDS = 10
MIN_NUMBERS_TESTED = 10  # in a fold; the R² of fewer is mostly noise


class NodeSplits(Settings):
    """Data with test labels of its own is scored on those alone.

    `folds` adds a cross-validation, which trains on nearly as many labels as the answers do.
    """

    train_ratios: tuple[Annotated[float, Field(gt=0, lt=1)], ...] = Field(default=(0.1, 0.5), min_length=1)
    repeats: PositiveInt = 10
    reserve: float = Field(default=0.1, ge=0, lt=1)
    folds: int = Field(default=0, ge=0)

    def passes(self) -> float:
        """How many times over all labels are trained on, at most."""
        return sum(self.train_ratios) * self.repeats + self.folds / 2

    @field_validator("folds")
    @classmethod
    def _can_hold_out(cls, count: int) -> int:
        if count == 1:
            raise ValueError("cross-validation needs at least 2 folds; 0 switches it off")
        return count


def has_test_labels(data: Dataset) -> bool:
    return data.label_splits is not None and bool((data.label_splits.roles == TEST).any())


def all_labels(data: Dataset) -> Labels:
    """With those of the data's own validation and test nodes."""
    return checked(data.label_splits.labels if data.label_splits else data.labels)


def scored_splits(data: Dataset, protocol: NodeSplits, seed: int) -> list[NodeSplit]:
    if has_test_labels(data):
        return _given(data, protocol, seed)
    labels = checked(data.labels)
    labelled = labels.labelled()
    reserved = reserved_nodes(labelled, protocol.reserve, seed)
    splits = [
        NodeSplit(*split_nodes(labelled, reserved, ratio, number, seed), ratio, number)
        for ratio in protocol.train_ratios
        for number in range(protocol.repeats)
    ]
    if protocol.folds:
        first_label = labels.members.indices[labels.members.indptr[labelled]]
        strata = labels.values()[labelled] if labels.kind == "numbers" else first_label
        enough = max(len(labelled) // MIN_NUMBERS_TESTED, 3) if labels.kind == "numbers" else protocol.folds
        splits += cross_validation(labelled, strata, reserved, min(protocol.folds, enough), seed)
    if data.label_splits is None:
        return splits
    validation = np.flatnonzero(data.label_splits.roles[0] == VALIDATION)
    return [split._replace(validation=validation) for split in splits]


def validation_splits(data: Dataset, protocol: NodeSplits, seed: int) -> list[NodeSplit]:
    """What a search goes by: the data's validation labels, or folds of nodes that are never tested."""
    labelled = checked(data.labels).labelled()
    if data.label_splits is not None and (data.label_splits.roles[0] == VALIDATION).any():
        first = _given(data, protocol, seed)[0]
        return [NodeSplit(first.train, np.flatnonzero(data.label_splits.roles[0] == VALIDATION), 0, 0)]
    reserved = reserved_nodes(labelled, 1 if has_test_labels(data) else protocol.reserve, seed)
    if len(reserved) < 2:
        raise InputError(
            f"Choosing parameters needs labelled nodes that are never tested, and reserve={protocol.reserve} "
            f"sets aside {len(reserved)}. Raise reserve, or give each parameter one value."
        )
    parts = folds(len(reserved), VALIDATION_FOLDS)
    return [NodeSplit(reserved[kept], reserved[held], 0, number) for number, (kept, held) in enumerate(parts)]


def _given(data: Dataset, protocol: NodeSplits, seed: int) -> list[NodeSplit]:
    assert data.label_splits is not None
    roles, labelled = data.label_splits.roles[: protocol.repeats], len(all_labels(data).labelled())
    ratio = max(round(float((roles == TRAIN).sum(axis=1).mean()) / labelled, 3), 0.001)
    splits = []
    for number, role in enumerate(roles):
        train, validation, test = (np.flatnonzero(role == each) for each in (TRAIN, VALIDATION, TEST))
        # The order is that in which the answers' model sees the nodes.
        train = np.random.default_rng(seed).permutation(train)
        splits.append(NodeSplit(train, test, ratio, number, "given", validation if len(validation) else None))
    return splits
