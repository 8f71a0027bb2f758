"""A user's own class that learns from the training labels, the training edges or both."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from nrlflow.errors import InputError
from nrlflow.models.learners import Classifier, Fitted, Known, Learner, untuned
from nrlflow.models.links import LinkScorer
from nrlflow.models.model import Model
from nrlflow.models.predictor import LINK_TASKS, State
from nrlflow.models.ranking import link_targets
from nrlflow.models.regression import Regressor
from nrlflow.settings import Settings
from nrlflow.train.plugins import call_with, checksums_of, load_object

# The tasks that a class can do if it has this method.
TASKS_BY_METHOD = {
    "probabilities": {"classification", "prioritisation"},
    "values": {"regression"},
    "score_pairs": LINK_TASKS,
}


class PluginParams(Settings):
    """`options` go to the class. `checksums` is filled in, so that a change in a file reruns the model."""

    model: str = Field(pattern=r"^.+\.py:\w+$")
    options: dict[str, Any] = Field(default_factory=dict)
    files: list[str] = Field(default_factory=list)
    checksums: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _hash_files(self) -> Self:
        self.checksums.update(checksums_of([*self.files, self.model.rpartition(":")[0]]))
        return self


class Plugin(Model):
    Params = PluginParams
    evidence = "your own model"

    @classmethod
    def tasks_for(cls, params: PluginParams) -> frozenset[str]:
        reference = params.model
        found = load_object(reference)
        tasks = {task for name, each in TASKS_BY_METHOD.items() if hasattr(found, name) for task in each}
        if not tasks:
            raise InputError(f"{reference} needs one of the methods {', '.join(TASKS_BY_METHOD)}.")
        return frozenset(tasks)

    @cached_property
    def _class(self) -> Any:
        return load_object(self.params.model)

    def _trained(self, **known: np.ndarray) -> Any:
        """A new instance. `fit` gets the graph, and what else it has parameters for; never a test label."""
        data, instance = self.data, self._class(**self.params.options)
        offered = {
            "seed": self.seed,
            "features": data.features,
            "text": data.text,
            "nodes": None,
            "labels": None,
        }
        call_with(instance.fit, data.graph, offered | known)
        return instance

    def _checked(self, result: Any, shape: tuple[int, ...]) -> np.ndarray:
        array = np.asarray(result, np.float32)
        if array.shape != shape or not np.isfinite(array).all():
            raise InputError(
                f"{self.params.model} must return finite numbers of shape {shape}, not {array.shape}."
            )
        return array

    def learner(self, classifier: Classifier) -> Learner:
        def scores(train: np.ndarray, members: np.ndarray, asked: np.ndarray) -> np.ndarray:
            chances = self._trained(nodes=train, labels=members).probabilities(asked)
            return self._checked(chances, (len(asked), members.shape[1]))

        def learn(train: np.ndarray, members: np.ndarray, validation: Known | None = None) -> Fitted:
            chances = scores(train, members, np.arange(self.data.graph.n_nodes))
            held_out = untuned(scores)(train, members).held_out
            return Fitted(chances.__getitem__, held_out, lambda nodes: chances[nodes].clip(0, 1))

        return learn

    def regressor(self) -> Regressor:
        everyone = np.arange(self.data.graph.n_nodes)
        return lambda train, values: self._checked(
            self._trained(nodes=train, labels=values).values(everyone), everyone.shape
        )

    def link_scorer(self, state: State) -> LinkScorer:
        instance, targets = self._trained(), link_targets(self.data.graph)

        def score(pairs: np.ndarray) -> np.ndarray:
            return self._checked(instance.score_pairs(pairs), (len(pairs),))

        def rows(nodes: np.ndarray) -> np.ndarray:
            return np.stack(
                [score(np.column_stack([np.full(len(targets), node), targets])) for node in nodes]
            )

        return LinkScorer(score, rows)
