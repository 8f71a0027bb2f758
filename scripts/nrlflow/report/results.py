"""A finished study, read from the cache."""

import json
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nrlflow.analyses.analysis import Analysis
from nrlflow.graph.dataset import Dataset
from nrlflow.report.manifest import JobResult, Manifest, ScoreResult
from nrlflow.result_files import CHOICE, EMBEDDING, MEASURED, RECORD, SCORES, load_parts
from nrlflow.study import Selection

JOB_LIST = "jobs.txt"  # in a study's tables: the cached results behind them
CELL = ["dataset", "method", "task", "protocol", "metric", "train_ratio"]
# `name` is the task's name in the study, `negatives` the last part of the protocol: the negatives of a link
# task, or a kind of split or rule of a label task.
DETAIL = ["entry", "name", "negatives", "label", "variant"]


class Results:
    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self.name, self.study, self.tasks = manifest.name, manifest.study, manifest.study.tasks or []
        self.methods, self.datasets, self.failures = manifest.methods, manifest.datasets, manifest.failures
        self.failed_scores = [row for row in manifest.scores if row.failed]
        self.failed_scores = list(
            {(row.entry, row.dataset, row.method): row for row in self.failed_scores}.values()
        )
        self.held_back = {(row.entry, row.dataset, row.method): row.not_run for row in manifest.scores}

    @cached_property
    def splits(self) -> pd.DataFrame:
        """One row for each score on each split, with each of the study's seeds."""
        frames = [self._read_scores(row, row.job) for row in self.manifest.scores if row.job]
        columns = [*CELL, *DETAIL, "seed", "split", "value", "chance", "blocks"]
        return pd.concat(frames, ignore_index=True)[columns] if frames else pd.DataFrame(columns=columns)

    @cached_property
    def scores(self) -> pd.DataFrame:
        values = self.splits.groupby([*CELL, *DETAIL], sort=False)["value"]
        return values.agg(mean="mean", sd="std", n="count").reset_index()

    def score_table(self) -> pd.DataFrame:
        """The rows of scores.csv. A failed method has one with an `n` of 0."""
        failed = [
            {"dataset": row.dataset, "method": row.method, "task": row.task, "n": 0}
            for row in self.failed_scores
        ]
        table = pd.concat([self.scores, pd.DataFrame(failed)], ignore_index=True) if failed else self.scores
        return table[[*CELL, "mean", "sd", "n"]].round(6)

    @cached_property
    def environments(self) -> list[dict[str, Any]]:
        """Each `machine` and its library `versions` that computed any of the results."""
        manifest = self.manifest
        paths = [path for dataset in manifest.datasets.values() for path in dataset.parts.values()]
        paths += [row.job.path for row in manifest.scores if row.job]
        paths += [row.job.path for row in manifest.embeddings] + [
            job.path for job in manifest.analyses.values()
        ]
        found = {json.dumps(each): each for path in paths for each in _record(path)["environments"]}
        return list(found.values())

    def data(self, dataset: str) -> Dataset:
        return load_parts(self.datasets[dataset].parts)

    def trained(self, dataset: str) -> dict[str, Path]:
        """The file of each method's vectors for the whole graph."""
        rows = (row for row in self.manifest.embeddings if row.dataset == dataset)
        return {row.method: Path(row.job.path, EMBEDDING) for row in rows}

    def compared(self) -> list[str]:
        """The data sets that the page gives an audit and advice; a paper's page has verdicts instead."""
        return [name for name, about in self.datasets.items() if about.parts and not self.study.is_paper]

    def answered(self) -> list[str]:
        return [name for name in self.compared() if self.datasets[name].origin.own or self.is_mapped(name)]

    def is_mapped(self, dataset: str) -> bool:
        return any(
            task.task == "visualization" and dataset in (task.datasets or [dataset]) for task in self.tasks
        )

    def analysis(self, figure: str) -> tuple[Analysis, pd.DataFrame, Any]:
        """The analysis behind a figure, what it measured, and its options."""
        job = self.manifest.analyses[figure]
        analysis = import_module(job.module).ANALYSIS
        table = pd.read_json(Path(job.path, MEASURED), orient="table")
        return analysis, table, analysis.options.model_validate(job.options)

    @cached_property
    def costs(self) -> pd.DataFrame:
        """Settings, time and memory of each method: on the whole graph if it ran there, else on splits."""
        jobs: dict[tuple[str, str], JobResult] = {}
        rows: list[Any] = [*self.manifest.embeddings, *self.manifest.scores]
        for row in rows:
            if row.job and row.job.training:
                jobs.setdefault((row.dataset, row.method), row.job)
        rows = [
            {"dataset": dataset, "method": method, **_cost(job)} for (dataset, method), job in jobs.items()
        ]
        columns = ["dataset", "method", "seconds", "last_step_seconds", "threads", "peak_mb", "settings"]
        return pd.DataFrame(rows, columns=columns)

    def _read_scores(self, row: ScoreResult, job: JobResult) -> pd.DataFrame:
        entry = self.tasks[row.entry]
        text = dict.fromkeys(["protocol", "variant", "blocks"], str)
        frame = pd.read_csv(
            Path(job.path, SCORES), dtype=text, na_values={"value": "nan"}, keep_default_na=False
        )
        unnamed = row.protocol.get("rule", entry.task)
        return frame.assign(
            dataset=row.dataset,
            method=[f"{row.method} [{variant}]" if variant else row.method for variant in frame["variant"]],
            task=entry.task,
            negatives=frame["protocol"],
            protocol=["/".join(filter(None, [entry.name, kind])) or unnamed for kind in frame["protocol"]],
            entry=row.entry,
            seed=self.study.seed + row.repeat,
            name=entry.name or entry.task,
            label=row.method,
        )


def select(frame: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    wanted = {
        "name": selection.task,
        "dataset": selection.datasets,
        "metric": selection.metric,
        "negatives": selection.protocol,
        "train_ratio": selection.train_ratios,
    }
    for column, values in wanted.items():
        if values is not None:
            frame = frame[frame[column].isin(values)]
    return frame


def chosen_parts(file: Path) -> str:
    """What a method that chooses has put into these vectors."""
    with np.load(file) as arrays:
        return str(arrays.get("chosen", ""))


def _record(folder: str) -> Any:
    return json.loads(Path(folder, RECORD).read_text())


def _cost(job: JobResult) -> dict[str, Any]:
    own = _record(job.path)
    known = own["upstream"] | {job.path: own}
    records = {path: known[path] for path in job.training}
    choices = [json.loads(Path(path, CHOICE).read_text())["chosen"] for path in job.choices]
    settings = dict(job.params)
    for key in choices[0] if choices else ():
        settings[key] = " or ".join(sorted({str(choice[key]) for choice in choices})) + " (chosen)"
    if settings.get("parts"):
        settings["parts"] = " + ".join(settings["parts"])
    return {
        "seconds": sum(record["seconds"] for record in records.values()),
        "last_step_seconds": records.get(job.path, {}).get("seconds"),
        "threads": max(record["threads"] for record in records.values()),
        "peak_mb": max(record["peak_mb"] for record in records.values()),
        "settings": ", ".join(f"{key}={value}" for key, value in settings.items()),
    }
