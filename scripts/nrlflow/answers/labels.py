"""Labels for the nodes that have none."""

from typing import TYPE_CHECKING

import numpy as np

from nrlflow.answers.ranked import check_ids
from nrlflow.embedding import Embedding
from nrlflow.errors import InputError, nearest
from nrlflow.evaluate.chooser import Chooser
from nrlflow.evaluate.classification import CONTROLS, predict_labels
from nrlflow.graph.audit import isolated
from nrlflow.graph.dataset import Dataset

if TYPE_CHECKING:
    import pandas as pd


def predicted_labels(data: Dataset, subject: Embedding | Chooser | str, seed: int = 0) -> "pd.DataFrame":
    """One row for each label that an unlabelled node is given, by an embedding or the control of that name.

    A side of a bipartite graph that has no labels gets none: users have no genre.
    """
    import pandas as pd

    graph, labels = data.graph, data.labels
    if labels is None:
        raise InputError("Predicting labels needs some to learn from: give labels=FILE.")
    if isinstance(subject, Embedding):
        check_ids(subject, graph)
    elif isinstance(subject, str) and subject not in CONTROLS:
        raise InputError(f"labels cannot be predicted by {subject!r}; {nearest(subject, CONTROLS)}")
    asked = np.setdiff1d(np.arange(graph.n_nodes), labels.labelled())
    if graph.sides is not None:
        asked = asked[np.isin(graph.sides[asked], graph.sides[labels.labelled()])]
    chosen = confidence = np.zeros((0, len(labels.names)))
    if len(asked):
        chosen, confidence = predict_labels(data, subject, asked, seed)
    rows, columns = np.nonzero(chosen)
    order = np.lexsort((-confidence[rows, columns], rows))
    rows, columns = rows[order], columns[order]
    return pd.DataFrame(
        {
            "node": graph.ids[asked[rows]],
            "label": labels.names[columns],
            "confidence": confidence[rows, columns],
            "untrained": isolated(graph)[asked[rows]],
        }
    )
