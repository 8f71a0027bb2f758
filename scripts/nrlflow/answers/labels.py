"""Labels for the nodes that have none."""

from typing import TYPE_CHECKING

from nrlflow.answers.untrained import marked
from nrlflow.embedding import Embedding
from nrlflow.graph.dataset import Dataset
from nrlflow.models.registry import model_of

if TYPE_CHECKING:
    import pandas as pd


def predicted_labels(data: Dataset, subject: Embedding | str, seed: int = 0) -> "pd.DataFrame":
    """`Model.predict` by finished vectors, or by the control of that name, with the column `untrained`."""
    return marked(data.graph, model_of(data, subject, seed).predict())
