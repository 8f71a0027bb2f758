"""Load a registered data set."""

from pathlib import Path

from nrlflow.graph.registered import build
from nrlflow.steps.order import DATA, Order


def run(order: Order) -> None:
    spec = order.spec
    files = {layout: order.inputs[layout] / Path(path).name for layout, path in spec["files"].items()}
    build(spec["generator"], files, spec["directed"]).simplified(**spec["view"]).save(order.output / DATA)
