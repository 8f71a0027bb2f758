"""A study's own outputs, and the manifest that tells their writers where the cached results are."""

import os
import shutil
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from nrlflow.fingerprint import PACKAGE, code_hash, digest
from nrlflow.published import published_cells
from nrlflow.steps.run import publish
from nrlflow.study.contenders import Contender
from nrlflow.study.job import Job, with_upstream
from nrlflow.study.plan import Plan

TRAINING_RULES = ("walks", "proximity", "graphlets", "text", "train", "choose")
# By the module of `nrlflow.report` that writes them. The page comes last.
OUTPUTS = {
    "tables": ("tables", "scores.csv"),
    "reproduction": ("reproduction.csv",),
    "embeddings": ("embeddings",),
    "answers": ("answers",),
    "figures": ("figures",),
    "page": ("report.html",),
}


class Publication:
    """`failures` has the message of each failed job, by its key."""

    def __init__(self, plan: Plan, failures: Mapping[str, str] | None = None) -> None:
        self.plan, self.failures = plan, failures or {}
        self.steps = [
            step for step in OUTPUTS if step != ("answers" if plan.study.is_paper else "reproduction")
        ]

    def paths(self, *steps: str) -> list[str]:
        return [f"results/{self.plan.name}/{name}" for step in steps for name in OUTPUTS[step]]

    def order(self, step: str) -> dict[str, Any]:
        """Snakemake runs the step again when any of this changes."""
        module = f"nrlflow.report.{step}"
        templates = [path.read_text("utf-8") for path in sorted((PACKAGE / "report/templates").iterdir())]
        code = digest(code_hash(module), templates, published_cells() if self.plan.study.is_paper else None)
        title = f"{step} of {self.plan.name}"
        return {"title": title, "short": True, "module": module, "code": code, "manifest": self.manifest}

    def write_incomplete(self) -> None:
        """Snakemake makes nothing that follows a failed job, so the outputs are written here, marked."""
        for step in self.steps if self.failures else ():
            for folder in filter(os.path.isdir, self.paths(step)):
                shutil.rmtree(folder)
            publish(self.order(step), self.paths(step), threads=1)
            for path in self.paths(step):
                os.utime(path, (0, 0))  # older than any input, and so never taken for up to date

    @cached_property
    def manifest(self) -> dict[str, Any]:
        plan = self.plan
        graphs = {name: plan.sources[name].job for name in plan.running_datasets()}
        paths = {name: job.path for name, job in graphs.items() if not self._lost(job)}
        return {
            "name": plan.name,
            "study": plan.study.model_dump(mode="json"),
            "datasets": {
                name: {**source.about, "path": paths.get(name)} for name, source in plan.sources.items()
            },
            "methods": {contender.label: _describe(contender) for contender in plan.contenders},
            "scores": [self._scores(row) for row in plan.scores],
            "embeddings": [
                {"dataset": dataset, "method": label, "job": _locate(job)}
                for (dataset, label), job in plan.embeddings.items()
                if not self._lost(job)
            ],
            "analyses": {
                name: {"path": job.path, **job.spec}
                for name, job in plan.analyses.items()
                if not self._lost(job)
            },
            "failures": {
                job.title: self.failures[job.key]
                for job in with_upstream(plan.targets())
                if job.key in self.failures
            },
        }

    def _lost(self, job: Job) -> bool:
        return bool(self.failures) and not Path(job.path).exists()

    def _scores(self, row: dict[str, Any]) -> dict[str, Any]:
        job, vectors = row["job"], self.plan.embeddings.get((row["dataset"], row["method"]))
        if job and any(self._lost(each) for each in (job, vectors) if each):
            return {
                **row,
                "job": None,
                "failed": True,
                "not_run": "A job failed; the report has its message.",
            }
        return {**row, "job": job and _locate(job)}


def find_failures(plan: Plan) -> dict[str, str]:
    """A job failed if it left a log and no result. The log's end says why."""
    failures = {}
    for job in with_upstream(plan.targets()):
        log = Path(f"results/logs/{job.rule}/{job.key}.log")
        if log.exists() and not Path(job.path).exists():
            message = log.read_text("utf-8").rpartition("error: ")
            failures[job.key] = message[2].strip() if message[1] else f"It was stopped or killed; see {log}."
    return failures


def _describe(contender: Contender) -> dict[str, Any]:
    method = contender.method
    return {
        "name": contender.name,
        "family": contender.family,
        "swept": contender.swept,
        "control": method is None,
        "uses": list(method.uses) if method else [],
        "citation": method.citation if method else "",
    }


def _locate(job: Job) -> dict[str, Any]:
    """Where a result is, and where the training behind it is."""
    training = [each for each in with_upstream([job]) if each.rule in TRAINING_RULES]
    trained = job.inputs.get("embedding:0") if job.rule == "evaluate" else job
    while trained and trained.rule == "choose":
        trained = trained.inputs["embedding:0"]
    return {
        "path": job.path,
        "training": [each.path for each in training],
        "choices": [each.path for each in training if each.rule == "choose"],
        "params": trained.spec["candidates"][0] if trained else {},
    }
