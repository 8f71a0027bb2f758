"""The words that a text model knows, and where their vectors start."""

from typing import Literal

import numpy as np

from nrlflow.proximity.factorise import svd
from nrlflow.text.tfidf import rarity, weigh
from nrlflow.text.tokens import Corpus
from nrlflow.train.textual.convolution import Texts

Start = Literal["lsa", "random"]

UNKNOWN = 0  # the row of every word outside the vocabulary; word k has the row k + 1
SVD_PRODUCTS = 3


def _shared(corpus: Corpus) -> np.ndarray:
    return np.flatnonzero(np.bincount(corpus.counts().indices, minlength=len(corpus.words)) > 1)


def shared_words(corpus: Corpus) -> list[str]:
    """The words of at least two texts: no other can tie one node to another."""
    return [corpus.words[word] for word in _shared(corpus)]


def encode(corpus: Corpus, vocabulary: list[str], longest: int) -> Texts:
    """Each text's first words as rows of the word vectors. An empty text is one unknown word."""
    row_of = {word: row for row, word in enumerate(vocabulary, start=1)}
    rows = np.array([row_of.get(word, UNKNOWN) for word in corpus.words], np.int32)
    lengths = np.diff(corpus.starts)
    places = np.arange(len(corpus.tokens)) - np.repeat(corpus.starts[:-1], lengths)
    lengths = np.minimum(lengths, longest)
    tokens = np.insert(rows[corpus.tokens[places < longest]], np.cumsum(lengths)[lengths == 0], UNKNOWN)
    return Texts(tokens, np.concatenate([[0], np.cumsum(np.maximum(lengths, 1))]))


def latent_vectors(corpus: Corpus, dim: int) -> np.ndarray:
    """Vectors of the shared words, whose mean over a text is its latent semantic analysis, up to a factor.

    They come from the texts alone. Over all occurrences, their entries have mean 0 and variance 1.
    """
    known = _shared(corpus)
    vectors = np.zeros((len(known) + 1, dim), np.float32)
    if len(known):
        counts = corpus.counts()
        directions = (
            svd(weigh(counts)[:, known].T.tocsr(), dim, SVD_PRODUCTS)[1] * rarity(counts)[known, None]
        )
        shares = np.bincount(corpus.tokens)[known]
        directions -= np.average(directions, axis=0, weights=shares)
        spread = np.sqrt(np.average((directions**2).mean(axis=1), weights=shares))
        vectors[1:] = directions / max(spread, 1e-6)
    return vectors
