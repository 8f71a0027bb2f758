"""Fetch one registered file."""

from pathlib import Path

from nrlflow.pipeline.download.fetch import RemoteFile, fetch
from nrlflow.pipeline.steps.step import Step


def run(step: Step) -> None:
    file = RemoteFile.model_validate(step.spec)
    fetch(file, step.output / Path(file.path).name, step.mirror)
