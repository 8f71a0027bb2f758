"""Where results, logs and a study's outputs are kept, and whether a result is whole."""

import json
from dataclasses import dataclass
from pathlib import Path

from nrlflow.pipeline.job import Job
from nrlflow.result_files import RECORD


@dataclass(frozen=True)
class Store:
    """`root` holds the cache and the logs. `outputs` holds a folder for each study."""

    root: Path = Path("results")
    outputs: Path = Path("results")

    @property
    def cache(self) -> Path:
        return self.root / "cache"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    def result(self, job: Job) -> Path:
        return self.cache / job.path

    def log(self, job: Job) -> Path:
        return self.logs / f"{job.path}.log"

    def checkpoint(self, job: Job) -> Path:
        return self.cache / "checkpoints" / job.dataset / job.key

    def study(self, name: str) -> Path:
        return self.outputs / name

    def has(self, job: Job) -> bool:
        """Whether the job's result is there, with each file at the size that the job wrote."""
        folder = self.result(job)
        try:
            sizes = json.loads((folder / RECORD).read_bytes()).get("file_sizes", {})
            return all((folder / name).stat().st_size == size for name, size in sizes.items())
        except (OSError, ValueError):
            return False
