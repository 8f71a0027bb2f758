"""From a classifier's scores to the labels that it gives, and to their probabilities."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from nrlflow.errors import InputError, TooLargeError
from nrlflow.graph.dataset import Labels
from nrlflow.models.learners import Fitted

MAX_SCORES = 300_000_000


class Prediction(NamedTuple):
    """Both are nodes × labels: the labels given, and the probability of each label."""

    chosen: np.ndarray
    probabilities: np.ndarray


def checked(labels: Labels | None) -> Labels:
    if labels is None or not labels.members.nnz:
        raise InputError("This needs node labels to learn from: give labels=FILE.")
    nodes, count = len(labels.labelled()), len(labels.names)
    if labels.kind == "classes" and nodes * count > MAX_SCORES:
        raise TooLargeError(
            f"Classification scores each of {count:,} labels for each of {nodes:,} nodes, and its limit is "
            f"{MAX_SCORES:,} scores. Merge or drop rare labels, or label fewer nodes."
        )
    return labels


def has_positives(labels: Labels | None) -> bool:
    return labels is not None and (labels.kind == "positives" or labels.names.tolist() == ["0", "1"])


def positives(labels: Labels | None) -> np.ndarray:
    """The rows of the known positives: all that are listed, or those marked 1."""
    if labels is None or not has_positives(labels):
        raise InputError(
            "Prioritising needs labels that are a list of known positives, or a column of 0 and 1."
        )
    rows: np.ndarray = labels.members[:, [-1]].nonzero()[0]
    return rows


def is_single_label(labels: Labels) -> bool:
    return bool(np.diff(labels.members.indptr).max() == 1)


def choose(fitted: Fitted, scores: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Each node's best label; and all above one threshold, if the training labels `members` have several."""
    chosen = top(scores, np.ones(len(scores), int))
    if members.sum(axis=1).max() > 1:
        held_out = fitted.held_out()
        chosen |= scores > threshold(held_out, members[: len(held_out)])
    return chosen


def probabilities(fitted: Fitted, nodes: np.ndarray, scores: np.ndarray, single_label: bool) -> np.ndarray:
    chances = (
        fitted.probabilities(nodes).astype(float) if fitted.probabilities else expit(scores.astype(float))
    )
    return chances / chances.sum(axis=1, keepdims=True).clip(min=1e-300) if single_label else chances


def top(scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Mark the `counts[i]` best finite scores of each row."""
    chosen = np.zeros(scores.shape, bool)
    for rank in range(counts.max(initial=0)):
        rows = np.flatnonzero(counts > rank)
        chosen[rows, np.where(chosen[rows], -np.inf, scores[rows]).argmax(axis=1)] = True
    return chosen & (scores > -np.inf)


def threshold(scores: np.ndarray, members: np.ndarray) -> float:
    """The score above which labels beyond a node's best one are given, set for the best Micro-F1."""
    best = top(scores, np.ones(len(scores), int))
    others, true_others = np.sort(scores[~best]), np.sort(scores[~best & members])
    # Only a cut just under a true label's score can be best. Above all of them, nothing is added.
    cuts = np.append(true_others[true_others > -np.inf], np.inf)
    hits = (best & members).sum() + len(true_others) - np.searchsorted(true_others, cuts)
    passed_over = np.searchsorted(others, cuts)
    pick = np.argmax(hits / (members.sum() + best.sum() + len(others) - passed_over))
    if cuts[pick] == np.inf or not passed_over[pick]:
        return float(cuts[pick])
    return (float(cuts[pick]) + float(others[passed_over[pick] - 1])) / 2
