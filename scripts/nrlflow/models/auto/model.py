"""`auto` as a model. Its `vectors` are the candidates, which it weighs anew for each task."""

from functools import cached_property
from typing import Any

from nrlflow.embedding import Embedding
from nrlflow.models.auto import labels, links, numbers, priorities
from nrlflow.models.auto.parts import Parts
from nrlflow.models.learners import Classifier, Learner
from nrlflow.models.links import Scorer
from nrlflow.models.model import Model
from nrlflow.models.predictor import LINK_TASKS, Prioritiser, State, Tuning
from nrlflow.models.ranking import Ranker
from nrlflow.models.regression import Regressor
from nrlflow.threads import use_threads


class Auto(Model):
    evidence = "similar vectors and short paths"

    @classmethod
    def columns(cls, params: Any) -> int:
        return 10 * int(params.dim)

    @cached_property
    def parts(self) -> Parts:
        return Parts(self.vectors)

    @property
    def embedding(self) -> Embedding:
        """The exported mixture of the candidates, which has seen all labels."""
        if self.exported is None:
            with use_threads(self.threads):
                self.exported = self.kind.export(self)
        return self.exported

    def learner(self, classifier: Classifier) -> Learner:
        return labels.learner(self.parts, self.data)

    def regressor(self) -> Regressor:
        return numbers.regressor(self.parts, self.data.graph)

    def prioritiser(self) -> Prioritiser:
        return priorities.prioritiser(self.data, super().prioritiser(), self.seed)

    @property
    def tunes(self) -> frozenset[str]:
        return LINK_TASKS

    def tune_pairs(self, tuning: Tuning) -> State:
        return {"weights": links.pair_weights(self.parts, self.data, tuning.edges, tuning.negatives)}

    def tune_ranking(self, tuning: Tuning) -> State:
        return {"weights": links.ranking_weights(self.parts, self.data, tuning.edges, self.seed)}

    def pair_scorer(self, state: State) -> Scorer:
        return links.pair_scorer(self.parts, self.data, (state or self.tune_pairs(Tuning.none()))["weights"])

    def ranker(self, state: State) -> Ranker:
        return links.ranker(self.parts, self.data, (state or self.tune_ranking(Tuning.none()))["weights"])
