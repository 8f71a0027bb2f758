"""The labels of `auto`: a blend of the classifiers that suit the data, weighed on held-out labels."""

from collections.abc import Collection
from functools import cache, cached_property

import numpy as np
from scipy import linalg

from nrlflow.graph.dataset import Dataset
from nrlflow.models import propagation
from nrlflow.models.auto import blending
from nrlflow.models.auto.candidates import CONTENT_COLUMNS, GRAPHLETS
from nrlflow.models.auto.classifiers import kernel_ridge, messages, mixture, self_training, trees
from nrlflow.models.auto.classifiers.opinion import Classifier, Opinion, distinct_labels, is_single_label
from nrlflow.models.auto.parts import Parts, leading_components
from nrlflow.models.control_vectors import degree_vectors
from nrlflow.models.learners import FOLDS, MAX_TUNING_NODES, Fitted, Learner, with_unseen
from nrlflow.proximity.matrices import transition
from nrlflow.proximity.products import times
from nrlflow.split.nodes import Known, folds
from nrlflow.threads import parallel_map

UPDATES, FIRST_VARIANCE, NEGLIGIBLE = 8, 0.05, 1e-3
MAX_NARROW_COLUMNS, SUMMARY_COLUMNS = 32, 16
MAX_SELF_TRAINING_NODES, MAX_SELF_TRAINING_LABELS = 5000, 100
MIN_TREE_NODES, MIN_TREE_NODES_PER_LABEL, MAX_TREE_LABELS = 200, 40, 20
MAX_TREE_SCORES = 5_000_000  # nodes × labels; each is a pass through a forest
TEMPERING_NODES = 1000
MANY_SCORES = 3_000_000  # training nodes × labels; one fold of so many is enough to weigh a few opinions
MAX_KERNEL_ENTRIES = 100_000_000
MAX_MESSAGES, MAX_MESSAGE_DEGREE = 2_000_000, 20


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


class _Classifiers:
    """The optional classifiers. What each needs of the graph is computed on first use, for all splits."""

    def __init__(self, parts: Parts, data: Dataset) -> None:
        self.parts, self.data = parts, data
        self.adjacency = data.graph.undirected().without_loops().adjacency
        self.steps = transition(self.adjacency)
        self.content = np.hstack([parts.block("features"), parts.block("text")])
        self.is_wide = self.content.shape[1] > MAX_NARROW_COLUMNS

    def suited_to(self, members: np.ndarray) -> list[str]:
        """Those that can help with so many training nodes and labels, at a bounded cost."""
        (n_train, n_labels), n_models = members.shape, distinct_labels(members)
        has_content, arcs = bool(self.content.size), self.adjacency.nnz
        is_few = n_train <= MAX_SELF_TRAINING_NODES and n_labels <= MAX_SELF_TRAINING_LABELS
        is_many = n_train >= max(MIN_TREE_NODES, MIN_TREE_NODES_PER_LABEL * n_labels)
        for_trees = (
            is_many and n_labels <= MAX_TREE_LABELS and n_models * len(self.content) <= MAX_TREE_SCORES
        )
        is_sparse = 0 < arcs <= min(MAX_MESSAGES / n_models, MAX_MESSAGE_DEGREE * len(self.content))
        suits = {
            "self_training": has_content and is_few and is_single_label(members),
            "kernel_ridge": self.is_wide and n_train * len(self.content) <= MAX_KERNEL_ENTRIES,
            "trees": for_trees,
            "messages": for_trees and has_content and not self.is_wide and is_sparse,
        }
        return [name for name, suited in suits.items() if suited]

    @cached_property
    def self_training(self) -> Classifier:
        return self_training.classifier(self.adjacency, self.content)

    @cached_property
    def kernel_ridge(self) -> Classifier:
        return kernel_ridge.classifier(self.steps, self.content)

    @cached_property
    def trees(self) -> Classifier:
        parts, features = self.parts, self.data.features
        own = leading_components(self.content, SUMMARY_COLUMNS) if self.is_wide else self.content
        near = times(self.steps, own)
        role = parts.block(GRAPHLETS) if GRAPHLETS in parts.names else degree_vectors(self.data.graph)
        position = leading_components(parts.block(parts.names[0]), SUMMARY_COLUMNS)
        columns = [own, near, times(self.steps, near), role, position]
        if self.is_wide and features is not None and features.shape[1] <= CONTENT_COLUMNS:
            columns.append(parts.block("features"))  # trees split best on a table's own columns
        return trees.classifier(self.adjacency, np.hstack(columns, dtype=np.float32))

    @cached_property
    def messages(self) -> Classifier:
        return messages.classifier(self.adjacency, self.content)


