"""Copying a study's vectors out of the cache."""

import shutil
from pathlib import Path

from nrlflow.report.output_folder import refilled
from nrlflow.report.results import Results
from nrlflow.report.wording import file_name


def write(results: Results, folder: Path) -> None:
    with refilled(folder / "embeddings") as scratch:
        for dataset in results.datasets:
            for label, source in results.trained(dataset).items():
                (scratch / dataset).mkdir(exist_ok=True)
                shutil.copyfile(source, scratch / dataset / f"{file_name(label)}.npz")
