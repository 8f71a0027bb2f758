"""Putting a study's vectors beside its other outputs."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from nrlflow.report.output_folder import refilled
from nrlflow.report.results import Results
from nrlflow.report.wording import file_name

MAX_COPIED_BYTES = 4e6


def write(results: Results, folder: Path) -> None:
    with refilled(folder / "embeddings") as scratch:
        for dataset in results.datasets:
            for label, source in results.trained(dataset).items():
                (scratch / dataset).mkdir(exist_ok=True)
                _place(source, scratch / dataset / f"{file_name(label)}.npz")


def _place(source: Path, target: Path) -> None:
    """A large file gets a second name and takes no more room. It is read-only, as it is the cache's too."""
    if source.stat().st_size > MAX_COPIED_BYTES:
        with suppress(OSError):  # another file system, or one without hard links
            source.chmod(source.stat().st_mode & ~0o222)
            os.link(source, target)
            return
    shutil.copyfile(source, target)
