"""One weight for each classifier's opinion, the same for all labels, and which opinion decided a label."""

import numpy as np
from scipy import optimize
from scipy.special import log_softmax, softmax

from nrlflow.models.auto.classifiers.mixture import COMMON
from nrlflow.models.auto.classifiers.opinion import Opinion, in_pieces, is_single_label, pieces
from nrlflow.models.learners import Reason
from nrlflow.models.linear import solve_pooled
from nrlflow.split.nodes import Known

# The opinions' weights before any label is held out, up to a common factor.
PRIOR = {
    "regression": 1,
    "spreading": 0.5,
    "vote": 0,
    "frequency": 0,
    "self_training": 1,
    "kernel_ridge": 0.5,
    "trees": 1,
    "messages": 1,
}
VOTES = ("spreading", "vote")  # their weights may be negative, as neighbours may tend to differ
# Precisions of the prior: of the weights' proportions, of their common factor, and of the frequency's weight.
PRECISION, SCALE_PRECISION, FREQUENCY_PRECISION = 30, 3, 2
# So few labels cannot tell good opinions apart, and self-training is then the best guess.
FEW_LABELLED, FEW_LABELLED_WEIGHT, FEW_LABELLED_PRECISION = 200, 10, 150
MANY_CLASSES = 20
MIN_SHARPNESS = 0.85
OTHER_LABELS = Reason("its neighbours have other labels")


def stacked(opinions: dict[str, Opinion], nodes: np.ndarray) -> np.ndarray:
    """Nodes × labels × opinions."""

    def stack(piece: np.ndarray) -> np.ndarray:
        return np.stack([each.scores(piece) for each in opinions.values()], axis=-1, dtype=np.float32)

    return in_pieces(stack)(nodes)


