"""Node classification, by the papers' rules or the fair ones."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from scipy.special import expit

from nrlflow.embedding import Embedding
from nrlflow.errors import InputError, TooLargeError
from nrlflow.evaluate import learners
from nrlflow.evaluate.chooser import Chooser
from nrlflow.evaluate.control_vectors import degree_vectors, random_vectors
from nrlflow.evaluate.learners import Learner, Scaling
from nrlflow.evaluate.linear import Loss
from nrlflow.evaluate.score import Score
from nrlflow.graph.dataset import Dataset, Labels
from nrlflow.progress import Progress
from nrlflow.settings import Settings
from nrlflow.split.nodes import folds, reserved_nodes, split_nodes
from nrlflow.threads import parallel_map

VALIDATION_FOLDS = 10
MOST_SCORES = 300_000_000


class Protocol(Settings):
    """The defaults are the fair protocol. `top_k` tells the classifier how many labels a node has.

    With `also_top_k`, each fitted classifier is scored by that rule too.
    """

    train_ratios: tuple[Annotated[float, Field(gt=0, lt=1)], ...] = Field(default=(0.1, 0.5), min_length=1)
    repeats: PositiveInt = 10
    classifier: Loss = "logistic"
    C: PositiveFloat | Literal["auto"] = "auto"
    bias: bool = True
    scaling: Scaling = "direction_and_length"
    rule: Literal["fair", "top_k"] = "fair"
    also_top_k: bool = False
    reserve: float = Field(default=0.1, ge=0, lt=1)


class Prediction(NamedTuple):
    """Both are nodes × labels: the labels given, and the classifier's probability of each label."""

    chosen: np.ndarray
    confidence: np.ndarray


def _learner(vectors: np.ndarray, protocol: Protocol) -> Learner:
    cost = None if protocol.C == "auto" else protocol.C
    scaled = learners.scale(vectors, protocol.scaling)
    return learners.linear(scaled, protocol.classifier, cost, protocol.bias)


CONTROLS: dict[str, Callable[[Dataset, Protocol, int], Learner]] = {
    "majority": lambda data, protocol, seed: learners.majority(),
    "wvrn": lambda data, protocol, seed: learners.neighbour_vote(data.graph),
    # A paper's scaling and C were meant for its vectors, and would cripple this control.
    "degree": lambda data, protocol, seed: _learner(
        degree_vectors(data.graph), Protocol(scaling="standardised")
    ),
    "random": lambda data, protocol, seed: _learner(random_vectors(data.graph, seed), protocol),
}


def score(data: Dataset, subject: Embedding | Chooser | str, protocol: Protocol, seed: int) -> list[Score]:
    """Score an embedding, or the control of that name, on each split at each ratio."""
    labels, learner = labels_of(data), learner_for(data, subject, protocol, seed)
    jobs = [(ratio, split) for ratio in protocol.train_ratios for split in range(protocol.repeats)]
    progress = Progress("classification", sum(ratio for ratio, _ in jobs))

    def run(job: tuple[float, int]) -> list[Score]:
        ratio, split = job
        train, test = _split(labels, protocol, ratio, split, seed)
        chosen, scores = _predict(labels, learner, protocol.rule, train, test)
        truth, rows = labels.members[test].toarray(), []
        measured = {"": metrics(truth, chosen, protocol)}
        if protocol.also_top_k:
            measured["top_k"] = metrics(truth, _top(scores, truth.sum(axis=1)), Protocol(rule="top_k"))
        for rule, values in measured.items():
            values |= {"accuracy": values["micro_f1"]} if _single_label(labels) else {}
            rows += [Score(metric, ratio, split, value, rule) for metric, value in values.items()]
        progress.advance(ratio)
        return rows

    return [row for rows in parallel_map(run, jobs) for row in rows]


def validate(data: Dataset, embedding: Embedding | Chooser, protocol: Protocol, seed: int) -> float:
    """The mean of Micro- and Macro-F1 by cross-validation within the reserved, never tested, nodes."""
    labels = labels_of(data)
    reserved = reserved_nodes(labels.labelled(), protocol.reserve, seed)
    if len(reserved) < 2:
        raise InputError(
            f"Choosing parameters needs labelled nodes that are never tested, and reserve={protocol.reserve} "
            f"sets aside {len(reserved)}. Raise reserve, or give each parameter one value."
        )
    learner = learner_for(data, embedding, protocol, seed)
    parts = list(folds(len(reserved), VALIDATION_FOLDS))
    chosen = parallel_map(
        lambda part: _predict(labels, learner, protocol.rule, reserved[part[0]], reserved[part[1]])[0], parts
    )
    truth = labels.members[reserved[np.concatenate([held for _, held in parts])]].toarray()
    return float(np.mean(list(metrics(truth, np.vstack(chosen), protocol).values())))


