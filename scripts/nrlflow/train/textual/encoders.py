"""CANE's two text encoders.

Each row of `groups` is a source node and its partners. `forward` gives both ends' vectors for each
source and partner: groups × partners × 2 × dim. `backward` turns their gradient into the weights'.
"""

from collections.abc import Callable
from math import prod
from typing import TypeVar

import numpy as np

from nrlflow.threads import parallel_map
from nrlflow.train.textual.adam import Gradient
from nrlflow.train.textual.attention import Attention, attend, attend_backward
from nrlflow.train.textual.convolution import Texts, collect, lay_out
from nrlflow.train.textual.pooling import find_peaks, peaks_backward

WORDS_PER_TASK = 384
GROUPS_PER_TASK = 8
TEXTS_PER_TASK = 96

Weights = dict[str, np.ndarray]
Result = TypeVar("Result")


def in_pieces(step: Callable[[int, int], Result], total: int, size: int) -> list[Result]:
    return parallel_map(lambda first: step(first, min(first + size, total)), range(0, total, size))


class Convolution:
    """The table of a batch's words times the filters (dim × window·dim), and its gradient."""

    def __init__(self, weights: Weights, texts: Texts) -> None:
        self.weights, self.texts = weights, texts
        self.dim = len(weights["filters"])
        self.window = weights["filters"].shape[1] // self.dim
        self.buffers: dict[str, np.ndarray] = {}

    def start(self, groups: np.ndarray) -> None:
        self.batch = lay_out(self.texts, groups, len(self.weights["word_vectors"]))
        self.words = self.scratch("words", len(self.batch.words), self.dim)
        self.word_slopes = self.scratch("word_slopes", *self.words.shape)
        self.table = self.scratch("table", len(self.words), self.window, self.dim)

    def project(self, first: int, last: int) -> None:
        words, table = self.words[first:last], self.table[first:last]
        np.take(self.weights["word_vectors"], self.batch.words[first:last], axis=0, out=words, mode="clip")
        np.matmul(words, self.weights["filters"], out=table.reshape(len(words), -1))
        table[:, 0] += self.weights["bias"]  # every position has a first word

    def project_backward(self, first: int, last: int, table_slopes: np.ndarray) -> Weights:
        flat = table_slopes.reshape(last - first, -1)
        np.matmul(flat, self.weights["filters"].T, out=self.word_slopes[first:last])
        bias = np.ones((1, len(flat)), np.float32) @ table_slopes[:, 0]
        return {"filters": self.words[first:last].T @ flat, "bias": bias}

    def gradients(self, piece_backward: Callable[[int, int], Weights]) -> dict[str, Gradient]:
        pieces = in_pieces(piece_backward, len(self.words), WORDS_PER_TASK)
        totals = {name: Gradient.dense(np.sum([piece[name] for piece in pieces], 0)) for name in pieces[0]}
        return totals | {"word_vectors": Gradient(self.batch.words, self.word_slopes)}

    def scratch(self, name: str, *shape: int) -> np.ndarray:
        """Memory that outlives a batch: fresh pages would cost more than the sums in them."""
        size = prod(shape)
        if len(self.buffers.get(name, ())) < size:
            self.buffers[name] = np.empty(size + size // 4, np.float32)
        return self.buffers[name][:size].reshape(shape)


class ContextFree(Convolution):
    def forward(self, groups: np.ndarray) -> np.ndarray:
        self.start(groups)
        in_pieces(self.project, len(self.words), WORDS_PER_TASK)
        self.peaks = peaks = np.empty((groups.size, self.dim), np.float32)
        self.places = np.empty(peaks.shape, np.int32)
        in_pieces(
            lambda first, last: find_peaks(self.batch, self.table, first, last, peaks, self.places),
            groups.size,
            TEXTS_PER_TASK,
        )
        self.vectors = np.tanh(peaks)
        sources, partners = np.split(self.vectors, [len(groups)])
        ends = np.broadcast_arrays(sources[:, None], partners.reshape(len(groups), -1, self.dim))
        return np.stack(ends, axis=2)

    def backward(self, vector_slopes: np.ndarray) -> dict[str, Gradient]:
        slopes = np.vstack([vector_slopes[:, :, 0].sum(axis=1), *vector_slopes[:, :, 1]])
        table_slopes = self.scratch("table_slopes", *self.table.shape)
        table_slopes.fill(0)
        peaks_backward(self.batch, self.places, slopes * (1 - self.vectors**2), table_slopes)
        return self.gradients(
            lambda first, last: self.project_backward(first, last, table_slopes[first:last])
        )


class ContextAware(Convolution):
    """P A is linear in the words as P is, so it too comes from a table: the sources' entries times A."""

    def forward(self, groups: np.ndarray) -> np.ndarray:
        self.start(groups)
        batch = self.batch
        lengths = np.diff(batch.starts)
        cells = lengths[: batch.groups] * lengths[batch.groups :].reshape(batch.groups, -1).sum(axis=1)
        self.state = Attention(
            self.table,
            self.scratch("query_table", batch.source_words, self.window, self.dim),
            self.scratch("match", cells.sum()),
            np.concatenate([[0], np.cumsum(cells)]),
            self.scratch("weights", batch.partners, len(batch.tokens)),
        )
        in_pieces(self.project, len(self.words), WORDS_PER_TASK)
        vectors = np.empty((batch.groups, batch.partners, 2, self.dim), np.float32)
        in_pieces(
            lambda first, last: attend(batch, self.state, first, last, vectors), len(groups), GROUPS_PER_TASK
        )
        return vectors

    def backward(self, vector_slopes: np.ndarray) -> dict[str, Gradient]:
        batch, attention = self.batch, self.weights["attention"]
        slopes = self.scratch("slopes", len(batch.tokens), self.dim)
        query_slopes = self.scratch("query_slopes", batch.starts[batch.groups], self.dim)
        in_pieces(
            lambda first, last: attend_backward(
                batch, self.state, first, last, vector_slopes, slopes, query_slopes
            ),
            batch.groups,
            GROUPS_PER_TASK,
        )

        def piece_backward(first: int, last: int) -> Weights:
            table_slopes = np.zeros_like(self.table[first:last])
            by_query = np.zeros_like(self.state.query_table[first:last])
            if len(by_query):
                collect(query_slopes, batch.tokens, batch.starts[: batch.groups + 1], first, by_query)
                np.matmul(
                    self.entries(by_query), attention.T, out=self.entries(table_slopes[: len(by_query)])
                )
            collect(slopes, batch.tokens, batch.starts, first, table_slopes)
            attention_slopes = self.entries(self.table[first : first + len(by_query)]).T @ self.entries(
                by_query
            )
            return self.project_backward(first, last, table_slopes) | {"attention": attention_slopes}

        return self.gradients(piece_backward)

    def project(self, first: int, last: int) -> None:
        super().project(first, last)
        queries = self.state.query_table[first:last]
        table = self.table[first : first + len(queries)]
        np.matmul(self.entries(table), self.weights["attention"], out=self.entries(queries))

    def entries(self, table: np.ndarray) -> np.ndarray:
        return table.reshape(-1, self.dim)