def _held_out_sets(members: np.ndarray) -> list[np.ndarray]:
    """Classes are dealt evenly to the folds. Else one that is rare in the other folds would be common in
    the held-out fold, and the blend would learn to favour rare classes."""
    order = np.argsort(members.argmax(axis=1) * is_single_label(members), kind="stable")
    return [order[held] for _, held in folds(len(members), FOLDS)]


def learner(parts: Parts, data: Dataset, without: Collection[str] = ()) -> Learner:
    """Learn labels from the candidates `parts` and the graph and features of `data`.

    `without` names opinions of `blending.PRIOR` to leave out, for an ablation. The result is called with
    training nodes and their labels, as in `learner(parts, data)(train, members).scores(nodes)`.
    """
    shared, settle = _Classifiers(parts, data), propagation.neighbour_means(data.graph)
    steps, everyone = shared.steps, np.arange(data.graph.n_nodes)

    def learn(train: np.ndarray, members: np.ndarray, validation: Known | None = None) -> Fitted:
        seen = members.sum(axis=0) > 0
        members, tuned = members[:, seen], min(len(train), MAX_TUNING_NODES)
        regression = mixture.regression(parts.mixed(shares(parts, train, members)), Known(train, members))
        optional = {name: getattr(shared, name) for name in shared.suited_to(members) if name not in without}

        def fit(positions: np.ndarray) -> dict[str, Opinion]:
            known, linear = Known(train[positions], members[positions]), regression(positions)
            found = {
                "regression": linear,
                "spreading": mixture.vote(
                    steps, mixture.spread(steps, linear.scores(everyone), known), known
                ),
                "vote": mixture.vote(steps, settle(*known), known),
                "frequency": mixture.frequency(known),
            } | {name: classifier(known) for name, classifier in optional.items()}
            return {name: opinion for name, opinion in found.items() if name not in without}

        opinions: dict[str, Opinion] = {}

        def cross_validate(held: np.ndarray) -> np.ndarray:
            found = fit(np.setdiff1d(np.arange(len(train)), held))
            if not len(held):
                opinions.update(found)
            return blending.stacked(found, train[held])

        held_sets = _held_out_sets(members[:tuned])
        one_suffices = tuned == MAX_TUNING_NODES or members.size >= MANY_SCORES
        now, later = (held_sets[:1], held_sets[1:]) if one_suffices else (held_sets, [])
        # The first fit holds nothing out, and is the one that predicts.
        whole, *results = parallel_map(cross_validate, [np.arange(0), *now])
        table = np.zeros((tuned, *whole.shape[1:]), np.float32)
        for held, result in zip(now, results, strict=True):
            table[held] = result
        rows = now[0] if one_suffices else slice(tuned)
        held_out = table[rows]

        @cache
        def all_held_out() -> np.ndarray:
            for held, result in zip(later, parallel_map(cross_validate, later), strict=True):
                table[held] = result
            return with_unseen(blend.log_odds(table), seen)

        if validation is not None:
            sample = slice(MAX_TUNING_NODES)
            validation = Known(validation.nodes[sample], validation.members[sample][:, seen])
        blend = blending.Blend(opinions, held_out, members[rows], members, validation)
        if validation is None:
            unlabelled = np.random.default_rng(0).permutation(np.setdiff1d(everyone, train))
            blend.temper(held_out, unlabelled[:TEMPERING_NODES])

        def scores(nodes: np.ndarray) -> np.ndarray:
            return with_unseen(blend.scores(nodes), seen)

        return Fitted(
            scores,
            all_held_out,
            reasons=lambda nodes, labels: blend.reasons(
                nodes, np.where(seen, np.cumsum(seen) - 1, -1)[labels]
            ),
        )

    return learn
