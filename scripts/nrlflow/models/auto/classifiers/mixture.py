"""A logistic regression on the best mixture of the candidates, and two votes of the neighbours."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from nrlflow.models.auto.classifiers.opinion import Opinion, examples_behind, strongest
from nrlflow.models.learners import MAX_TUNING_NODES, Reason, choose_cost
from nrlflow.models.linear import principal_axes, solve
from nrlflow.split.nodes import Known

BIAS = 3  # a large constant column, so that the intercepts of rare labels are hardly penalised
COSTS = 2.0 ** np.arange(10)
SPREADING_ROUNDS, SPREAD = 8, np.float32(0.8)
MIN_PROBABILITY = 1e-3
COMMON = Reason("the label is common")


def regression(mixed: np.ndarray, train: Known) -> Callable[[np.ndarray], Opinion]:
    """Choose C once. The result learns from the training nodes at the given positions."""
    features = np.hstack([mixed[train.nodes], np.full((len(train.nodes), 1), BIAS, np.float32)])
    sample = slice(MAX_TUNING_NODES)
    axes = principal_axes(features[sample])
    features = features @ axes
    cost, _ = choose_cost(features[sample], train.members[sample], "logistic", COSTS)

    def fit(positions: np.ndarray) -> Opinion:
        known = Known(train.nodes[positions], train.members[positions])
        weights = axes @ solve(features[positions], known.members, "logistic", cost).T
        scores = mixed @ weights[:-1] + BIAS * weights[-1]

        def influence(nodes: np.ndarray, examples: np.ndarray, label: int) -> np.ndarray:
            # At the optimum, the weights are C times the sum of the training rows times their residuals.
            rows = known.nodes[examples]
            return np.asarray(mixed[nodes] @ mixed[rows].T * expit(-scores[rows, label]))

        return Opinion(lambda nodes: scores[nodes], examples_behind("similar nodes", known, influence))

    return fit


def spread(steps: sparse.csr_array, scores: np.ndarray, known: Known) -> np.ndarray:
    """Each node's probabilities, drawn towards those of its neighbours and the known labels."""
    beliefs = expit(scores)
    beliefs[known.nodes] = known.members
    kept = beliefs * (1 - SPREAD * steps.sum(axis=1))[:, None]
    for _ in range(SPREADING_ROUNDS):
        beliefs = SPREAD * (steps @ beliefs) + kept
        beliefs[known.nodes] = known.members
    return np.asarray(beliefs)


def vote(steps: sparse.csr_array, beliefs: np.ndarray, known: Known) -> Opinion:
    """The opinion of probabilities that are, in the main, the mean of the neighbours'."""

    def reasons(nodes: np.ndarray, label: int) -> list[Reason]:
        holders = np.zeros(len(beliefs))
        holders[known.nodes] = known.members[:, label]
        excess = beliefs[:, label] - known.members[:, label].mean()
        labelled = strongest("labelled neighbours", steps[nodes].multiply(holders).tocsr())
        likely = strongest("neighbours likely to have the label", steps[nodes].multiply(excess).tocsr())
        return [first if first.nodes else second for first, second in zip(labelled, likely, strict=True)]

    return Opinion(lambda nodes: log_odds(beliefs[nodes]), reasons)


def frequency(known: Known) -> Opinion:
    scores = log_odds(known.members.mean(axis=0, dtype=np.float32))
    return Opinion(
        lambda nodes: np.broadcast_to(scores, (len(nodes), len(scores))),
        lambda nodes, label: [COMMON] * len(nodes),
    )


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    return np.asarray(logit(probabilities.clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY)))
