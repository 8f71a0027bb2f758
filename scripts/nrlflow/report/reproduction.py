"""Our number beside each published one, with the verdict."""

import math
from pathlib import Path
from typing import Any

import pandas as pd

from nrlflow.files import atomic
from nrlflow.published import published_cells
from nrlflow.report.results import Results
from nrlflow.study import Reason, Table

PLACE = ["paper", "table", "dataset", "task", "method", "metric", "train_ratio"]
COLUMNS = [*PLACE, "published", "ours", "sd", "n", "verdict", "reason"]
VERDICTS = ("reproduced", "above", "below", "not_run")
MIN_TOLERANCE, MAX_TOLERANCE = 0.01, 0.025


def verdict(published: float, ours: float, sd: float) -> str:
    """The tolerance is twice our deviation between splits, held within fixed bounds."""
    tolerance = MIN_TOLERANCE if math.isnan(sd) else min(max(2 * sd, MIN_TOLERANCE), MAX_TOLERANCE)
    if round(abs(ours - published), 9) <= tolerance:
        return "reproduced"
    return "above" if ours > published else "below"


def reproduction(results: Results) -> pd.DataFrame:
    """The cells that the study's tasks cover, and all others of the tables that it lists."""
    measured: dict[tuple[Any, ...], list[Any]] = {}
    for score in results.scores.itertuples():
        place = score.entry, score.dataset, score.method, score.metric, round(score.train_ratio, 4)
        measured.setdefault(place, []).append(score)
    analysed = {
        (table.paper, score.method, score.metric): score
        for figure in results.study.figures
        for table in figure.published
        if figure.name in results.manifest.analyses
        for score in results.analysis(figure.name)[1].itertuples()
    }
    rows = []
    for cell in published_cells():
        score = analysed.get((cell["paper"], cell["method"], cell["metric"]))
        row = _judged(cell, score) if score else _outcome(results, cell, measured)
        if row is None and any(_lists(table, cell) for table in results.study.published):
            row = {"verdict": "not_run", "reason": ""}
        if row is not None:
            given = (reason.text for reason in results.study.reasons if _explains(reason, cell))
            if row["verdict"] != "reproduced":
                row["reason"] = row.get("reason") or next(given, "")
            rows.append({"reason": "", **cell, "published": float(cell["value"]), **row})
    return pd.DataFrame(rows, columns=COLUMNS).astype({"n": "Int64"})


def write(results: Results, folder: Path) -> None:
    with atomic(folder / "reproduction.csv") as scratch:
        reproduction(results).round({"ours": 4, "sd": 4}).to_csv(scratch, index=False)


def _outcome(results: Results, cell: dict[str, str], measured: dict[Any, list[Any]]) -> dict[str, Any] | None:
    held_back = None
    for number, task in enumerate(results.tasks):
        for reference in (each for each in task.published if _lists(each, cell)):
            method = reference.methods.get(cell["method"], cell["method"])
            ratio = round(float(cell["train_ratio"] or "nan"), 4)
            for dataset in (
                name for name, about in results.datasets.items() if about.origin.title == cell["dataset"]
            ):
                for score in measured.get((number, dataset, method, cell["metric"], ratio), ()):
                    if reference.protocol in (None, score.negatives):
                        return _judged(cell, score)
                reason = results.held_back.get((number, dataset, method))
                held_back = {"verdict": "not_run", "reason": reason} if reason else held_back
    return held_back


def _judged(cell: dict[str, str], score: Any) -> dict[str, Any]:
    outcome = verdict(float(cell["value"]), score.mean, score.sd)
    return {"ours": score.mean, "sd": score.sd, "n": score.n, "verdict": outcome}


def _lists(table: Table, cell: dict[str, str]) -> bool:
    return table.paper == cell["paper"] and table.table in (None, cell["table"])


def _explains(reason: Reason, cell: dict[str, str]) -> bool:
    wanted = {key: getattr(reason, key) for key in ("paper", "table", "dataset", "method", "metric")}
    return all(values is None or cell[key] in values for key, values in wanted.items())
