"""Samples of skip-gram's window that have a fixed size, and so fill the engine's tiles.

word2vec shrinks each window at random, which gives a context at distance d the chance (window + 1 − d) /
window. A sample here weighs each pair by that chance over its own, so the expected gradient is the same.
"""

from typing import NamedTuple

import numpy as np

from nrlflow.jit import inlined
from nrlflow.train.engine.simd import CACHE_LINE
from nrlflow.walks.rng import random_below

SAMPLES = 64


class Contexts(NamedTuple):
    """Equally likely samples of the places around some consecutive centres."""

    offsets: np.ndarray  # samples × places, ascending, counted from the first centre
    weights: np.ndarray  # samples × centres × places, with padding that vector loads may read


def window_chances(window: int, offsets: np.ndarray) -> np.ndarray:
    return np.where(offsets, np.maximum(window + 1 - np.abs(offsets), 0) / window, 0)


def sample_contexts(window: int, centres: int, places: int) -> Contexts:
    offsets = np.arange(-window, centres + window)
    chances = window_chances(window, offsets - np.arange(centres)[:, None])
    places = min(places, len(offsets))
    # Each place is in at least one sample. Every further appearance goes where it saves most variance.
    earlier = np.arange(SAMPLES)
    savings = np.square(chances).sum(axis=0)[:, None] / np.maximum(earlier * (earlier + 1), 1e-30)
    taken = np.sort(np.argsort(-savings, axis=None, kind="stable")[: places * SAMPLES] // SAMPLES)
    samples = taken.reshape(places, SAMPLES).T
    weights = (chances * SAMPLES / np.bincount(taken))[:, samples].transpose(1, 0, 2)
    return Contexts(
        np.ascontiguousarray(offsets[samples], np.int32),
        np.ascontiguousarray(np.pad(weights, ((0, 0), (0, 0), (0, CACHE_LINE))), np.float32),
    )


@inlined
def draw_contexts(
    stream: np.ndarray, contexts: Contexts, handles: np.ndarray, centre: int, drawn: np.ndarray
) -> tuple[int, int, int]:
    """Fill `drawn` with handles around `centre`, leaving out the places beyond the walk's ends.

    Returns the number of the sample, how many of its places lie before the walk, and how many were drawn.
    """
    sample, skipped, count = random_below(stream, SAMPLES), 0, 0
    for offset in contexts.offsets[sample]:
        place = centre + offset
        drawn[np.uint64(count)] = handles[np.uint64(min(max(place, 0), len(handles) - 1))]
        skipped, count = skipped + (place < 0), count + ((place >= 0) & (place < len(handles)))
    return sample, skipped, count
