"""Any method's vectors as a model: a linear classifier for labels, and a similarity for links."""

from functools import partial
from typing import Any, Self, get_args

import numpy as np

from nrlflow.embedding import Embedding
from nrlflow.metrics import auc
from nrlflow.models import links, ranking, regression
from nrlflow.models.learners import Classifier, Learner, scale
from nrlflow.models.links import LinkScorer, Scorer, Similarity
from nrlflow.models.model import Model
from nrlflow.models.predictor import LINK_TASKS, State, Tuning
from nrlflow.models.regression import Regressor
from nrlflow.progress import log
from nrlflow.proximity.products import inner, times

SIMILARITIES: tuple[str, ...] = get_args(Similarity)
# The score that skip-gram with negative sampling was trained to give: input times output vectors.
OUTPUTS = "outputs"


class VectorModel(Model):
    evidence = "similar vectors"

    @classmethod
    def columns(cls, params: Any) -> int:
        return getattr(params, "dim", 128)

    @property
    def tunes(self) -> frozenset[str]:
        return LINK_TASKS

    def learner(self, classifier: Classifier) -> Learner:
        return classifier.on(self.embedding.vectors)

    def regressor(self) -> Regressor:
        return regression.ridge(scale(self.embedding.vectors, "direction_and_length"))

    def tune_pairs(self, tuning: Tuning) -> State:
        """`auto` takes the scorer that ranks the tuning pairs best; of equals, the simplest."""
        edges, others, name = tuning.edges, tuning.negatives, tuning.scorer
        if name != "auto" and name not in links.OPERATORS:
            return _named(name)
        features = links.operator_features(self.embedding.vectors, "Hadamard" if name == "auto" else name)
        weights, fitted_merit = links.fit_weights(features, edges, others)
        if name == "auto":
            names = [*["model"] * self._has_own_score(), *SIMILARITIES]
            if not (len(edges) and len(others)):
                return _named(names[0])
            scores = {each: self.pair_scorer(_named(each))(np.vstack([edges, others])) for each in names}
            merits = {each: auc(*np.split(scores[each], [len(edges)])) for each in names}
            merits["Hadamard"] = fitted_merit
            name = max(merits, key=merits.__getitem__)
            log.info("link prediction: %s ranks the tuning pairs best (AUC %.3f)", name, merits[name])
        return _named(name) | ({"weights": weights} if name in links.OPERATORS else {})

    def tune_ranking(self, tuning: Tuning) -> State:
        if tuning.scorer != "auto" or not len(tuning.edges):
            return {} if tuning.scorer == "auto" else _named(tuning.scorer)
        merit = ranking.tuning_merit(self.data, tuning.edges, [self.seed, tuning.split])
        names = [
            *SIMILARITIES,
            *["model"] * self._has_own_score(),
            *[OUTPUTS] * _has_rows(self.embedding, OUTPUTS),
        ]
        best = max(names, key=lambda name: merit(self.ranker(_named(name))))
        log.info("recommendation: %s ranks the tuning edges best", best)
        return _named(best)

    def carried_over(self, state: State, tuned: Self) -> State:
        """Weights belong to the columns of one training, so these vectors are rotated to match those."""
        if "weights" not in state:
            return state
        left, _, right = np.linalg.svd(inner(self.embedding.vectors, tuned.embedding.vectors), False)
        return state | {"rotation": (left @ right).astype(np.float32)}

    def pair_scorer(self, state: State) -> Scorer:
        if "weights" not in state:
            return self.link_scorer(state).pairs
        vectors = self.embedding.vectors
        vectors = times(vectors, state["rotation"]) if "rotation" in state else vectors
        return links.weighted(links.operator_features(vectors, _name(state)), state["weights"])

    def link_scorer(self, state: State) -> LinkScorer:
        """`model` is the score that the method was trained to give, or the dot product if it has no other."""
        embedding, graph, name = self.embedding, self.data.graph, _name(state)
        vectors, targets = embedding.vectors, ranking.link_targets(graph)
        if name == OUTPUTS:
            return links.both_ways(vectors, embedding.state[OUTPUTS], targets)
        if name != "model" or not self._has_own_score():
            return links.similarity(vectors, targets, name)
        if self.kind.method and (score := self.kind.method.score_pairs):
            by_cosine = links.similarity(vectors, targets, "cosine").rows
            return links.reranked(self.data, by_cosine, partial(score, embedding, self.data))
        contexts = embedding.state["context"].astype(np.float32, copy=False)
        return (links.products if graph.directed else links.both_ways)(vectors, contexts, targets)

    def zero_is_evidence(self, state: State) -> bool:
        return _name(state) == "distance"

    def _has_own_score(self) -> bool:
        return bool(self.kind.method and self.kind.method.score_pairs) or _has_rows(self.embedding, "context")


def _has_rows(embedding: Embedding, entry: str) -> bool:
    """Whether the state has a second vector for each node. A hierarchical softmax has one row fewer."""
    return entry in embedding.state and embedding.state[entry].shape == embedding.vectors.shape


def _named(scorer: str) -> State:
    return {"scorer": np.array(scorer)}


def _name(state: State) -> str:
    return str(state.get("scorer", "cosine"))
