"""The controls that pass known labels along the edges, and need no vectors."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import sparse
from scipy.special import expit

from nrlflow.graph.graph import Graph
from nrlflow.jit import kernel
from nrlflow.metrics import auc
from nrlflow.models.learners import FOLDS, Fitted, Known, Learner, untuned, with_unseen
from nrlflow.models.linear import solve_pooled
from nrlflow.proximity.matrices import normalised, transition
from nrlflow.proximity.products import mix, times
from nrlflow.split.nodes import folds

RELAXATION_ROUNDS = 100
OVERSHOOT = 1.5
RELAXATION_TOLERANCE = 1e-4
SPREADING_STEPS = 20
ALPHAS = (0.9, 0.5, 0.99)  # the share of a label that each step passes on; of equals, the first is taken
DAMPING, PAGERANK_STEPS = 0.85, 50
MIN_TO_CALIBRATE = 30
TINY = 1e-30


def majority() -> Learner:
    def scores(train: np.ndarray, members: np.ndarray, asked: np.ndarray) -> np.ndarray:
        seen = members.sum(axis=0) > 0
        return with_unseen(np.tile(members[:, seen].mean(axis=0, dtype=np.float32), (len(asked), 1)), seen)

    def learn(train: np.ndarray, members: np.ndarray, validation: Known | None = None) -> Fitted:
        fitted = untuned(scores)(train, members)
        return fitted._replace(probabilities=lambda nodes: fitted.scores(nodes).clip(0, 1))

    return learn


def neighbour_means(graph: Graph) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """From known rows of values to a row for every node: starting from the mean of the known, each other
    node takes the weighted mean of its neighbours until all have settled."""
    matrix = graph.undirected().without_loops().adjacency

    def settle(known: np.ndarray, values: np.ndarray) -> np.ndarray:
        beliefs = np.tile(values.mean(axis=0, dtype=np.float32), (graph.n_nodes, 1))
        beliefs[known] = values
        unknown = np.diff(matrix.indptr) > 0
        unknown[known] = False
        _relax(matrix.indptr, matrix.indices, matrix.data, np.flatnonzero(unknown), beliefs)
        return beliefs

    return settle


def neighbour_vote(graph: Graph) -> Learner:
    """The weighted-vote relational neighbour classifier (wvRN), with relaxation labelling."""
    settle = neighbour_means(graph)

    def scores(train: np.ndarray, members: np.ndarray, asked: np.ndarray) -> np.ndarray:
        seen = members.sum(axis=0) > 0
        return with_unseen(settle(train, members[:, seen])[asked], seen)

    return lambda train, members, validation=None: _calibrated(untuned(scores)(train, members), members)


def spread(steps: sparse.csr_array, start: np.ndarray) -> list[np.ndarray]:
    """The sum over t ≥ 1 of (α steps)ᵗ start, for each α of ALPHAS."""
    totals = [np.zeros_like(start) for _ in ALPHAS]
    for step in range(1, SPREADING_STEPS + 1):
        start = times(steps, start)
        for total, alpha in zip(totals, ALPHAS, strict=True):
            mix(total, 1, start, alpha**step)
    return totals


def label_spreading(graph: Graph) -> Learner:
    """Zhou et al.'s diffusion over D^-½ A D^-½, with α chosen on held-out training nodes."""
    steps = normalised(graph.undirected().without_loops().adjacency)

    def learn(train: np.ndarray, members: np.ndarray, validation: Known | None = None) -> Fitted:
        seen = members.sum(axis=0) > 0
        given = members[:, seen]
        prior = given.mean(axis=0, dtype=np.float32)

        def shares(mass: np.ndarray) -> np.ndarray:
            mass = mass + np.float32(TINY) * prior  # a node that no label reaches gets their frequencies
            scaled: np.ndarray = mass / mass.sum(axis=1, keepdims=True) * prior.sum()
            return scaled

        # Diffusion is linear, so the folds' own diffusions add up to all that cross-validation needs.
        whole = np.zeros((len(ALPHAS), graph.n_nodes, len(prior)), np.float32)
        held_out = np.zeros((len(ALPHAS), *given.shape), np.float32)
        for others, own in list(folds(len(train), FOLDS)) or [(np.arange(0), np.arange(1))]:
            start = np.zeros(whole.shape[1:], np.float32)
            start[train[own]] = given[own]
            for number, mass in enumerate(spread(steps, start)):
                whole[number] += mass
                held_out[number, others] += mass[train[others]]
        if validation is None:
            merits = [_merit(shares(mass), given) for mass in held_out]
        else:
            merits = [_merit(shares(mass[validation.nodes]), validation.members[:, seen]) for mass in whole]
        best = int(np.argmax(merits))
        mass, held = whole[best].copy(), shares(held_out[best])
        fitted = Fitted(lambda asked: with_unseen(shares(mass[asked]), seen), lambda: with_unseen(held, seen))
        return _calibrated(fitted, members)

    return learn


def _merit(shares: np.ndarray, members: np.ndarray) -> float:
    """How often the best label is right. Of two labels one may be rare, so there the AUC decides."""
    if shares.shape[1] == 2 and 0 < members[:, 0].sum() < len(members):
        return auc(shares[members[:, 0], 0], shares[~members[:, 0], 0])
    return float(members[np.arange(len(members)), shares.argmax(axis=1)].mean())


def pagerank(graph: Graph) -> Callable[[np.ndarray], np.ndarray]:
    """Personalised PageRank: where a walk that keeps returning to the given nodes spends its time."""
    backwards = transition(graph.undirected().without_loops().adjacency).T.tocsr()

    def visits(seeds: np.ndarray) -> np.ndarray:
        restart = np.zeros(graph.n_nodes)
        restart[seeds] = (1 - DAMPING) / len(seeds)
        mass = restart
        for _ in range(PAGERANK_STEPS):
            mass = DAMPING * (backwards @ mass) + restart
        return mass

    return visits


def _calibrated(fitted: Fitted, members: np.ndarray) -> Fitted:
    """Shares of a vote are no probabilities. A logistic regression on the held-out shares makes them so."""
    prior = members.mean(axis=0, dtype=np.float32)

    def describe(shares: np.ndarray) -> np.ndarray:
        shares, frequency = shares.clip(1e-3, 1 - 1e-3), np.broadcast_to(prior.clip(1e-4, 1), shares.shape)
        columns = [np.log(shares), np.log1p(-shares), np.log(frequency), np.ones_like(shares)]
        return np.stack(columns, axis=-1, dtype=np.float32)

    @cache
    def weights() -> np.ndarray:
        return solve_pooled(describe(fitted.held_out()), members)

    def probabilities(nodes: np.ndarray) -> np.ndarray:
        shares = fitted.scores(nodes)
        if len(members) < MIN_TO_CALIBRATE:
            return shares.clip(0, 1)
        return np.where(np.isfinite(shares), expit(describe(shares) @ weights()), 0)

    return fitted._replace(probabilities=probabilities)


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
