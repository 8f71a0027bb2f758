"""Texts as weighted bags of words."""

import numpy as np
from scipy import sparse

from nrlflow.text.tokens import tokenize


def tfidf(texts: list[str]) -> sparse.csr_array:
    """One float32 row a text, of length 1; an empty text gives a zero row."""
    return weigh(tokenize(texts).counts())


def weigh(counts: sparse.csr_array) -> sparse.csr_array:
    """Multiply counts by 1 + ln((1 + texts) / (1 + texts with the word)), and scale the rows to length 1."""
    n_texts, n_words = counts.shape
    rarity = 1 + np.log((1 + n_texts) / (1 + np.bincount(counts.indices, minlength=n_words)))
    weights = counts.data * rarity[counts.indices]
    rows = np.repeat(np.arange(n_texts), np.diff(counts.indptr))
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    return sparse.csr_array((weights.astype(np.float32), counts.indices, counts.indptr), shape=counts.shape)
