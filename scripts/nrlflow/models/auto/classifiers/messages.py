"""For labels that the neighbours' features explain: belief propagation whose messages are learned by trees.

The message along the arc j → i is the change in the log odds of i's label that j alone can tell: from its
features, degree and label, and the labels and current beliefs of its other neighbours.
"""

import numpy as np
from scipy import sparse
from scipy.special import expit

from nrlflow.models.auto.classifiers import trees
from nrlflow.models.auto.classifiers.mixture import log_odds
from nrlflow.models.auto.classifiers.opinion import (
    Classifier,
    Opinion,
    distinct_labels,
    for_all_labels,
    strongest,
)
from nrlflow.models.learners import Reason
from nrlflow.proximity.matrices import with_entries
from nrlflow.split.nodes import Known

PASSES = 3
MAX_TRAINING_ARCS = 40_000
ROUNDS, SETTINGS = 40, {"learning_rate": 0.25, "min_data_in_leaf": 50}


def classifier(adjacency: sparse.csr_array, features: np.ndarray) -> Classifier:
    n_nodes, degrees = len(features), np.diff(adjacency.indptr)
    receivers, senders = np.repeat(np.arange(n_nodes), degrees), adjacency.indices

    def of_the_others(values: np.ndarray) -> np.ndarray:
        """From a value for each arc's receiver, their sum over the sender's other neighbours."""
        return np.asarray(np.bincount(senders, values, n_nodes)[senders] - values)

    def propagate(nodes: np.ndarray, has_label: np.ndarray, prior: float) -> sparse.csr_array:
        truth = np.full(n_nodes, np.nan, np.float32)
        truth[nodes] = has_label
        unknown, messages = np.isnan(truth[receivers]), np.zeros(len(senders))
        taught = np.random.default_rng(0).permutation(np.flatnonzero(~unknown))[:MAX_TRAINING_ARCS]
        sender = np.column_stack([features, degrees, truth]).astype(np.float32)[senders]
        holders, open_ = of_the_others(1.0 * (truth[receivers] == 1)), of_the_others(1.0 * unknown)
        for _ in range(PASSES if len(taught) else 0):
            # What a node tells j leaves out what j told it, which would else come back as fresh evidence.
            beliefs = expit(prior + np.bincount(receivers, messages, n_nodes)[receivers] - messages) * unknown
            expected, variance = holders + of_the_others(beliefs), of_the_others(beliefs * (1 - beliefs))
            counts = holders, open_, holders + open_, expected, variance
            table = np.column_stack([sender, *(each.astype(np.float32) for each in counts)])
            [booster] = trees.boost(table[taught], truth[receivers[taught], None], ROUNDS, **SETTINGS)
            messages = trees.predict(booster, table) - prior
        return with_entries(adjacency, messages)

    def fit(known: Known) -> Opinion:
        priors, n_labels = log_odds(known.members.mean(axis=0)), known.members.shape[1]
        labels = range(distinct_labels(known.members))
        messages = [propagate(known.nodes, known.members[:, label], priors[label]) for label in labels]
        scores = for_all_labels([priors[label] + messages[label].sum(axis=1) for label in labels], n_labels)

        def reasons(nodes: np.ndarray, label: int) -> list[Reason]:
            received = messages[label][nodes] if label < len(messages) else -messages[0][nodes]
            return strongest("the features of its neighbours", received)

        return Opinion(lambda nodes: scores[nodes], reasons)

    return fit
