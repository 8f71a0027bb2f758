"""A unit of cached work, named by all that its result depends on."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from nrlflow.fingerprint import code_hash, digest
from nrlflow.graph.dataset import Size
from nrlflow.pipeline.job_inputs import JobInputs
from nrlflow.pipeline.resources import Resources

MAX_TINY_NODES = 1000  # a job on such a graph takes less than the start of a cluster job


@dataclass(frozen=True, eq=False, kw_only=True)
class Job:
    """The rule `rule` runs the module `steps.<step>` on `spec` and `inputs`, and fills the folder `path`."""

    rule: str
    step: str
    dataset: str = ""
    name: str = ""  # what the folder holds, such as a method's name
    title: str  # for messages
    spec: Mapping[str, Any]
    inputs: JobInputs["Job"] = field(default_factory=JobInputs)
    modules: Sequence[str] = ()  # those that the step imports by name, and so its own hash does not cover
    content: str = ""  # a checksum of the result, if known beforehand; the key then depends on nothing else
    resources: Resources = Resources(Size(0, 0))  # noqa: RUF009
    family: str = ""  # short jobs of one family may share a cluster job

    @property
    def code(self) -> list[str]:
        """The modules that the key hashes, each with all that it imports."""
        return [f"nrlflow.pipeline.steps.{self.step}", *self.modules]

    @cached_property
    def key(self) -> str:
        if self.content:
            return digest(self.content)
        return digest(self.spec, self.inputs.named(lambda job: job.key), list(map(code_hash, self.code)))

    @cached_property
    def path(self) -> str:
        """Within the cache. A download belongs to no one data set."""
        if not self.dataset:
            return f"{self.rule}/{self.key}"
        return f"{self.rule}/{self.dataset}/{self.name}-{self.key}"

    @property
    def group(self) -> str | None:
        """The cluster job that this one shares. Snakemake loses a whole group with any of its jobs."""
        return f"{self._batch}-{self._depth}" if self._batch else None

    @cached_property
    def _batch(self) -> str | None:
        """The same for all jobs that are alike enough to share a cluster job."""
        size = self.resources.size
        graph = size if size.nodes > MAX_TINY_NODES else None
        return digest(self.family, graph) if self.family and self.resources.is_short else None

    @cached_property
    def _depth(self) -> int:
        """How often a chain of inputs changes batch on its way here. With it, no group waits for itself."""
        depths = (job._depth + (not job._batch or job._batch != self._batch) for job in self.inputs)
        return max(depths, default=0)


def with_upstream(jobs: Iterable[Job], wanted: Callable[[Job], bool] = lambda job: True) -> Iterator[Job]:
    """The jobs and all that they depend on, each once and after its inputs.

    The search stops at jobs that are not `wanted`.
    """
    seen: set[str] = set()

    def visit(job: Job) -> Iterator[Job]:
        if job.path not in seen and wanted(job):
            seen.add(job.path)
            for earlier in job.inputs:
                yield from visit(earlier)
            yield job

    for job in jobs:
        yield from visit(job)


@dataclass(frozen=True)
class PlannedData:
    """A data set, or the training share of an edge split: the job that holds each of its parts."""

    name: str
    title: str
    size: Size
    parts: Mapping[str, Job]

    def only(self, *parts: str) -> dict[str, Job]:
        """A job is given, and keyed by, just the parts that it asks for here."""
        return {part: self.parts[part] for part in parts if part in self.parts}
