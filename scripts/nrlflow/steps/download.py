"""Fetch one registered file."""

from pathlib import Path

from nrlflow.download.fetch import RemoteFile, fetch
from nrlflow.steps.order import Order


def run(order: Order) -> None:
    file = RemoteFile.model_validate(order.spec)
    fetch(file, order.output / Path(file.path).name, order.mirror)
