"""Load a registered data set."""

from pathlib import Path

from nrlflow.pipeline.download.load import build
from nrlflow.pipeline.steps.step import Step
from nrlflow.result_files import save_parts


def run(step: Step) -> None:
    spec = step.spec
    downloads = zip(spec["files"], step.inputs.files, strict=True)
    files = {layout: folder / Path(path).name for (layout, path), folder in downloads}
    save_parts(build(spec["generator"], files, spec["directed"]).simplified(**spec["view"]), step.output)
