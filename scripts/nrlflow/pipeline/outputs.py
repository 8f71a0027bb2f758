"""A study's own outputs: what their jobs are told and ask for, and how they are written after a failure."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from nrlflow.fingerprint import PACKAGE, code_hash, digest
from nrlflow.graph.dataset import Size
from nrlflow.pipeline import estimates
from nrlflow.pipeline.forecast import Pending
from nrlflow.pipeline.job import Job, with_upstream
from nrlflow.pipeline.manifest import build_manifest
from nrlflow.pipeline.plan import Plan
from nrlflow.pipeline.requests import OutputRequest
from nrlflow.pipeline.resources import Resources
from nrlflow.pipeline.runner import ERROR, write_output
from nrlflow.pipeline.store import Store
from nrlflow.published import published_cells
from nrlflow.train.run import LEAN_METHODS

PLOTTING_BYTES = 2e8
# Snakemake deletes a rule's outputs before it runs. So a folder in which the user may keep files is never
# an output, and an empty file of this name in it stands for it.
RECEIPT = ".done"
# The rules' outputs within a study's folder, by the module of `nrlflow.report` that writes them.
OUTPUTS = {
    "tables": (f"tables/{RECEIPT}", "scores.csv"),
    "reproduction": ("reproduction.csv",),
    "advice": ("advice.csv",),
    "embeddings": (f"embeddings/{RECEIPT}",),
    "answers": (f"answers/{RECEIPT}",),
    "figures": (f"figures/{RECEIPT}",),
    "page": ("report.html",),
}


class StudyOutputs:
    """`failures` has the message of each failed job. `writers` are in an order in which they can run."""

    def __init__(self, plan: Plan, store: Store, failures: Mapping[Job, str] | None = None) -> None:
        self.plan, self.store, self.failures = plan, store, failures or {}
        self.folder = store.study(plan.name)
        unused = ("advice", "answers") if plan.study.is_paper else ("reproduction",)
        self.writers = [writer for writer in OUTPUTS if writer not in unused]

    def paths(self, writer: str) -> list[str]:
        """The outputs of a writer's rule, or none if this study does without it."""
        return [str(self.folder / name) for name in OUTPUTS[writer] if writer in self.writers]

    def resources(self, writer: str) -> Resources:
        """A writer holds one graph at a time, and that of the answers one method's vectors too."""
        sizes = (self.plan.sources[name].data.size for name in self.plan.running_datasets())
        size = max(sizes, default=Size(0, 0))
        answered = [each for each in self.plan.compared if writer == "answers"]
        numbers = size.nodes * max((estimates.columns(each, size) for each in answered), default=0)
        memory = PLOTTING_BYTES + estimates.SCORING_BYTES_PER_NUMBER * numbers
        memory += estimates.ANSWER_MEMORY_PER_NODE * size.nodes * bool(answered)
        return Resources(size, memory, estimates.writing(writer, self.plan))

    def pending(self, jobs: Sequence[Pending]) -> list[Pending]:
        """The writers that follow these jobs, of which the page comes last."""
        if not jobs and (self.folder / "report.html").exists():
            return []
        found: list[Pending] = []
        for writer in self.writers:
            log, size = (
                self.store.output_log(writer, self.plan.name),
                estimates.written_bytes(writer, self.plan),
            )
            after = list(found) if writer == "page" else jobs
            found.append(Pending(f"writing the {writer}", log, self.resources(writer), size, after))
        return found

    def params(self, writer: str) -> dict[str, Any]:
        """Snakemake runs the writer again when any of this changes."""
        templates = [path.read_text("utf-8") for path in sorted((PACKAGE / "report/templates").iterdir())]
        published = published_cells() if self.plan.study.is_paper else None
        return {
            "title": f"{writer} of {self.plan.name}",
            "code": digest(code_hash(f"nrlflow.report.{writer}"), templates, published),
            "manifest": self._manifest,
            "folder": str(self.folder),
        }

    def write_incomplete(self) -> None:
        """Snakemake makes nothing that follows a failed job, so the outputs are written here, marked."""
        for writer in self.writers if self.failures else ():
            write_output(OutputRequest(writer, writer, self._manifest, self.folder, threads=1))
            for path in filter(os.path.exists, self.paths(writer)):
                os.utime(path, (1, 1))  # older than any input; Snakemake takes 0 for no date

    @cached_property
    def _manifest(self) -> str:
        return build_manifest(self.plan, self.store, self.failures).to_json()


def logged_error(log: Path) -> str:
    _, found, message = (log.read_text("utf-8") if log.exists() else "").rpartition(ERROR)
    return message.strip() if found else ""


def find_failures(plan: Plan, store: Store) -> dict[Job, str]:
    """Of the missing results, those that logged an error; failing that, those that had all they needed."""
    missing = {job.path: job for job in with_upstream(plan.targets(), lambda job: not store.has(job))}
    failures = {}
    for job in missing.values():
        if message := logged_error(store.log(job)):
            failures[job] = message
        elif not any(each.path in missing for each in job.inputs):
            wanted = job.resources.mem_mb() / 1000
            failures[job] = (
                f"It was killed, or never started; it needs about {wanted:,.1f} GB. {LEAN_METHODS}"
            )
    return failures
