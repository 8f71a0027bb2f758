"""Fetch one registered file."""

from pathlib import Path

from nrlflow.pipeline.download.fetch import RemoteFile, fetch
from nrlflow.pipeline.steps.step import Step


def run(order: Step) -> None:
    file = RemoteFile.model_validate(order.spec)
    fetch(file, order.output / Path(file.path).name, order.mirror)
