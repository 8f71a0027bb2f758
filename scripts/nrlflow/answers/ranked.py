"""For each node, its likeliest new links and its nearest neighbours, from finished vectors."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from nrlflow.answers.untrained import marked
from nrlflow.embedding import Embedding
from nrlflow.errors import InputError, nearest
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.models.registry import model_of
from nrlflow.models.vectors import SIMILARITIES

if TYPE_CHECKING:
    import pandas as pd

SCORERS = (*SIMILARITIES, "model")


def new_links(
    data: Dataset,
    subject: Embedding | str,
    scorer: str = "cosine",
    k: int = 10,
    nodes: Sequence[str] | None = None,
    seed: int = 0,
) -> "pd.DataFrame":
    """`Model.recommend` by vectors and a scorer, or by a control, with the column `untrained`."""
    if scorer not in SCORERS:
        raise InputError(f"links cannot be ranked by {scorer!r}; {nearest(scorer, SCORERS)}")
    model = model_of(data, subject, seed)
    if model.trained is subject:
        model.learned["recommendation"] = {"scorer": np.array(scorer)}
    return marked(data.graph, model.recommend(nodes, k))


def nearest_neighbours(
    graph: Graph, embedding: Embedding, k: int = 10, nodes: Sequence[str] | None = None
) -> "pd.DataFrame":
    """`Model.neighbours` by finished vectors, with the column `untrained`."""
    return marked(graph, model_of(Dataset(graph), embedding).neighbours(nodes, k))
