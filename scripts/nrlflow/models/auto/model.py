"""`auto` as a model. Its `vectors` are the candidates, which it weighs anew for each task on labels."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from nrlflow.embedding import Embedding
from nrlflow.graph.dataset import Size
from nrlflow.models.auto import labels, numbers, priorities
from nrlflow.models.auto.links import LinkModel
from nrlflow.models.auto.parts import Parts
from nrlflow.models.learners import Classifier, Learner, Reason
from nrlflow.models.links import Scorer
from nrlflow.models.model import Model
from nrlflow.models.predictor import LABEL_TASKS, Prioritiser, State, Tuning
from nrlflow.models.ranking import Ranker
from nrlflow.models.regression import Regressor
from nrlflow.models.search import Searches
from nrlflow.threads import use_threads


class Auto(Model):
    evidence = "similar vectors and short paths"
    vectors_serve = LABEL_TASKS

    @classmethod
    def columns(cls, params: Any) -> int:
        return min(2 * len(params.parts), 10) * int(params.dim)

    @classmethod
    def training_cost(cls, size: Size, params: Any) -> tuple[float, float]:
        return 4e3 * size.nodes, 1 + 1e-4 * size.nodes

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

    @cached_property
    def links(self) -> LinkModel:
        return LinkModel(self.data, self.seed)

    def tune(self, task: str, negatives: str = "uniform", scorer: str = "auto") -> State:
        """The link model hides folds of its own edges, so it needs no split unless the user brought one."""
        given = self.data.held_out_edges
        if given is not None and given.validation is not None and self._held_out:
            return self.tune_on(task, *self._held_out, negatives)
        tuning = Tuning.none()._replace(negative_kind=negatives)
        return self.tune_ranking(tuning) if task == "recommendation" else self.tune_pairs(tuning)

    def tune_pairs(self, tuning: Tuning) -> State:
        return self.links.tune_pairs(tuning)

    def tune_ranking(self, tuning: Tuning) -> State:
        return self.links.tune_ranking(tuning)

    def pair_scorer(self, state: State) -> Scorer:
        return partial(self.links.score_pairs, state)

    def ranker(self, state: State) -> Ranker:
        return self.links.ranker(state)

    def searches(self, state: State) -> Searches:
        return lambda: [self.links.search(state)]

    def zero_is_evidence(self, state: State) -> bool:
        return bool(state)

    def link_reasons(self, state: State, pairs: np.ndarray) -> list[Reason]:
        return self.links.reasons(state, pairs)
