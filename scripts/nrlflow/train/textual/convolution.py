"""A convolution over words that multiplies each distinct word of a batch once.

The output at position i is bias + Σ_k word[i + k] · filter[k], and words past the end of a text
are zero. So a table holds word · filter[k] for the batch's words, and a position adds up `window`
of its entries. A batch of abstracts has some five times fewer distinct words than positions.
"""

from typing import NamedTuple

import numpy as np

from nrlflow.jit import kernel

# For loops that allocate nothing. Counting references to each row would take as long as adding it.
row_loop = kernel(fastmath=True, allocates=False)
# Inlined, or a caller would use its own copy when it comes from the cache and another when it has just been
# compiled, and the two add up in different orders.
inner_loop = kernel(fastmath=True, allocates=False, helper=True, forceinline=True)


class Texts(NamedTuple):
    """Text i is `tokens[starts[i]:starts[i + 1]]`, and is never empty."""

    tokens: np.ndarray
    starts: np.ndarray


class Batch(NamedTuple):
    """Groups of a source and its `partners`: the sources' texts come first, then each group's partners.

    A token is a place in `words`, of which the first `source_words` are those of the sources.
    """

    tokens: np.ndarray
    starts: np.ndarray
    words: np.ndarray
    source_words: int
    groups: int
    partners: int


def lay_out(texts: Texts, groups: np.ndarray, n_words: int) -> Batch:
    """Each row of `groups` is a source node and then its partners."""
    nodes = np.concatenate([groups[:, 0], groups[:, 1:].ravel()])
    starts = np.concatenate([[0], np.cumsum(texts.starts[nodes + 1] - texts.starts[nodes])])
    tokens, words = np.empty((2, starts[-1]), np.int32)
    found = _renumber(texts.tokens, texts.starts[nodes], starts, np.zeros(n_words, np.int32), tokens, words)
    source_words = int(tokens[: starts[len(groups)]].max()) + 1
    return Batch(tokens, starts, words[:found], source_words, len(groups), groups.shape[1] - 1)


@row_loop
def _renumber(
    all_tokens: np.ndarray,
    origins: np.ndarray,
    starts: np.ndarray,
    rank: np.ndarray,
    tokens: np.ndarray,
    words: np.ndarray,
) -> int:
    found = 0
    for text in range(len(origins)):
        for at in range(starts[text], starts[text + 1]):
            word = all_tokens[origins[text] + at - starts[text]]
            if rank[word] == 0:
                words[found] = word
                found += 1
                rank[word] = found
            tokens[at] = rank[word] - 1
    return found


@inner_loop
def convolve(table: np.ndarray, tokens: np.ndarray, starts: np.ndarray, out: np.ndarray) -> None:
    """Fill a row of `out` for each position of the texts. `table` is words × window × dim."""
    _, window, dim = table.shape
    for text in range(len(starts) - 1):
        for at in range(starts[text], starts[text + 1]):
            row = out[at - starts[0]]
            entry = table[tokens[at], 0]
            for c in range(dim):
                row[c] = entry[c]
            for k in range(1, min(window, starts[text + 1] - at)):
                entry = table[tokens[at + k], k]
                for c in range(dim):
                    row[c] += entry[c]


@row_loop
def collect(slopes: np.ndarray, tokens: np.ndarray, starts: np.ndarray, first: int, out: np.ndarray) -> None:
    """The transpose of `convolve`: add the positions' gradients to `out`, the rows from `first` on."""
    rows, window, dim = out.shape
    for text in range(len(starts) - 1):
        for at in range(starts[text], starts[text + 1]):
            word = tokens[at] - first
            if np.uint64(word) < np.uint64(rows):
                for k in range(min(window, at - starts[text] + 1)):
                    entry, slope = out[word, k], slopes[at - k]
                    for c in range(dim):
                        entry[c] += slope[c]
