"""Measures of a ranking, from the scores of the positives and of the negatives."""

from collections.abc import Callable
from functools import partial

import numpy as np


def auc(positive: np.ndarray, negative: np.ndarray) -> float:
    """The chance that a positive outscores a negative; a tie counts half."""
    negative = np.sort(negative)
    beaten = np.searchsorted(negative, positive, "left") + np.searchsorted(negative, positive, "right")
    return float(beaten.mean() / (2 * len(negative)))


def average_precision(positive: np.ndarray, negative: np.ndarray) -> float:
    """The precision at each positive's score, averaged. Tied scores pass a threshold together."""
    positive, negative = np.sort(positive), np.sort(negative)
    hits = len(positive) - np.searchsorted(positive, positive, "left")
    misses = len(negative) - np.searchsorted(negative, positive, "left")
    return float(np.mean(hits / (hits + misses)))


def mrr(positive: np.ndarray, negative: np.ndarray) -> float:
    """The mean reciprocal rank, as OGB defines it. `negative` is one pool, or a row for each positive."""
    return float(np.mean(1 / _mean_ranks(positive, negative)))


def hits_at(k: int, positive: np.ndarray, negative: np.ndarray) -> float:
    """As OGB defines it: the share of the positives that score above the k-th best of a pool of negatives,
    or that rank among the first k of their own row of negatives."""
    if negative.ndim == 2:
        return float(np.mean(_mean_ranks(positive, negative) <= k))
    return float(np.mean(positive > np.sort(negative)[-k])) if len(negative) >= k else 1.0


def _mean_ranks(positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
    """Each positive's rank among its negatives, halfway between the best and the worst order of a tie."""
    if negative.ndim == 2:
        above, not_below = (
            (negative > positive[:, None]).sum(axis=1),
            (negative >= positive[:, None]).sum(axis=1),
        )
    else:
        negative = np.sort(negative)
        above = len(negative) - np.searchsorted(negative, positive, "right")
        not_below = len(negative) - np.searchsorted(negative, positive, "left")
    ranks: np.ndarray = 1 + (above + not_below) / 2
    return ranks


def chance(metric: str, positives: int, negatives: int) -> float:
    """What a random order earns. `negatives` counts those that each positive is ranked against."""
    if metric == "auc":
        return 0.5
    if metric == "average_precision":
        total = positives + negatives
        return float((positives - 1 + negatives * _harmonic(total) / total) / (total - 1))
    if metric == "mrr":
        return _harmonic(negatives + 1) / (negatives + 1)
    return min(int(metric.removeprefix("hits_at_")) / (negatives + 1), 1)


def by_name(metric: str) -> Callable[[np.ndarray, np.ndarray], float]:
    if metric.startswith("hits_at_"):
        return partial(hits_at, int(metric.removeprefix("hits_at_")))
    return {"auc": auc, "average_precision": average_precision, "mrr": mrr}[metric]


def _harmonic(count: int) -> float:
    return float(np.sum(1 / np.arange(1, count + 1)))
