"""The cells of a table of scores: their digits, their deviation, and which of them win or tie."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import pandas as pd

from nrlflow.evaluate.advice import standings

Mark = Literal["", "winner", "tie"]

MARKS = "Bold: the best. Underlined: tied with the best, by a paired 95% interval."
NOTE = f"Mean ± standard deviation over splits, where there are several. {MARKS}"
MIN_DIGITS, MAX_EXTRA_DIGITS = 3, 3


class Cell(NamedTuple):
    """`mark` tells the best of a column from those tied with it. `value` is the mean, to sort by."""

    text: str
    mark: Mark = ""
    value: float | None = None

    @property
    def bold(self) -> bool:
        return self.mark == "winner"


class ScoreTable(NamedTuple):
    """`stem` names its files. `note` explains the cells, and `footnotes` the columns and their sources."""

    stem: str
    title: str
    header: list[str]
    rows: list[list[Cell]]
    note: str = NOTE
    footnotes: Sequence[str] = ()


ABSENT, FAILED = Cell("–"), Cell("failed")


def note_for(seeds: int) -> str:
    if seeds == 1:
        return NOTE
    return f"Mean ± standard deviation over {seeds} seeds, each averaged over the splits. {MARKS}"


def score_cells(rows: pd.DataFrame, min_digits: int = MIN_DIGITS) -> dict[str, Cell]:
    """Each method's cell, from scores in one metric. The deviation is between seeds, if there are several."""
    ranked = standings(rows)
    runs = rows.groupby(["method", "seed" if rows["seed"].nunique() > 1 else "split"])["value"].mean()
    deviations, means = runs.groupby("method").std(), ranked["mean"]
    marks: dict[str, Mark] = {
        method: "winner" if math.isclose(mean, means.iloc[0]) else "tie" if ranked["top"][method] else ""
        for method, mean in means.items()
    }
    digits = _digits([(means[method], mark) for method, mark in marks.items()], min_digits)

    def text(method: str) -> str:
        parts = (f"{part:z.{digits}f}" for part in (means[method], deviations[method]) if pd.notna(part))
        return " ± ".join(parts) or ABSENT.text

    return {method: Cell(text(method), mark, float(means[method])) for method, mark in marks.items()}


def _digits(marked: list[tuple[float, Mark]], at_least: int) -> int:
    """Enough decimals for three significant digits, and for means with different marks to look different."""
    largest = max((abs(mean) for mean, _ in marked if math.isfinite(mean)), default=0)
    start = max(at_least, MIN_DIGITS - 1 - math.floor(math.log10(largest or 1)))
    apart = [(a, b) for (a, mark), (b, other) in combinations(marked, 2) if mark != other and a != b]
    for digits in range(start, start + MAX_EXTRA_DIGITS):
        if all(f"{a:z.{digits}f}" != f"{b:z.{digits}f}" for a, b in apart):
            return digits
    return start + MAX_EXTRA_DIGITS
