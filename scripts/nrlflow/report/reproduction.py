"""Our number beside each published one, with the verdict, and for a mismatch the experiment on its cause."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from nrlflow.files import atomic
from nrlflow.published import published_cells
from nrlflow.report.results import Results
from nrlflow.study import Experiment, Reason, Table

PLACE = ["paper", "table", "dataset", "task", "method", "metric", "train_ratio"]
COLUMNS = [*PLACE, "published", "ours", "sd", "n", "verdict", "reason", "experiment", "experiment_score"]
VERDICTS = ("reproduced", "above", "below", "not_run")
MISMATCHES = ("above", "below")
MIN_TOLERANCE, MAX_TOLERANCE = 0.01, 0.025
POSSIBLE, UNEXPLAINED = "Possible cause:", "Unexplained."  # the reason for a mismatch starts with one of them

PublishedCell = dict[str, str]


def verdict(published: float, ours: float, sd: float) -> str:
    """The tolerance is twice our deviation between splits, held within fixed bounds."""
    tolerance = MIN_TOLERANCE if math.isnan(sd) else min(max(2 * sd, MIN_TOLERANCE), MAX_TOLERANCE)
    if round(abs(ours - published), 9) <= tolerance:
        return "reproduced"
    return "above" if ours > published else "below"


class Measured:
    """The study's scores, looked up by the names that a published cell gives."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.scores: dict[tuple[Any, ...], list[Any]] = {}
        for score in results.scores.itertuples():
            place = score.entry, score.dataset, score.method, score.metric, round(score.train_ratio, 4)
            self.scores.setdefault(place, []).append(score)
        figures = {figure.name for figure in results.study.figures if figure.published}
        figures |= {each.figure for each in results.study.experiments if each.figure}
        self.analysed = {
            (figure, score.method, score.metric): score
            for figure in figures & results.manifest.analyses.keys()
            for score in results.analysis(figure)[1].itertuples()
        }

    def datasets(self, cell: PublishedCell) -> list[str]:
        return [
            name for name, about in self.results.datasets.items() if about.origin.title == cell["dataset"]
        ]

    def in_task(self, number: int, cell: PublishedCell, method: str, protocol: str | None) -> Iterator[Any]:
        ratio = round(float(cell["train_ratio"] or "nan"), 4)
        for dataset in self.datasets(cell):
            for score in self.scores.get((number, dataset, method, cell["metric"], ratio), ()):
                if protocol in (None, score.negatives):
                    yield score

    def in_figure(self, figure: str, cell: PublishedCell, method: str) -> Iterator[Any]:
        if score := self.analysed.get((figure, method, cell["metric"])):
            yield score

    def in_experiment(self, experiment: Experiment, cell: PublishedCell) -> Iterator[Any]:
        method = _our_name(cell, experiment.methods)
        if experiment.figure:
            yield from self.in_figure(experiment.figure, cell, method)
        for number, task in enumerate(self.results.tasks):
            if (task.name or task.task) in experiment.tasks():
                yield from self.in_task(number, cell, method, experiment.protocol)


def reproduction(results: Results) -> pd.DataFrame:
    """The cells that the study's tasks cover, and all others of the tables that it lists."""
    measured, rows = Measured(results), []
    for cell in published_cells():
        row = _outcome(measured, cell)
        if row is None and any(_lists(table, cell) for table in results.study.published):
            row = {"verdict": "not_run", "reason": ""}
        if row is None:
            continue
        given = next((reason.text for reason in results.study.reasons if _selects(reason, cell)), "")
        if row["verdict"] in MISMATCHES:
            row |= _cause(measured, cell, row["sd"], given)
        elif row["verdict"] == "not_run":
            row["reason"] = row["reason"] or given
        rows.append({"reason": "", "experiment": "", **cell, "published": float(cell["value"]), **row})
    return pd.DataFrame(rows, columns=COLUMNS).astype({"n": "Int64", "experiment_score": float})


def write(results: Results, folder: Path) -> None:
    with atomic(folder / "reproduction.csv") as scratch:
        reproduction(results).round({"ours": 4, "sd": 4, "experiment_score": 4}).to_csv(scratch, index=False)


def _outcome(measured: Measured, cell: PublishedCell) -> dict[str, Any] | None:
    results, held_back = measured.results, None
    for figure in results.study.figures:
        if any(_lists(table, cell) for table in figure.published):
            for score in measured.in_figure(figure.name, cell, cell["method"]):
                return _judged(cell, score)
    for number, task in enumerate(results.tasks):
        for reference in (each for each in task.published if _lists(each, cell)):
            method = _our_name(cell, reference.methods)
            for score in measured.in_task(number, cell, method, reference.protocol):
                return _judged(cell, score)
            for dataset in measured.datasets(cell):
                reason = results.held_back.get((number, dataset, method))
                held_back = {"verdict": "not_run", "reason": reason} if reason else held_back
    return held_back


def _judged(cell: PublishedCell, score: Any) -> dict[str, Any]:
    outcome = verdict(float(cell["value"]), score.mean, score.sd)
    return {"ours": score.mean, "sd": score.sd, "n": score.n, "verdict": outcome}


def _cause(measured: Measured, cell: PublishedCell, sd: float, given: str) -> dict[str, Any]:
    """A cell takes the first experiment that measured it, never the closest: among many, one would land."""
    for experiment in (each for each in measured.results.study.experiments if _selects(each, cell)):
        for score in measured.in_experiment(experiment, cell):
            reached = verdict(float(cell["value"]), score.mean, sd) == "reproduced"
            lead = POSSIBLE if reached else f"{UNEXPLAINED} Tried, without reaching the figure:"
            reason = " ".join(filter(None, [lead, experiment.text, "" if reached else given]))
            return {"reason": reason, "experiment": experiment.name, "experiment_score": score.mean}
    return {"reason": f"{UNEXPLAINED} {given}".strip()}


def _our_name(cell: PublishedCell, names: dict[str, str]) -> str:
    """A new name for `LINE` also serves `LINE [Hadamard]`."""
    method, bracket, variant = cell["method"].partition(" [")
    return names.get(cell["method"], names.get(method, method) + bracket + variant)


def _lists(table: Table, cell: PublishedCell) -> bool:
    return table.paper == cell["paper"] and table.table in (None, cell["table"])


def _selects(reason: Reason, cell: PublishedCell) -> bool:
    wanted = {key: getattr(reason, key) for key in ("paper", "table", "dataset", "method", "metric")}
    return all(values is None or cell[key] in values for key, values in wanted.items())
