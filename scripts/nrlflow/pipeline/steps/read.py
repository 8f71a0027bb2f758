"""Read a user's own files."""

from collections.abc import Mapping
from typing import Any

from nrlflow.graph.dataset import Dataset
from nrlflow.graph.read import read_dataset
from nrlflow.pipeline.steps.step import Step, require_unchanged
from nrlflow.pipeline.summary import Summary
from nrlflow.result_files import save_parts


def run(step: Step) -> None:
    data = read_files(step.spec)
    summary = Summary.of(data)
    save_parts(data, step.output, summary.checksums)
    summary.save(step.output)


def read_files(spec: Mapping[str, Any]) -> Dataset:
    """The checksums in the job's key were taken before reading, so they must still hold after it."""
    data = read_dataset(**spec["files"], **spec["options"]).simplified(**spec["view"])
    require_unchanged(spec["checksums"])
    return data
