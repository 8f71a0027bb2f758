"""The simple rules that a method has to beat."""

from functools import cached_property
from typing import Any, cast

import numpy as np

from nrlflow.models import links, propagation, regression
from nrlflow.models.control_vectors import RANDOM_DIM, degree_vectors, random_vectors
from nrlflow.models.heuristics import Overlap
from nrlflow.models.learners import Classifier, Learner, scale
from nrlflow.models.links import LinkScorer, PairFeatures, Scorer
from nrlflow.models.model import Model
from nrlflow.models.predictor import LINK_TASKS, Prioritiser, State, Tuning
from nrlflow.models.ranking import Ranker, link_targets
from nrlflow.models.regression import Regressor
from nrlflow.models.search import Searches
from nrlflow.text.tfidf import tfidf

LABELS_OR_NUMBERS = frozenset({"classification", "regression"})


class Majority(Model):
    tasks = LABELS_OR_NUMBERS
    evidence = "the commonest label"

    def learner(self, classifier: Classifier) -> Learner:
        return propagation.majority()

    def regressor(self) -> Regressor:
        return regression.constant(self.data.graph)


class NeighbourVote(Model):
    tasks = LABELS_OR_NUMBERS
    evidence = "the vote of its neighbours"

    def learner(self, classifier: Classifier) -> Learner:
        return propagation.neighbour_vote(self.data.graph)

    def regressor(self) -> Regressor:
        return regression.neighbour_mean(self.data.graph)


class LabelSpreading(Model):
    tasks = LABELS_OR_NUMBERS
    evidence = "the labels that spread to it along the edges"

    def learner(self, classifier: Classifier) -> Learner:
        return propagation.label_spreading(self.data.graph)

    def regressor(self) -> Regressor:
        return regression.diffused_means(self.data.graph)


class PersonalisedPageRank(Model):
    tasks = frozenset({"prioritisation"})

    def prioritiser(self) -> Prioritiser:
        return propagation.pagerank(self.data.graph)


class Random(Model):
    evidence = "chance"

    @classmethod
    def columns(cls, params: Any) -> int:
        return RANDOM_DIM

    @cached_property
    def _noise(self) -> np.ndarray:
        return random_vectors(self.data.graph, self.seed)

    def learner(self, classifier: Classifier) -> Learner:
        return classifier.on(self._noise)

    def regressor(self) -> Regressor:
        return regression.ridge(self._noise)

    def link_scorer(self, state: State) -> LinkScorer:
        return links.similarity(self._noise, link_targets(self.data.graph), "cosine")


class Degree(Model):
    evidence = "the number of links"

    @property
    def tunes(self) -> frozenset[str]:
        return frozenset({"link_prediction"})

    def learner(self, classifier: Classifier) -> Learner:
        # A paper's scaling and C were meant for its vectors, and would cripple this control.
        return Classifier(scaling="standardised").on(degree_vectors(self.data.graph))

    def regressor(self) -> Regressor:
        return regression.ridge(scale(degree_vectors(self.data.graph), "standardised"))

    def tune_pairs(self, tuning: Tuning) -> State:
        return {"weights": links.fit_weights(self._features(), tuning.edges, tuning.negatives)[0]}

    def pair_scorer(self, state: State) -> Scorer:
        if "weights" not in state:
            return links.popularity(self.data.graph).pairs
        return links.weighted(self._features(), state["weights"])

    def ranker(self, state: State) -> Ranker:
        return links.popularity(self.data.graph).rows

    def searches(self, state: State) -> Searches | None:
        return links.popularity(self.data.graph).searches

    def _features(self) -> PairFeatures:
        graph = self.data.graph
        vectors = degree_vectors(graph)

        def features(pairs: np.ndarray) -> np.ndarray:
            u, v = vectors[pairs[:, 0]], vectors[pairs[:, 1]]
            return np.hstack([u, v, u * v] if graph.directed or graph.sides is not None else [u + v, u * v])

        return features


class PreferentialAttachment(Model):
    tasks = frozenset({"link_prediction"})

    def link_scorer(self, state: State) -> LinkScorer:
        return links.popularity(self.data.graph)


class SharedNeighbours(Model):
    """Its name says which measure it is."""

    tasks = LINK_TASKS
    evidence = "shared neighbours"

    def link_scorer(self, state: State) -> LinkScorer:
        return links.overlap(self.data.graph, cast(Overlap, self.kind.name))


class SharedWords(Model):
    tasks = LINK_TASKS
    requires = ("text",)
    evidence = "shared words"

    def link_scorer(self, state: State) -> LinkScorer:
        return links.sparse_products(tfidf(self.data.text or []), link_targets(self.data.graph))
