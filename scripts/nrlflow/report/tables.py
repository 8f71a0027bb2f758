"""Score tables as CSV, Markdown and LaTeX."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import pandas as pd

from nrlflow.answers.export import write_table
from nrlflow.evaluate.advice import standings
from nrlflow.report.claims import comparisons, judge
from nrlflow.report.output_folder import refilled
from nrlflow.report.ranks import rank_tables
from nrlflow.report.results import CELL, JOB_LIST, Results
from nrlflow.report.wording import file_stem, metric_name, percent, plain

NOTE = "Mean ± standard deviation over splits. Bold: the best, and its ties by a paired 95% interval."
LATEX_WORDS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    **{character: "\\" + character for character in "&%$#_{}"},
}


class Cell(NamedTuple):
    """`mark` tells the best of a column from those tied with it. `value` is the mean, to sort by."""

    text: str
    mark: Literal["", "winner", "tie"] = ""
    value: float | None = None

    @property
    def bold(self) -> bool:
        return bool(self.mark)


class ScoreTable(NamedTuple):
    stem: str
    title: str
    header: list[str]
    rows: list[list[Cell]]


def score_tables(results: Results) -> Iterator[ScoreTable]:
    """One table for each data set and task, or, with several training ratios, for each metric."""
    for (dataset, name), task in results.splits.groupby(["dataset", "name"], sort=False):
        stem, title = file_stem(dataset, name), f"{dataset}: {plain(name)}"
        failed = [row.method for row in results.failed_scores if (row.dataset, row.name) == (dataset, name)]
        measures = [
            (metric_name(metric) + (f", {plain(negatives)}" if negatives else ""), part)
            for (negatives, metric), part in task.groupby(["negatives", "metric"], sort=False)
        ]
        if task["train_ratio"].nunique() == 1:
            yield _table(
                stem, f"{title}, trained on {percent(task['train_ratio'].iloc[0])}", measures, failed
            )
            continue
        for measure, part in measures:
            ratios = [(percent(ratio), cell) for ratio, cell in part.groupby("train_ratio")]
            yield _table(stem, f"{title}, {measure} by training share", ratios, failed)


def _table(stem: str, title: str, columns: list[tuple[str, pd.DataFrame]], failed: list[str]) -> ScoreTable:
    ranked = [standings(splits) for _, splits in columns]
    methods = pd.concat([splits["method"] for _, splits in columns]).unique()
    rows = [[Cell(method), *(_cell(column, method) for column in ranked)] for method in methods]
    rows += [[Cell(method), *[Cell("failed")] * len(columns)] for method in failed]
    return ScoreTable(stem, title, ["method", *(heading for heading, _ in columns)], rows)


def _cell(ranked: pd.DataFrame, method: str) -> Cell:
    if method not in ranked.index:
        return Cell("–")
    row = ranked.loc[method]
    text = f"{row['mean']:.3f}" + (f" ± {row['sd']:.3f}" if pd.notna(row["sd"]) else "")
    return Cell(text, "winner" if method == ranked.index[0] else "tie" if row["top"] else "", row["mean"])


def markdown(table: ScoreTable) -> str:
    def escape(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(text.split()))

    rows = [[f"**{escape(text)}**" if bold else escape(text) for text, bold, _ in row] for row in table.rows]
    lines = [list(map(escape, table.header)), ["---", *["--:"] * (len(table.header) - 1)], *rows]
    return "\n".join(
        [f"## {escape(table.title)}", "", *(f"| {' | '.join(line)} |" for line in lines), "", NOTE, ""]
    )


def latex(table: ScoreTable) -> str:
    def escape(text: str) -> str:
        return " ".join(text.split()).translate(str.maketrans(LATEX_WORDS))

    rows = [
        [rf"\textbf{{{escape(text)}}}" if bold else escape(text) for text, bold, _ in row]
        for row in table.rows
    ]
    header, *body = (" & ".join(line) + r" \\" for line in [list(map(escape, table.header)), *rows])
    opening = [r"\begin{table}", rf"\caption{{{escape(f'{table.title}. {NOTE}')}}}"]
    tabular = [rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}", r"\hline", header, r"\hline", *body]
    return "\n".join([*opening, *tabular, r"\hline", r"\end{tabular}", r"\end{table}", ""])


def write(results: Results, folder: Path) -> None:
    with refilled(folder / "tables") as scratch:
        for table in score_tables(results):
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
