"""For many labelled nodes: boosted trees on a node's features, its role, and the labels around it."""

from typing import Any

import numpy as np
from scipy import sparse

from nrlflow.models.auto.classifiers.opinion import (
    Classifier,
    Opinion,
    distinct_labels,
    examples_behind,
    for_all_labels,
)
from nrlflow.proximity.matrices import transition
from nrlflow.proximity.products import times
from nrlflow.split.nodes import Known

MAX_ROWS = 100_000  # summed over the labels' boosters
LEAVES = 15
MIN_ROUNDS, MAX_ROUNDS, ROWS_PER_ROUND = 50, 200, 20
GROUPS = 10  # of nodes, for `labels_around`
SETTINGS = {"learning_rate": 0.1, "feature_fraction": 0.3, "extra_trees": True, "min_data_in_leaf": 10}


def boost(features: np.ndarray, members: np.ndarray, rounds: int, **settings: Any) -> list[Any]:
    """A LightGBM booster for each column of `members`, on one thread."""
    import lightgbm

    settings = {"objective": "binary", "num_leaves": LEAVES, "lambda_l2": 5, "max_bin": 63} | settings
    settings |= {"num_threads": 1, "deterministic": True, "force_col_wise": True, "verbose": -1}
    settings["feature_pre_filter"] = False
    table = lightgbm.Dataset(features, members[:, 0], params=settings)
    return [lightgbm.train(settings, table.set_label(column), rounds) for column in members.T]


def predict(booster: Any, features: np.ndarray, **options: bool) -> np.ndarray:
    if not len(features):  # LightGBM refuses an empty table
        return np.zeros(0)
    return np.asarray(booster.predict(features, raw_score=True, num_threads=1, **options))


def labels_around(adjacency: sparse.csr_array, known: Known) -> np.ndarray:
    """The shares of the known labels one and two steps away. No node's row depends on its own label.

    Two steps lead back to the node. Subtracting its own label would give that label away, as siblings' rows
    would then differ by just that. So the labels of a whole random tenth are hidden from the nodes in it.
    """
    steps, n_labels = transition(adjacency), distinct_labels(known.members)
    given = np.zeros((adjacency.shape[0], n_labels + 1), np.float32)
    given[known.nodes, :-1], given[known.nodes, -1] = known.members[:, :n_labels], 1
    group = np.random.default_rng(0).integers(GROUPS, size=len(given))
    near, far = times(adjacency.sign(), given), np.zeros_like(given)
    for hidden in (group == number for number in range(GROUPS)):
        far[hidden] = steps[hidden] @ times(steps, given * ~hidden[:, None])
    prior = given[known.nodes, :-1].mean(axis=0)
    sums = (near, 1), (far, 0.01)  # each with the weight of the prior
    shares = [(total[:, :-1] + weight * prior) / (total[:, -1:] + weight) for total, weight in sums]
    return np.hstack([*shares, near[:, -1:]])


def classifier(adjacency: sparse.csr_array, description: np.ndarray) -> Classifier:
    """`description` has the columns that do not depend on labels."""

    def fit(known: Known) -> Opinion:
        around = labels_around(adjacency, known)

        def features(nodes: np.ndarray) -> np.ndarray:
            return np.hstack([description[nodes], around[nodes]])

        n_labels = distinct_labels(known.members)
        rows, members = known.nodes[: MAX_ROWS // n_labels], known.members[: MAX_ROWS // n_labels, :n_labels]
        rounds = min(MIN_ROUNDS + len(rows) // ROWS_PER_ROUND, MAX_ROUNDS)
        boosters = boost(features(rows), members, rounds, **SETTINGS)

        def scores(nodes: np.ndarray) -> np.ndarray:
            table = features(nodes)
            return for_all_labels([predict(each, table) for each in boosters], known.members.shape[1])

        def shared_leaves(nodes: np.ndarray, examples: np.ndarray, label: int) -> np.ndarray:
            booster, both = boosters[min(label, len(boosters) - 1)], np.append(nodes, known.nodes[examples])
            leaves = predict(booster, features(both), pred_leaf=True).reshape(len(both), -1)
            reached = (leaves[:, :, None] == np.arange(LEAVES)).reshape(len(both), -1).astype(np.float32)
            asked, taught = reached[: len(nodes)], reached[len(nodes) :]
            return np.asarray(asked @ (taught / taught.sum(axis=0).clip(min=1)).T)

        return Opinion(scores, examples_behind("nodes in similar surroundings", known, shared_leaves))

    return fit
