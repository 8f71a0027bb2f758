"""Texts as weighted bags of words."""

import numpy as np
from scipy import sparse

from nrlflow.text.tokens import tokenize


def tfidf(texts: list[str]) -> sparse.csr_array:
    """One float32 row a text, of length 1; an empty text gives a zero row."""
    return weigh(tokenize(texts).counts())


def rarity(counts: sparse.csr_array) -> np.ndarray:
    """The inverse document frequency of each word: 1 + ln((1 + texts) / (1 + texts with the word))."""
    n_texts, n_words = counts.shape
    return 1 + np.log((1 + n_texts) / (1 + np.bincount(counts.indices, minlength=n_words)))


def weigh(counts: sparse.csr_array) -> sparse.csr_array:
    """Multiply counts by their words' rarity, and scale the rows to length 1."""
    weights = counts.data * rarity(counts)[counts.indices]
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    return sparse.csr_array((weights.astype(np.float32), counts.indices, counts.indptr), shape=counts.shape)
