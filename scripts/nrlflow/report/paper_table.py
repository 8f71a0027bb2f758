"""The tables for a paper: methods × data sets for each task, beside the best published scores."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

import pandas as pd

from nrlflow.evaluate.advice import deciding_scores, ranking_metric
from nrlflow.report.cells import ABSENT, FAILED, MIN_DIGITS, Cell, ScoreTable, note_for, score_cells
from nrlflow.report.results import Results
from nrlflow.report.wording import measure_name, metric_name, percent, plain
from nrlflow.study import PublishedScore

STEM = "paper"
SECOND_HAND = "†"


class Column(NamedTuple):
    """`protocol` says in words what was measured, and how. `cells` are by method."""

    dataset: str
    metric: str
    protocol: str
    cells: dict[str, Cell]
    published: PublishedScore | None


def paper_tables(results: Results) -> Iterator[ScoreTable]:
    """A column has the scores that decide the advice. A published score in another metric adds one."""
    for name, scores in results.splits.groupby("name", sort=False):
        columns = [
            column
            for dataset, rows in scores.groupby("dataset", sort=False)
            for column in _columns(results, dataset, name, deciding_scores(rows))
        ]
        methods = dict.fromkeys([*scores["method"], *(method for each in columns for method in each.cells)])
        rows = [[Cell(method), *(each.cells.get(method, ABSENT) for each in columns)] for method in methods]
        if any(column.published for column in columns):
            rows.append([Cell("best published"), *(_published_cell(each.published) for each in columns)])
        one_metric = len({column.metric for column in columns}) == 1
        header = [each.dataset + ("" if one_metric else f", {metric_name(each.metric)}") for each in columns]
        protocols: dict[str, list[str]] = {}
        for column in columns:
            protocols.setdefault(column.protocol, []).append(column.dataset)
        title = plain(name) + (f": {columns[0].protocol}" if len(protocols) == 1 else "")
        footnotes = [
            f"{', '.join(names)}: {words}." for words, names in protocols.items() if len(protocols) > 1
        ]
        footnotes += _sources([column.published for column in columns if column.published])
        yield ScoreTable(STEM, title, ["method", *header], rows, note_for(results.study.seeds), footnotes)


def _columns(results: Results, dataset: str, name: str, scores: pd.DataFrame) -> Iterator[Column]:
    published = {
        each.metric: each
        for each in results.study.best_published
        if (each.dataset, each.task) == (dataset, name)
    }
    failed = {
        row.method: FAILED for row in results.failed_scores if (row.dataset, row.name) == (dataset, name)
    }
    for metric in dict.fromkeys([ranking_metric(scores), *published]):
        rows, best = scores[scores["metric"] == metric], published.get(metric)
        if rows.empty:
            yield Column(dataset, metric, f"{metric_name(metric)} was not measured", failed, best)
            continue
        decimals = -int(Decimal(str(best.value)).as_tuple().exponent) if best else 0
        cells = failed | score_cells(rows, max(MIN_DIGITS, decimals))
        yield Column(dataset, metric, _protocol(rows), cells, best)


def _protocol(rows: pd.DataFrame) -> str:
    first, shares = rows.iloc[0], [percent(ratio) for ratio in sorted(rows["train_ratio"].unique())]
    measure = measure_name(first["metric"], first["negatives"], first["task"])
    if first["negatives"] in ("given", "cross_validation"):
        return measure
    return f"{measure}, {'trained' if len(shares) == 1 else 'averaged over training'} on {', '.join(shares)}"


def _published_cell(score: PublishedScore | None) -> Cell:
    return Cell(f"{score.value}{SECOND_HAND * score.second_hand}", value=score.value) if score else ABSENT


def _sources(scores: list[PublishedScore]) -> list[str]:
    lines = [
        f"Best published on {each.dataset}: {each.method}, in {each.source}{SECOND_HAND * each.second_hand}."
        for each in scores
    ]
    if any(each.second_hand for each in scores):
        lines.append(f"{SECOND_HAND} Second-hand: not read in that source itself.")
    return list(dict.fromkeys([*lines, *(each.note for each in scores if each.note)]))
