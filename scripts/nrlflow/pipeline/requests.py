"""All that a process is told in order to run one job. This module is quick to import."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nrlflow.pipeline.job_inputs import JobInputs


@dataclass(frozen=True)
class StepRequest:
    """Run `nrlflow.pipeline.steps.<step>` into the cached folder `output`.

    `code` has the hash of each module in the job's key, as it was after the Unix time `planned_at`.
    """

    step: str
    title: str
    spec: Mapping[str, Any]
    inputs: JobInputs[Path]
    output: Path
    checkpoint: Path
    threads: int | None
    mirror: str | None = None
    code: Mapping[str, str] = field(default_factory=dict)
    planned_at: float = 0


@dataclass(frozen=True)
class OutputRequest:
    """Run `nrlflow.report.<writer>` on a manifest, given as JSON, into the study's `folder`.

    `copies` is a folder that gets a copy of each file that the writer returns.
    """

    writer: str
    title: str
    manifest: str
    folder: Path
    threads: int
    copies: Path | None = None
