"""Where results, logs and a study's outputs are kept, and whether a result is whole."""

import json
from dataclasses import dataclass
from pathlib import Path

from nrlflow.pipeline.job import Job
from nrlflow.result_files import RECORD

LINK_VARIABLE = "NRLFLOW_LINK"  # how `nrlflow run` tells the Snakefile its store's `link`


@dataclass(frozen=True)
class Store:
    """`root` holds the cache, the logs and a folder for each study.

    With a `link`, the study's folder is instead a symbolic link under that name in the cache.
    """

    root: Path = Path("results")
    link: str = ""

    @property
    def links(self) -> Path:
        return self.cache / "outputs"

    @property
    def outputs(self) -> Path:
        return self.links / self.link if self.link else self.root

    @property
    def suffix(self) -> str:
        """Follows a study's name where linked studies would otherwise share a path."""
        return f"-{self.link}" if self.link else ""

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

    def output_log(self, writer: str, study: str) -> Path:
        return self.logs / writer / f"{study}{self.suffix}.log"

    def checkpoint(self, job: Job) -> Path:
        return self.cache / "checkpoints" / job.dataset / job.key

    def study(self, name: str) -> Path:
        return self.outputs / name

    def has(self, job: Job) -> bool:
        """Whether the job's result is there, with each file as the job wrote it."""
        folder = self.result(job)
        try:
            sizes = json.loads((folder / RECORD).read_bytes()).get("file_sizes", {})
            return all(_is_intact(folder / name, size) for name, size in sizes.items())
        except (OSError, ValueError):
            return False


def _is_intact(file: Path, size: int) -> bool:
    """A file that is also among a study's outputs may have been overwritten there, after its record."""
    found = file.stat()
    return found.st_size == size and (
        found.st_nlink == 1 or found.st_mtime <= (file.parent / RECORD).stat().st_mtime
    )
