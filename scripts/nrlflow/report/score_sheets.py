"""The study's tables of scores as the page shows them: best first, and with what explains them."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from nrlflow.report.cells import Cell, ScoreTable
from nrlflow.report.results import Results
from nrlflow.report.wording import metric_name


def score_sheets(
    results: Results, tables: Iterable[ScoreTable], by_mean_rank: bool = False
) -> list[dict[str, Any]]:
    """Rows go by the cross-validated column, or else by the first, unless `by_mean_rank` is set."""
    labels = results.splits.groupby("method")["label"].first()
    methods = results.methods | {method: results.methods[label] for method, label in labels.items()}
    metrics, sheets = results.splits["metric"].unique(), []
    for table in tables:
        rows = [row for row in table.rows if row[0].text in methods]
        gaps = pd.DataFrame([_gaps(column) for column in list(zip(*rows, strict=True))[1:]], dtype=float).T
        column = len(gaps.columns) - 1 if table.header[-1] == "cross-validated" else 0
        order = (gaps.rank().mean(axis=1) if by_mean_rank else gaps[column]).sort_values(kind="stable").index
        words = " ".join([table.title, *table.header])
        sheets.append(
            {
                "table": table,
                "rows": [(methods[rows[number][0].text], rows[number]) for number in order],
                "footer": [row for row in table.rows if row[0].text not in methods],
                "metrics": [metric for metric in metrics if metric_name(metric) in words],
            }
        )
    return sheets


def _gaps(column: Iterable[Cell]) -> list[float | None]:
    """How far each score is from the winner's, which may be the highest or the lowest."""
    best = next((cell.value for cell in column if cell.mark == "winner"), None)
    return [None if best is None or cell.value is None else abs(cell.value - best) for cell in column]
