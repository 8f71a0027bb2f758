"""A unit of cached work, named by all that its result depends on."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from nrlflow.fingerprint import code_hash, digest
from nrlflow.graph.dataset import Size
from nrlflow.pipeline.resources import Resources
from nrlflow.pipeline.store import CACHE


@dataclass(frozen=True, eq=False)
class Job:
    """The rule `rule` runs `nrlflow.pipeline.steps.<step>` on `spec` and `inputs`, and gets the folder `path`.

    `code` names the modules that the step imports by name, which its own hash does not cover.
    `memory` and `work` are as in a `Recipe`. Jobs of one `family` may fail together.
    `content` is the result's checksum, where that is known beforehand and so names it alone.
    """

    rule: str
    step: str
    title: str
    spec: Mapping[str, Any]
    inputs: Mapping[str, "Job"] = field(default_factory=dict)
    code: Sequence[str] = ()
    size: Size = Size(0, 0)  # noqa: RUF009
    memory: float = 0
    work: float = 0
    family: str = ""
    alone: bool = False
    content: str = ""

    @cached_property
    def key(self) -> str:
        if self.content:
            return digest(self.content)
        code = [code_hash(module) for module in (f"nrlflow.pipeline.steps.{self.step}", *self.code)]
        return digest(self.spec, {name: job.key for name, job in self.inputs.items()}, code)

    @property
    def path(self) -> str:
        return f"{CACHE}/{self.rule}/{self.key}"

    @cached_property
    def resources(self) -> Resources:
        return Resources(self.size, self.memory, self.work, self.alone)

    @property
    def group(self) -> str | None:
        """The cluster job that this one shares. Snakemake loses a whole group with any of its jobs."""
        return f"{self._company}-{self._level}" if self._company else None

    @property
    def _company(self) -> str | None:
        return digest(self.family, self.size) if self.family and self.resources.is_short else None

    @cached_property
    def _level(self) -> int:
        """It rises wherever a path leaves a group, so that no path can return to one."""
        steps = (
            job._level + (not job._company or job._company != self._company) for job in self.inputs.values()
        )
        return max(steps, default=0)

    def order(self) -> dict[str, Any]:
        """All that the step is told."""
        inputs = {name: job.path for name, job in self.inputs.items()}
        return {"step": self.step, "title": self.title, "spec": self.spec, "inputs": inputs}


def with_upstream(jobs: Sequence[Job], wanted: Callable[[Job], bool] = lambda job: True) -> Iterator[Job]:
    """The jobs and all that they depend on, each once. The search stops at those not `wanted`."""
    seen, pending = set(), list(jobs)
    while pending:
        job = pending.pop()
        if job.key not in seen and wanted(job):
            seen.add(job.key)
            pending += job.inputs.values()
            yield job
