"""Paired comparisons for findings."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def difference(first: "pd.Series", second: "pd.Series") -> tuple[bool, str]:
    """Whether the 95% Student interval of `first − second` lies above zero, and the difference in words."""
    from scipy.stats import ttest_rel

    low, high = ttest_rel(first, second, nan_policy="omit").confidence_interval()
    return bool(low > 0), f"{(first - second).mean():+.3f} (interval {low:+.3f} to {high:+.3f})"
