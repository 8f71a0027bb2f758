"""Vectors with the ids of their nodes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from nrlflow.errors import InputError
from nrlflow.files import load_arrays, save_arrays, text_array
from nrlflow.graph.lookup import find_rows, is_one_id, matching_rows

if TYPE_CHECKING:
    import pandas as pd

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
        self.ids = text_array(self.ids)
        self.vectors = np.ascontiguousarray(self.vectors, dtype=np.float32)
        if self.vectors.ndim != 2 or len(self.vectors) != len(self.ids):
            raise InputError(
                f"{len(self.ids)} ids need a matrix of as many rows, not one of shape {self.vectors.shape}."
            )

    @cached_property
    def _row_of(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.ids.tolist())}

    def __getitem__(self, nodes: Any) -> np.ndarray:
        """The vector of an id, or a matrix for a list of ids. `embedding[7]` finds the id `"7"`."""
        rows = find_rows(self._row_of, nodes)
        return self.vectors[rows[0] if is_one_id(nodes) else rows]

    def __contains__(self, node: Any) -> bool:
        return bool(matching_rows(self._row_of, node))

    def __iter__(self) -> Iterator[str]:
        return iter(self._row_of)

    def to_frame(self) -> "pd.DataFrame":
        """The vectors as a DataFrame with the ids as its index and the columns `d1`, `d2` and so on."""
        import pandas as pd

        columns = [f"d{column + 1}" for column in range(self.vectors.shape[1])]
        return pd.DataFrame(self.vectors, pd.Index(self.ids.tolist(), name="id"), columns)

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
