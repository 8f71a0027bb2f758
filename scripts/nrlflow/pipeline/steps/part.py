"""File one part of the user's data under its content, so that a change to another part leaves it alone."""

import shutil

from nrlflow.errors import InputError
from nrlflow.pipeline.steps.step import Step
from nrlflow.pipeline.summary import Summary
from nrlflow.result_files import part_file


def run(step: Step) -> None:
    [folder], part = step.inputs.files, step.spec["part"]
    if Summary.load(folder).checksums.get(part) != step.spec["checksum"]:
        raise InputError("The files no longer read as they did when the run started. Run again.")
    shutil.copyfile(part_file(folder, part), part_file(step.output, part))
