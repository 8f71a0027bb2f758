"""Load a registered data set."""

from pathlib import Path

from nrlflow.pipeline.download.load import build
from nrlflow.pipeline.steps.step import Step
from nrlflow.result_files import DATA


def run(order: Step) -> None:
    spec = order.spec
    files = {layout: order.inputs[layout] / Path(path).name for layout, path in spec["files"].items()}
    build(spec["generator"], files, spec["directed"]).simplified(**spec["view"]).save(order.output / DATA)
