"""A study's own outputs, and the manifest that tells their writers where the cached results are."""

import os
import shutil
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from nrlflow.fingerprint import PACKAGE, code_hash, digest
from nrlflow.graph.dataset import Size
from nrlflow.pipeline.builders import SCORING_BYTES_PER_NUMBER
from nrlflow.pipeline.compared import ComparedMethod
from nrlflow.pipeline.job import Job, with_upstream
from nrlflow.pipeline.plan import Plan
from nrlflow.pipeline.resources import Resources
from nrlflow.pipeline.runner import publish
from nrlflow.pipeline.store import HUGE
from nrlflow.published import published_cells
from nrlflow.train.run import LEAN_METHODS

PLOTTING_BYTES = 2e8
TRAINING_RULES = ("walks", HUGE, "proximity", "graphlets", "text", "train", "choose")
# By the module of `nrlflow.report` that writes them. The page comes last.
OUTPUTS = {
    "tables": ("tables", "scores.csv"),
    "reproduction": ("reproduction.csv",),
    "embeddings": ("embeddings",),
    "answers": ("answers",),
    "figures": ("figures",),
    "page": ("report.html",),
}


class StudyOutputs:
    """`failures` has the message of each failed job, by its key."""

    def __init__(self, plan: Plan, failures: Mapping[str, str] | None = None) -> None:
        self.plan, self.failures = plan, failures or {}
        self.steps = [
            step for step in OUTPUTS if step != ("answers" if plan.study.is_paper else "reproduction")
        ]

    def paths(self, *steps: str) -> list[str]:
        return [f"results/{self.plan.name}/{name}" for step in steps for name in OUTPUTS[step]]

    def resources(self, step: str) -> Resources:
        """A step holds one graph at a time, and the answers one method's vectors too."""
        size = max((job.size for job in self.plan.graphs()), default=Size(0, 0))
        answered = [each for each in self.plan.compared if each.method and step == "answers"]
        numbers = size.nodes * max((each.columns() for each in answered), default=0)
        return Resources(size, PLOTTING_BYTES + SCORING_BYTES_PER_NUMBER * numbers, size.nodes / 500)

    def order(self, step: str) -> dict[str, Any]:
        """Snakemake runs the step again when any of this changes."""
        module = f"nrlflow.report.{step}"
        templates = [path.read_text("utf-8") for path in sorted((PACKAGE / "report/templates").iterdir())]
        code = digest(code_hash(module), templates, published_cells() if self.plan.study.is_paper else None)
        title = f"{step} of {self.plan.name}"
        return {"title": title, "module": module, "code": code, "manifest": self.manifest}

    def write_incomplete(self) -> None:
        """Snakemake makes nothing that follows a failed job, so the outputs are written here, marked."""
        for step in self.steps if self.failures else ():
            for folder in filter(os.path.isdir, self.paths(step)):
                shutil.rmtree(folder)
            publish(self.order(step), self.paths(step), threads=1)
            for path in self.paths(step):
                os.utime(path, (1, 1))  # older than any input; Snakemake takes 0 for no date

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
            "methods": {compared.label: _describe(compared) for compared in plan.compared},
            "scores": [self._scores(row) for row in plan.scores],
            "embeddings": [
                {
                    "dataset": dataset,
                    "method": label,
                    "job": _locate(job),
                    "candidates": plan.candidates.get((dataset, label), job).path,
                }
                for (dataset, label), job in plan.embeddings.items()
                if not self._lost(job)
            ],
            "analyses": {
                name: {"path": job.path, **job.spec}
                for name, job in plan.analyses.items()
                if not self._lost(job)
            },
            "jobs": sorted(job.path for job in with_upstream(plan.targets())),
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
    """Of the missing results, those that logged an error; failing that, those that had all they needed."""
    missing = {job.key: job for job in with_upstream(plan.targets(), lambda job: not Path(job.path).exists())}
    failures = {}
    for key, job in missing.items():
        log = Path(f"results/logs/{job.rule}/{key}.log")
        _, found, message = (log.read_text("utf-8") if log.exists() else "").rpartition("error: ")
        if found:
            failures[key] = message.strip()
        elif not any(each.key in missing for each in job.inputs.values()):
            wanted = job.resources.mem_mb() / 1000
            failures[key] = (
                f"It was killed, or never started; it needs about {wanted:,.1f} GB. {LEAN_METHODS}"
            )
    return failures


def _describe(compared: ComparedMethod) -> dict[str, Any]:
    method = compared.method
    return {
        "name": compared.name,
        "family": compared.family,
        "swept": compared.swept,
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
