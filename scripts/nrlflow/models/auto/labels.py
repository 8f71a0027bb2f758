"""Choosing for node labels: weigh the parts, fit a classifier to their mixture, blend in the neighbours."""

import numpy as np
from scipy import linalg, sparse
from scipy.special import expit, logit

from nrlflow.graph.dataset import Dataset
from nrlflow.models import learners, propagation
from nrlflow.models.auto.parts import Parts
from nrlflow.models.learners import FOLDS, MAX_TUNING_NODES, Fitted, Known, Learner
from nrlflow.models.linear import principal_axes, solve
from nrlflow.proximity.matrices import transition
from nrlflow.split.nodes import folds

UPDATES, FIRST_VARIANCE, NEGLIGIBLE = 8, 0.05, 1e-3
BIAS = 3  # a large constant column, so that the intercepts of rare labels are hardly penalised
COSTS = 2.0 ** np.arange(10)
SPREADING_ROUNDS, SPREAD = 8, np.float32(0.8)
SURE = 1e-3


def shares(parts: Parts, train: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Each part's prior variance in a ridge regression of the labels, by MacKay's updates.

    They raise the evidence: how well each training node is predicted from those before it.
    """
    features, targets = (
        parts.vectors[train[:MAX_TUNING_NODES]],
        members[:MAX_TUNING_NODES].astype(np.float32),
    )
    features, targets = features - features.mean(axis=0), targets - targets.mean(axis=0)
    gram, moments, total = features.T @ features, features.T @ targets, np.square(targets).sum(dtype=float)
    variances = np.full(len(parts.names), FIRST_VARIANCE)
    for _ in range(UPDATES if total else 0):
        live = variances[parts.owner] > NEGLIGIBLE * variances.max()
        if not live.any():
            break
        owner = parts.owner[live]
        scale = np.sqrt(variances[owner], dtype=np.float32)[:, None]
        precision = gram[np.ix_(live, live)] * scale * scale.T
        # The last term outweighs the rounding of float32, which could otherwise break the factorisation.
        precision[np.diag_indices_from(precision)] += 1 + 1e-6 * precision.trace()
        root = linalg.lapack.strtri(linalg.cholesky(precision, lower=True, check_finite=False), lower=1)[0]
        whitened = root @ (moments[live] * scale)
        noise = max(total - np.square(whitened).sum(dtype=float), 1e-3 * total) / len(targets)
        used = np.bincount(owner, np.square(root.T @ whitened).sum(axis=1), len(variances))
        determined = np.square(root).sum(axis=0) * (
            precision.diagonal() - gram.diagonal()[live] * scale[:, 0] ** 2
        )
        freedom = np.bincount(owner, 1 - determined, len(variances))
        variances *= used / (np.maximum(freedom, 1e-3) * noise)
    return parts.best(variances)


def learner(parts: Parts, data: Dataset) -> Learner:
    graph = data.graph
    steps = transition(graph.undirected().without_loops().adjacency)
    vote = propagation.neighbour_vote(graph)

    def learn(train: np.ndarray, members: np.ndarray, validation: Known | None = None) -> Fitted:
        seen = members.sum(axis=0) > 0
        members, tuned = members[:, seen], min(len(train), MAX_TUNING_NODES)
        mixed = parts.mixed(shares(parts, train, members))
        features = np.hstack([mixed[train], np.full((len(train), 1), BIAS, np.float32)])
        axes = principal_axes(features[:tuned])
        features = features @ axes
        cost, _ = learners.choose_cost(features[:tuned], members[:tuned], "logistic", COSTS)

        def opinions(known: np.ndarray, asked: np.ndarray) -> np.ndarray:
            """Asked nodes × labels × opinions, from the training nodes at the positions `known`."""
            nodes, given = train[known], members[known]
            weights = axes @ solve(features[known], given, "logistic", cost).T
            scores = mixed @ weights[:-1] + BIAS * weights[-1]
            chances = [
                _spread(steps, expit(scores), nodes, given)[asked],
                vote(nodes, given).scores(asked),
                np.broadcast_to(given.mean(axis=0, dtype=np.float32), scores[asked].shape),
            ]
            logits = [logit(each.clip(SURE, 1 - SURE)) for each in chances]
            return np.stack([scores[asked], *logits, np.ones_like(logits[0])], axis=-1)

        held_out = np.zeros((tuned, members.shape[1], 5), np.float32)
        for kept, held in folds(tuned, FOLDS):
            held_out[held] = opinions(np.append(kept, np.arange(tuned, len(train))), train[held])
        blend = _blend(held_out.reshape(-1, held_out.shape[-1]), members[:tuned].reshape(-1, 1))
        return Fitted(
            lambda asked: learners.with_unseen(opinions(np.arange(len(train)), asked) @ blend, seen),
            lambda: learners.with_unseen(held_out @ blend, seen),
        )

    return learn


def _spread(steps: sparse.csr_array, own: np.ndarray, nodes: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Each node's chances, drawn towards those of its neighbours and the known labels."""
    own[nodes] = given
    beliefs, kept = own, own * (1 - SPREAD * steps.sum(axis=1))[:, None]
    for _ in range(SPREADING_ROUNDS):
        beliefs = SPREAD * (steps @ beliefs) + kept
        beliefs[nodes] = given
    return beliefs


def _blend(opinions: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """One weight for each kind of opinion, for all labels. With nothing to hold out, the first alone."""
    if not opinions.any():
        return np.eye(opinions.shape[1], dtype=np.float32)[0]
    axes = principal_axes(opinions)
    blend: np.ndarray = axes @ solve(opinions @ axes, truth, "logistic", 1)[0]
    return blend
