"""Paired comparisons for findings."""

from typing import TYPE_CHECKING

from nrlflow.evaluate.intervals import paired, samples

if TYPE_CHECKING:
    import pandas as pd


def difference(first: "pd.DataFrame", second: "pd.DataFrame", value: str) -> tuple[bool, str]:
    """Whether the first rows' `value` is significantly higher than the second's, and the gap in words."""
    gap = paired(samples(first, value), samples(second, value))
    return gap.outcome() == "ahead", str(gap)
