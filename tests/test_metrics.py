import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, r2_score

from nrlflow import metrics
from nrlflow.evaluate.regression import r2

TIED_SCORES = st.lists(st.integers(0, 5), min_size=1).map(np.array)


def ranks(positive, rows):
    """OGB's rank: the mean of the best and the worst place that a tie allows."""
    return np.array(
        [1 + (sum(row > own) + sum(row >= own)) / 2 for own, row in zip(positive, rows, strict=True)]
    )


@given(TIED_SCORES, TIED_SCORES)
def test_average_precision_equals_scikit_learns(positive, negative):
    truth = np.arange(len(positive) + len(negative)) < len(positive)
    expected = average_precision_score(truth, np.append(positive, negative))
    assert metrics.average_precision(positive, negative) == pytest.approx(expected)


@given(TIED_SCORES, TIED_SCORES, st.integers(1, 6))
def test_a_pool_of_negatives_follows_ogb(positive, negative, k):
    assert metrics.mrr(positive, negative) == pytest.approx(
        np.mean(1 / ranks(positive, [negative] * len(positive)))
    )
    assert metrics.hits_at(k, positive, negative) == np.mean([sum(negative >= own) < k for own in positive])


@given(st.integers(0, 99), st.integers(1, 6))
def test_each_edges_own_negatives_follow_ogb(seed, k):
    scores = np.random.default_rng(seed).integers(4, size=(7, 9))
    positive, negative = scores[:, 0], scores[:, 1:]
    assert metrics.mrr(positive, negative) == pytest.approx(np.mean(1 / ranks(positive, negative)))
    assert metrics.hits_at(k, positive, negative) == np.mean(ranks(positive, negative) <= k)


@pytest.mark.parametrize("name", ["auc", "average_precision", "mrr", "hits_at_5"])
def test_chance_is_what_random_scores_earn_and_a_constant_earns_no_more(name):
    measure, rng = metrics.by_name(name), np.random.default_rng(0)
    earned = np.mean([measure(rng.random(8), rng.random(30)) for _ in range(4000)])
    assert metrics.chance(name, 8, 30) == pytest.approx(earned, abs=0.006)
    assert measure(np.ones(8), np.ones(30)) <= metrics.chance(name, 8, 30)


def test_r2_equals_scikit_learns():
    truth, predicted = np.random.default_rng(0).normal(size=(2, 30))
    assert r2(truth, truth + predicted) == pytest.approx(r2_score(truth, truth + predicted))
    assert r2(truth, np.full(30, truth.mean())) == pytest.approx(0)