def predict_labels(
    data: Dataset, subject: Embedding | Chooser | str, nodes: np.ndarray, seed: int
) -> Prediction:
    """Label the rows `nodes` by the fair protocol, from all labelled nodes."""
    labels = labels_of(data)
    train = np.random.default_rng(seed).permutation(labels.labelled())
    chosen, scores = _predict(labels, learner_for(data, subject, Protocol(), seed), "fair", train, nodes)
    are_shares = subject in ("majority", "wvrn")
    confidence = np.clip(scores.astype(float), 0, 1) if are_shares else expit(scores.astype(float))
    if _single_label(labels):
        confidence /= confidence.sum(axis=1, keepdims=True)
    return Prediction(chosen, confidence)


def learner_for(data: Dataset, subject: Embedding | Chooser | str, protocol: Protocol, seed: int) -> Learner:
    if isinstance(subject, str):
        return CONTROLS[subject](data, protocol, seed)
    if isinstance(subject, Chooser):
        return subject.learner(replace(data, labels=None))
    return _learner(subject.vectors, protocol)


def predict_split(
    labels: Labels, learner: Learner, protocol: Protocol, train_ratio: float, split: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The test nodes of one split, and the labels given to them as a boolean matrix."""
    train, test = _split(labels, protocol, train_ratio, split, seed)
    return test, _predict(labels, learner, protocol.rule, train, test)[0]


def _split(
    labels: Labels, protocol: Protocol, ratio: float, split: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    labelled = labels.labelled()
    return split_nodes(labelled, reserved_nodes(labelled, protocol.reserve, seed), ratio, split, seed)


def metrics(truth: np.ndarray, chosen: np.ndarray, protocol: Protocol) -> dict[str, float]:
    """The papers count a label that is neither present nor predicted as F1 = 0; the fair rule skips it."""
    hits, sizes = 2 * (truth & chosen).sum(axis=0), truth.sum(axis=0) + chosen.sum(axis=0)
    counted = len(sizes) if protocol.rule == "top_k" else np.count_nonzero(sizes)
    return {
        "micro_f1": float(hits.sum() / sizes.sum()),
        "macro_f1": float((hits / np.maximum(sizes, 1)).sum() / counted),
    }


def labels_of(data: Dataset) -> Labels:
    if data.labels is None or not data.labels.members.nnz:
        raise InputError("Classification needs node labels: give labels=FILE.")
    nodes, labels = len(data.labels.labelled()), len(data.labels.names)
    if nodes * labels > MOST_SCORES:
        raise TooLargeError(
            f"Classification scores each of {labels:,} labels for each of {nodes:,} nodes, and its limit is "
            f"{MOST_SCORES:,} scores. Merge or drop rare labels, or label fewer nodes."
        )
    return data.labels


def _single_label(labels: Labels) -> bool:
    return bool(np.diff(labels.members.indptr).max() == 1)


def _predict(
    labels: Labels, learner: Learner, rule: str, train: np.ndarray, asked: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    members = labels.members[train].toarray()
    fitted = learner(train, members)
    scores = fitted.scores(asked)
    if rule == "top_k":
        return _top(scores, np.diff(labels.members.indptr)[asked]), scores
    chosen = _top(scores, np.ones(len(asked), int))
    if members.sum(axis=1).max() > 1:
        held_out = fitted.held_out()
        chosen |= scores > _threshold(held_out, members[: len(held_out)])
    return chosen, scores


def _top(scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Mark the `counts[i]` best finite scores of each row."""
    chosen = np.zeros(scores.shape, bool)
    for rank in range(counts.max(initial=0)):
        rows = np.flatnonzero(counts > rank)
        chosen[rows, np.where(chosen[rows], -np.inf, scores[rows]).argmax(axis=1)] = True
    return chosen & (scores > -np.inf)


def _threshold(scores: np.ndarray, members: np.ndarray) -> float:
    """The score above which labels beyond a node's best one are given, set for the best Micro-F1."""
    best = _top(scores, np.ones(len(scores), int))
    others, true_others = np.sort(scores[~best]), np.sort(scores[~best & members])
    # Only a cut just under a true label's score can be best. Above all of them, nothing is added.
    cuts = np.append(true_others[true_others > -np.inf], np.inf)
    hits = (best & members).sum() + len(true_others) - np.searchsorted(true_others, cuts)
    passed_over = np.searchsorted(others, cuts)
    pick = np.argmax(hits / (members.sum() + best.sum() + len(others) - passed_over))
    if cuts[pick] == np.inf or not passed_over[pick]:
        return float(cuts[pick])
    return (float(cuts[pick]) + float(others[passed_over[pick] - 1])) / 2
