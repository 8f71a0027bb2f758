"""For few labels: ridge regressions on diffused features, which also learn from their surest predictions."""

import numpy as np
from scipy import sparse
from scipy.special import softmax

from nrlflow.embedding import unit_rows
from nrlflow.models.auto.candidates import with_loops
from nrlflow.models.auto.classifiers.opinion import Classifier, Opinion, examples_behind
from nrlflow.models.auto.parts import balanced, leading_components
from nrlflow.proximity.matrices import normalised, transition
from nrlflow.proximity.products import polynomial_times
from nrlflow.split.nodes import Known

# For each restart probability of the diffusion: how many principal components to keep, of those found after
# it and of those found before it. No one view is best on all graphs, so their predictions are averaged.
VIEWS = {0.1: (96, 128), 0.2: (64, 32), 0.3: (48, 0)}
SHARES = (0.2, 0.4, 0.6, 0.8)  # of the nodes, whose predictions are taken as labels in each round
PSEUDO_WEIGHT = 1.5  # of all those together, relative to the true labels
MAX_PSEUDO_LABELS = 4000
SHARPNESS = np.float32(10)  # from least-squares scores to log odds
ENOUGH_LABELLED = 100
SMOOTHING_RESTART = 0.5


def diffused(steps: sparse.csr_array, block: np.ndarray, restart: float) -> np.ndarray:
    """Personalised PageRank, cut off after twice the mean length of its walks."""
    staying = (1 - restart) ** np.arange(np.ceil(2 / restart) + 1)
    return polynomial_times(steps, [*restart * staying[:-1], staying[-1]], block)


def classifier(adjacency: sparse.csr_array, content: np.ndarray) -> Classifier:
    """For nodes that have one label each."""
    looped = with_loops(adjacency)
    symmetric, steps, views = normalised(looped), transition(looped), []
    components, ones = leading_components(content, content.shape[1]), np.ones((len(content), 1), np.float32)
    for restart, (after, before) in VIEWS.items():
        smooth = diffused(symmetric, components, restart)
        both = leading_components(unit_rows(smooth), after), smooth[:, :before]
        views += [np.hstack([balanced(unit_rows(view)), ones]) for view in both if view.size]
    sample = np.random.default_rng(0).permutation(len(content))[:MAX_PSEUDO_LABELS]

    def fit(known: Known) -> Opinion:
        targets = np.eye(known.members.shape[1], dtype=np.float32) - 1 / known.members.shape[1]
        classes = known.members.argmax(axis=1)
        rows, taught, weights = known.nodes, classes, np.ones((len(classes), 1), np.float32)
        # With very few labels the intercept would win, and the rounds would give all nodes the commonest
        # class. So there its penalty rises, and that of the features falls.
        fullness = min(len(classes) / ENOUGH_LABELLED, 1)
        for share in (*SHARES, None):
            inverses, scores = [], np.zeros((len(content), len(targets)), np.float32)
            for view in views:
                weighted = (view[rows] * weights).T
                penalties = np.diag([fullness] * (len(weighted) - 1) + [fullness**-3])
                inverses.append(np.linalg.inv(weighted @ view[rows] + penalties))
                scores += view @ (inverses[-1] @ (weighted @ targets[taught])).astype(np.float32)
            beliefs = softmax(scores * (SHARPNESS / len(views)), axis=1)
            beliefs[known.nodes] = known.members
            beliefs = diffused(steps, beliefs, SMOOTHING_RESTART)
            if share:
                second, first = np.sort(beliefs[sample], axis=1)[:, -2:].T
                surest = sample[np.argsort(second - first, kind="stable")[: int(share * len(sample)) + 1]]
                rows = np.append(known.nodes, surest)
                taught = np.append(classes, beliefs[surest].argmax(axis=1))
                weights = np.full((len(rows), 1), PSEUDO_WEIGHT * len(classes) / len(surest), np.float32)
                weights[: len(classes)] = 1

        def influence(nodes: np.ndarray, examples: np.ndarray, label: int) -> np.ndarray:
            pairs = zip(views, inverses, strict=True)
            return np.sum(
                [view[nodes] @ inverse @ view[known.nodes[examples]].T for view, inverse in pairs], 0
            )

        return Opinion(
            lambda nodes: np.log(beliefs[nodes].clip(min=1e-6)),
            examples_behind("nodes with similar features around them", known, influence),
        )

    return fit
