"""Paired comparisons: two methods differ only if the 95% interval of their difference excludes zero."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit


class Difference(NamedTuple):
    mean: float
    low: float
    high: float

    def outcome(self, margin: float = 0) -> str:
        return "ahead" if self.low > margin else "behind" if self.high < margin else "tied"


def paired(first: pd.Series, second: pd.Series) -> Difference:
    """Student's interval for scores that are indexed by split."""
    gaps = (first - second).dropna()
    count, mean = len(gaps), float(gaps.mean())
    half = stdtrit(count - 1, 0.975) * gaps.std() / np.sqrt(count) if count > 1 else np.inf
    return Difference(mean, mean - half, mean + half)


def standings(splits: pd.DataFrame) -> pd.DataFrame:
    """Each method's mean, best first, with its difference from the best. Several ratios are averaged."""
    values = splits.pivot_table(index="split", columns="method", values="value", sort=False)
    means = values.mean().sort_values(ascending=False, kind="stable")
    gaps = [paired(values[method], values[means.index[0]]) for method in means.index]
    return pd.DataFrame(
        {
            "mean": means,
            "sd": values.std()[means.index],
            "difference": [gap.mean for gap in gaps],
            "low": [gap.low for gap in gaps],
            "high": [gap.high for gap in gaps],
            "top": [gap.outcome() != "behind" for gap in gaps],
        }
    )
