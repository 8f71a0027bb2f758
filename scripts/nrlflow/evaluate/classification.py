"""Node classification, by the papers' rules or the fair ones."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from nrlflow import metrics
from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.evaluate.label_splits import NodeSplits, all_labels, scored_splits, validation_splits
from nrlflow.evaluate.score import BLOCKS, Score, block_of, jackknife, ranking_jackknife
from nrlflow.evaluate.tasks import without_labels
from nrlflow.graph.dataset import Dataset, Labels
from nrlflow.models import decisions
from nrlflow.models.learners import Classifier, Fitted, Learner
from nrlflow.models.model import Model
from nrlflow.models.registry import model_of
from nrlflow.progress import Progress
from nrlflow.split.nodes import Known, NodeSplit
from nrlflow.threads import parallel_map

Rule = Literal["fair", "top_k"]
F1 = ("micro_f1", "macro_f1")
DOMINANT = (
    0.8  # if one class has this share of the nodes, always guessing it is nearly as accurate as any method
)
MAX_RANKED_CLASSES = 20


class Protocol(NodeSplits, Classifier):
    """The defaults are the fair protocol. `top_k` tells the classifier how many labels a node has.

    With `also_top_k`, each fitted classifier is scored by that rule too. `rank_by` names the metric that
    ranks the methods: by default Micro-F1, and the AUC if all classes but one are rare.
    """

    rule: Rule = "fair"
    also_top_k: bool = False
    rank_by: Literal["micro_f1", "macro_f1", "accuracy", "auc", "average_precision"] | None = None


def score(model: Model, data: Dataset, protocol: Protocol, seed: int) -> list[Score]:
    """The scores on each split. The metric that ranks the methods comes first."""
    labels, learner, splits = _classes(data), model.learner(protocol), scored_splits(data, protocol, seed)
    progress = Progress("classification", sum(split.ratio for split in splits))
    first = protocol.rank_by or ("auc" if _has_rare_classes(data) else "micro_f1")
    ranks = decisions.is_single_label(labels) and (
        len(labels.names) == 2 or first in ("auc", "average_precision")
    )

    def run(split: NodeSplit) -> list[Score]:
        fitted, scores, chosen = predict(labels, learner, protocol.rule, split)
        rows = list(f1_scores(labels, split, chosen, protocol.rule))
        if ranks:
            rows += _ranking_scores(labels, split, decisions.probabilities(fitted, split.test, scores, True))
        rows.sort(key=lambda row: row.metric != first)
        if protocol.also_top_k and split.protocol != "cross_validation":
            chosen = decisions.top(scores, np.diff(labels.members.indptr)[split.test])
            rows += f1_scores(labels, split._replace(protocol="top_k"), chosen, "top_k")
        progress.advance(split.ratio)
        return rows

    rows = [row for rows in parallel_map(run, splits) for row in rows]
    leading = next((row for row in rows if row.metric == first), None)
    if leading is None and protocol.rank_by:
        raise InputError(f"rank_by: {first} needs one label a node, and two classes among the test nodes.")
    return sorted(rows, key=lambda row: row is not leading)


def score_vectors(data: Dataset, embedding: Embedding, protocol: Protocol, seed: int) -> list[Score]:
    return score(model_of(without_labels(data), embedding, seed), data, protocol, seed)


def validate(model: Model, data: Dataset, protocol: Protocol, seed: int) -> float:
    """The mean of Micro- and Macro-F1, or the AUC if that ranks the methods, on untested nodes."""
    labels, learner, splits = _classes(data), model.learner(protocol), validation_splits(data, protocol, seed)
    results = parallel_map(lambda split: predict(labels, learner, protocol.rule, split), splits)
    pooled = NodeSplit(splits[0].train, np.concatenate([split.test for split in splits]), 0, 0)
    if protocol.rank_by == "auc" or _has_rare_classes(data):
        chances = [
            decisions.probabilities(fitted, split.test, scores, True)
            for split, (fitted, scores, _) in zip(splits, results, strict=True)
        ]
        for row in _ranking_scores(labels, pooled, np.vstack(chances)):
            return row.value
    rows = f1_scores(labels, pooled, np.vstack([chosen for _, _, chosen in results]), protocol.rule)
    return float(np.mean([row.value for row in rows if row.metric in F1]))


def predict(
    labels: Labels, learner: Learner, rule: Rule, split: NodeSplit
) -> tuple[Fitted, np.ndarray, np.ndarray]:
    """The fitted classifier, its scores for the test nodes, and the labels given to them as booleans."""
    members, nodes = labels.members[split.train].toarray(), split.validation
    fitted = learner(
        split.train, members, None if nodes is None else Known(nodes, labels.members[nodes].toarray())
    )
    scores = fitted.scores(split.test)
    if rule == "top_k":
        return fitted, scores, decisions.top(scores, np.diff(labels.members.indptr)[split.test])
    return fitted, scores, decisions.choose(fitted, scores, members)


def f1(hits: np.ndarray, sizes: np.ndarray, metric: str, rule: Rule) -> float:
    """From each label's true positives, and the sum of its true and its predicted members.

    The papers count a label that is neither present nor predicted as F1 = 0; the fair rule skips it.
    """
    if not sizes.any():
        return np.nan
    if metric != "macro_f1":
        return float(2 * hits.sum() / sizes.sum())
    counted = len(sizes) if rule == "top_k" else np.count_nonzero(sizes)
    return float((2 * hits / np.maximum(sizes, 1)).sum() / counted)


def f1_scores(labels: Labels, split: NodeSplit, chosen: np.ndarray, rule: Rule) -> Iterator[Score]:
    truth, blocks = labels.members[split.test].toarray(), block_of(split.test)

    def by_block(marks: np.ndarray) -> np.ndarray:
        """The sums of the columns within each block, and a last row of zeros that stands for none."""
        rows, columns = np.nonzero(marks)
        counts = np.bincount(
            blocks[rows].astype(int) * marks.shape[1] + columns, minlength=(BLOCKS + 1) * marks.shape[1]
        )
        return counts.reshape(BLOCKS + 1, -1)

    hits, given = by_block(truth & chosen), by_block(chosen)
    sizes = by_block(truth) + given
    # Chance is what the same labels would score if they were dealt to random labelled nodes.
    frequencies, dealt = labels.members.sum(axis=0) / len(labels.labelled()), given.sum(axis=0)
    for metric in (*F1, *["accuracy"] * decisions.is_single_label(labels)):
        value, spread = jackknife(
            lambda block, metric=metric: f1(
                hits.sum(0) - hits[block], sizes.sum(0) - sizes[block], metric, rule
            )  # type: ignore[misc]
        )
        chance = f1(frequencies * dealt, frequencies * len(split.test) + dealt, metric, rule)
        yield Score(metric, split.ratio, split.number, value, split.protocol, "", chance, spread)


def _ranking_scores(labels: Labels, split: NodeSplit, chances: np.ndarray) -> Iterator[Score]:
    """How well each class is told from the rest, averaged; of two classes, the rarer."""
    truth, sizes = labels.members[split.test].toarray(), labels.members.sum(axis=0)
    classes = (
        np.argsort(sizes, kind="stable")[:1] if len(sizes) == 2 else np.argsort(-sizes)[:MAX_RANKED_CLASSES]
    )
    present = [column for column in classes if 0 < truth[:, column].sum() < len(truth)]
    for metric in ("auc", "average_precision") if present else ():
        values, spreads, chance = [], [], []
        for column in present:
            own, other = truth[:, column], ~truth[:, column]
            sides = chances[own, column], chances[other, column], split.test[own], split.test[other]
            value, spread = ranking_jackknife(metrics.by_name(metric), *sides)
            values.append(value)
            spreads.append(np.array(spread.split(), float))
            chance.append(metrics.chance(metric, own.sum(), other.sum()))
        blocks = " ".join(f"{each:.5g}" for each in np.mean(spreads, axis=0))
        means = float(np.mean(values)), float(np.mean(chance))
        yield Score(metric, split.ratio, split.number, means[0], split.protocol, "", means[1], blocks)


def _classes(data: Dataset) -> Labels:
    labels = all_labels(data)
    if labels.kind != "classes":
        task = "regression" if labels.kind == "numbers" else "prioritisation"
        raise InputError(
            f"The labels were read as {labels.kind}. Use the task {task}, or label_kind=classes."
        )
    return labels


def _has_rare_classes(data: Dataset) -> bool:
    labels = decisions.checked(data.labels)
    sizes = labels.members.sum(axis=0)
    return (
        decisions.is_single_label(labels) and len(sizes) > 1 and bool(sizes.max() >= DOMINANT * sizes.sum())
    )
