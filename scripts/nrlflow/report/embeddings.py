"""Copying a study's vectors out of the cache."""

import shutil
from pathlib import Path
from urllib.parse import quote

from nrlflow.files import atomic
from nrlflow.report.results import Results
from nrlflow.steps.order import EMBEDDING


def write(results: Results, folder: Path) -> None:
    with atomic(folder) as scratch:
        scratch.mkdir()
        for row in results.manifest["embeddings"]:
            target = scratch / row["dataset"] / f"{quote(row['method'], safe=' +()[]=,')}.npz"
            target.parent.mkdir(exist_ok=True)
            shutil.copyfile(Path(row["job"]["path"], EMBEDDING), target)
