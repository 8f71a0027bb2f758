"""What a classifier of nodes is, and the linear one that reads vectors."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal, NamedTuple, Protocol

import numpy as np
from pydantic import PositiveFloat

from nrlflow.embedding import centred, mean_square, unit_columns, unit_rows
from nrlflow.models.linear import LABELS_AT_ONCE, Loss, principal_axes, solve, total_loss
from nrlflow.settings import Settings
from nrlflow.split.nodes import Known, folds

Scaling = Literal["none", "unit_rows", "unit_columns", "standardised", "direction_and_length"]

FOLDS = 3
# C is the variance of a prior on the weights, so a sample of the training nodes can choose it.
MAX_TUNING_NODES = 10_000
# For rows whose mean squared length is 1.
COSTS = 4.0 ** np.arange(-1, 7)


class Reason(NamedTuple):
    """What lies behind one prediction: the `kind` of evidence in words, and the rows of a few nodes."""

    kind: str
    nodes: Sequence[int] = ()


class Fitted(NamedTuple):
    """A classifier that has learned. `scores(nodes)` is nodes × labels, and −∞ for a label never seen.

    `held_out()` scores the first training nodes by cross-validation. Without `probabilities`, the scores
    are log odds. `reasons(nodes, labels)` explains why each node has the label in that column.
    """

    scores: Callable[[np.ndarray], np.ndarray]
    held_out: Callable[[], np.ndarray]
    probabilities: Callable[[np.ndarray], np.ndarray] | None = None
    reasons: Callable[[np.ndarray, np.ndarray], list[Reason]] | None = None


class Learner(Protocol):
    """Learns from training nodes in random order. Validation labels may choose, but never train."""

    def __call__(self, train: np.ndarray, members: np.ndarray, validation: Known | None = None) -> Fitted: ...


class Classifier(Settings):
    """The linear classifier that reads vectors. The defaults are the fair ones; the papers have their own."""

    classifier: Loss = "logistic"
    C: PositiveFloat | Literal["auto"] = "auto"
    bias: bool = True
    scaling: Scaling = "direction_and_length"

    def on(self, vectors: np.ndarray) -> Learner:
        cost = None if self.C == "auto" else self.C
        return linear(scale(vectors, self.scaling), self.classifier, cost, self.bias)


# From the training nodes, their labels and the nodes asked about, to the scores of those.
_Scorer = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def scale(vectors: np.ndarray, scaling: Scaling) -> np.ndarray:
    match scaling:
        case "unit_rows":
            return unit_rows(vectors)
        case "unit_columns":
            return unit_columns(vectors)
        case "standardised":
            return unit_columns(centred(vectors)) * np.float32(np.sqrt(len(vectors)))
        case "direction_and_length":
            # Unit rows suit most methods, but some keep a node's role in the length.
            lengths = unit_columns(np.linalg.norm(vectors, axis=1, keepdims=True))
            return centred(np.hstack([unit_rows(vectors), lengths * np.float32(np.sqrt(len(vectors)))]))
    return vectors


def linear(vectors: np.ndarray, loss: Loss, cost: float | None, bias: bool) -> Learner:
    """One classifier a label. Without a `cost`, validation labels or else cross-validation choose it."""
    costs, features = COSTS / (mean_square(vectors) or 1), _with_bias(vectors, bias)
    features = features @ principal_axes(features)

    def scorer(chosen: float) -> _Scorer:
        return lambda train, members, asked: _linear_scores(features, loss, chosen, train, members, asked)

    def learn(train: np.ndarray, members: np.ndarray, validation: Known | None = None) -> Fitted:
        if cost is not None:
            return untuned(scorer(cost))(train, members)
        sample = slice(MAX_TUNING_NODES)
        chosen, held_out = choose_cost(features[train[sample]], members[sample], loss, costs)
        if validation is not None:
            losses = [
                total_loss(scorer(each)(train, members, validation.nodes), validation.members, loss)
                for each in costs
            ]
            chosen = costs[np.argmin(losses)]
        return Fitted(lambda asked: scorer(chosen)(train, members, asked), held_out)

    return learn


def separating_direction(vectors: np.ndarray, positive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights of a logistic regression with C by cross-validation, and each row's held-out score."""
    vectors = centred(vectors)
    # Rows of about unit length, so that the bias is penalised alike whatever the vectors' scale.
    features = _with_bias(vectors / np.float32(np.sqrt(mean_square(vectors) or 1)), True)
    axes = principal_axes(features)
    features, members = features @ axes, positive[:, None]
    cost, held_out = choose_cost(features, members, "logistic", COSTS)
    return (axes @ solve(features, members, "logistic", cost)[0])[:-1], held_out()[:, 0]


def _with_bias(vectors: np.ndarray, bias: bool) -> np.ndarray:
    return np.hstack([vectors, np.ones((len(vectors), int(bias)), np.float32)], dtype=np.float32)


def _linear_scores(
    features: np.ndarray, loss: Loss, cost: float, train: np.ndarray, members: np.ndarray, asked: np.ndarray
) -> np.ndarray:
    seen = members.sum(axis=0) > 0
    return with_unseen(features[asked] @ solve(features[train], members[:, seen], loss, cost).T, seen)


def with_unseen(scores: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Add the columns of labels with no training example, which must never be predicted."""
    if seen.all():
        return scores
    full = np.full((len(scores), len(seen)), -np.inf, np.float32)
    full[:, seen] = scores
    return full


def choose_cost(
    features: np.ndarray, members: np.ndarray, loss: Loss, costs: np.ndarray
) -> tuple[float, Callable[[], np.ndarray]]:
    """C by cross-validation, and the held-out scores at that C. Of many labels, some of each size choose."""
    if members.shape[1] <= LABELS_AT_ONCE:
        cost, scores = _best_cost(features, members, loss, costs)
        return cost, lambda: scores
    by_size = np.argsort(-members.sum(axis=0), kind="stable")
    cost = _best_cost(features, members[:, by_size[:: -(-len(by_size) // LABELS_AT_ONCE)]], loss, costs)[0]
    return cost, cache(lambda: _best_cost(features, members, loss, np.array([cost]))[1])


def _best_cost(
    features: np.ndarray, members: np.ndarray, loss: Loss, costs: np.ndarray
) -> tuple[float, np.ndarray]:
    """Raise C until the held-out loss rises. Each fit starts from its fold's last one."""
    weights: dict[int, np.ndarray] = {}
    lowest, best = np.inf, (float(costs[0]), np.zeros(members.shape, np.float32))
    for cost in costs:
        scores = np.zeros(members.shape, np.float32)
        for fold, (kept, held) in enumerate(folds(len(members), FOLDS)):
            seen = members[kept].sum(axis=0) > 0
            weights[fold] = solve(features[kept], members[kept][:, seen], loss, cost, weights.get(fold))
            scores[held] = with_unseen(features[held] @ weights[fold].T, seen)
        value = total_loss(scores, members, loss)
        if value >= lowest:
            break
        lowest, best = value, (float(cost), scores)
    return best


def untuned(scorer: _Scorer) -> Learner:
    """A learner with no setting to choose."""

    def learn(train: np.ndarray, members: np.ndarray, validation: Known | None = None) -> Fitted:
        def held_out() -> np.ndarray:
            scores = np.zeros(members.shape, np.float32)
            for kept, held in folds(len(train), FOLDS):
                scores[held] = scorer(train[kept], members[kept], train[held])
            return scores

        return Fitted(lambda asked: scorer(train, members, asked), held_out)

    return learn
