"""auto for known positives: its classifier and personalised PageRank, weighed on held-out positives."""

import numpy as np

from nrlflow.graph.dataset import Dataset
from nrlflow.models.learners import MAX_TUNING_NODES, scale, separating_direction
from nrlflow.models.predictor import Prioritiser
from nrlflow.models.propagation import pagerank
from nrlflow.split.nodes import askable, folds

FOLDS = 10
MIN_POSITIVES = 10  # fewer cannot weigh anything, and PageRank needs no weights


def prioritiser(data: Dataset, by_classifier: Prioritiser, seed: int) -> Prioritiser:
    visits, degrees = pagerank(data.graph), data.graph.undirected().degrees()

    def prioritise(positives: np.ndarray) -> np.ndarray:
        if len(positives) < MIN_POSITIVES:
            return visits(positives)
        rng = np.random.default_rng(seed)
        positives = rng.permutation(positives)
        # PageRank is linear in its seeds, so each positive can be given what reaches it from the other folds.
        mass, own = np.zeros((2, data.graph.n_nodes))
        for _, held in folds(len(positives), FOLDS):
            share = visits(positives[held]) * len(held)
            mass += share
            own[positives[held]] = share[positives[held]]
        mass = (mass - own).clip(min=0)
        logs = [np.log(mass + floor * mass.mean() + 1e-30) for floor in (0.01, 1)]
        columns = np.column_stack([by_classifier(positives), *logs, np.log1p(degrees)])
        columns = scale(columns.astype(np.float32), "standardised")
        others = rng.permutation(np.setdiff1d(askable(data, positives), positives))[: 5 * MAX_TUNING_NODES]
        train = rng.permutation(np.append(positives, others))
        scores: np.ndarray = columns @ separating_direction(columns[train], np.isin(train, positives))[0]
        return scores

    return prioritise
