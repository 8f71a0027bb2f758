"""A unit of cached work, named by all that its result depends on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from nrlflow.fingerprint import code_hash, digest
from nrlflow.graph.dataset import Size

CACHE = "results/cache"
INTERPRETER_MB = 500
BYTES_PER_ARC = 40
NODES_PER_THREAD = 2500
MOST_THREADS = 16
MOST_NODES_OF_A_SHORT_JOB = 100_000


@dataclass(frozen=True, eq=False)
class Job:
    """The rule `rule` runs `nrlflow.steps.<step>` on `spec` and `inputs`, and gets the folder `path`.

    `code` names the modules that the step imports by name, which its own hash does not cover.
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
    alone: bool = False
    content: str = ""

    @cached_property
    def key(self) -> str:
        if self.content:
            return digest(self.content)
        code = [code_hash(module) for module in (f"nrlflow.steps.{self.step}", *self.code)]
        return digest(self.spec, {name: job.key for name, job in self.inputs.items()}, code)

    @property
    def path(self) -> str:
        return f"{CACHE}/{self.rule}/{self.key}"

    @property
    def threads(self) -> int:
        return MOST_THREADS if self.alone else min(max(self.size.nodes // NODES_PER_THREAD, 1), MOST_THREADS)

    @property
    def mem_mb(self) -> int:
        return INTERPRETER_MB + round((BYTES_PER_ARC * self.size.arcs + self.memory) / 1e6)

    def order(self) -> dict[str, Any]:
        """All that the step is told."""
        inputs = {name: job.path for name, job in self.inputs.items()}
        short = self.size.nodes <= MOST_NODES_OF_A_SHORT_JOB
        return {"step": self.step, "title": self.title, "short": short, "spec": self.spec, "inputs": inputs}


def with_upstream(jobs: Sequence[Job]) -> Iterator[Job]:
    """The jobs and all that they depend on, each once."""
    seen, pending = set(), list(jobs)
    while pending:
        job = pending.pop()
        if job.key not in seen:
            seen.add(job.key)
            pending += job.inputs.values()
            yield job
