"""CANE's weights, its objective and what is read from them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from nrlflow.train.textual.adam import Gradient
from nrlflow.train.textual.convolution import Texts
from nrlflow.train.textual.encoders import ContextAware, ContextFree, Weights

PAIRS_AT_ONCE = 512


class Terms(NamedTuple):
    """The weights of p(vᵗ|uᵗ), p(vᵗ|uˢ) and p(vˢ|uᵗ); that of p(vˢ|uˢ) is 1."""

    alpha: float
    beta: float
    gamma: float


class Model:
    """`weights` has word_vectors, filters and bias; the ablations lack `attention` or `structure`."""

    def __init__(self, weights: Weights, texts: Texts) -> None:
        self.weights, self.texts = weights, texts
        self.encoder = (ContextAware if "attention" in weights else ContextFree)(weights, texts)

    def gradients(self, groups: np.ndarray, shares: np.ndarray, terms: Terms) -> dict[str, Gradient]:
        """The gradient of the loss, −Σ |w| log σ(sign(w) a · b) over its four pairings of a and b.

        A row of `groups` is u, v and the noise nodes z, and `shares` has a w for v and each z. The vectors
        uᵗ and vᵗ attend to each other, and each zᵗ attends to u.
        """
        vectors = self.encoder.forward(groups)
        source, partners = vectors[:, :1, 0], vectors[:, :, 1]

        def slope(weight: float, left: np.ndarray, right: np.ndarray) -> np.ndarray:
            products = (left * right).sum(axis=2)
            return (-weight * shares * expit(-np.sign(shares) * products))[:, :, None]

        both_text = slope(terms.alpha, source, partners)
        by_source, by_partners = both_text * partners, both_text * source
        gradients = {}
        if "structure" in self.weights:
            own, theirs = np.split(self.weights["structure"][groups], [1], axis=1)
            neither_text = slope(1, own, theirs)
            partner_text, source_text = slope(terms.beta, own, partners), slope(terms.gamma, source, theirs)
            by_source += source_text * theirs
            by_partners += partner_text * own
            by_own = (neither_text * theirs + partner_text * partners).sum(axis=1, keepdims=True)
            by_slot = np.concatenate([by_own, neither_text * own + source_text * source], axis=1)
            gradients["structure"] = Gradient(*sum_by_node(groups, by_slot))
        slopes = np.zeros_like(vectors)
        slopes[:, 0, 0], slopes[:, :, 1] = by_source.sum(axis=1), by_partners
        return gradients | self.encoder.backward(slopes)

    def scores(self, pairs: np.ndarray) -> np.ndarray:
        """The dot product of both ends' embeddings, each in the context of the other."""
        scores = np.zeros(len(pairs), np.float32)
        for first in range(0, len(pairs), PAIRS_AT_ONCE):
            part = slice(first, first + PAIRS_AT_ONCE)
            scores[part] = self.encoder.forward(pairs[part]).prod(axis=2).sum(axis=(1, 2))
            if "structure" in self.weights:
                scores[part] += self.weights["structure"][pairs[part]].prod(axis=1).sum(axis=1)
        return scores

    def node_vectors(self, edges: np.ndarray) -> np.ndarray:
        """Structure, and then text: the mean over a node's edges. A node without any attends to itself."""
        n_nodes = len(self.texts.starts) - 1
        if "attention" not in self.weights:
            edges = edges[:0]
        alone = np.flatnonzero(np.bincount(edges.ravel(), minlength=n_nodes) == 0)
        pairs = np.vstack([edges, np.column_stack([alone, alone])])
        text = np.zeros((n_nodes, self.encoder.dim), np.float32)
        for first in range(0, len(pairs), PAIRS_AT_ONCE):
            part = pairs[first : first + PAIRS_AT_ONCE]
            nodes, sums = sum_by_node(part, self.encoder.forward(part))
            text[nodes] += sums
        text /= np.bincount(pairs.ravel())[:, None]
        return np.hstack([self.weights["structure"], text]) if "structure" in self.weights else text


def sum_by_node(nodes: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct nodes, and the sum of each one's vectors."""
    distinct, rows = np.unique(nodes.ravel(), return_inverse=True)
    adder = sparse.csc_array((np.ones(nodes.size, np.float32), rows, np.arange(nodes.size + 1)))
    return distinct.astype(np.int32), adder @ vectors.reshape(nodes.size, -1)
