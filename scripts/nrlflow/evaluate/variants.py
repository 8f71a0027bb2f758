"""Other readings of the papers' link protocols, for the experiments on why their figures differ from ours."""

from dataclasses import replace
from typing import Literal

import numpy as np

from nrlflow.models.links import Scorer
from nrlflow.split.edge_split import SHARED_SOURCE, EdgeSplit, Pairs
from nrlflow.split.edges import MAX_TUNING_EDGES
from nrlflow.split.negatives import shared_source_negatives

Unseen = Literal["scored", "tied"]
Threshold = Literal["mean", "learned"]


def with_unseen_nodes(split: EdgeSplit, rule: Unseen, seed: int) -> EdgeSplit:
    """CANE's split with the test edges that its code skips: those with an end that is on no training edge."""
    edges, test = split.held_out, split.test
    if rule == "scored":
        rng = np.random.default_rng([seed, split.params.split, 1])
        return replace(
            split, test=Pairs(edges, {SHARED_SOURCE: shared_source_negatives(edges, np.unique(edges), rng)})
        )
    # An edge that is its own negative ties, whatever scores it.
    skipped = edges[~np.isin(edges, split.train.graph.edges()[0]).all(axis=1)]
    negatives = np.vstack([test.negatives[SHARED_SOURCE], skipped])
    return replace(split, test=Pairs(np.vstack([test.edges, skipped]), {SHARED_SOURCE: negatives}))


def learning_from_test(split: EdgeSplit) -> EdgeSplit:
    """Every other test pair teaches the scorers, and only the rest are tested."""

    def part(rows: slice) -> Pairs:
        return Pairs(
            split.test.edges[rows], {kind: pairs[rows] for kind, pairs in split.test.negatives.items()}
        )

    return replace(split, tuning=part(slice(1, 2 * MAX_TUNING_EDGES, 2)), test=part(slice(0, None, 2)))


def deciding(scorer: Scorer, threshold: Threshold, tuning: Pairs, negatives: str) -> Scorer:
    """1 for a pair that scores above a cut, and 0 for the others.

    The cut is the `mean` score of the pairs asked about, or is `learned`: it errs least on the tuning pairs.
    """

    def decide(pairs: np.ndarray) -> np.ndarray:
        scores = np.asarray(scorer(pairs), float)
        cut = (
            scores.mean()
            if threshold == "mean"
            else _best_cut(scorer(tuning.edges), scorer(tuning.negatives[negatives]))
        )
        return np.where(np.isnan(scores), np.nan, scores > cut)

    return decide


def _best_cut(positive: np.ndarray, negative: np.ndarray) -> float:
    cuts = np.unique(np.concatenate([[-np.inf], positive, negative]))
    missed, rejected = (np.searchsorted(np.sort(each), cuts, "right") for each in (positive, negative))
    return float(cuts[np.argmax(rejected - missed)])
