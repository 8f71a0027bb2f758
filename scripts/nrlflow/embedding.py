"""Vectors with the ids of their nodes."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from nrlflow.errors import InputError
from nrlflow.files import load_arrays, save_arrays

PARTS = "parts"  # in `state`: for each column, the name of the embedding that it came from


@dataclass(eq=False)
class Embedding:
    """Row i of `vectors` belongs to `ids[i]`.

    `state` holds what else a method learned. Its entry `context`, if present, has the vectors of
    nodes as the targets of edges: u→v scores `vectors[u] · context[v]`.
    """

    ids: np.ndarray
    vectors: np.ndarray
    state: dict[str, np.ndarray] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        self.ids = np.asarray(self.ids, dtype=str)
        self.vectors = np.ascontiguousarray(self.vectors, dtype=np.float32)
        if self.vectors.ndim != 2 or len(self.vectors) != len(self.ids):
            raise InputError(
                f"{len(self.ids)} ids need a matrix of as many rows, not one of shape {self.vectors.shape}."
            )

    def save(self, path: str | Path) -> None:
        """Write an npz file with `ids`, `vectors` and the entries of `state`."""
        save_arrays(path, {"ids": self.ids, "vectors": self.vectors, **self.state})

    @classmethod
    def load(cls, path: str | Path) -> Self:
        arrays = load_arrays(path)
        if not {"ids", "vectors"} <= arrays.keys():
            raise InputError(f"{path} is not an embedding: it needs the arrays 'ids' and 'vectors'.")
        return cls(arrays.pop("ids"), arrays.pop("vectors"), arrays)


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to length 1; a zero row stays zero."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def unit_columns(vectors: np.ndarray) -> np.ndarray:
    return unit_rows(vectors.T).T


def centred(vectors: np.ndarray) -> np.ndarray:
    return vectors - vectors.mean(axis=0, dtype=float).astype(np.float32)


def mean_square(vectors: np.ndarray) -> float:
    """The mean squared length of the rows."""
    return float(np.square(vectors).sum(dtype=float)) / len(vectors)
