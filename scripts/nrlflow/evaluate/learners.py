"""What scores labels for nodes: a linear classifier on vectors, or a control that needs none."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from nrlflow.embedding import centred, mean_square, unit_columns, unit_rows
from nrlflow.evaluate.linear import Loss, principal_axes, solve, total_loss
from nrlflow.graph.graph import Graph
from nrlflow.jit import kernel
from nrlflow.split.nodes import folds

Scaling = Literal["none", "unit_rows", "unit_columns", "standardised", "direction_and_length"]

FOLDS = 3
# C is the variance of a prior on the weights, so a sample of the training nodes can choose it.
MOST_TUNING_NODES = 10_000
# For rows whose mean squared length is 1.
COSTS = 4.0 ** np.arange(-1, 7)
RELAXATION_ROUNDS = 100
OVERSHOOT = 1.5
RELAXATION_TOLERANCE = 1e-4


class Fitted(NamedTuple):
    """`scores(nodes)` is nodes × labels. `held_out()` scores the first training nodes by cross-validation."""

    scores: Callable[[np.ndarray], np.ndarray]
    held_out: Callable[[], np.ndarray]


# Takes the training nodes, in random order, and their labels as a boolean matrix.
Learner = Callable[[np.ndarray, np.ndarray], Fitted]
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
    """One classifier a label. Without a `cost`, each training set chooses its own by cross-validation."""
    costs, features = COSTS / (mean_square(vectors) or 1), _with_bias(vectors, bias)
    features = features @ principal_axes(features)

    def scorer(chosen: float) -> _Scorer:
        return lambda train, members, asked: _linear_scores(features, loss, chosen, train, members, asked)

    def learn(train: np.ndarray, members: np.ndarray) -> Fitted:
        if cost is not None:
            return _untuned(scorer(cost))(train, members)
        sample = slice(MOST_TUNING_NODES)
        chosen, held_out = choose_cost(features[train[sample]], members[sample], loss, costs)
        return Fitted(lambda asked: scorer(chosen)(train, members, asked), lambda: held_out)

    return learn


def separating_direction(vectors: np.ndarray, positive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights of a logistic regression with C by cross-validation, and each row's held-out score."""
    vectors = centred(vectors)
    # Rows of about unit length, so that the bias is penalised alike whatever the vectors' scale.
    features = _with_bias(vectors / np.float32(np.sqrt(mean_square(vectors) or 1)), True)
    axes = principal_axes(features)
    features, members = features @ axes, positive[:, None]
    cost, held_out = choose_cost(features, members, "logistic", COSTS)
    return (axes @ solve(features, members, "logistic", cost)[0])[:-1], held_out[:, 0]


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


def _untuned(scorer: _Scorer) -> Learner:
    def learn(train: np.ndarray, members: np.ndarray) -> Fitted:
        def held_out() -> np.ndarray:
            scores = np.zeros(members.shape, np.float32)
            for kept, held in folds(len(train), FOLDS):
                scores[held] = scorer(train[kept], members[kept], train[held])
            return scores

        return Fitted(lambda asked: scorer(train, members, asked), held_out)

    return learn


def majority() -> Learner:
    def scores(train: np.ndarray, members: np.ndarray, asked: np.ndarray) -> np.ndarray:
        seen = members.sum(axis=0) > 0
        return with_unseen(np.tile(members[:, seen].mean(axis=0, dtype=np.float32), (len(asked), 1)), seen)

    return _untuned(scores)


def neighbour_vote(graph: Graph) -> Learner:
    """wvRN with relaxation labelling: starting from the labels' frequencies, each unknown node takes the
    weighted mean of its neighbours until all have settled."""
    matrix = graph.undirected().without_loops().adjacency

    def scores(train: np.ndarray, members: np.ndarray, asked: np.ndarray) -> np.ndarray:
        seen = members.sum(axis=0) > 0
        beliefs = np.tile(members[:, seen].mean(axis=0, dtype=np.float32), (graph.n_nodes, 1))
        beliefs[train] = members[:, seen]
        unknown = np.diff(matrix.indptr) > 0
        unknown[train] = False
        _relax(matrix.indptr, matrix.indices, matrix.data, np.flatnonzero(unknown), beliefs)
        return with_unseen(beliefs[asked], seen)

    return _untuned(scores)


@kernel(fastmath=True)
def _relax(
    indptr: np.ndarray, indices: np.ndarray, weights: np.ndarray, unknown: np.ndarray, beliefs: np.ndarray
) -> None:
    """Updating in place and overshooting reaches the same fixed point in far fewer rounds."""
    labels = beliefs.shape[1]
    votes = np.zeros(labels, np.float32)
    for _ in range(RELAXATION_ROUNDS):
        unsettled = 0
        for node in unknown:
            strength = np.float32(0)
            for entry in range(indptr[node], indptr[node + 1]):
                weight, other = weights[entry], indices[entry]
                strength += weight
                for label in range(labels):
                    votes[label] += weight * beliefs[other, label]
            for label in range(labels):
                change = votes[label] / strength - beliefs[node, label]
                beliefs[node, label] += np.float32(OVERSHOOT) * change
                unsettled += abs(change) > np.float32(RELAXATION_TOLERANCE)
                votes[label] = 0
        if not unsettled:
            return
