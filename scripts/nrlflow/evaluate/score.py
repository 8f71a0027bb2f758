"""The row that every task reports."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

BLOCKS = 20


class Score(NamedTuple):
    """One measurement on one split.

    `protocol` names the negatives of a link task, or cross-validation, and is otherwise empty. `variant`
    tells apart several scores of one embedding, such as edge operators; tables show it as
    `method [variant]`. `chance` is what a guess without information would score. `blocks` says how far
    the measurement hangs on each block of nodes; intervals are made from it.
    """

    metric: str
    train_ratio: float
    split: int
    value: float
    protocol: str = ""
    variant: str = ""
    chance: float = 0.0
    blocks: str = ""


def block_of(nodes: np.ndarray) -> np.ndarray:
    """A block for each row, as if at random, and the same in every split and for every method."""
    mixed = (nodes.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return ((mixed >> np.uint64(33)) % np.uint64(BLOCKS)).astype(np.int8)


def jackknife(without: Callable[[int], float]) -> tuple[float, str]:
    """A measurement and its `blocks`, from a function that measures without one block, or without none (−1).

    The function gives NaN where nothing is left to measure.
    """
    value = without(-1)
    others = np.nan_to_num([without(block) for block in range(BLOCKS)], nan=value)
    return value, " ".join(f"{each:.5g}" for each in (BLOCKS - 1) * (others.mean() - others))


def ranking_jackknife(
    measure: Callable[[np.ndarray, np.ndarray], float],
    positive: np.ndarray,
    negative: np.ndarray,
    positive_nodes: np.ndarray,
    negative_nodes: np.ndarray,
) -> tuple[float, str]:
    """For a measure of how positives rank. With a row of negatives for each positive, a block has both."""
    own, other = block_of(positive_nodes), block_of(negative_nodes)
    if negative.ndim == 1:  # sorted once, since the measures search far faster in order
        order, other_order = np.argsort(positive), np.argsort(negative)
        positive, own, negative, other = (
            positive[order],
            own[order],
            negative[other_order],
            other[other_order],
        )

    def without(block: int) -> float:
        kept, rivals = positive[own != block], negative[(own if negative.ndim == 2 else other) != block]
        return measure(kept, rivals) if len(kept) and len(rivals) else np.nan

    return jackknife(without)


def mean_jackknife(values: np.ndarray, nodes: np.ndarray) -> tuple[float, str]:
    """For the mean of a value for each node."""
    blocks = block_of(nodes)
    return jackknife(
        lambda block: float(values[blocks != block].mean()) if (blocks != block).any() else np.nan
    )
