"""The one interval behind every tie, bold cell, claim and piece of advice.

Splits of one data set overlap and may share one training, so their scores alone say too little of how a
score would vary. A training is lucky on some nodes and unlucky on others, in every split alike. So each
score is also taken apart by blocks of nodes (a jackknife), and the variances between blocks, between splits
and between seeds are added up, as in an analysis of variance with crossed random effects.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import stdtrit

if TYPE_CHECKING:
    import pandas as pd


# The jackknife sees a node only as it is tested. It also trains the classifier and votes for its neighbours,
# so its luck counts again: two nodes that happen to be alike each predict the other.
ROLES = 2


class Interval(NamedTuple):
    mean: float
    low: float
    high: float

    def outcome(self, margin: float = 0) -> str:
        return "ahead" if self.low > margin else "behind" if self.high < margin else "tied"

    def __str__(self) -> str:
        return f"{self.mean:+.3f} (interval {self.low:+.3f} to {self.high:+.3f})"


def samples(rows: "pd.DataFrame", value: str = "value") -> "pd.DataFrame":
    """One method's scores as a row for each seed and split, with a pseudo-value for each block.

    `rows` needs `split`, and may have `seed` and `blocks`. Rows of one seed and split are averaged.
    """
    import pandas as pd

    texts = rows["blocks"].tolist() if "blocks" in rows else ["0"] * len(rows)
    deviations = np.array([text.split() for text in texts], float).reshape(len(rows), -1)
    index = pd.MultiIndex.from_arrays([rows["seed"] if "seed" in rows else [0] * len(rows), rows["split"]])
    return pd.DataFrame(rows[value].to_numpy(float)[:, None] + deviations, index).groupby(level=[0, 1]).mean()


def paired(first: "pd.DataFrame", second: "pd.DataFrame", level: float = 0.95) -> Interval:
    """The interval of the difference between two methods' `samples`."""
    return interval((first - second).dropna(), level)


def interval(table: "pd.DataFrame", level: float = 0.95) -> Interval:
    """The interval of the mean of `samples`."""
    if table.empty:
        return Interval(np.nan, -np.inf, np.inf)
    by_split = table.unstack(level=1).dropna(axis=1)
    values = by_split.to_numpy().reshape(len(by_split), table.shape[1], -1).transpose(0, 2, 1)
    mean, factors = float(values.mean()), [axis for axis in range(3) if values.shape[axis] > 1]
    if not factors:
        return Interval(mean, -np.inf, np.inf)
    finest = factors[-1]
    parts = np.array([_variance(values, axis, finest) for axis in factors])
    if finest == 2:
        parts[-1] *= ROLES
    if not parts.sum():
        return Interval(mean, mean, mean)
    # Satterthwaite's degrees of freedom for a sum of variances.
    freedom = 1 / np.sum(np.square(parts / parts.sum()) / [values.shape[axis] - 1 for axis in factors])
    half = float(stdtrit(freedom, (1 + level) / 2) * np.sqrt(parts.sum()))
    return Interval(mean, mean - half, mean + half)


def _variance(values: np.ndarray, axis: int, finest: int) -> float:
    """What one factor adds to the variance of the mean, beyond the noise that the finest already counts."""
    table = values.mean(axis=tuple({0, 1, 2} - {axis, finest}))
    if axis == finest:
        return float(table.var(ddof=1) / len(table))
    means = table.mean(axis=1)
    residuals = table - means[:, None] - table.mean(axis=0) + table.mean()
    noise = np.square(residuals).sum() / ((table.shape[0] - 1) * (table.shape[1] - 1)) / table.size
    return max(float(means.var(ddof=1) / len(means) - noise), 0)
