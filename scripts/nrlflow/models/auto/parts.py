"""Embeddings that lie side by side in one matrix, and weighted mixtures of them."""

import numpy as np

from nrlflow.embedding import PARTS, Embedding, centred, mean_square
from nrlflow.models.linear import principal_axes

MAX_PARTS = 6
MIN_SHARE = 0.02  # of the largest


class Parts:
    """`owner` has, for each column of `vectors`, the number of its part in `names`."""

    def __init__(self, embedding: Embedding) -> None:
        columns = embedding.state[PARTS].tolist()
        self.vectors = embedding.vectors
        self.names: list[str] = list(dict.fromkeys(columns))
        self.owner = np.array([self.names.index(name) for name in columns])
        self.borders = np.searchsorted(self.owner, np.arange(len(self.names) + 1))

    def block(self, name: str) -> np.ndarray:
        """The columns of one part; none if there is no such part."""
        if name not in self.names:
            return self.vectors[:, :0]
        number = self.names.index(name)
        return self.vectors[:, self.borders[number] : self.borders[number + 1]]

    def best(self, merits: np.ndarray) -> np.ndarray:
        """Shares that sum to 1, for the few parts of most merit; zero for the others."""
        merits = merits if merits.max() > 0 else np.ones(len(merits))
        shares = np.where(merits >= MIN_SHARE * merits.max(), merits, 0)
        shares[np.argsort(-shares, kind="stable")[MAX_PARTS:]] = 0
        normalised: np.ndarray = shares / shares.sum()
        return normalised

    def mixed(self, shares: np.ndarray) -> np.ndarray:
        """Vectors whose products are the parts' products, weighted by their shares."""
        factors = np.sqrt(shares[self.owner], dtype=np.float32)
        mixed: np.ndarray = self.vectors.compress(factors > 0, axis=1) * factors[factors > 0]
        return mixed


def balanced(vectors: np.ndarray) -> np.ndarray:
    """Centred, with a mean squared row length of 1."""
    vectors = centred(vectors)
    length = np.sqrt(mean_square(vectors))
    return vectors / np.float32(length) if length > 1e-5 else np.zeros_like(vectors)


def leading_components(vectors: np.ndarray, count: int) -> np.ndarray:
    vectors = centred(vectors)
    return np.asarray(vectors @ principal_axes(vectors)[:, ::-1][:, :count])
