"""What a kind of model implements, in terms of rows. `Model` turns it into answers about ids."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from nrlflow.graph.dataset import Dataset, Size
from nrlflow.models.learners import MAX_TUNING_NODES, Classifier, Learner, Reason
from nrlflow.models.links import LinkScorer, Scorer
from nrlflow.models.ranking import Ranker
from nrlflow.models.regression import Regressor
from nrlflow.models.search import Searches
from nrlflow.settings import Settings
from nrlflow.split.nodes import askable

# What was learned for a task. It is saved as it is, so its arrays hold no Python objects.
State = dict[str, np.ndarray]
# From the rows of the known positives to a score for every node.
Prioritiser = Callable[[np.ndarray], np.ndarray]

LABEL_TASKS = frozenset({"classification", "regression", "prioritisation"})
LINK_TASKS = frozenset({"link_prediction", "recommendation"})


class Tuning(NamedTuple):
    """Edges that the model's graph lacks and that are never tested, and non-edges of the kind that will be.

    There may be none of either. `split` numbers the split. `scorer` is the study's choice for vectors.
    The two kinds say how the test's negatives and edges are drawn.
    """

    edges: np.ndarray
    negatives: np.ndarray
    split: int = 0
    scorer: str = "auto"
    negative_kind: str = "uniform"
    split_kind: str = "given"

    @classmethod
    def none(cls) -> "Tuning":
        return cls(np.zeros((0, 2), int), np.zeros((0, 2), int))


class Predictor:
    """A subclass implements the methods of its `tasks`. None of them reads `data.labels`.

    `vectors_serve` names the tasks that read its label-free vectors, if it has any, and `tunes` the link
    tasks that need held-out edges. `evidence` says in a few words what the model goes by.
    """

    Params: ClassVar[type[Settings]] = Settings
    tasks: ClassVar[frozenset[str]] = LABEL_TASKS | LINK_TASKS
    vectors_serve: ClassVar[frozenset[str]] = LABEL_TASKS | LINK_TASKS
    requires: ClassVar[tuple[str, ...]] = ()
    evidence: ClassVar[str] = ""

    def __init__(self, data: Dataset, params: Any, seed: int) -> None:
        self.data, self.params, self.seed = data, params, seed

    @classmethod
    def tasks_for(cls, params: Any) -> frozenset[str]:
        return cls.tasks

    @classmethod
    def columns(cls, params: Any) -> int:
        """About how many numbers it holds for each node."""
        return 12

    @classmethod
    def training_cost(cls, size: Size, params: Any) -> tuple[float, float]:
        """The bytes and core-seconds of learning once, beyond those of its vectors."""
        return 0, 0

    @property
    def tunes(self) -> frozenset[str]:
        return frozenset()

    def learner(self, classifier: Classifier) -> Learner:
        """Called once for all splits. Only a model that reads plain vectors heeds `classifier`."""
        raise NotImplementedError

    def regressor(self) -> Regressor:
        raise NotImplementedError

    def prioritiser(self) -> Prioritiser:
        """By default the classifier tells the positives from a sample of the other nodes."""
        learn, everyone = self.learner(Classifier()), np.arange(self.data.graph.n_nodes)

        def prioritise(positives: np.ndarray) -> np.ndarray:
            rng = np.random.default_rng(self.seed)
            others = rng.permutation(np.setdiff1d(askable(self.data, positives), positives))
            halves = rng.permutation(positives)[: MAX_TUNING_NODES // 2], others[: MAX_TUNING_NODES // 2]
            train = rng.permutation(np.concatenate(halves))
            is_positive = np.isin(train, positives)
            fitted = learn(train, np.column_stack([is_positive, ~is_positive]))
            scores = fitted.scores(everyone)[:, 0].astype(float)
            # The sampled nodes were shown as negatives, which they may not be, so they are scored held out.
            held_out = fitted.held_out()[:, 0]
            scores[train[: len(held_out)]] = np.where(np.isfinite(held_out), held_out, scores.min())
            return scores

        return prioritise

    def tune_pairs(self, tuning: Tuning) -> State:
        return {}

    def tune_ranking(self, tuning: Tuning) -> State:
        return {}

    def carried_over(self, state: State, tuned: Self) -> State:
        """The state that `tuned` learned on a part of this model's edges, made fit for this model."""
        return state

    def link_scorer(self, state: State) -> LinkScorer:
        """A model with one score for both link tasks implements this; any other, the next three.

        An empty state means that there were no edges to tune on.
        """
        raise NotImplementedError

    def pair_scorer(self, state: State) -> Scorer:
        return self.link_scorer(state).pairs

    def ranker(self, state: State) -> Ranker:
        return self.link_scorer(state).rows

    def searches(self, state: State) -> Searches | None:
        """Ways to the `ranker`'s best links on a large graph. With none, only its busiest nodes get links."""
        return self.link_scorer(state).searches

    def zero_is_evidence(self, state: State) -> bool:
        """Usually a ranker's score of 0 means no path, no shared word or no vector."""
        return False

    def link_reasons(self, state: State, pairs: np.ndarray) -> list[Reason]:
        return [Reason(self.evidence)] * len(pairs)
