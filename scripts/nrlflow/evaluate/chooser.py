"""What the tasks ask of a method that chooses afresh from each split's training data."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from nrlflow.graph.dataset import Dataset

if TYPE_CHECKING:
    from nrlflow.evaluate.learners import Learner
    from nrlflow.evaluate.pair_scorers import Scorer
    from nrlflow.evaluate.ranking import Ranker
    from nrlflow.split.edges import Pairs


class Chooser(ABC):
    """It is shown no test label and no test edge: a learner gets its labels split by split, and `tuning` is
    all that it has of the held-out edges."""

    @abstractmethod
    def learner(self, data: Dataset) -> "Learner": ...

    @abstractmethod
    def pair_scorer(self, data: Dataset, tuning: "Pairs", negatives: str) -> "Scorer": ...

    @abstractmethod
    def ranking_weights(self, data: Dataset, tuning: "Pairs", seed: int) -> np.ndarray:
        """What `ranker` needs. Learned on a split, they also serve for the whole graph."""

    @abstractmethod
    def ranker(self, data: Dataset, weights: np.ndarray) -> "Ranker": ...