class Blend:
    """Fitted to `held_out`, the stacked cross-validated opinions of training nodes whose labels are `truth`,
    and to the opinions of the validation nodes. `members` are the labels of all training nodes."""

    def __init__(
        self,
        opinions: dict[str, Opinion],
        held_out: np.ndarray,
        truth: np.ndarray,
        members: np.ndarray,
        validation: Known | None,
    ) -> None:
        self.opinions, self.single_label = opinions, is_single_label(members)
        self.typical, self.intercept, self.sharpness = held_out.mean(axis=0), 0.0, 1.0
        scores = held_out
        if validation is not None:
            nodes, given = validation
            usable = given.sum(axis=1) == 1 if self.single_label else np.ones(len(nodes), bool)
            scores = np.concatenate([scores, stacked(opinions, nodes[usable])])
            truth = np.concatenate([truth, given[usable]])
        if not self.single_label:
            self.weights, self.intercept = _logistic_weights(scores, truth)
        elif members.shape[1] <= MANY_CLASSES or len(members) < FEW_LABELLED:
            self.weights = softmax_weights(
                scores, truth, *_prior(list(opinions), scores, truth, len(members))
            )
        else:
            # Weights fitted one class against the rest are as accurate, and do better by the rare classes.
            weights, one = _logistic_weights(scores, truth)[0], np.ones(1)
            self.weights = weights * softmax_weights(
                scores @ weights[:, None], truth, one, np.eye(1), 0 * one
            )

    def temper(self, held_out: np.ndarray, unlabelled: np.ndarray) -> None:
        """Classifiers that learn from all folds score more boldly than those that the weights were fitted
        to, and their greater accuracy earns only part of that. Take back half, on a logarithmic scale."""
        if self.single_label and len(unlabelled):
            both = held_out, stacked(self.opinions, unlabelled)
            before, after = ((each @ self.weights).std(axis=1).mean() for each in both)
            if after > before:
                self.sharpness = max(float(before / after) ** 0.5, MIN_SHARPNESS)

    def log_odds(self, scores: np.ndarray, sharpness: float = 1) -> np.ndarray:
        blended = sharpness * (scores @ self.weights) + self.intercept
        if self.single_label:
            logs = log_softmax(blended.astype(float), axis=1)
            blended = logs - np.log(-np.expm1(logs.clip(max=-1e-16)))
        return np.asarray(blended, np.float32)

    def scores(self, nodes: np.ndarray) -> np.ndarray:
        return in_pieces(lambda piece: self.log_odds(stacked(self.opinions, piece), self.sharpness))(nodes)

    def contributions(self, nodes: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Nodes × opinions: how much more than usual each adds to the label's lead over its rivals."""
        scores, own = stacked(self.opinions, nodes), (np.arange(len(nodes)), labels)
        added = (scores - self.typical) * self.weights
        if not self.single_label:
            return np.asarray(added[own])
        rivals = scores @ self.weights
        rivals[own] = -np.inf
        return np.asarray(added[own] - np.einsum("nl,nlo->no", softmax(rivals, axis=1), added))

    def reasons(self, nodes: np.ndarray, labels: np.ndarray) -> list[Reason]:
        """The evidence of the opinion that contributes most. A label of −1 was never seen, and has none."""
        found = [COMMON if label >= 0 else Reason("no training node has the label") for label in labels]
        names, pending = list(self.opinions), labels >= 0
        rows = pieces(np.arange(len(nodes)))
        contributions = np.vstack([self.contributions(nodes[each], labels[each]) for each in rows])
        pending &= contributions.sum(axis=1) > 0  # else the label's frequency decided
        for ranked in np.argsort(-contributions, axis=1, kind="stable").T:
            pending &= contributions[np.arange(len(nodes)), ranked] > 0
            for number, label in np.unique(np.column_stack([ranked, labels])[pending], axis=0):
                group = np.flatnonzero(pending & (ranked == number) & (labels == label))
                if self.weights[number] > 0:
                    reasons = self.opinions[names[number]].reasons(nodes[group], label)
                else:
                    reasons = [OTHER_LABELS if names[number] in VOTES else COMMON] * len(group)
                for row, reason in zip(group, reasons, strict=True):
                    if reason.nodes or reason == OTHER_LABELS:
                        found[row], pending[row] = reason, False
        return found


def _prior(
    names: list[str], scores: np.ndarray, truth: np.ndarray, n_train: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weights' prior mean, precision matrix and lower bounds."""
    mean, precision = np.array([PRIOR[name] for name in names], float), PRECISION
    if n_train < FEW_LABELLED and "self_training" in names:
        right = np.take_along_axis(truth, scores.argmax(axis=1), axis=1)
        gains = right[:, names.index("self_training"), None].astype(int) - right
        if (gains.sum(axis=0) >= -2 * np.sqrt(np.abs(gains).sum(axis=0))).all():  # McNemar's test
            mean[names.index("self_training")], precision = FEW_LABELLED_WEIGHT, FEW_LABELLED_PRECISION
    mean = mean / mean.sum() if mean.any() else np.full(len(names), 1 / len(names))
    diagonal = np.diag([FREQUENCY_PRECISION if name == "frequency" else precision for name in names])
    matrix = diagonal - (precision - SCALE_PRECISION) * np.outer(mean, mean) / (mean @ mean)
    return mean, matrix, np.array([-np.inf if name in (*VOTES, "frequency") else 0 for name in names])


def softmax_weights(
    scores: np.ndarray, truth: np.ndarray, mean: np.ndarray, precision: np.ndarray, lowest: np.ndarray
) -> np.ndarray:
    """The most probable weights of a conditional logit, under a normal prior."""
    table = (scores - scores.mean(axis=1, keepdims=True)).reshape(-1, len(mean))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax((table @ weights.astype(np.float32)).reshape(truth.shape), axis=1)
        pull = precision @ (weights - mean)
        value = (weights - mean) @ pull / 2 - logs[truth].sum(dtype=float)
        return value, (np.exp(logs) - truth).ravel() @ table + pull

    bounds = optimize.Bounds(lowest, np.inf)
    found = optimize.minimize(loss, mean, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-6})
    return np.asarray(found.x, np.float32)


def _logistic_weights(scores: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, float]:
    """Weights and an intercept for labels that do not exclude each other."""
    if not scores.any():  # nothing could be held out
        return np.eye(scores.shape[-1], dtype=np.float32)[0], 0
    weights = solve_pooled(np.concatenate([scores, np.ones((*truth.shape, 1), np.float32)], axis=-1), truth)
    return weights[:-1], float(weights[-1])
