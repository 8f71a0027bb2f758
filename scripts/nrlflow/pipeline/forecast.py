"""The time, memory and disk that a run will take, and the refusal of one that would take too much."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nrlflow import limits
from nrlflow.jit import cache_folder
from nrlflow.pipeline import estimates
from nrlflow.pipeline.job import Job, with_upstream
from nrlflow.pipeline.resources import Resources
from nrlflow.pipeline.store import Store

# Core-seconds; benchmarks/estimate.py compares their sum with the clock.
START_SECONDS = 3  # of Snakemake and the fork server
JOB_SECONDS = 0.5  # to start a job and load its inputs
COMPILE_SECONDS = {"walks": 4, "engine": 16, "other": 10}
THREAD_GAIN = 0.8  # n threads are as fast as n ** THREAD_GAIN cores


@dataclass(frozen=True, eq=False)
class Pending:
    """A job that has yet to run, and writes `log`. `file_bytes` is the size of its result."""

    title: str
    log: Path
    resources: Resources
    file_bytes: float
    after: Sequence["Pending"] = field(default=(), repr=False)
    compile_seconds: float = 0

    @property
    def core_seconds(self) -> float:
        return JOB_SECONDS + self.compile_seconds + self.resources.work

    def seconds(self, cores: int) -> float:
        threads = min(self.resources.threads(), cores)
        return JOB_SECONDS + self.compile_seconds + self.resources.work / threads**THREAD_GAIN


@dataclass(frozen=True)
class Forecast:
    """For `pending` jobs, each listed after those that it waits for, on `cores` cores of one machine."""

    pending: Sequence[Pending]
    cores: int

    @property
    def core_seconds(self) -> float:
        return START_SECONDS + sum(job.core_seconds for job in self.pending)

    @property
    def seconds(self) -> float:
        """The longer of the work shared among the cores, and the longest chain of jobs."""
        ends: dict[Pending, float] = {}
        for job in self.pending:
            ends[job] = max((ends[each] for each in job.after), default=0) + job.seconds(self.cores)
        shared = sum(job.core_seconds for job in self.pending) / self.cores
        return START_SECONDS + max([shared, *ends.values()])

    @property
    def memory_bytes(self) -> float:
        """If the hungriest jobs run side by side. `nrlflow run` holds them back at the machine's limit."""
        total, free = 0.0, self.cores
        for job in sorted(self.pending, key=lambda job: -job.resources.peak_bytes):
            if (threads := min(job.resources.threads(), self.cores)) <= free:
                total, free = total + job.resources.peak_bytes, free - threads
        return min(total, limits.memory_limit())

    @property
    def disk_bytes(self) -> float:
        return sum(job.file_bytes for job in self.pending)

    def require_affordable(self, folder: Path) -> None:
        """Raise `TooLargeError` outside `limits.allowing_large`. The results would go to `folder`."""
        if not self.pending:
            return
        slowest = max(self.pending, key=lambda job: job.core_seconds)
        largest = max(self.pending, key=lambda job: job.file_bytes)
        limits.require_time("This run", self.seconds, f"Its longest job is {slowest.title}.")
        limits.require_disk("This run", self.disk_bytes, folder, f"Its largest result is {largest.title}.")
        limits.require_proportion(largest.title, largest.file_bytes, largest.resources.size.nodes)


def pending_jobs(targets: Iterable[Job], store: Store, memory: float) -> list[Pending]:
    """The jobs behind `targets` whose results the store lacks, where a job can have `memory` bytes."""
    found: dict[str, Pending] = {}
    uncompiled = {} if _has_compiled_code() else dict(COMPILE_SECONDS)
    for job in with_upstream(targets, lambda job: not store.has(job)):
        after = [found[each.path] for each in job.inputs if each.path in found]
        # A job that cannot fit in memory fails at once, and the others go on.
        fits = job.resources.memory <= memory
        resources, size = (
            (job.resources, estimates.result_bytes(job)) if fits else (Resources(job.resources.size), 0)
        )
        compiling = uncompiled.pop(_kernels(job), 0)
        found[job.path] = Pending(job.title, store.log(job), resources, size, after, compiling)
    return list(found.values())


def _has_compiled_code() -> bool:
    folder = cache_folder()
    return bool(folder and any(folder.glob("nrlflow.*")))


def _kernels(job: Job) -> str:
    """Which compiled code the job needs, as a key of `COMPILE_SECONDS`."""
    if job.step != "train":
        return "other" if job.step == "evaluate" else ""
    return "engine" if job.name in estimates.ENGINE_METHODS else "walks" if job.rule == "walks" else ""
