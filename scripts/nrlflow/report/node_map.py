"""A two-dimensional map on which the reader can look up nodes."""

import numpy as np
import pandas as pd

from nrlflow.analyses.embedding_map import project, shown_labels
from nrlflow.embedding import Embedding, unit_rows
from nrlflow.graph.audit import isolated
from nrlflow.graph.dataset import Dataset

MAX_POINTS = 60_000
LANDMARKS = 2000
NEAREST = 3
COLOURED_LABELS = 8


def whole_map(data: Dataset, embedding: Embedding, seed: int) -> pd.DataFrame:
    """t-SNE places a sample; each other node goes to its nearest ones there. Untrained nodes are left out."""
    rng = np.random.default_rng(seed)
    trained = np.flatnonzero(~isolated(data.graph))
    rows = rng.permutation(trained if len(trained) else data.graph.n_nodes)[:MAX_POINTS]
    vectors = unit_rows(embedding.vectors[rows])
    places = [project(embedding.vectors[rows[:LANDMARKS]], "tsne", seed)]
    for start in range(LANDMARKS, len(rows), LANDMARKS):
        likeness = vectors[start : start + LANDMARKS] @ vectors[:LANDMARKS].T
        near = places[0][np.argpartition(-likeness, NEAREST)[:, :NEAREST]]
        # A median, since a mean would strand a node between two clusters.
        places.append(np.median(near, axis=1) + rng.normal(0, places[0].std() / 80, (len(near), 2)))
    xy = np.vstack(places).astype(float)
    xy = 100 * (xy - xy.min(axis=0)) / np.maximum(np.ptp(xy, axis=0), 1e-30)
    columns = {"node": data.graph.ids[rows], "x": xy[:, 0], "y": xy[:, 1]}
    labels = shown_labels(data, COLOURED_LABELS)[rows]
    return pd.DataFrame({**columns, "label": labels, "degree": data.graph.undirected().degrees()[rows]})
