"""Score tables as CSV, Markdown and LaTeX."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pandas as pd

from nrlflow.answers.export import write_table
from nrlflow.report.cells import ABSENT, FAILED, NOTE, Cell, ScoreTable, note_for, score_cells
from nrlflow.report.claims import comparisons, judge
from nrlflow.report.markup import latex, markdown
from nrlflow.report.output_folder import refilled
from nrlflow.report.paper_table import paper_tables
from nrlflow.report.ranks import rank_tables
from nrlflow.report.results import CELL, JOB_LIST, Results
from nrlflow.report.wording import file_stem, metric_name, percent, plain

__all__ = ["NOTE", "Cell", "ScoreTable", "score_tables", "write"]

Columns = list[tuple[str, pd.DataFrame]]  # the heading and the scores of each


def score_tables(results: Results) -> Iterator[ScoreTable]:
    """One table for each data set and task, or, with several training ratios, for each metric."""
    for (dataset, name), task in results.splits.groupby(["dataset", "name"], sort=False):
        failed = [row.method for row in results.failed_scores if (row.dataset, row.name) == (dataset, name)]
        for subtitle, columns in _layouts(task):
            cells = [score_cells(scores) for _, scores in columns]
            methods = pd.concat([scores["method"] for _, scores in columns]).unique()
            rows = [[Cell(method), *(column.get(method, ABSENT) for column in cells)] for method in methods]
            rows += [[Cell(method), *[FAILED] * len(columns)] for method in failed]
            title, header = (
                f"{dataset}: {plain(name)}, {subtitle}",
                ["method", *(each for each, _ in columns)],
            )
            yield ScoreTable(file_stem(dataset, name), title, header, rows, note_for(results.study.seeds))


def _layouts(task: pd.DataFrame) -> Iterator[tuple[str, Columns]]:
    """Cross-validation trains on the largest share of the labels, so it is the last of the shares."""
    task = task.assign(folded=task["negatives"] == "cross_validation")
    kinds = task["negatives"].mask(task["folded"], "")
    measures = [
        (metric_name(metric) + (f", {plain(kind)}" if kind else ""), part)
        for (kind, metric), part in task.groupby([kinds, "metric"], sort=False)
    ]
    if task["train_ratio"].nunique() == 1 and not task["folded"].any():
        yield f"trained on {percent(task['train_ratio'].iloc[0])}", measures
        return
    for measure, part in measures:
        shares = [
            ("cross-validated" if folded else percent(ratio), scores)
            for (folded, ratio), scores in part.groupby(["folded", "train_ratio"])
        ]
        yield f"{measure} by training share", shares


def write(results: Results, folder: Path) -> None:
    with refilled(folder / "tables") as scratch:
        for table in chain(score_tables(results), paper_tables(results)):
            for suffix, render in ((".md", markdown), (".tex", latex)):
                with (scratch / (table.stem + suffix)).open("a", encoding="utf-8") as file:
                    print(render(table), file=file)
        write_table(results.splits[[*CELL, "split", "value", "seed"]], scratch / "splits.csv")
        write_table(results.costs, scratch / "costs.csv")
        (scratch / JOB_LIST).write_text("\n".join(results.manifest.jobs) + "\n", "utf-8")
        if results.study.claims:
            paired = pd.concat([comparisons(results, claim) for claim in results.study.claims])
            write_table(paired, scratch / "comparisons.csv")
            write_table(
                pd.DataFrame(judge(results, claim) for claim in results.study.claims), scratch / "claims.csv"
            )
        if ranks := [table.assign(task=task) for task, table in rank_tables(results)]:
            write_table(pd.concat(ranks).round(4), scratch / "ranks.csv")
        for figure in results.manifest.analyses:
            write_table(results.analysis(figure)[1], scratch / f"{figure}.csv")
    write_table(results.score_table(), folder / "scores.csv")
