"""advice.csv: for each data set and task, what to use and what to expect of it."""

from pathlib import Path

import pandas as pd

from nrlflow.answers.export import write_table
from nrlflow.evaluate.advice import Advice
from nrlflow.report.leaders import rankings
from nrlflow.report.results import Results


def write(results: Results, folder: Path) -> None:
    rows = [
        (dataset, ranking.name, *ranking.advice)
        for dataset in results.compared()
        for ranking in rankings(results, dataset)
        if not ranking.unscored  # a method that failed might have won
    ]
    write_table(
        pd.DataFrame(rows, columns=["dataset", "task", *Advice._fields]).round(6), folder / "advice.csv"
    )
